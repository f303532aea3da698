//! Waits for a new document, and says where the page has arrived.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, timeout, timeout_at};

use crate::agent::Call;
use crate::error::{Code, Result};
use crate::page::{Milestone, Navigation, Page, Request, State};
use crate::snapshot::{self, Opening};
use crate::text::{quoted, short_url};
use crate::tools;

/// How long an action waits for the page load that it began.
const LOAD_PATIENCE: Duration = Duration::from_secs(20);
/// A navigation that was asked for and has not started by then was cancelled.
const START_PATIENCE: Duration = Duration::from_millis(500);
/// Once the document is there, one image that never ends must not cost the whole timeout.
const STRAGGLERS: Duration = Duration::from_secs(3);
/// An app shows its content only when the requests that it made on load are answered.
const FIRST_DATA: Duration = Duration::from_secs(1);
const NETWORK_QUIET: Duration = Duration::from_millis(500);
/// A renderer that is busy this long leaves the reply without the start of its snapshot.
const DESCRIPTION_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaitUntil {
    Load,
    DomContentLoaded,
    NetworkIdle,
    Commit,
}

/// Waits until the main frame shows another document than `origin` (true), or the navigation comes to nothing (false).
pub(super) async fn committed(page: &Page, origin: &str) -> Result<bool> {
    let stage = |state: &State| state.frames.main().map(|main| (main.loader_id != origin, main.navigation));
    let start = page.until(|state| stage(state).filter(|(_, navigation)| *navigation != Navigation::Requested));
    if timeout(START_PATIENCE, start).await.is_err() {
        page.update(|state| state.frames.get_mut(&page.target_id).map(|main| main.navigation = Navigation::None));
    }
    page.until(|state| stage(state).filter(|(is_new, navigation)| *is_new || *navigation == Navigation::None))
        .await
        .map(|(is_new, _)| is_new)
}

async fn reached(page: &Page, milestone: Milestone) -> Result<()> {
    let has_reached = |state: &State| {
        state.frames.main().is_some_and(|main| main.milestone >= milestone && main.navigation != Navigation::Started)
    };
    page.until(|state| (has_reached(state) || state.crashed).then_some(())).await
}

/// Returns whether the page got that far by `deadline`. With no wish given, a usable document is enough.
pub(super) async fn loaded(page: &Page, wish: Option<WaitUntil>, deadline: Instant) -> Result<bool> {
    let by = async |deadline, milestone| {
        timeout_at(deadline, reached(page, milestone)).await.ok().transpose().map(|done| done.is_some())
    };
    match wish {
        Some(WaitUntil::Commit) => Ok(true),
        Some(WaitUntil::DomContentLoaded) => by(deadline, Milestone::ContentLoaded).await,
        Some(WaitUntil::Load) => by(deadline, Milestone::Loaded).await,
        Some(WaitUntil::NetworkIdle) => Ok(by(deadline, Milestone::Loaded).await?
            && timeout_at(deadline, network_idle(page)).await.ok().transpose()?.is_some()),
        None => {
            if !by(deadline, Milestone::ContentLoaded).await? {
                return Ok(false);
            }
            if by(deadline.min(Instant::now() + STRAGGLERS), Milestone::Loaded).await? {
                let is_awaited = |request: &Request| {
                    request.may_shape_the_page() && !request.is_routine && request.answered.is_none()
                };
                let answered = page.until(|state| (!state.requests.in_flight().any(is_awaited)).then_some(()));
                timeout_at(deadline.min(Instant::now() + FIRST_DATA), answered).await.ok().transpose()?;
            }
            Ok(true)
        }
    }
}

async fn network_idle(page: &Page) -> Result<()> {
    loop {
        let quiet_since =
            page.until(|state| state.requests.in_flight().next().is_none().then_some(state.requests.serial)).await?;
        let next_request = page.until(|state| (state.requests.serial != quiet_since).then_some(()));
        if timeout(NETWORK_QUIET, next_request).await.ok().transpose()?.is_none() {
            return Ok(());
        }
    }
}

