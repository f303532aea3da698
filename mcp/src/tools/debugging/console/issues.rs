//! Chrome's issues. They come as a code and details with no wording, and each release adds kinds.

use serde::Deserialize;
use serde_json::Value;

use super::message::{Level, Message, Place};
use crate::text::short_url;

/// The browser's own log tells of these in better words.
const LOGGED_ANYWAY: [&str; 3] = ["CorsIssue", "ContentSecurityPolicyIssue", "MixedContentIssue"];

pub fn message(added: &Value) -> Option<Message> {
    let code = added["issue"]["code"].as_str().filter(|code| !LOGGED_ANYWAY.contains(code))?;
    let details = added["issue"]["details"].as_object()?.values().next()?;
    // It tells of the blank page that a tab begins with, which is our doing.
    if details["url"] == "about:blank" || details["request"]["url"] == "about:blank" {
        return None;
    }
    let mut facts = Vec::new();
    collect(details, &mut facts);
    let place = Place::deserialize(&details["sourceCodeLocation"]).unwrap_or_default().in_brackets();
    Some(Message::new(Level::Warning, "issue", &format!("{code}: {}", facts.join(", ")), &place, 0.0))
}

fn collect(details: &Value, facts: &mut Vec<String>) {
    // A raw cookie line holds the cookie's value.
    let is_telling = |name: &str| !name.ends_with("Id") && !matches!(name, "rawCookieLine" | "sourceCodeLocation");
    for (name, value) in details.as_object().into_iter().flatten().filter(|(name, _)| is_telling(name)) {
        match value {
            Value::Object(_) => collect(value, facts),
            Value::String(text) if !text.is_empty() => facts.push(format!("{name} {}", short_url(text))),
            Value::Array(items) => facts.extend(items.iter().filter_map(Value::as_str).map(short_url)),
            Value::Bool(true) => facts.push(name.clone()),
            _ => {}
        }
    }
}
