//! The one error that tools and commands report: `[CODE] what happened. What to do next.`

use serde::{Deserialize, Serialize};

pub type Result<T, E = ToolError> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    BadArgument,
    RelayUnreachable,
    ExtensionDisconnected,
    PageClosed,
    NavigationFailed,
    ScriptError,
    NotFound,
    Ambiguous,
    StaleRef,
    NotActionable,
    DialogOpen,
    Timeout,
    AuthRequired,
    SiteNotAllowed,
    NotPermitted,
    TooLarge,
    /// The action may have taken effect, so it must not be retried blindly.
    OutcomeUnknown,
}

impl Code {
    pub fn error(self, message: impl Into<String>) -> ToolError {
        ToolError { code: self, message: message.into() }
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("[{code}] {message}")]
pub struct ToolError {
    pub code: Code,
    pub message: String,
}
