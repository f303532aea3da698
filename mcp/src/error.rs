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
        ToolError { code: self, message: message.into(), lapse: None }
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
    #[serde(skip)]
    pub lapse: Option<Lapse>,
}

/// Something went away under a request. Asking again can succeed, and is safe unless the request changed something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lapse {
    /// The frame navigated or was removed.
    Document,
    /// The relay, the extension or the debugger session was lost.
    Link,
}

impl ToolError {
    pub fn because(self, lapse: Lapse) -> Self {
        Self { lapse: Some(lapse), ..self }
    }

    pub fn document_gone() -> Self {
        Code::NotFound
            .error("The page navigated during the call. Take a snapshot and try again.")
            .because(Lapse::Document)
    }

    pub fn session_ended() -> Self {
        Code::PageClosed.error("The page closed during the call. Call goto to open it again.").because(Lapse::Link)
    }

    pub fn is_document_gone(&self) -> bool {
        self.lapse == Some(Lapse::Document)
    }
}
