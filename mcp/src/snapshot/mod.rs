//! Snapshots of a whole page, across its frames, and what has changed in it.

mod changes;
mod find;
mod frames;
mod lines;
mod paging;
mod questions;

use std::sync::Arc;

pub use self::changes::changes;
use self::frames::Extent;
pub use self::frames::{ChildFrame, in_child};
use self::paging::Cap;
pub use self::questions::{answer, frame_of_ref};
use crate::action::Element;
use crate::error::{Code, Result};
use crate::page::Page;
use crate::text::{filled, quoted, short_url};

/// Enough for a screenful of controls, and little enough to send with every navigation.
const OPENING_CHARS: usize = 2400;
const NOTHING_SHOWN: &str = "Nothing is shown.";

pub struct Options {
    pub max_chars: Option<usize>,
    pub offset: Option<usize>,
    pub find: Option<String>,
    pub diff: bool,
    pub root: Option<Element>,
}

pub async fn take(page: &Arc<Page>, options: Options) -> Result<String> {
    let cap = Cap::from_argument(options.max_chars)?;
    let find = filled(&options.find);
    if options.diff {
        if find.is_some() || options.root.is_some() || options.offset.is_some_and(|offset| offset > 0) {
            return Err(Code::BadArgument.error("diff covers the whole page. Leave out find, offset and the target."));
        }
        if let Some(changes) = changes::since_last_look(page, cap).await? {
            return Ok(changes);
        }
    }

    let is_first_view = find.is_none() && options.offset.is_none();
    let locate_past = if is_first_view { cap.least_chars() } else { 0 };
    let outline = match &options.root {
        Some(root) => frames::outline(&root.frame, Extent::Part(&root.id), locate_past).await?,
        None => frames::outline(&page.main_frame(), Extent::Whole, locate_past).await?,
    };
    let lines = match find {
        Some(text) => find::matching(&outline.lines, text),
        None => outline.lines,
    };
    match find {
        Some(text) if lines.is_empty() => {
            return Ok(format!("No line holds {}. Hidden text is not searched.", quoted(text, 100)));
        }
        None if lines.is_empty() && options.root.is_some() => return Ok(NOTHING_SHOWN.to_owned()),
        _ => {}
    }
    if !is_first_view {
        return paging::from_offset(lines, options.offset.unwrap_or(0), cap);
    }
    // A tight cap goes to the page's content.
    if options.root.is_some() || cap.is_tight() {
        return Ok(paging::first_view(lines, cap));
    }
    let header =
        format!("Page {} at {}", quoted(&outline.title, 100), short_url(&page.url()).replace("ref=", "ref\\="));
    let body = if lines.is_empty() { NOTHING_SHOWN.to_owned() } else { paging::first_view(lines, cap.less(&header)) };
    Ok(format!("{header}\n{body}"))
}

/// The start of a new page: what is on screen, its controls first.
pub struct Opening {
    pub title: String,
    pub text: String,
}

pub async fn opening(page: &Arc<Page>) -> Result<Opening> {
    let outline = frames::outline(&page.main_frame(), Extent::Screen, OPENING_CHARS).await?;
    let text = if outline.lines.is_empty() && !outline.is_partial {
        NOTHING_SHOWN.to_owned()
    } else {
        paging::opening(outline.lines, OPENING_CHARS, outline.is_partial)
    };
    Ok(Opening { title: outline.title, text })
}
