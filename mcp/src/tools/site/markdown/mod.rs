//! Markdown and HTML on their way into and out of a document.

mod export;
mod import;

use std::borrow::Cow;

use ammonia::Builder;

pub use self::export::Export;
pub use self::import::Source;
use crate::error::{Code, Result};

/// For a document's text, and again for its images together.
const MAX_BYTES: usize = 16 << 20;

pub fn sanitize(html: &str) -> Result<String> {
    within_limit(html.len(), "The HTML")?;
    Ok(cleaned(html, |source| source.to_owned()))
}

fn within_limit(bytes: usize, what: &str) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(Code::TooLarge.error(format!("{what} is over {} MiB. Split the document.", MAX_BYTES >> 20)));
    }
    Ok(())
}

/// Leaves no script, style or handler, and passes the source of each image through `image`.
fn cleaned(html: &str, image: impl Fn(&str) -> String + Send + Sync + 'static) -> String {
    let mut cleaner = Builder::default();
    cleaner.link_rel(None).add_url_schemes(["data"]).add_clean_content_tags(["title"]);
    cleaner.attribute_filter(move |element, attribute, value| match (element, attribute) {
        ("img", "src") => Some(Cow::Owned(image(value))),
        _ if attribute != "alt" && url::Url::parse(value).is_ok_and(|url| url.scheme() == "data") => None,
        _ => Some(Cow::Borrowed(value)),
    });
    cleaner.clean(html).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_content_is_left() {
        let html = r#"<p onclick="a()">A<script>b()</script><a href="javascript:c()">B</a><a href=" DATA:text/html,d">C</a></p>"#;
        assert_eq!(sanitize(html).unwrap(), "<p>A<a>B</a><a>C</a></p>");
    }
}
