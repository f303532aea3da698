//! Waits until a page has drawn its content: through redirects by script, requests for data and placeholders.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::super::content::ADDON;
use crate::agent::Call;
use crate::error::{Code, Result, ToolError};
use crate::page::{Milestone, Navigation, Page, Request, State};
use crate::text::short_url;

/// How long a page with scripts must leave its content alone.
const QUIET_MS: u64 = 100;
/// For the requests of a page that looks complete, which may be long polls.
const REQUEST_PATIENCE: Duration = Duration::from_secs(5);
/// For a site that is not allowed to send the tab back, as a sign-on service does.
const DETOUR: Duration = Duration::from_secs(4);

/// For the look at the page that is under way when patience runs out.
const LAST_LOOK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Stage {
    Done,
    Changing,
    Empty,
    Loading,
}

impl Stage {
    /// How long it may last while nothing comes from the network.
    fn patience(self) -> Duration {
        Duration::from_secs(match self {
            Self::Done => 0,
            Self::Changing => 2,
            Self::Empty => 3,
            Self::Loading => 6,
        })
    }
}

/// Returns a line for the reply if the page had not finished when patience ran out.
pub async fn finished(call: &Call, page: &Arc<Page>) -> Result<Option<String>> {
    call.waiting_for("the page to render");
    loop {
        let is_shown = |state: &State| {
            let main = state.frames.main()?;
            let has_arrived = main.milestone >= Milestone::ContentLoaded && main.navigation != Navigation::Started;
            (has_arrived || state.crashed).then(|| main.loader_id.clone())
        };
        let document = timeout_at(call.patience(), page.until(is_shown)).await.map_err(|_| late(&page.url()))??;
        let leaves = || page.until(|state| (is_shown(state).as_ref() != Some(&document)).then_some(()));
        let look = timeout_at(call.patience() + LAST_LOOK, in_document(page, call.patience()));
        let outcome = tokio::select! {
            biased;
            left = leaves() => left.map(|()| None),
            outcome = look => outcome.map_err(|_| unresponsive(page))?.map(Some),
        };
        match outcome {
            Ok(Some(unfinished)) => return Ok(unfinished),
            Err(error) if error.code == Code::SiteNotAllowed => {
                let Ok(_) = timeout_at(call.patience().min(Instant::now() + DETOUR), leaves()).await else {
                    return Ok(None);
                };
            }
            Err(error) if !error.is_document_gone() => return Err(error),
            _ => {}
        }
        if Instant::now() >= call.patience() {
            return Err(late(&page.url()));
        }
    }
}

pub fn late(url: &str) -> ToolError {
    let url = short_url(url);
    Code::Timeout.error(format!("{url} was still loading or redirecting. Try again with a longer timeoutMs."))
}

pub fn unresponsive(page: &Page) -> ToolError {
    Code::Timeout.error(format!("{} does not respond: its scripts keep it busy. Try again.", short_url(&page.url())))
}

async fn in_document(page: &Arc<Page>, patience: Instant) -> Result<Option<String>> {
    let main = page.main_frame();
    if main.read(|main| main.is_error_page)? {
        return match page
            .read(|state| state.requests.document.failure.clone().filter(|_| state.requests.document.status.is_none()))
        {
            Some(failure) => Err(Code::NavigationFailed.error(format!("{} gave {failure}.", short_url(&page.url())))),
            None => Ok(None),
        };
    }
    let begun = Instant::now();
    let mut busy_at = begun;
    loop {
        let serial = page.read(|state| state.requests.serial);
        let mut has_requested = false;
        let requests = page.until(|state| {
            has_requested |= awaited(state).any(|request| request.serial > serial || request.answered.is_none());
            None::<()>
        });
        let stage: Stage = tokio::select! {
            stage = main.call_addon(ADDON, "rendering", json!({ "quietMs": QUIET_MS }), &[]) => stage?,
            Err(error) = requests => return Err(error),
        };
        let pending = page.read(|state| awaited(state).min_by_key(|request| request.serial).map(Request::line));
        let now = Instant::now();
        let looks_complete = matches!(stage, Stage::Done | Stage::Changing);
        let is_busy = has_requested || pending.is_some();
        if is_busy && (!looks_complete || now < begun + REQUEST_PATIENCE) {
            busy_at = now;
        }
        let goes_on = busy_at == now || now < busy_at + stage.patience();
        if goes_on && now < patience {
            if stage == Stage::Done {
                // A page without scripts answers at once.
                let answered = page.until(|state| awaited(state).next().is_none().then_some(()));
                timeout_at(now + Duration::from_millis(QUIET_MS), answered).await.ok().transpose()?;
            }
            continue;
        }
        let what = match (pending, stage) {
            (Some(request), _) => format!("{request} is unanswered"),
            (None, Stage::Loading) => "it shows a placeholder".into(),
            (None, Stage::Changing) => "it keeps changing".into(),
            (None, Stage::Empty) => "a part of it is empty".into(),
            (None, Stage::Done) => return Ok(None),
        };
        return Ok(Some(format!("The page may be unfinished: {what}. waitMs waits longer.")));
    }
}

fn awaited(state: &State) -> impl Iterator<Item = &Request> {
    state.requests.in_flight().filter(|request| {
        request.may_shape_the_page()
            && !request.is_routine
            && request.silent_at().is_none_or(|silent| Instant::now() < silent)
    })
}
