//! Sends a page to a URL, or through its history.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::{timeout, timeout_at};

use super::perform::notice_lines;
use super::{Destination, WaitUntil, arrival, revival};
use crate::agent::Call;
use crate::browser::consent;
use crate::error::{Code, Lapse, Result, ToolError};
use crate::page::{Navigation, Page};
use crate::text::short_url;

const DOWNLOAD_PATIENCE: Duration = Duration::from_secs(2);

/// How a navigation ended, short of failing.
pub enum Visit {
    Arrived,
    /// The page stays as it was, for this reason.
    Stayed(String),
    /// A dialog holds it up.
    Blocked(String),
}

impl Visit {
    /// The reply of `goto`.
    pub async fn report(self, call: &Call) -> Result<String> {
        let page = call.page()?;
        let text = match self {
            Self::Arrived => tokio::select! {
                biased;
                Ok(dialog) = page.until(|state| state.dialog.clone()) => format!("{}\n{}", short_url(&page.url()), dialog.announcement()),
                described = describe_once_allowed(call, &page) => described?,
            },
            Self::Stayed(reason) => format!("{reason} The page is still at {}", short_url(&page.url())),
            Self::Blocked(announcement) => announcement,
        };
        let (heading, rest) = text.split_once('\n').map_or((&*text, None), |(heading, rest)| (heading, Some(rest)));
        let notices = notice_lines(&page, |_| true);
        Ok(std::iter::once(heading)
            .chain(notices.iter().map(String::as_str))
            .chain(rest)
            .collect::<Vec<_>>()
            .join("\n"))
    }
}

/// A redirect may have led to a site that the user has not been asked about.
async fn describe_once_allowed(call: &Call, page: &Arc<Page>) -> Result<String> {
    match arrival::describe(call, page).await {
        Err(error) if error.code == Code::SiteNotAllowed => consent::to_read_page(call).await?,
        described => return described,
    }
    arrival::loaded(page, None, call.patience()).await?;
    arrival::describe(call, page).await
}

/// The relay refuses a site before any request goes to it, so an allowed one costs no question.
pub async fn navigate(call: &Call, destination: &Destination, wish: Option<WaitUntil>) -> Result<Visit> {
    match (try_to_navigate(call, destination, wish).await, destination) {
        (Err(error), Destination::Url(url)) if error.code == Code::SiteNotAllowed => {
            consent::to_visit(call, url.as_str()).await?
        }
        (Err(error), Destination::Reload) if error.code == Code::SiteNotAllowed => consent::to_read_page(call).await?,
        (visit, _) => return visit,
    }
    try_to_navigate(call, destination, wish).await
}

async fn try_to_navigate(call: &Call, destination: &Destination, wish: Option<WaitUntil>) -> Result<Visit> {
    let (page, was_committed) = (call.page()?, call.is_committed());
    let go = async {
        let is_hung = revival::clear_the_way(&page).await?;
        call.commit();
        page.update(|state| state.notices.forget_background());
        call.waiting_for("the server to answer");
        let Ok(visit) = timeout_at(call.patience(), depart(&page, destination, is_hung)).await else {
            let state = arrival::still_loading(&page).unwrap_or_default();
            page.session()?.post("Page.stopLoading", json!({}));
            return Err(late(call, &format!("The server did not answer, so loading was stopped. {state}")));
        };
        if let stayed @ Visit::Stayed(_) = visit? {
            return Ok(stayed);
        }
        call.waiting_for("the page to load");
        if !arrival::loaded(&page, wish, call.patience()).await? {
            let state = arrival::still_loading(&page).unwrap_or_else(|| "Its network never fell idle.".into());
            return Err(late(
                call,
                &format!("{} is open, and a snapshot shows what is there. {state}", short_url(&page.url())),
            ));
        }
        arrival::failure(&page).map_or(Ok(Visit::Arrived), |failure| Err(Code::NavigationFailed.error(failure)))
    };
    tokio::select! {
        biased;
        Ok(dialog) = page.until(|state| state.dialog.clone()) => {
            if call.is_committed() { Ok(Visit::Blocked(dialog.announcement())) } else { Err(dialog.error()) }
        }
        visit = go => visit,
        Ok(()) = revival::stuck(&page) => {
            call.restart_clock();
            revival::restart_tab(&page).await?;
            let error = Code::NavigationFailed.error("The old page hung, and the tab is blank now. Call goto with a full URL.");
            // The blank page has shifted the history.
            if was_committed || !matches!(destination, Destination::Url(_)) {
                return Err(error);
            }
            call.start_over();
            Err(error.because(Lapse::Link))
        }
    }
}

