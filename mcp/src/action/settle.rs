//! Waits for what input set off: timers, requests, new tabs. What the page was doing anyway is not waited for.

use std::ops::RangeInclusive;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::Action;
use crate::assets::page_bundle;
use crate::cdp::{Evaluation, Response, Session};
use crate::error::Result;
use crate::page::{Frame, Milestone, Navigation, Request, State};

/// The longest wait for consequences other than a page load.
const CAP: Duration = Duration::from_secs(2);
/// Each round waits for timers and then for requests, whose answers may start more of both.
const MOST_ROUNDS: usize = 5;
/// A request whose body the page never reads does not end, and neither does a stream.
const SILENT_BODY: Duration = Duration::from_millis(300);
/// How long a WebSocket message, which need not have an answer, is given for one.
const MESSAGE_PATIENCE: Duration = Duration::from_millis(300);

/// What an action has set off so far.
#[derive(Default)]
pub(super) struct Causes {
    /// The serial of the last request before the first input.
    requests_before: Option<u64>,
    /// The serial of the last request that began while input was being handled.
    requests_with_input: u64,
    /// The serial of the last request that began before the latest wait ended.
    requests_settled: u64,
    has_unsettled_input: bool,
    timers_overran: bool,
    has_waited: bool,
    pub is_self_evident: bool,
    frames: Vec<Frame>,
    probes: Vec<Probe>,
}

/// `entries/timers.ts`, running in one document.
struct Probe {
    frame: Frame,
    session: Session,
    object_id: String,
}

impl Probe {
    fn call(&self, member: &str, argument: Value) -> Response<Evaluation> {
        let arguments = json!([{ "value": member }, { "value": argument }]);
        let function = page_bundle!("call-member");
        let params = json!({ "objectId": self.object_id, "functionDeclaration": function, "arguments": arguments, "awaitPromise": true });
        self.session.send("Runtime.callFunctionOn", params)
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        drop(self.call("stop", json!(0)));
    }
}

impl Causes {
    pub fn has_begun(&self) -> bool {
        self.requests_before.is_some()
    }

    pub fn note_input(&mut self, latest_request: u64) {
        self.requests_before.get_or_insert(latest_request);
        self.has_unsettled_input = true;
    }

    /// A routine request counts only if it began with the input, as when a button refreshes a list that also polls.
    pub fn includes(&self, serial: u64, is_routine: bool) -> bool {
        self.requests_before.is_some_and(|before| serial > before)
            && (!is_routine || serial <= self.requests_with_input)
    }

    pub fn last_frame(&self) -> Option<Frame> {
        self.frames.last().cloned()
    }

    pub fn forget_frame(&mut self, frame: &Frame) -> bool {
        self.frames.extract_if(.., |known| known == frame).count() > 0
    }
}

