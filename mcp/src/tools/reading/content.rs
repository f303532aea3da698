//! Has the page script write out each frame, and puts the frames together.

use futures_util::future::{BoxFuture, join_all};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::assets::page_bundle;
use crate::error::Result;
use crate::page::{Frame, Page};
use crate::snapshot::{ChildFrame, in_child};
use crate::text::{quoted, short_url};

pub const ADDON: &str = page_bundle!("read");
/// Less than this is not worth a line that says so.
const NOTABLE_OMISSION: usize = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Markdown,
    Text,
    Html,
    Raw,
    Links,
    Forms,
    Tables,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Style {
    pub format: Format,
    pub is_whole: bool,
    /// Whether to include what fields and editors hold.
    pub with_typed: bool,
}

impl Style {
    /// Only Markdown is the main content unless told otherwise.
    pub fn new(format: Format, full: Option<bool>) -> Self {
        Self { format, is_whole: full.unwrap_or(format != Format::Markdown), with_typed: true }
    }
}

#[derive(Default)]
pub struct Content {
    pub title: String,
    pub text: String,
    omitted: usize,
}

/// A frame's text goes between each two pieces.
#[derive(Deserialize)]
struct Written {
    title: String,
    pieces: Vec<String>,
    frames: Vec<ChildFrame>,
    omitted: usize,
}

/// `root` is the page script's id of an element.
pub fn read<'a>(frame: &'a Frame, style: Style, root: Option<&'a Value>) -> BoxFuture<'a, Result<Content>> {
    Box::pin(async move {
        if frame.read(|frame| frame.is_error_page)? {
            return Ok(Content::default());
        }
        let mut request = json!(style);
        request["root"] = root.cloned().unwrap_or_default();
        let Written { title, pieces, frames, mut omitted } =
            frame.call_addon(ADDON, "readContent", request, &[]).await?;
        let read_child = |child: Frame| async move { read(&child, style, None).await };
        let mut inner = join_all(frames.iter().map(|child| in_child(frame, child, read_child))).await.into_iter();

        let mut text = String::new();
        for piece in pieces {
            text += if text.is_empty() || text.ends_with("\n\n") { piece.trim_start_matches('\n') } else { &piece };
            match inner.next() {
                Some(Ok(content)) => {
                    text += &content.text;
                    omitted += content.omitted;
                }
                Some(Err(why)) => text += &format!("[Frame: {why}]"),
                None => {}
            }
        }
        text.truncate(text.trim_end().len());
        Ok(Content { title, text, omitted })
    })
}

impl Content {
    /// The URL, status and title, as `goto` gives them.
    pub fn heading(&self, page: &Page) -> String {
        let mut heading = short_url(&page.url());
        heading.extend(page.status().map(|status| format!(" (HTTP {status})")));
        heading.extend((!self.title.is_empty()).then(|| format!(" {}", quoted(&self.title, 200))));
        if self.omitted >= NOTABLE_OMISSION {
            heading += &format!("\nMain content; full: true adds {} characters.", self.omitted);
        }
        heading
    }

    /// The text, or words that say that there is none.
    pub fn into_text(self, format: Format) -> String {
        match format {
            _ if !self.text.is_empty() => return self.text,
            Format::Links => "No links are shown.",
            Format::Forms => "No fields are shown.",
            Format::Tables => "No tables are shown.",
            _ => "No text is shown.",
        }
        .into()
    }
}
