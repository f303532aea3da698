//! JavaScript dialogs, which block their page until someone answers.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Code, ToolError};
use crate::text::quoted;

#[derive(Clone, Debug, Deserialize)]
pub struct Dialog {
    #[serde(rename = "type")]
    pub kind: String,
    message: String,
    #[serde(default, rename = "defaultPrompt")]
    default_prompt: String,
}

#[derive(Clone, Debug)]
pub struct DialogAnswer {
    pub accept: bool,
    pub text: Option<String>,
}

impl DialogAnswer {
    pub fn verb(&self) -> &'static str {
        if self.accept { "Accepted" } else { "Dismissed" }
    }

    /// The parameters of `Page.handleJavaScriptDialog`.
    pub fn params(&self, dialog: &Dialog) -> Value {
        json!({ "accept": self.accept, "promptText": self.text.as_ref().unwrap_or(&dialog.default_prompt) })
    }
}

impl Dialog {
    pub fn is_leave_page(&self) -> bool {
        self.kind == "beforeunload"
    }

    pub fn announcement(&self) -> String {
        format!("Open dialog: {self}. The page is blocked until you answer it with the dialog tool.")
    }

    pub fn error(&self) -> ToolError {
        Code::DialogOpen.error(self.announcement())
    }
}

impl std::fmt::Display for Dialog {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_leave_page() {
            write!(formatter, "leave-page (beforeunload; accepting discards unsaved changes)")
        } else {
            write!(formatter, "{} {}", self.kind, quoted(&self.message, 1000))
        }
    }
}
