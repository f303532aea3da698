//! Putting text from pages into replies.

use crate::redact;

/// At most `max` characters, with an ellipsis where more followed.
pub fn shortened(text: &str, max: usize) -> String {
    let text = if redact::is_active() { &redact::redacted(text.to_owned()) } else { text };
    match text.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// One line in quotes, which can pass neither for a line of ours nor for a ref.
pub fn quoted(text: &str, max: usize) -> String {
    serde_json::Value::from(shortened(text, max)).to_string().replace("ref=", "ref\\u003d")
}

/// The same address, of bounded length and with nothing in it that looks like a ref.
pub fn short_url(url: &str) -> String {
    shortened(url, 300).replace("[ref=", "%5Bref=")
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `snapshotRef` as `snapshot-ref`, and `page_open` as `page-open`.
pub fn kebab_case(name: &str) -> String {
    let spell = |c: char| if c.is_ascii_uppercase() { format!("-{}", c.to_ascii_lowercase()) } else { c.to_string() };
    name.replace('_', "-").chars().map(spell).collect()
}

/// An optional argument, trimmed. Models fill those that they do not need with empty strings.
pub fn filled(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