/// None if the page stays where it was, as after a 204 or an attachment.
pub(super) async fn after_action(call: &Call, page: &Arc<Page>, origin: &str) -> Result<Option<String>> {
    let deadline = call.patience().max(Instant::now() + LOAD_PATIENCE);
    call.allow(deadline - Instant::now());
    call.waiting_for("the next page to load");
    match timeout_at(deadline, committed(page, origin)).await.ok().transpose()? {
        None => {
            return Ok(Some(format!(
                "{} Use wait_for_selector for the next page.",
                still_loading(page).unwrap_or_default()
            )));
        }
        Some(false) => {
            let download = page.until(|state| (!state.notices.is_expecting()).then_some(()));
            timeout(STRAGGLERS, download).await.ok().transpose()?;
            return Ok(None);
        }
        Some(true) => {}
    }
    loaded(page, None, deadline).await?;
    Ok(Some(match failure(page) {
        Some(failure) => format!("Navigation failed: {failure}"),
        None => match describe(call, page).await {
            Err(error) if error.code == Code::SiteNotAllowed => format!("The page went to another site. {error}"),
            described => format!("Navigated to {}", described?),
        },
    }))
}

/// Why Chrome shows its own error page, if it does. An empty answer with an HTTP status is the site's own word.
pub(super) fn failure(page: &Page) -> Option<String> {
    page.read(|state| {
        let main = state.frames.main().filter(|main| main.is_error_page && state.requests.document.status.is_none())?;
        Some(format!(
            "{} gave {}.",
            short_url(&main.url),
            state.requests.document.failure.as_deref().unwrap_or("an error page")
        ))
    })
}

pub(super) fn still_loading(page: &Page) -> Option<String> {
    page.read(|state| {
        state
            .frames
            .main()
            .filter(|main| main.milestone < Milestone::Loaded || main.navigation == Navigation::Started)?;
        let mut requests: Vec<_> = state.requests.in_flight().collect();
        requests.sort_by_key(|request| request.serial);
        let first: Vec<_> = requests.iter().take(3).map(|request| request.line()).collect();
        Some(if first.is_empty() { "Still loading.".into() } else { format!("Still loading: {}.", first.join(", ")) })
    })
}

/// The URL, status and title, then the start of the snapshot.
pub(super) async fn describe(call: &Call, page: &Arc<Page>) -> Result<String> {
    call.allow(DESCRIPTION_PATIENCE);
    let unread = |reason: &str| Opening { title: String::new(), text: reason.to_owned() };
    let (remarks, Opening { title, text }) = match timeout(DESCRIPTION_PATIENCE, first_look(call, page)).await {
        Ok(look) => {
            look.map(|(remarks, opening)| (remarks, opening.unwrap_or_else(|| unread("The answer has no content."))))?
        }
        Err(_) => (Vec::new(), unread("The page is too busy to be read yet. Take a snapshot.")),
    };
    let mut heading = short_url(&page.url());
    heading.extend(page.status().map(|status| format!(" (HTTP {status})")));
    heading.extend((!title.is_empty()).then(|| format!(" {}", quoted(&title, 200))));
    let lines: Vec<_> = [heading].into_iter().chain(still_loading(page)).chain(remarks).chain([text]).collect();
    Ok(lines.join("\n"))
}

/// Chrome's own error page has no opening. A page that a script sends on to another is followed.
async fn first_look(call: &Call, page: &Arc<Page>) -> Result<(Vec<String>, Option<Opening>)> {
    let main = page.main_frame();
    loop {
        let opening = async {
            if main.read(|main| main.is_error_page)? { Ok(None) } else { snapshot::opening(page).await.map(Some) }
        };
        match tokio::try_join!(tools::remarks(call), opening) {
            Err(error) if error.is_document_gone() => tokio::time::sleep(Duration::from_millis(5)).await,
            Ok(_) if main.read(|main| main.navigation == Navigation::Started)? => {}
            look => return look,
        }
        loaded(page, None, Instant::now() + STRAGGLERS).await?;
    }
}
