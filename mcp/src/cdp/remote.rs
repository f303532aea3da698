//! The values that `Runtime` returns.

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Code, Result, ToolError};

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RemoteObject {
    #[serde(rename = "type")]
    pub kind: String,
    pub subtype: Option<String>,
    pub class_name: Option<String>,
    pub value: Value,
    pub unserializable_value: Option<String>,
    pub description: Option<String>,
    pub object_id: Option<String>,
}

impl RemoteObject {
    pub fn into_id(self) -> Result<String> {
        self.object_id.ok_or_else(ToolError::document_gone)
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ExceptionDetails {
    pub text: String,
    pub exception: Option<RemoteObject>,
}

impl ExceptionDetails {
    /// What was thrown, with its stack if it has one.
    pub fn describe(&self) -> String {
        match &self.exception {
            Some(RemoteObject { description: Some(description), .. }) => description.clone(),
            Some(RemoteObject { value, .. }) if !value.is_null() => format!("Thrown: {value}"),
            _ => self.text.clone(),
        }
    }
}

/// The answer to `Runtime.evaluate` and `Runtime.callFunctionOn`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    pub result: RemoteObject,
    pub exception_details: Option<ExceptionDetails>,
}

impl Evaluation {
    /// A syntax error that running code throws, as `JSON.parse` does, has a stack.
    pub fn is_compile_error(&self) -> bool {
        let Some(ExceptionDetails { exception: Some(thrown), text }) = &self.exception_details else { return false };
        let has_stack = thrown.description.as_ref().is_some_and(|description| description.contains("\n    at "));
        thrown.class_name.as_deref() == Some("SyntaxError") && !has_stack && !text.contains("in promise")
    }

    pub fn into_result(self) -> Result<RemoteObject> {
        match self.exception_details {
            Some(exception) => Err(Code::ScriptError.error(exception.describe())),
            None => Ok(self.result),
        }
    }
}
