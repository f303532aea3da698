//! The `error` of a CDP reply.

use serde::Serialize;
use serde_json::{Value, json};

/// The cause of an error that the relay makes. It goes in `data`, for programs to act on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    BadArgument,
    ExtensionDisconnected,
    NotFound,
    NotPermitted,
    OutcomeUnknown,
    PageClosed,
    SiteNotAllowed,
    TooLarge,
}

/// An error object as JSON text: Chrome's, the extension's or the relay's.
#[derive(Clone, Debug)]
pub struct Fault(pub String);

impl Code {
    pub fn fault(self, message: impl AsRef<str>) -> Fault {
        self.numbered(-32000, message.as_ref())
    }

    fn numbered(self, number: i32, message: &str) -> Fault {
        Fault(json!({ "code": number, "message": message, "data": self }).to_string())
    }
}

impl Fault {
    pub fn not_json(cause: &serde_json::Error) -> Self {
        Code::BadArgument.numbered(-32700, &format!("The message is not JSON ({cause}). Send one JSON object."))
    }

    pub fn not_a_command(cause: &str) -> Self {
        let message = format!("The message is not a command ({cause}). Give an integer id and a method.");
        Code::BadArgument.numbered(-32600, &message)
    }

    pub fn unknown_method(method: &str, remedy: &str) -> Self {
        Code::NotFound.numbered(-32601, &format!("'{method}' wasn't found. {remedy}"))
    }

    pub fn bad_parameters(cause: impl std::fmt::Display) -> Self {
        Code::BadArgument.numbered(-32602, &format!("Invalid parameters: {cause}."))
    }

    /// Starts with Chrome's own words, which clients look for.
    pub fn no_session() -> Self {
        Code::PageClosed.fault("Session with given id not found. Its page has closed or was detached: attach again.")
    }

    pub fn message(&self) -> String {
        let error: Value = serde_json::from_str(&self.0).unwrap_or_default();
        error["message"].as_str().unwrap_or_default().to_owned()
    }
}
