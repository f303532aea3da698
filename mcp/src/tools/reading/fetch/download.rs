//! An answer that Chrome saves instead of showing, as it does CSV and Markdown files.

use std::path::Path;

use tokio::time::timeout_at;

use super::Fetched;
use crate::agent::Call;
use crate::error::Result;
use crate::page::{Notice, State};

const LONGEST_TEXT: u64 = 16 << 20;

/// `reason` says why the tab shows no new page.
pub async fn describe(call: &Call, reason: String) -> Result<Fetched> {
    let page = call.page()?;
    let started = page.read(|state| {
        state.notices.iter().find_map(|notice| match notice {
            Notice::Download { guid, .. } => Some(guid.clone()),
            _ => None,
        })
    });
    let Some(started) = started else {
        return Ok(Fetched { heading: reason, text: "There is nothing to read.".into() });
    };
    let ending = |state: &State| {
        state.notices.iter().find_map(|notice| match notice {
            Notice::DownloadEnded { guid, path } if *guid == started => Some(path.clone()),
            _ => None,
        })
    };
    call.waiting_for("the download to end");
    let (outcome, text) = match timeout_at(call.patience(), page.until(ending)).await.ok().transpose()? {
        None => ("Chrome is still saving it.".to_owned(), None),
        Some(None) => ("It was cancelled, or came from a site that is not allowed.".to_owned(), None),
        Some(Some(path)) => {
            let path = Path::new(&path);
            (format!("Chrome saved it as {}", call.agent.workspace.shown(path)), text_of(path).await)
        }
    };
    let text = text.unwrap_or_else(|| "Its content is not shown: only text in UTF-8 of up to 16 MiB is.".into());
    Ok(Fetched { heading: format!("{reason} {outcome}"), text })
}

async fn text_of(path: &Path) -> Option<String> {
    tokio::fs::metadata(path).await.ok().filter(|file| file.len() <= LONGEST_TEXT)?;
    let text = tokio::fs::read_to_string(path).await.ok()?;
    (!text.is_empty() && !text.contains('\0') && !text.starts_with("%PDF-")).then_some(text)
}
