//! Getting a tab away from a page that hangs. Extensions may not stop a script, and `Page.crash` is no way out: other
//! tabs, and the extension itself, may share the process.

use std::time::Duration;

use serde_json::json;
use tokio::time::timeout;

use crate::cdp::Ignored;
use crate::error::{Code, Result};
use crate::page::{Navigation, Page, State};

/// How long the old page may ignore us before it counts as hung.
const HUNG: Duration = Duration::from_secs(2);
/// An answer this recent says as much as a new one would.
const JUST_NOW: Duration = Duration::from_millis(10);
/// How long it may keep out a document that has arrived.
const STUCK: Duration = Duration::from_secs(5);

/// Stops an earlier navigation that is still under way. Returns whether the page is hung.
pub(super) async fn clear_the_way(page: &Page) -> Result<bool> {
    if page.read(|state| state.crashed) {
        return Ok(false);
    }
    // It is too late to stop that one.
    page.until(|state| arrived_document(state).is_none().then_some(())).await?;
    if page.main_frame().read(|main| main.navigation == Navigation::Started)? {
        match page.run("Page.stopLoading", json!({})).await {
            // Chrome's error page is committing. The renderer answers once it is there.
            Err(error) if error.is_document_gone() => return Ok(!page.answers_within(HUNG).await),
            stopped => stopped?,
        }
    }
    let has_just_answered = page.read(|state| state.answered_at.is_some_and(|at| at.elapsed() < JUST_NOW));
    if has_just_answered || page.answers_within(HUNG).await {
        return timeout(HUNG, page.until(|state| state.frames.is_known.then_some(false))).await.unwrap_or(Ok(false));
    }
    Ok(true)
}

/// The next document, once the server has answered and only the renderer is waited for.
fn arrived_document(state: &State) -> Option<String> {
    let (main, next) = (state.frames.main()?, &state.requests.document);
    let has_arrived = main.navigation == Navigation::Started && next.status.is_some();
    (has_arrived && next.loader_id != main.loader_id && !state.crashed).then(|| next.loader_id.clone())
}

/// Resolves if the page hangs while the next one is on its way. Chrome then queues every other navigation behind that.
pub(super) async fn stuck(page: &Page) -> Result<()> {
    loop {
        let document = page.until(arrived_document).await?;
        let moves_on = page.until(|state| (arrived_document(state).as_ref() != Some(&document)).then_some(()));
        match timeout(STUCK, moves_on).await {
            Ok(moved) => moved?,
            Err(_) => return Ok(()),
        }
    }
}

/// Leaves the page's name with a blank tab that has the old one's history.
pub(super) async fn restart_tab(page: &Page) -> Result<()> {
    let errand = json!({ "targetId": page.target_id, "request": { "op": "restartTab" } });
    page.relay::<Ignored>("Relay.extension", errand).await.map(drop).map_err(|_| {
        Code::Timeout.error("The old page hangs and keeps the next one out. Use another pageName, or close this page.")
    })
}
