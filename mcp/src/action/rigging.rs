//! What an action switches on in a page, and only for its length: the tab is the user's too.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use tokio::time::{Instant, sleep_until};

use crate::cdp::Session;
use crate::page::{Frame, Page};

/// An action that follows at once, as in a batch, takes the rigging over, which saves a quarter of its time.
const HANDOVER: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Rigging {
    /// Where Chrome keeps the system's file dialog off the screen.
    without_chooser: Vec<Session>,
    /// Where the timer probe runs.
    timed: Vec<Frame>,
}

/// With when it is due to come down.
type Left = Mutex<Option<(Rigging, Instant)>>;

impl Rigging {
    /// What the last action left standing. Dropping it takes it down.
    pub fn take_from(page: &Page) -> Self {
        page.slot::<Left>().lock().take().map(|(rigging, _)| rigging).unwrap_or_default()
    }

    pub(super) fn leave_on(self, page: &Page) {
        let left = page.slot::<Left>();
        // Taking down that of an action that overlapped undoes some of this one.
        if left.lock().take().is_none() {
            let due = Instant::now() + HANDOVER;
            *left.lock() = Some((self, due));
            tokio::spawn(async move {
                sleep_until(due).await;
                left.lock().take_if(|(_, its_due)| *its_due == due);
            });
        }
    }

    pub(super) fn hold_file_chooser(&mut self, page: &Page) {
        for session in page.sessions() {
            if !self.without_chooser.contains(&session) {
                intercept_chooser(&session, true);
                self.without_chooser.push(session);
            }
        }
    }

    pub(super) fn note_timed(&mut self, frame: &Frame) {
        if !self.timed.contains(frame) {
            self.timed.push(frame.clone());
        }
    }
}

impl Drop for Rigging {
    fn drop(&mut self) {
        self.without_chooser.iter().for_each(|session| intercept_chooser(session, false));
        self.timed.iter().for_each(|frame| frame.post("leaveTimers", json!({ "viewer": &*frame.page.viewer })));
    }
}

fn intercept_chooser(session: &Session, enabled: bool) {
    session.post("Page.setInterceptFileChooserDialog", json!({ "enabled": enabled }));
}
