//! Waits for what input set off: timers, requests, new tabs. What the page was doing anyway is not waited for.

use std::ops::RangeInclusive;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::Action;
use super::glimpse::Glimpse;
use crate::error::Result;
use crate::page::{Frame, Milestone, Navigation, Request, State};

/// The longest wait for consequences other than a page load.
const CAP: Duration = Duration::from_secs(2);
/// Each round waits for timers and then for requests, whose answers may start more of both.
const MOST_ROUNDS: usize = 5;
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
    pub has_painted: bool,
    frames: Vec<Frame>,
    /// What the last frame had changed when the latest wait ended.
    glimpse: Option<Glimpse>,
}

/// The answer of a method that can take a glimpse.
#[derive(Deserialize)]
struct Checked<T> {
    value: T,
    changes: Option<Value>,
}

/// See `Outlook` in `probe.ts`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Outlook {
    Close,
    Download,
    Waited,
}

impl Causes {
    pub fn has_begun(&self) -> bool {
        self.requests_before.is_some()
    }

    pub fn note_input(&mut self, latest_request: u64) {
        self.requests_before.get_or_insert(latest_request);
        self.has_unsettled_input = true;
        self.has_painted = false;
        self.glimpse = None;
    }

    pub fn take_glimpse(&mut self, frame: &Frame) -> Option<Value> {
        self.glimpse.take()?.into_changes_of(frame)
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
    /// Call for a frame that is about to get input, before the step that finds the target and so starts the probe.
    pub async fn watch(&self, frame: &Frame) {
        {
            let mut causes = self.causes.lock();
            causes.glimpse = None;
            causes.forget_frame(frame);
            causes.frames.push(frame.clone());
        }
        self.rigging.lock().note_timed(frame);
        // That step fails for the same reason, and words it better.
        let _ = frame.install_probe().await;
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

    /// The first call after input. If that has set nothing off, this also spares [`Self::settle`] its question.
    pub(super) async fn check<T: DeserializeOwned>(&self, frame: &Frame, method: &str, mut args: Value) -> Result<T> {
        let glimpse = self.expect_glimpse(frame);
        args["viewer"] = (*self.page.viewer).into();
        args["glimpse"] = glimpse.is_some().into();
        let Checked { value, changes } = frame.call(method, args).await?;
        if let Some(glimpse) = glimpse {
            self.causes.lock().glimpse = glimpse.answered(changes);
        }
        Ok(value)
    }

    fn expect_glimpse(&self, frame: &Frame) -> Option<Glimpse> {
        // Timers in one frame may yet change another.
        if !matches!(&self.causes.lock().frames[..], [only] if only == frame) {
            return None;
        }
        self.causes.lock().glimpse = None;
        let now = Instant::now();
        let busy_until = self.page.read(|state| self.busy_until(state, &(0..=state.requests.serial), now, now + CAP));
        busy_until.is_none_or(|until| until <= now).then(|| Glimpse::expected_of(frame))
    }

    async fn timers_done(&self, after_requests: bool) -> Result<()> {
        if !after_requests && self.causes.lock().glimpse.is_some() {
            return Ok(());
        }
        let frames = self.causes.lock().frames.clone();
        let ask = |frame| self.check::<Option<Outlook>>(frame, "settle", json!({ "afterRequests": after_requests }));
        for outlook in join_all(frames.iter().map(ask)).await.into_iter().flatten().flatten() {
            self.causes.lock().has_waited = true;
            match outlook {
                Outlook::Download => self.page.update(|state| state.notices.expect_download()),
                Outlook::Close => self.page.until(|_| None).await?,
                Outlook::Waited => {}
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
            self.causes.lock().glimpse = None;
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
        let requests = requests.map(|request| request.silent_at().unwrap_or(cap));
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
