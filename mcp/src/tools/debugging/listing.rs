//! The latest part of a log, within the size of a reply.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::text::plural;

const DEFAULT_LIMIT: usize = 50;
const MAX_BYTES: usize = 34_000;
const MAX_LINES: usize = 1300;

#[derive(Deserialize, JsonSchema)]
pub struct Window {
    /// How many of the latest entries to show. It is 50 if left out.
    limit: Option<usize>,
    /// How many of the latest entries to pass over. With a request's `id`, how many characters of its response.
    #[serde(default)]
    pub offset: usize,
    /// Empty the log after this reply, so that the next shows only what is new.
    #[serde(default)]
    pub clear: bool,
}

impl Window {
    /// `entries` and the result run from oldest to latest. Only those that are shown get worded.
    pub fn of<T>(&self, entries: &[T], noun: &str, mut word: impl FnMut(&T) -> String) -> Shown {
        let limit = self.limit.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LIMIT);
        let end = entries.len().saturating_sub(self.offset);
        let (mut bytes, mut lines, mut texts) = (0, 0, Vec::new());
        for text in entries[..end].iter().rev().take(limit).map(&mut word) {
            (bytes, lines) = (bytes + text.len(), lines + text.lines().count());
            if !texts.is_empty() && (bytes > MAX_BYTES || lines > MAX_LINES) {
                break;
            }
            texts.push(text);
        }
        texts.reverse();
        let start = end - texts.len();
        let count = plural(entries.len(), noun);
        let heading = match (start, self.offset) {
            (0, 0) => format!("{count}."),
            (0, _) => format!("{count}; these are the first {end}."),
            _ => format!("{count}; pass offset {} for the {start} before these.", entries.len() - start),
        };
        Shown { heading, start, texts }
    }
}

pub struct Shown {
    pub heading: String,
    /// The index of the first entry that is shown.
    pub start: usize,
    pub texts: Vec<String>,
}

pub fn overflow(dropped: usize, noun: &str) -> Option<String> {
    (dropped > 0)
        .then(|| format!("Gap: the log was full, and let go of {}.", plural(dropped, &format!("older {noun}"))))
}

/// A page's text, such that none of its lines can pass for one of ours, or hold a ref or a terminal's escape.
pub fn indented(text: &str) -> String {
    let text = text.trim_end().replace("\r\n", "\n").replace("[ref=", "[ref\\u003d");
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}").replace('\n', "\n  ")
}
