//! A document's HTML as Markdown, with its images in a folder beside the file.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use htmd::HtmlToMarkdown;
use htmd::element_handler::Handlers;
use htmd::options::{BrStyle, BulletListMarker, HrStyle, Options};
use parking_lot::Mutex;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::cleaned;
use crate::agent::Workspace;
use crate::error::{Code, Result};
use crate::text::plural;

const IMAGE_FOLDER: &str = "images";

#[derive(Deserialize)]
pub struct Export {
    html: String,
    /// Without one, the Markdown itself is the answer.
    path: Option<String>,
    #[serde(default)]
    overwrite: bool,
}

impl Export {
    pub fn write(&self, workspace: &Workspace) -> Result<String> {
        let images = Arc::new(Mutex::new(HashMap::new()));
        let found = images.clone();
        let html = cleaned(&self.html, move |source| match embedded_image(source) {
            Some((name, bytes)) => {
                found.lock().insert(name.clone(), bytes);
                name
            }
            None => source.to_owned(),
        });
        let markdown = converted(&html)?;
        let Some(given) = self.path.as_deref().filter(|path| !path.is_empty()) else { return Ok(markdown) };
        let path = workspace.output_path(given)?;
        let shown = workspace.shown(&path);
        if path.exists() && !self.overwrite {
            return Err(Code::NotPermitted.error(format!("{shown} exists. Give another path, or pass overwrite.")));
        }
        let images = images.lock();
        for (name, bytes) in &*images {
            let beside = path.parent().unwrap_or(Path::new("")).join(name);
            let beside = workspace.output_path(&beside.to_string_lossy())?;
            if !beside.exists() {
                workspace.save(&beside, bytes)?;
            }
        }
        workspace.save(&path, markdown.as_bytes())?;
        let beside = (!images.is_empty())
            .then(|| format!(", with {} in {IMAGE_FOLDER}/ beside it", plural(images.len(), "image")));
        Ok(format!("Wrote {shown}{}.", beside.unwrap_or_default()))
    }
}

/// Named by its content, so that no export replaces the image of another.
fn embedded_image(source: &str) -> Option<(String, Vec<u8>)> {
    let (kind, data) = source.strip_prefix("data:image/")?.split_once(";base64,")?;
    let extension: String = kind.chars().take_while(char::is_ascii_alphanumeric).take(8).collect();
    let is_image = mime_guess::from_ext(&extension).first().is_some_and(|kind| kind.type_() == "image");
    let bytes = BASE64_STANDARD.decode(data).ok().filter(|_| is_image)?;
    Some((format!("{IMAGE_FOLDER}/{}.{extension}", hex::encode(&Sha256::digest(&bytes)[..8])), bytes))
}

fn converted(html: &str) -> Result<String> {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        hr_style: HrStyle::Dashes,
        br_style: BrStyle::Backslash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let between = |open: &'static str, close: &'static str| {
        move |handlers: &dyn Handlers, element: &htmd::Element| {
            let content = handlers.walk_children_content(element.node, element.context);
            let (before, after) = content.split_once(content.trim()).filter(|_| !content.trim().is_empty()).unzip();
            let marked =
                before.zip(after).map(|(before, after)| format!("{before}{open}{}{close}{after}", content.trim()));
            Some(marked.unwrap_or(content).into())
        }
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .add_handler(vec!["s"], between("~~", "~~"))
        .add_handler(vec!["u"], between("<u>", "</u>"));
    let markdown = converter.build().convert(html);
    Ok(markdown
        .map_err(|error| Code::TooLarge.error(format!("The document cannot be written as Markdown: {error}.")))?
        + "\n")
}
