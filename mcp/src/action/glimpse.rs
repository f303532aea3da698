//! Changes that are read along with another step, before it is certain that nothing more will follow. Mostly nothing
//! does, and the action has saved a round trip. `glimpse.ts` is the other half.

use serde_json::{Value, json};

use crate::page::Frame;

pub(super) struct Glimpse {
    frame: Frame,
    /// The page's count of network events when it was asked for.
    network_events: u64,
    changes: Option<Value>,
    /// The page script takes the changes as told, unless it hears otherwise.
    must_discard: bool,
}

impl Glimpse {
    /// Make it before asking, so that a call that is cut short discards it too.
    pub fn expected_of(frame: &Frame) -> Self {
        let network_events = frame.page.read(|state| state.requests.events);
        Self { frame: frame.clone(), network_events, changes: None, must_discard: true }
    }

    /// None if the page took none, or may have moved on since: a request can come and go while the answer travels.
    pub fn answered(mut self, changes: Option<Value>) -> Option<Self> {
        self.must_discard = changes.is_some();
        self.changes = Some(changes?);
        (self.frame.page.read(|state| state.requests.events) == self.network_events).then_some(self)
    }

    pub fn into_changes_of(mut self, frame: &Frame) -> Option<Value> {
        self.must_discard = self.frame != *frame;
        self.changes.take().filter(|_| !self.must_discard)
    }
}

impl Drop for Glimpse {
    fn drop(&mut self) {
        if self.must_discard {
            self.frame.post("discardGlimpse", json!({ "viewer": &*self.frame.page.viewer }));
        }
    }
}
