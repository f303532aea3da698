//! Markdown, as people save it, into HTML that carries its local images.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::{Captures, Regex};
use serde::Deserialize;

use super::{cleaned, within_limit};
use crate::agent::Workspace;
use crate::error::{Code, Result, ToolError};
use crate::text::quoted;

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH);

/// Only at the very start, and only with a key in it: elsewhere the same lines are a rule and a heading.
static FRONT_MATTER: LazyLock<Regex> = LazyLock::new(|| {
    let yaml = r#"---[ \t]*\n(?:(?:#.*|[ \t]*)\n)*["']?\w[^:\n]*:(?s:.*?)\n(?:---|\.\.\.)"#;
    Regex::new(&format!(r"\A\s*(?:{yaml}|\+\+\+[ \t]*\n(?s:.*?)\n\+\+\+)[ \t]*(?:\n|\z)")).expect("a valid pattern")
});
/// A no-break space after `#` or `-`, as copied text and Option+Space leave one, would turn the block into plain text.
static MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^([ \t>]*(?:#{1,6}|[-*+]|\d+[.)]))\u{a0}").expect("a valid pattern"));
static IMAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(!\[[^\]\n]*\]\()[ \t]*((?:[^<>()"\n]|\([^()<>\n]*\))+?)([ \t]+(?:"[^"\n]*"|'[^'\n]*'))?[ \t]*\)"#)
        .expect("a valid pattern")
});

#[derive(Deserialize)]
pub struct Source {
    path: Option<String>,
    markdown: Option<String>,
}

impl Source {
    pub fn to_html(&self, workspace: &Workspace) -> Result<String> {
        fn given(value: &Option<String>) -> Option<&str> {
            value.as_deref().filter(|value| !value.is_empty())
        }
        let (markdown, folder) = match (given(&self.path), given(&self.markdown)) {
            (Some(path), None) => {
                let file = workspace.upload_path(path)?;
                let text = String::from_utf8(read(&file, 0)?).ok().filter(|text| !text.contains('\0'));
                let not_text = || format!("{} is not UTF-8 text. Save it as UTF-8.", quoted(path, 300));
                (text.ok_or_else(|| Code::BadArgument.error(not_text()))?, file.with_file_name(""))
            }
            (None, Some(markdown)) => (markdown.to_owned(), PathBuf::new()),
            _ => return Err(Code::BadArgument.error("Give either path or markdown.")),
        };
        within_limit(markdown.len(), "The Markdown")?;
        with_images(&rendered(&markdown), &folder, workspace)
    }
}

fn rendered(markdown: &str) -> String {
    let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let markdown = with_image_paths_bracketed(&MARKER.replace_all(&FRONT_MATTER.replace(&markdown, ""), "$1 "));
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new_ext(&markdown, OPTIONS));
    html
}

/// CommonMark takes `![a](my pic.png)` for plain text, though many editors write it so. Code is left as it is.
fn with_image_paths_bracketed(markdown: &str) -> String {
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock));
    let code: Vec<Range<usize>> = Parser::new_ext(markdown, OPTIONS)
        .into_offset_iter()
        .filter(|(event, _)| is_code(event))
        .map(|(_, at)| at)
        .collect();
    let bracketed = IMAGE.replace_all(markdown, |image: &Captures| {
        let start = image.get_match().start();
        let next_code = code.get(code.partition_point(|code| code.end <= start));
        if next_code.is_some_and(|code| code.contains(&start)) || markdown[..start].ends_with('\\') {
            return image[0].to_owned();
        }
        format!("{}<{}>{})", &image[1], &image[2], image.get(3).map_or("", |title| title.as_str()))
    });
    bracketed.into_owned()
}

