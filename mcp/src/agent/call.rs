//! One running tool call: its page, its deadline, and how far it has come.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use super::Agent;
use crate::error::{Code, Result};
use crate::page::Page;

/// What a call is waiting for, in words that complete "waiting for …". Front ends show it while the call runs.
#[derive(Clone, Default)]
pub struct Progress {
    step: Arc<Mutex<Option<String>>>,
    /// A person is watching in a terminal, and can be waited for.
    pub is_interactive: bool,
}

impl Progress {
    pub fn interactive(is_interactive: bool) -> Self {
        Self { is_interactive, ..Self::default() }
    }

    pub fn step(&self) -> String {
        self.step.lock().clone().unwrap_or_else(|| "the page to answer".into())
    }
}

pub struct Call {
    pub agent: Arc<Agent>,
    pub progress: Progress,
    /// The call's `timeoutMs`.
    pub timeout: Duration,
    /// Whether the tool has that argument at all.
    pub has_timeout: bool,
    pub fails_on_auth_wall: bool,
    bound: Mutex<Option<(String, Arc<Page>)>>,
    first_url: OnceLock<String>,
    clock: Mutex<Clock>,
    committed: AtomicBool,
}

struct Clock {
    patience: Instant,
    deadline: Instant,
}

/// For tools with no `timeoutMs`.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(45);
/// Lets a tool that waits until its patience ends give its own, better error.
const GRACE: Duration = Duration::from_millis(1500);
/// For reaching the relay, starting the managed browser and waiting for earlier calls on the page.
const SETUP: Duration = Duration::from_secs(55);

impl Call {
    pub(super) fn new(
        agent: Arc<Agent>,
        progress: Progress,
        timeout: Option<Duration>,
        fails_on_auth_wall: bool,
    ) -> Self {
        let (has_timeout, timeout) = (timeout.is_some(), timeout.unwrap_or(DEFAULT_TIMEOUT));
        let patience = Instant::now() + timeout;
        let clock = Mutex::new(Clock { patience, deadline: patience.max(Instant::now() + SETUP) + GRACE });
        Self {
            agent,
            progress,
            timeout,
            has_timeout,
            fails_on_auth_wall,
            bound: Mutex::default(),
            first_url: OnceLock::new(),
            clock,
            committed: AtomicBool::new(false),
        }
    }

    /// The timeout counts from when the call first has its page.
    pub fn bind(&self, name: &str, page: Arc<Page>) {
        self.first_url.get_or_init(|| page.url());
        if self.bound.lock().replace((name.to_owned(), page)).is_none() {
            self.restart_clock();
        }
    }

    /// Gives the next step a full timeout of its own.
    pub fn restart_clock(&self) {
        let patience = Instant::now() + self.timeout;
        *self.clock.lock() = Clock { patience, deadline: patience + GRACE };
    }

    /// Sets the patience of a tool that runs inside this call.
    pub fn wait_at_most(&self, time: Duration) {
        self.clock.lock().patience = Instant::now() + time;
    }

    pub fn page(&self) -> Result<Arc<Page>> {
        let page = self.bound.lock().as_ref().map(|(_, page)| page.clone());
        page.ok_or_else(|| Code::BadArgument.error("This call has no page. Pass pageName."))
    }

    /// Where the page was when the call got it, or else is now: a page that was just attached to does not know yet.
    pub(super) fn first_url(&self) -> Option<String> {
        self.first_url.get().filter(|url| !url.is_empty()).cloned().or_else(|| Some(self.page().ok()?.url()))
    }

    pub fn page_name(&self) -> String {
        self.bound.lock().as_ref().map(|(name, _)| name.clone()).unwrap_or_default()
    }

    /// When `timeoutMs` runs out.
    pub fn patience(&self) -> Instant {
        self.clock.lock().patience
    }

    /// Keeps the call alive for at least this much longer.
    pub fn allow(&self, time: Duration) {
        let clock = &mut *self.clock.lock();
        clock.deadline = clock.deadline.max(Instant::now() + time + GRACE);
    }

    pub fn waiting_for(&self, what: impl Into<String>) {
        *self.progress.step.lock() = Some(what.into());
    }

    /// From here on the call may have had an effect, so it is never run again.
    pub fn commit(&self) {
        self.committed.store(true, Ordering::Relaxed);
    }

    /// What the call has done was in vain and may be done again.
    pub fn start_over(&self) {
        self.committed.store(false, Ordering::Relaxed);
        self.restart_clock();
    }

    pub fn is_committed(&self) -> bool {
        self.committed.load(Ordering::Relaxed)
    }

    pub(super) async fn expired(&self) {
        // Binding a page brings the deadline forward, so look again now and then.
        loop {
            let reading = self.page().ok().and_then(|page| page.read(|state| state.is_read_until));
            let (now, own) = (Instant::now(), self.clock.lock().deadline);
            let deadline = reading.filter(|_| !self.is_committed()).map_or(own, |reading| own.max(reading));
            if now >= deadline {
                return;
            }
            sleep_until(deadline.min(now + GRACE)).await;
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if let Some((_, page)) = self.bound.get_mut() {
            page.release_objects();
        }
    }
}
