//! Which stretches of a page's life went unwatched.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde_json::Value;

use crate::cdp::{Event, Session};
use crate::page::{Page, Watcher};

#[derive(Default)]
pub struct Coverage {
    links: AtomicU32,
    began_late: OnceLock<bool>,
}

/// The link in which a log was last cleared. Earlier gaps no longer matter to it.
#[derive(Default)]
pub struct Cleared(AtomicU32);

impl Coverage {
    /// Counts the page's debugger sessions, from 1.
    pub fn link(&self) -> u32 {
        self.links.load(Relaxed)
    }

    pub fn clear(&self, cleared: &Cleared) {
        cleared.0.store(self.link(), Relaxed);
    }

    /// `loss` completes a sentence on what a gap costs.
    pub fn gaps(&self, cleared: &Cleared, loss: &str) -> Option<String> {
        let cleared_at = cleared.0.load(Relaxed);
        let is_late = cleared_at == 0 && self.began_late.get() == Some(&true);
        let causes = [
            is_late.then_some("the page was open before this server first used it"),
            (self.link() > cleared_at.max(1)).then_some("the link to the page was lost for a while"),
        ];
        let causes: Vec<_> = causes.into_iter().flatten().collect();
        (!causes.is_empty()).then(|| format!("Gap: {}, so {loss}. Reload to see a whole load.", causes.join(", and ")))
    }
}

pub struct Surveyor;

impl Watcher for Surveyor {
    fn session_started(&self, page: &Page, session: &Session) {
        if page.session().is_ok_and(|own| own == *session) {
            page.slot::<Coverage>().links.fetch_add(1, Relaxed);
        }
    }

    fn event(&self, page: &Page, _: &Session, event: &Event) {
        let shows_a_site = || {
            let created: Value = event.params().unwrap_or_default();
            created["context"]["origin"].as_str().is_some_and(|origin| origin.starts_with("http"))
        };
        match event.method {
            "Runtime.executionContextCreated" => _ = page.slot::<Coverage>().began_late.get_or_init(shows_a_site),
            "Page.frameNavigated" => _ = page.slot::<Coverage>().began_late.set(false),
            _ => {}
        }
    }
}