impl Action<'_> {
    /// Starts following the timers of a frame that is about to get input. Send it alongside the step that finds the target.
    pub async fn watch(&self, frame: &Frame) {
        {
            let mut causes = self.causes.lock();
            causes.forget_frame(frame);
            causes.frames.push(frame.clone());
            if causes.probes.iter().any(|probe| probe.frame == *frame) {
                return;
            }
        }
        // A page can break the probe; its timers then go unwatched.
        let started = frame.call_in_main_world(page_bundle!("timers"), json!([])).await;
        if let (Ok(object_id), Ok(session)) = (started.and_then(|probe| probe.into_id()), frame.session()) {
            self.causes.lock().probes.push(Probe { frame: frame.clone(), session, object_id });
        }
    }

    /// Returns at once if the input set nothing off, and as soon as the page starts to leave.
    pub async fn settle(&self) -> Result<()> {
        if !std::mem::take(&mut self.causes.lock().has_unsettled_input) {
            return Ok(());
        }
        let cap = Instant::now() + CAP;
        self.call.allow(CAP * 2);
        self.call.waiting_for("the page to react");
        self.causes.lock().requests_with_input = self.page.read(|state| state.requests.serial);
        let main = self.page.main_frame();
        for round in 0..MOST_ROUNDS {
            let timers = timeout_at(cap, self.unless_leaving(&main, self.timers_done(round > 0))).await;
            self.causes.lock().timers_overran = timers.is_err();
            if timers.unwrap_or(Ok(None))?.is_none() || !self.outside_done(cap).await? {
                break;
            }
        }
        self.causes.lock().requests_settled = self.page.read(|state| state.requests.serial);
        Ok(())
    }

    /// Whether this action has had anything to wait for.
    pub(super) fn has_waited(&self) -> bool {
        let causes = self.causes.lock();
        causes.has_waited || causes.timers_overran
    }

    /// For what has begun since the last wait ended.
    pub(super) async fn settle_again(&self) -> Result<()> {
        let settled = self.causes.lock().requests_settled;
        let is_new =
            |request: &Request| request.serial > settled && request.may_shape_the_page() && !request.is_routine;
        self.causes.lock().has_unsettled_input = self.page.read(|state| state.requests.in_flight().any(is_new));
        self.settle().await
    }

    async fn timers_done(&self, after_requests: bool) -> Result<()> {
        let answers: Vec<_> =
            self.causes.lock().probes.iter().map(|probe| probe.call("settled", after_requests.into())).collect();
        for answer in join_all(answers).await.into_iter().flatten() {
            self.causes.lock().has_waited |= answer.result.value.is_string();
            match answer.result.value.as_str() {
                Some("download") => self.page.update(|state| state.notices.expect_download()),
                Some("close") => self.page.until(|_| None).await?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Waits for requests, frames and new tabs. Returns whether there were any, so that their sequels need a round too.
    async fn outside_done(&self, cap: Instant) -> Result<bool> {
        let begun = Instant::now();
        let serials = 0..=self.page.read(|state| state.requests.serial);
        let mut has_waited = false;
        loop {
            let until =
                |state: &State| self.busy_until(state, &serials, begun, cap).filter(|until| *until > Instant::now());
            let Some(deadline) = self.page.read(until) else { return Ok(has_waited && Instant::now() < cap) };
            has_waited = true;
            self.causes.lock().has_waited = true;
            if let Ok(moved) =
                timeout_at(deadline, self.page.until(|state| (until(state) != Some(deadline)).then_some(()))).await
            {
                moved?;
            }
        }
    }

    /// When to look again, unless something happens first. None if nothing is awaited.
    fn busy_until(
        &self,
        state: &State,
        serials: &RangeInclusive<u64>,
        begun: Instant,
        cap: Instant,
    ) -> Option<Instant> {
        if self.is_leaving(state) {
            return None;
        }
        let causes = self.causes.lock();
        let requests = state
            .requests
            .in_flight()
            .filter(|request| serials.contains(&request.serial) && is_awaited(request, &causes));
        let requests = requests.map(|request| request.answered.map_or(cap, |answered| answered + SILENT_BODY));
        let is_loading = |frame: &Frame| {
            state
                .frames
                .get(&frame.id)
                .is_some_and(|frame| frame.navigation != Navigation::None || frame.milestone == Milestone::Committed)
        };
        let frame_loads = causes.frames.iter().any(|frame| !frame.is_main() && is_loading(frame));
        let browser = (frame_loads || state.notices.is_expecting()).then_some(cap);
        let message = state.requests.awaits_message.then_some(begun + MESSAGE_PATIENCE);
        requests.chain(browser).chain(message).max().map(|until| until.min(cap))
    }

    /// What had not ended when the wait did.
    pub(super) fn unfinished(&self) -> Option<String> {
        let causes = self.causes.lock();
        let mut pending = self.page.read(|state| {
            let unanswered =
                state.requests.in_flight().filter(|request| is_awaited(request, &causes) && request.answered.is_none());
            let mut pending: Vec<_> = unanswered.take(3).map(Request::line).collect();
            pending.extend(state.notices.is_expecting().then(|| "a new tab or download".to_owned()));
            pending
        });
        pending.extend(causes.timers_overran.then(|| "the page's scripts".to_owned()));
        (!pending.is_empty())
            .then(|| format!("Still pending: {}. Use wait_for_selector for the result.", pending.join(", ")))
    }
}

fn is_awaited(request: &Request, causes: &Causes) -> bool {
    request.may_shape_the_page() && causes.includes(request.serial, request.is_routine)
}
