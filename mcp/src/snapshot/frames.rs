//! Gathers the outlines of a frame and of the frames in it. One that fails costs its own lines and no others.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::lines::Line;
use crate::error::{Code, Result};
use crate::page::Frame;
use crate::redact::redacted;
use crate::text::shortened;

const PATIENCE: Duration = Duration::from_millis(1500);
/// For a frame that did not answer last time.
const SHORT_PATIENCE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub enum Extent<'a> {
    Whole,
    /// At least what is on screen.
    Screen,
    /// The element that the page script knows by this id.
    Part(&'a Value),
}

pub struct Outline {
    pub title: String,
    pub lines: Vec<Line>,
    pub is_partial: bool,
}

/// A frame's element, as the page script of its parent reports it.
#[derive(Deserialize)]
pub struct ChildFrame {
    held: usize,
    pub label: String,
    origin: String,
    #[serde(default)]
    line: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Printed {
    title: String,
    text: String,
    frames: Vec<ChildFrame>,
    on_screen: Option<HashSet<usize>>,
    #[serde(default)]
    partial: bool,
}

#[derive(Default)]
struct HungFrames(Mutex<HashSet<String>>);

/// Lines are marked as on screen or not where the text is longer than `locate_past` characters, unless that is 0.
pub fn outline<'a>(frame: &'a Frame, extent: Extent<'a>, locate_past: usize) -> BoxFuture<'a, Result<Outline>> {
    Box::pin(async move {
        let args = json!({ "viewer": &*frame.page.viewer, "cap": locate_past });
        let printed: Printed = match extent {
            Extent::Whole => frame.call("outline", args).await?,
            Extent::Screen => frame.call("outlineOfScreen", args).await?,
            Extent::Part(element) => frame.call("outlineOfPart", json!({ "id": element, "cap": locate_past })).await?,
        };
        let inner_extent = if matches!(extent, Extent::Screen) { Extent::Screen } else { Extent::Whole };
        let read = |child: Frame| async move { outline(&child, inner_extent, locate_past).await };
        let inner = join_all(printed.frames.iter().map(|child| in_child(frame, child, read))).await;

        let mut stitched = Outline { title: printed.title, lines: Vec::new(), is_partial: printed.partial };
        let mut inner = printed.frames.iter().zip(inner).peekable();
        for (index, text) in redacted(printed.text).lines().enumerate() {
            let on_screen = printed.on_screen.as_ref().is_none_or(|lines| lines.contains(&index));
            let line = Line { text: text.to_owned(), on_screen };
            match inner.next_if(|(child, _)| child.line == index) {
                Some((_, content)) => stitched.add_frame(line, content),
                None => stitched.lines.push(line),
            }
        }
        Ok(stitched)
    })
}

impl Outline {
    fn add_frame(&mut self, frame: Line, content: std::result::Result<Outline, String>) {
        let (indent, on_screen) = (" ".repeat(frame.indent() + 2), frame.on_screen);
        let (ending, lines) = match content {
            Ok(content) if content.lines.is_empty() => (String::new(), Vec::new()),
            Ok(content) => {
                self.is_partial |= content.is_partial;
                (":".to_owned(), content.lines)
            }
            Err(why) => (format!(" [{why}]"), Vec::new()),
        };
        self.lines.push(Line { text: frame.text + &ending, on_screen });
        self.lines.extend(
            lines
                .into_iter()
                .map(|line| Line { text: indent.clone() + &line.text, on_screen: on_screen && line.on_screen }),
        );
    }
}

/// Does `work` in a child frame, or says in a few words why that cannot be done.
pub async fn in_child<T, Work>(
    parent: &Frame,
    child: &ChildFrame,
    work: impl FnOnce(Frame) -> Work,
) -> std::result::Result<T, String>
where
    Work: Future<Output = Result<T>>,
{
    let Ok(Some(frame)) = parent.child_frame(child.held).await else {
        return Err(format!("{} has not loaded", shortened(&child.origin, 100)));
    };
    let known_origin = url::Url::parse(&frame.url()).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
    let origin =
        shortened(&known_origin.map_or_else(|| child.origin.clone(), |origin| origin.ascii_serialization()), 100);
    if frame.read(|frame| frame.is_error_page).unwrap_or(false) {
        return Err(format!("{origin} failed to load"));
    }
    let (id, hung) = (frame.id.clone(), parent.page.slot::<HungFrames>());
    let patience = if hung.0.lock().contains(&id) { SHORT_PATIENCE } else { PATIENCE };
    // Only silence is cut short. A frame that answers may take its time, and wait for the frames inside it.
    let ping = async {
        // One that shares its parent's process has as good as answered.
        if frame.session()? == parent.session()? {
            return Ok(());
        }
        frame.run("Runtime.evaluate", json!({ "expression": "" })).await
    };
    let (work, ping) = (work(frame.clone()), tokio::time::timeout(patience, ping));
    let outcome = tokio::select! {
        biased;
        Err(_) = ping => None,
        outcome = tokio::time::timeout(PATIENCE * 4, work) => outcome.ok(),
    };
    let Some(outcome) = outcome else {
        hung.0.lock().insert(id);
        return Err(format!("{origin} is not responding"));
    };
    hung.0.lock().remove(&id);
    outcome.map_err(|error| match error.code {
        Code::SiteNotAllowed => format!("{origin} is not an allowed site"),
        _ if error.is_document_gone() => format!("{origin} is loading"),
        code => format!("{origin} cannot be read: {code}"),
    })
}
