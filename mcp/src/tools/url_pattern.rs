//! How `network`, `route` and `wait_for_selector` pick URLs.

use regex::Regex;

use crate::error::{Code, Result};

const MAX_BYTES: usize = 2000;

/// A part of a URL, with `*` for any characters.
#[derive(Clone)]
pub struct UrlPattern {
    pub given: String,
    regex: Regex,
}

impl UrlPattern {
    /// With a `*` it must reach the end of the path or of the URL, so that `*.js` takes no `.json`.
    pub fn new(given: &str) -> Result<Self> {
        Self::ending_in(given, if given.contains('*') { r"($|\?)" } else { "" })
    }

    pub fn anywhere(given: &str) -> Result<Self> {
        Self::ending_in(given, "")
    }

    fn ending_in(given: &str, end: &str) -> Result<Self> {
        let given = given.trim();
        if given.len() > MAX_BYTES {
            return Err(Code::TooLarge.error(format!("url is over {MAX_BYTES} bytes. Give a part of it.")));
        }
        let parts: Vec<_> = literal_parts(given).map(|part| regex::escape(&part)).collect();
        let regex = Regex::new(&(parts.join(".*") + end))
            .map_err(|_| Code::BadArgument.error("url has too many parts. Give a simpler one."))?;
        Ok(Self { given: given.to_owned(), regex })
    }

    pub fn matches(&self, url: &str) -> bool {
        self.regex.is_match(url)
    }

    /// A `Fetch.RequestPattern` that takes at least the same URLs.
    pub fn for_chrome(&self) -> String {
        let parts = literal_parts(&self.given).map(|part| part.replace('\\', r"\\").replace('?', r"\?"));
        format!("*{}*", parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("*"))
    }
}

/// Spelled as Chrome spells a URL.
fn literal_parts(pattern: &str) -> impl Iterator<Item = String> {
    const ENCODED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b' ').add(b'"');
    pattern.split('*').map(|part| percent_encoding::utf8_percent_encode(part, ENCODED).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_a_part_or_a_glob() {
        for (pattern, url, is_match) in [
            ("/api/", "http://h/api/users?a=1", true),
            ("**/api/users", "http://h/api/users?page=2", true),
            ("**/api/users", "http://h/api/users/1", false),
            ("*.js", "http://h/a.json", false),
            ("a.b?c", "http://h/aXb?c", false),
            (" /bücher neu ", "http://h/b%C3%BCcher%20neu", true),
        ] {
            assert_eq!(UrlPattern::new(pattern).unwrap().matches(url), is_match, "{pattern} on {url}");
        }
        assert_eq!(UrlPattern::new("**/a?b").unwrap().for_chrome(), r"*/a\?b*");
    }
}
