//! The hook by which other modules follow a page without the page knowing them.

use super::Page;
use crate::cdp::{Event, Session};

pub type Watchers = &'static [&'static dyn Watcher];

/// Keeps what it learns in [`Page::slot`].
pub trait Watcher: Sync {
    /// A session began: the page's own (again, after a lost link), or one of a cross-site frame or a worker.
    /// A new frame or worker is still paused, so commands sent here apply from its first script on.
    fn session_started(&self, _page: &Page, _session: &Session) {}

    fn event(&self, _page: &Page, _session: &Session, _event: &Event) {}
}
