//! One line of the console, from whichever event reported it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{self, Argument};
use crate::text::{short_url, shortened};
use crate::tools::debugging::buffer::Record;

const MAX_CHARS: usize = 8000;
const MAX_FRAMES: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    #[default]
    Info,
    Debug,
}

#[derive(Default)]
pub struct Message {
    pub level: Level,
    pub label: &'static str,
    /// With its place or its stack.
    pub text: String,
    pub time: f64,
    pub exception_id: Option<i64>,
    pub link: u32,
    pub document: Arc<str>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Stack {
    call_frames: Vec<Place>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Place {
    function_name: String,
    url: String,
    line_number: Option<i64>,
    column_number: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    #[serde(rename = "type")]
    kind: String,
    args: Vec<Argument>,
    timestamp: f64,
    #[serde(default)]
    stack_trace: Stack,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thrown {
    timestamp: f64,
    exception_details: Exception,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Exception {
    exception_id: i64,
    text: String,
    exception: Option<Argument>,
    #[serde(default)]
    stack_trace: Stack,
    #[serde(flatten)]
    place: Place,
}

#[derive(Deserialize)]
pub struct Added {
    entry: Entry,
}

#[derive(Deserialize)]
struct Entry {
    source: String,
    level: String,
    text: String,
    timestamp: f64,
    #[serde(default)]
    args: Vec<Argument>,
    #[serde(flatten)]
    place: Place,
}

impl Message {
    pub fn new(level: Level, label: &'static str, text: &str, place: &str, time: f64) -> Self {
        Self { level, label, text: shortened(text, MAX_CHARS) + place, time, ..Self::default() }
    }

    pub fn logged(Logged { kind, args, timestamp, stack_trace }: Logged) -> Option<Self> {
        let (level, label) = match kind.as_str() {
            "endGroup" | "clear" | "profile" | "profileEnd" => return None,
            "error" => (Level::Error, "error"),
            "assert" => (Level::Error, "error: assertion failed"),
            "warning" => (Level::Warning, "warning"),
            "debug" => (Level::Debug, "debug"),
            "info" => (Level::Info, "info"),
            _ => (Level::Info, "log"),
        };
        let text = values::formatted(&args);
        let place = match stack_trace.call_frames.first() {
            _ if has_stack(&text) => String::new(),
            _ if kind == "trace" || (level == Level::Error && stack_trace.call_frames.len() > 1) => stack_trace.lines(),
            first => first.map(Place::in_brackets).unwrap_or_default(),
        };
        Some(Self::new(level, label, &text, &place, timestamp))
    }

    pub fn thrown(Thrown { timestamp, exception_details: details }: Thrown) -> Self {
        // Without a thrown value, Chrome's own words hold the error.
        let text = match (&details.exception, details.text.as_str()) {
            (Some(thrown), words @ ("Uncaught" | "Uncaught (in promise)")) => format!("{words} {}", thrown.text()),
            (Some(thrown), _) if has_stack(&thrown.text()) => format!("Uncaught {}", thrown.text()),
            _ => details.text,
        };
        let place = match details.stack_trace.call_frames[..] {
            _ if has_stack(&text) => String::new(),
            [] => details.place.in_brackets(),
            _ => details.stack_trace.lines(),
        };
        Self { exception_id: Some(details.exception_id), ..Self::new(Level::Error, "error", &text, &place, timestamp) }
    }

    pub fn of_browser(Added { entry }: Added) -> Option<Self> {
        let (level, label) = match entry.level.as_str() {
            // A worker's own session reports the same.
            _ if entry.source == "worker" => return None,
            "error" => (Level::Error, "error"),
            "warning" => (Level::Warning, "warning"),
            "info" => (Level::Info, "info"),
            _ => (Level::Debug, "debug"),
        };
        let text = values::substituted(&entry.text, &entry.args);
        Some(Self::new(level, label, &text, &entry.place.in_brackets(), entry.timestamp))
    }

    pub fn line(&self) -> String {
        format!("[{}] {}", self.label, self.text)
    }

    pub fn repeats(&self, other: &Self) -> bool {
        (self.label, &self.text) == (other.label, &other.text) && Arc::ptr_eq(&self.document, &other.document)
    }
}

impl Record for Message {
    fn bytes(&self) -> usize {
        size_of::<Self>() + self.text.capacity()
    }

    fn is_minor(&self) -> bool {
        self.level != Level::Error
    }
}

fn has_stack(text: &str) -> bool {
    text.contains("\n    at ")
}

impl Stack {
    fn lines(&self) -> String {
        let frames = self.call_frames.iter().filter(|frame| !frame.url.is_empty()).take(MAX_FRAMES);
        let line = |frame: &Place| match frame.function_name.as_str() {
            "" => format!("\n    at {}", frame.spot()),
            name => format!("\n    at {name} ({})", frame.spot()),
        };
        frames.map(line).collect()
    }
}

impl Place {
    /// Counted from 1, as editors do.
    fn spot(&self) -> String {
        let numbers = self.line_number.into_iter().chain(self.column_number);
        short_url(&self.url) + &numbers.map(|number| format!(":{}", number + 1)).collect::<String>()
    }

    pub fn in_brackets(&self) -> String {
        if self.url.is_empty() { String::new() } else { format!(" ({})", self.spot()) }
    }
}