fn late(call: &Call, state: &str) -> ToolError {
    Code::Timeout.error(format!("Waited {} ms. {state}", call.timeout.as_millis()))
}

/// A blank page gets a process of its own, and Chrome then ends the hung one.
async fn abandon_process(page: &Arc<Page>) -> Result<()> {
    open(page, "about:blank", &page.main_frame().document_id()).await.map(drop)
}

async fn depart(page: &Arc<Page>, destination: &Destination, is_hung: bool) -> Result<Visit> {
    let entry = match destination {
        Destination::Url(_) => None,
        Destination::Back => Some(history_entry(page, -1).await?),
        Destination::Forward => Some(history_entry(page, 1).await?),
        Destination::Reload if is_hung => Some(history_entry(page, 0).await?),
        Destination::Reload => None,
    };
    if is_hung {
        abandon_process(page).await?;
    }
    let origin = page.main_frame().document_id();
    let (method, params) = match (destination, entry) {
        (Destination::Url(url), _) => return open(page, url.as_str(), &origin).await,
        (_, Some(entry)) => ("Page.navigateToHistoryEntry", json!({ "entryId": entry })),
        (_, None) => ("Page.reload", json!({})),
    };
    let expect = |navigation| {
        page.update(|state| state.frames.get_mut(&page.target_id).map(|main| main.navigation = navigation))
    };
    expect(Navigation::Requested);
    page.run(method, params).await.inspect_err(|_| _ = expect(Navigation::None))?;
    arrival::committed(page, &origin).await?;
    Ok(Visit::Arrived)
}

async fn history_entry(page: &Page, step: isize) -> Result<i64> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct History {
        current_index: usize,
        entries: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        id: i64,
    }
    let History { current_index, entries } = page.send("Page.getNavigationHistory", json!({})).await?;
    let entry = current_index.checked_add_signed(step).and_then(|index| entries.get(index));
    let direction = if step < 0 { "earlier" } else { "later" };
    entry
        .map(|entry| entry.id)
        .ok_or_else(|| Code::NavigationFailed.error(format!("This tab has no {direction} page. Give a URL.")))
}

async fn open(page: &Arc<Page>, url: &str, origin: &str) -> Result<Visit> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Navigated {
        loader_id: Option<String>,
        #[serde(default)]
        error_text: String,
        #[serde(default)]
        is_download: bool,
    }
    let Navigated { loader_id, error_text, is_download } = page.send("Page.navigate", json!({ "url": url })).await?;
    let url = short_url(url);
    if is_download {
        page.update(|state| state.notices.expect_download());
        let _ = timeout(DOWNLOAD_PATIENCE, page.until(|state| (!state.notices.is_expecting()).then_some(()))).await;
        return Ok(Visit::Stayed(format!("{url} is a download.")));
    }
    match (error_text.as_str(), page.read(|state| state.requests.document.status)) {
        ("net::ERR_ABORTED", Some(status @ (204 | 205))) => {
            return Ok(Visit::Stayed(format!("{url} answered HTTP {status}, with no page.")));
        }
        ("net::ERR_INVALID_AUTH_CREDENTIALS", _) => {
            return Err(
                Code::AuthRequired.error(format!("{url} asks for an HTTP login. Ask the user to sign in to that tab."))
            );
        }
        ("" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE", _) => {}
        (reason, _) => return Err(Code::NavigationFailed.error(format!("{url} gave {reason}. {}", remedy(reason)))),
    }
    // The answer comes before the renderer's word of the commit.
    let has_moved = |main: &crate::page::FrameState| match &loader_id {
        Some(loader_id) => main.loader_id == *loader_id || (main.loader_id != origin && !origin.is_empty()),
        None => main.navigation == Navigation::None,
    };
    page.until(|state| state.frames.main().is_some_and(has_moved).then_some(Visit::Arrived)).await
}

fn remedy(reason: &str) -> &'static str {
    match reason.trim_start_matches("net::ERR_") {
        "CONNECTION_REFUSED" => "Nothing listens there: start the server, or check the port.",
        "NAME_NOT_RESOLVED" => "The host name is unknown: check its spelling.",
        "UNSAFE_PORT" => "Chrome never connects to that port: serve on another.",
        "ABORTED" => "The page or the user cancelled the navigation.",
        "SSL_PROTOCOL_ERROR" => "The server does not speak https: try http://.",
        reason if reason.starts_with("CERT_") => "The site's certificate is not trusted: ask the user.",
        _ => "Check the URL and the network.",
    }
}
