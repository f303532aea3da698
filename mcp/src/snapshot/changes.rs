//! What has changed since this client last saw the page, in all of its frames.

use std::sync::Arc;

use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::{Value, json};

use super::frames::{ChildFrame, in_child};
use super::paging::Cap;
use crate::error::{Code, Result};
use crate::page::{Frame, Page};
use crate::text::plural;

/// For frames other than the one acted in.
const FRAME_CHARS: usize = 1500;
const ACTION_CHARS: usize = 6000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Changes {
    lines: Vec<String>,
    frames: Vec<ChildFrame>,
    was_seen: bool,
}

struct Request<'a> {
    budget: usize,
    thorough: bool,
    /// The changes of one frame, where those are at hand.
    known: Option<(&'a Frame, &'a Value)>,
}

/// `first` is what the page script has already reported for the frame `acted_in`.
pub async fn changes(page: &Arc<Page>, acted_in: &Frame, first: Value) -> Result<Option<String>> {
    let request =
        Request { budget: FRAME_CHARS, thorough: false, known: (!first.is_null()).then_some((acted_in, &first)) };
    let lines = gather(&page.main_frame(), &request).await?.lines;
    Ok((!lines.is_empty()).then(|| capped(lines, Cap::chars(ACTION_CHARS))))
}

/// Nothing if there was no last look.
pub(super) async fn since_last_look(page: &Arc<Page>, cap: Cap) -> Result<Option<String>> {
    let request = Request { budget: cap.budget(), thorough: true, known: None };
    let Changes { lines, was_seen, .. } = gather(&page.main_frame(), &request).await?;
    Ok(was_seen.then(|| {
        if lines.is_empty() { "Nothing has changed since the last look.".to_owned() } else { capped(lines, cap) }
    }))
}

fn capped(mut lines: Vec<String>, cap: Cap) -> String {
    let fitting = cap.count_fitting(lines.iter().map(String::as_str));
    if fitting < lines.len() {
        let note = format!("… and {}: see a snapshot", plural(lines.len() - fitting, "more line"));
        lines.truncate(fitting);
        lines.push(note);
    }
    lines.join("\n")
}

fn gather<'a>(frame: &'a Frame, request: &'a Request<'a>) -> BoxFuture<'a, Result<Changes>> {
    Box::pin(async move {
        let mut changes: Changes = match request.known.filter(|(known, _)| *known == frame) {
            Some((_, value)) => Changes::deserialize(value).map_err(|error| {
                Code::ScriptError.error(format!("The page script reported its changes wrongly: {error}."))
            })?,
            None => {
                let (viewer, Request { budget, thorough, .. }) = (&*frame.page.viewer, request);
                let args = json!({ "viewer": viewer, "budget": budget, "thorough": thorough, "unseenIsNew": !frame.is_main() });
                frame.call("changes", args).await?
            }
        };
        let read = |child: Frame| async move { gather(&child, request).await };
        let inner = join_all(changes.frames.iter().map(|child| in_child(frame, child, read))).await;
        for (child, inner) in changes.frames.iter().zip(inner) {
            let lines = inner.map(|inner| inner.lines).unwrap_or_default();
            if !lines.is_empty() {
                changes.lines.push(format!("in {}:", child.label));
                changes.lines.extend(lines.into_iter().map(|line| format!("  {line}")));
            }
        }
        Ok(changes)
    })
}
