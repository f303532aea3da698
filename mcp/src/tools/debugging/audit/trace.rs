//! A trace of one load, in the format that DevTools' Performance panel opens.

use std::io::Write;
use std::path::Path;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::agent::Call;
use crate::cdp::{Event, Session};
use crate::error::{Code, Result, ToolError};
use crate::page::{Page, Watcher};
use crate::tools::debugging::Privacy;
use crate::tools::files::{Stream, byte_size};

const CATEGORIES: [&str; 11] = [
    "blink.user_timing",
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "disabled-by-default-v8.cpu_profiler",
    "latencyInfo",
    "loading",
    "rail",
    "v8",
    "v8.execute",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Complete {
    stream: String,
    data_loss_occurred: bool,
}

#[derive(Default)]
struct Awaited(Mutex<Option<oneshot::Sender<Complete>>>);

pub struct Collector;

impl Watcher for Collector {
    fn event(&self, page: &Page, session: &Session, event: &Event) {
        if event.method == "Tracing.tracingComplete"
            && let Some(complete) = event.params::<Complete>()
        {
            let unwanted = match page.slot::<Awaited>().0.lock().take() {
                Some(waiter) => waiter.send(complete).err(),
                None => Some(complete),
            };
            drop(unwanted.map(|complete| Stream::new(session.clone(), complete.stream)));
        }
    }
}

/// Ends when it is dropped.
pub struct Recording(Option<Session>);

impl Recording {
    pub async fn start(page: &Page) -> Result<Self> {
        let config = json!({ "includedCategories": CATEGORIES, "excludedCategories": ["*"] });
        let params = json!({ "transferMode": "ReturnAsStream", "traceConfig": config });
        page.run("Tracing.start", params).await.map_err(|error| match error.message.contains("already") {
            true => {
                Code::NotActionable.error("Chrome records one trace at a time, and one is running. Try again later.")
            }
            false => error,
        })?;
        Ok(Self(Some(page.session()?)))
    }

    pub async fn save(mut self, call: &Call, path: &Path) -> Result<String> {
        let (page, workspace) = (call.page()?, &call.agent.workspace);
        let (waiter, completion) = oneshot::channel();
        *page.slot::<Awaited>().0.lock() = Some(waiter);
        call.waiting_for("the trace");
        let session = self.0.take().ok_or_else(ToolError::session_ended)?;
        session.send::<Value>("Tracing.end", json!({})).await?;
        let complete = completion.await.map_err(|_| ToolError::session_ended())?;
        let mut stream = Stream::new(session, complete.stream);
        let privacy = Privacy::of(call).await?;
        let (mut draft, unwritable) = (workspace.draft()?, workspace.unwritable(path));
        // Each event is one line.
        let (mut rest, mut size, mut is_introduced) = (Vec::new(), 0, false);
        while let Some(piece) = stream.next(call).await? {
            size += piece.len() as u64;
            rest.extend(piece);
            let whole: Vec<_> =
                rest.drain(..rest.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1)).collect();
            let lines = String::from_utf8_lossy(&whole);
            let mut screened = String::new();
            for line in lines.split_inclusive('\n').map(|line| self::screened(line, &privacy)) {
                if !is_introduced && let Some(event) = introduction(&line, &page.target_id) {
                    screened += &format!("{event},\n");
                    is_introduced = true;
                }
                screened += &line;
            }
            draft.write_all(screened.as_bytes()).map_err(&unwritable)?;
        }
        draft.write_all(&rest).map_err(&unwritable)?;
        workspace.keep_at(draft, path)?;
        let gap = if complete.data_loss_occurred {
            "\nGap: Chrome's buffer filled, so the trace's end is missing."
        } else {
            ""
        };
        Ok(format!("Saved the trace ({}) to {}{gap}", byte_size(size), workspace.shown(path)))
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.0.iter().for_each(|session| session.post("Tracing.end", json!({})));
    }
}

/// DevTools finds the page by an event of the browser's process, which an extension's trace lacks.
/// This makes one from the line that tells of the page's navigation.
fn introduction(line: &str, frame_id: &str) -> Option<Value> {
    let line = Some(line).filter(|line| line.contains("\"navigationStart\"") && line.contains(frame_id))?;
    let start = serde_json::Deserializer::from_str(line).into_iter::<Value>().next()?.ok()?;
    let url = start["args"]["data"]["documentLoaderURL"].as_str().filter(|url| !url.is_empty())?;
    let frame = json!({
        "frame": frame_id, "url": url, "name": "", "processId": start["pid"],
        "isOutermostMainFrame": true, "isInPrimaryMainFrame": true,
    });
    Some(json!({
        "name": "TracingStartedInBrowser", "cat": "disabled-by-default-devtools.timeline", "ph": "I", "s": "t",
        "pid": 0, "tid": 0, "ts": start["ts"].as_i64()? - 1,
        "args": { "data": { "frames": [frame], "persistentIds": true } },
    }))
}

/// Events name URLs and response headers.
fn screened<'a>(line: &'a str, privacy: &Privacy) -> std::borrow::Cow<'a, str> {
    let mut events = serde_json::Deserializer::from_str(line).into_iter::<Value>();
    let is_suspect = line.contains("\"headers\"") || (line.contains("://") && line.contains(['=', '@']));
    let Some(Ok(mut event)) = is_suspect.then(|| events.next()).flatten() else { return line.into() };
    screen(&mut event["args"], privacy);
    (event.to_string() + &line[events.byte_offset()..]).into()
}

fn screen(value: &mut Value, privacy: &Privacy) {
    if let (Some(name), Some(text)) = (value["name"].as_str(), value["value"].as_str()) {
        value["value"] = privacy.header(name, text).into();
    }
    match value {
        Value::String(text) if text.contains("://") => *text = privacy.text(text),
        Value::Array(items) => items.iter_mut().for_each(|item| screen(item, privacy)),
        Value::Object(members) => members.values_mut().for_each(|member| screen(member, privacy)),
        _ => {}
    }
}
