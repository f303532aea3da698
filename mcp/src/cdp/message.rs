//! What travels on the wire, and what its failures mean to a tool.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::error::{Code, Lapse, Result, ToolError};

/// The result of a command whose answer does not matter.
pub type Ignored = serde::de::IgnoredAny;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Command<'a> {
    pub id: u64,
    pub method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<&'a str>,
    pub params: &'a Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Incoming<'a> {
    pub id: Option<u64>,
    pub method: Option<&'a str>,
    pub session_id: Option<&'a str>,
    pub params: Option<&'a RawValue>,
    pub result: Option<&'a RawValue>,
    pub error: Option<&'a RawValue>,
}

/// An event, whose body is parsed only by those who want it.
pub struct Event<'a> {
    pub method: &'a str,
    pub(super) params: &'a RawValue,
}

impl Event<'_> {
    pub fn raw(&self) -> &RawValue {
        self.params
    }

    pub fn params<T: DeserializeOwned>(&self) -> Option<T> {
        parse(self.params).inspect_err(|error| tracing::warn!(self.method, %error)).ok()
    }
}

pub fn parse<T: DeserializeOwned>(raw: &RawValue) -> Result<T> {
    serde_json::from_str(raw.get())
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(raw.get())))
        .map_err(|error| Code::ScriptError.error(format!("Chrome's answer has an unexpected form: {error}.")))
}

/// A JavaScript string may hold half an emoji; a Rust string may not.
fn without_lone_surrogates(json: &str) -> std::borrow::Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a valid pattern")
    });
    ESCAPES.replace_all(
        json,
        |found: &Captures| if found.get(1).is_some() { "\u{fffd}".into() } else { found[0].to_owned() },
    )
}

#[derive(Deserialize)]
struct Failure {
    message: String,
    #[serde(default)]
    data: Value,
}

/// Chrome's words for a context, object or frame that a navigation took away.
const DOCUMENT_GONE: [&str; 9] = [
    "Execution context was destroyed",
    "Cannot find context with specified id",
    "uniqueContextId not found",
    "Could not find object with given id",
    "Inspected target navigated or closed",
    "No frame for given id found",
    "Frame with the given id was not found",
    "Not attached to an active page",
    "Cannot find default execution context",
];

pub(super) fn failure(method: &str, raw: &RawValue) -> ToolError {
    let Failure { message, data } = match parse(raw) {
        Ok(failure) => failure,
        Err(error) => return error,
    };
    // The relay names its own refusals by their code.
    match Code::deserialize(&data) {
        Ok(code @ (Code::ExtensionDisconnected | Code::OutcomeUnknown)) => code.error(message).because(Lapse::Link),
        Ok(code) => code.error(message),
        Err(_) if DOCUMENT_GONE.iter().any(|words| message.contains(words)) => ToolError::document_gone(),
        Err(_) => {
            let detail = data.as_str().map(|detail| format!(" ({detail})")).unwrap_or_default();
            Code::ScriptError.error(format!("Chrome refused {method}: {message}{detail}."))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_is_replaced_and_the_rest_kept() {
        let raw = RawValue::from_string(r#""a\ud83d \ud83d\ude00 \\ud83d \uDE00""#.into()).unwrap();
        assert_eq!(parse::<String>(&raw).unwrap(), "a\u{fffd} 😀 \\ud83d \u{fffd}");
    }
}
