//! Downloads that a page starts. Chrome puts them in the user's folder, from where they are moved.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout_at;

use super::Arrival;
use crate::agent::Call;
use crate::cdp::{Event, Ignored, Session};
use crate::error::{Code, Result};
use crate::page::{Notice, Page, State, Watcher};
use crate::text::quoted;
use crate::tools::files::forget_notices;

/// Chrome reports no progress here, and may be asking the user where to save.
const TRANSFER_PATIENCE: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Report {
    pub guid: String,
    suggested_filename: String,
    path: Option<PathBuf>,
    refused: Option<String>,
}

struct Transfer {
    start: Report,
    end: Option<Report>,
}

/// None while no call expects a download.
#[derive(Default)]
struct Transfers(Mutex<Option<Vec<Transfer>>>);

pub struct DownloadWatcher;

impl Watcher for DownloadWatcher {
    fn event(&self, page: &Page, _: &Session, event: &Event) {
        let has_started = match event.method {
            "Relay.downloadStarted" => true,
            "Relay.downloadFinished" => false,
            _ => return,
        };
        if let (Some(report), Some(transfers)) = (event.params::<Report>(), &mut *page.slot::<Transfers>().0.lock()) {
            match transfers.iter_mut().find(|transfer| transfer.start.guid == report.guid) {
                Some(transfer) if !has_started => transfer.end = Some(report),
                None if has_started => transfers.push(Transfer { start: report, end: None }),
                _ => {}
            }
        }
        page.update(|_| ());
    }
}

/// Claims the downloads that start while it lives. Those that it does not collect are cancelled or removed.
pub struct Expected {
    page: Arc<Page>,
    transfers: Arc<Transfers>,
}

impl Expected {
    pub fn on(page: &Arc<Page>) -> Self {
        let transfers = page.slot::<Transfers>();
        *transfers.0.lock() = Some(Vec::new());
        Self { page: page.clone(), transfers }
    }

    fn look<T>(&self, look: impl FnOnce(&mut Vec<Transfer>) -> T) -> T {
        look(self.transfers.0.lock().get_or_insert_default())
    }

    /// With a line for each download that failed beside those that arrived. `so_far` goes into the error if none starts.
    pub async fn collect(self, call: &Call, so_far: &str) -> Result<(Vec<Arrival>, Vec<String>)> {
        call.waiting_for("a download to start");
        let outcome = |state: &State| match self.look(|transfers| transfers.is_empty()) {
            false => Some(Ok(())),
            true => state.dialog.as_ref().map(|dialog| Err(dialog.error())),
        };
        let Ok(started) = timeout_at(call.patience(), self.page.until(outcome)).await else {
            return Err(Code::Timeout.error(format!(
                "No download started within {} ms. If the page shows the file, pass its url; if it is slow, raise timeoutMs.\n{so_far}",
                call.timeout.as_millis()
            )));
        };
        started??;
        allow_for_transfer(call);
        let have_ended =
            |_: &State| self.look(|transfers| transfers.iter().all(|transfer| transfer.end.is_some()).then_some(()));
        self.page.until(have_ended).await?;
        let transfers = self.look(std::mem::take);
        let is_ours = |guid: &String| transfers.iter().any(|transfer| transfer.start.guid == *guid);
        forget_notices(&self.page, |notice| matches!(notice, Notice::Download { guid, .. } if is_ours(guid)));
        let (mut arrivals, mut failures) = (Vec::new(), Vec::new());
        for Transfer { start, end } in transfers {
            match take(call, start.suggested_filename, end.unwrap_or_default()).await {
                Ok(arrival) => arrivals.push(arrival),
                Err(error) => failures.push(error),
            }
        }
        if arrivals.is_empty() {
            return Err(failures.swap_remove(0));
        }
        Ok((arrivals, failures.into_iter().map(|error| error.message).collect()))
    }
}

pub fn allow_for_transfer(call: &Call) {
    call.allow(TRANSFER_PATIENCE);
    call.waiting_for("the download to finish (Chrome may be asking the user about it)");
}

/// Moves a finished download out of the user's folder.
pub async fn take(call: &Call, name: String, end: Report) -> Result<Arrival> {
    let workspace = &call.agent.workspace;
    let from = match (end.path, end.refused) {
        (_, Some(reason)) => return Err(Code::SiteNotAllowed.error(format!("{reason} The file was left to Chrome."))),
        (Some(path), None) => path,
        (None, None) => {
            let name = quoted(&name, 200);
            let message = format!(
                "The download of {name} failed, or Chrome or the user stopped it. Nothing was saved; try again."
            );
            return Err(Code::NavigationFailed.error(message));
        }
    };
    let draft = workspace.draft()?;
    let (source, to) = (from.clone(), draft.path().to_owned());
    // Renaming fails between file systems.
    let shift = move || {
        std::fs::rename(&source, &to)
            .or_else(|_| std::fs::copy(&source, &to).and_then(|_| std::fs::remove_file(&source)))?;
        to.metadata()
    };
    let about = tokio::task::spawn_blocking(shift).await.map_err(std::io::Error::other).flatten().map_err(|error| {
        Code::NotPermitted
            .error(format!("Chrome saved {}, but it cannot be moved: {error}. Use it there.", workspace.shown(&from)))
    })?;
    Ok(Arrival { draft, name, size: about.len(), remark: None })
}

impl Drop for Expected {
    fn drop(&mut self) {
        let transfers = self.transfers.0.lock().take();
        for Transfer { start, end } in transfers.into_iter().flatten() {
            match (end, self.page.session()) {
                (Some(Report { path: Some(path), .. }), _) => drop(std::fs::remove_file(path)),
                (None, Ok(session)) => {
                    drop(session.connection().send::<Ignored>("Browser.cancelDownload", json!({ "guid": start.guid })));
                }
                _ => {}
            }
        }
    }
}