fn with_images(html: &str, folder: &Path, workspace: &Workspace) -> Result<String> {
    let sources = Arc::new(Mutex::new(Vec::new()));
    let noted = sources.clone();
    let plain = cleaned(html, move |source| {
        if !source.starts_with("//") && url::Url::parse(source).is_err() {
            noted.lock().push(source.to_owned());
        }
        source.to_owned()
    });
    refuse_lost_images(html, &plain)?;
    let (mut embedded, mut bytes) = (HashMap::new(), 0);
    for source in sources.lock().drain(..) {
        let explain = |error: ToolError| error.code.error(format!("An image cannot be used: {}", error.message));
        let address = embed(&source, folder, workspace, &mut bytes).map_err(explain)?;
        embedded.insert(source, address);
    }
    if embedded.is_empty() {
        return Ok(plain);
    }
    Ok(cleaned(html, move |source| embedded.get(source).map_or(source, String::as_str).to_owned()))
}

/// The sanitiser drops an address such as `file:///a.png` or `C:\a.png`.
fn refuse_lost_images(html: &str, plain: &str) -> Result<()> {
    let has_lost = |tag: &str| !tag.split('>').next().unwrap_or_default().contains("src=\"");
    if html.contains("<img") && plain.split("<img").skip(1).any(has_lost) {
        return Err(Code::BadArgument
            .error("An image has no usable address. Give a web URL, or a path relative to the Markdown file."));
    }
    Ok(())
}

fn embed(source: &str, folder: &Path, workspace: &Workspace, total: &mut usize) -> Result<String> {
    let relative = percent_decode_str(source).decode_utf8_lossy().replace('\\', "/");
    let mut path = folder.to_owned();
    for part in Path::new(&relative).components() {
        match part.as_os_str().to_str() {
            Some(".") => {}
            Some("..") if path.pop() => {}
            _ => path.push(part),
        }
    }
    let file = workspace.upload_path(&path.to_string_lossy())?;
    let kind = mime_guess::from_path(&file).first().filter(|kind| kind.type_() == "image");
    let kind = kind.ok_or_else(|| Code::BadArgument.error(format!("{} is not an image.", quoted(&relative, 300))))?;
    let bytes = read(&file, *total)?;
    *total += bytes.len();
    Ok(format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes)))
}

fn read(file: &Path, read_before: usize) -> Result<Vec<u8>> {
    let unreadable = |error| Code::NotFound.error(format!("Cannot read {}: {error}.", file.display()));
    within_limit(
        read_before + fs::metadata(file).map_err(unreadable)?.len() as usize,
        "The file, or the sum of its images,",
    )?;
    fs::read(file).map_err(unreadable)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spaces_in_an_image_path_change_nothing() {
        let clean = rendered("![a](<my pics/b (1).png> \"T\")");
        assert_eq!(rendered("![a](my pics/b (1).png \"T\")"), clean);
        assert_eq!(rendered("![a](my%20pics/b%20(1).png 'T')"), clean);
        assert_eq!(rendered("`![a](b c.png)`"), "<p><code>![a](b c.png)</code></p>\n");
    }

    #[test]
    fn a_no_break_space_after_a_marker_is_a_space() {
        assert_eq!(rendered("#\u{a0}A\n\n-\u{a0}b\u{a0}c"), rendered("# A\n\n- b\u{a0}c"));
    }

    #[test]
    fn a_rule_at_the_top_is_no_front_matter() {
        assert!(rendered("---\nKept\n\n---\nB").contains("Kept"));
        assert!(rendered("A\n\n---\nkey: kept\n---\n").contains("kept"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_file_as_people_save_it_reads_as_the_clean_one(
            body in "# T\n(([a-c*`|#é -]{0,8}|```|!\\[a\\]\\(b c\\))\n){0,8}",
            front in "(---\ntitle: A\ntags:\n  - b\n---\n|\\+\\+\\+\na = 1\n\\+\\+\\+\n)?",
            mark in "\u{feff}?",
            ending in "\n|\r\n|\r",
        ) {
            prop_assert_eq!(rendered(&format!("{mark}{front}{body}").replace('\n', &ending)), rendered(&body));
        }
    }
}
