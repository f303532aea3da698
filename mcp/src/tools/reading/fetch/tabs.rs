//! The tabs of `fetch`: one for each of the latest hosts, and spare ones while fetches of a host overlap.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{OwnedMutexGuard, Semaphore, SemaphorePermit};
use url::Url;

use crate::agent::{Agent, Call};
use crate::cdp::Ignored;
use crate::error::Result;
use crate::page::{DialogAnswer, Page};

const MOST_KEPT: usize = 5;
const MOST_AT_ONCE: usize = 12;
const LONGEST_HOST: usize = 200;

// The shells of all folders share one process, and so these.
static BUSY: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
/// The latest first.
static KEPT: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());
static ROOM: Semaphore = Semaphore::const_new(MOST_AT_ONCE);
/// Tabs that open all at once share the processor, and all start late. In turn, the first load while the others open.
static OPENING: Semaphore = Semaphore::const_new(2);
const LONGEST_OPENING: Duration = Duration::from_millis(500);

/// A page name that no other fetch uses meanwhile.
struct Reserved(String);

impl Reserved {
    fn new(name: String) -> Option<Self> {
        let is_free = BUSY.lock().insert(name.clone());
        is_free.then(|| Self(name))
    }
}

impl Drop for Reserved {
    fn drop(&mut self) {
        BUSY.lock().remove(&self.0);
    }
}

/// The sole use of a tab. Dropping it, as cancelling the call does, closes the tabs that are no longer needed.
pub struct Lease {
    agent: Arc<Agent>,
    prefix: String,
    name: Reserved,
    page: Arc<Page>,
    _turn: OwnedMutexGuard<()>,
    _room: SemaphorePermit<'static>,
}

impl Lease {
    /// Binds the call to the tab.
    pub async fn take(call: &Call, url: &Url) -> Result<Self> {
        let (agent, browser) = (&call.agent, &call.agent.browser);
        call.waiting_for("other fetches to end");
        let room = ROOM.acquire().await.expect("the semaphore is never closed");
        call.waiting_for("the browser");
        let prefix = prefix(agent).await?;
        let opening = OPENING.acquire().await.expect("the semaphore is never closed");
        let host: String = url.host_str().unwrap_or_default().chars().take(LONGEST_HOST).collect();
        let (mut number, mut is_spare) = (0, false);
        loop {
            number += 1;
            let name = if number == 1 { format!("{prefix}{host}") } else { format!("{prefix}{host}#{number}") };
            let Some(name) = Reserved::new(name) else {
                is_spare = true;
                continue;
            };
            if is_selected(agent, &name.0) {
                continue;
            }
            let page = browser.page(&name.0, true).await?;
            if page.read(|state| state.is_worked_in) {
                continue;
            }
            tokio::spawn(hold_until_request(opening, page.clone()));
            let turn = browser.turn(&name.0).await;
            call.bind(&name.0, page.clone());
            let mut lease = Self { agent: agent.clone(), prefix, name, page, _turn: turn, _room: room };
            if !is_spare {
                lease.keep();
            }
            lease.leave_dialogs_to_the_person(false);
            lease.dismiss_open_dialog().await?;
            return Ok(lease);
        }
    }

    /// The tab outlasts the call.
    pub fn keep(&mut self) {
        let mut kept = KEPT.lock();
        kept.retain(|name| *name != self.name.0);
        kept.push_front(self.name.0.clone());
        kept.truncate(MOST_KEPT);
    }

    /// A page that hangs or keeps reloading would use the processor, and could take the place of the next one.
    pub async fn discard(self) {
        if let Err(error) = close(&self.agent, &self.name, &self.page).await {
            tracing::debug!("the tab of a fetch that timed out was left open: {error}");
        }
    }

    /// Otherwise they are dismissed: nobody else could answer them.
    pub fn leave_dialogs_to_the_person(&self, leaves: bool) {
        self.page
            .update(|state| state.standing_answer = (!leaves).then_some(DialogAnswer { accept: false, text: None }));
    }

    async fn dismiss_open_dialog(&self) -> Result<()> {
        if self.page.read(|state| state.dialog.is_some()) {
            self.page.run("Page.handleJavaScriptDialog", json!({ "accept": false })).await?;
            self.page.until(|state| state.dialog.is_none().then_some(())).await?;
        }
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.leave_dialogs_to_the_person(true);
        let (agent, prefix) = (self.agent.clone(), self.prefix.clone());
        tokio::spawn(async move {
            if let Err(error) = close_unneeded(&agent, &prefix).await {
                tracing::debug!("spare tabs were left for the next fetch to close: {error}");
            }
        });
    }
}

async fn hold_until_request(_opening: SemaphorePermit<'static>, page: Arc<Page>) {
    let before = page.read(|state| state.requests.serial);
    let requested = page.until(|state| (state.requests.serial != before).then_some(()));
    let _ = tokio::time::timeout(LONGEST_OPENING, requested).await;
}

/// Such as `fetch:`. No other server's tabs have it.
async fn prefix(agent: &Agent) -> Result<String> {
    #[derive(Deserialize)]
    struct Claimed {
        name: String,
    }
    if agent.browser.is_resident {
        return Ok("fetch-shell:".into());
    }
    let Claimed { name } = agent.browser.ask_relay("Relay.claimName", json!({ "base": "fetch" })).await?;
    Ok(name + ":")
}

fn is_selected(agent: &Agent, name: &str) -> bool {
    agent.memory.selected_page.lock().as_deref() == Some(name)
}

/// The relay's list also has the tabs that an earlier server left behind.
async fn close_unneeded(agent: &Agent, prefix: &str) -> Result<()> {
    let browser = &agent.browser;
    let listed: Value = browser.ask_relay("Relay.listPages", json!({})).await?;
    for entry in listed["pages"].as_array().into_iter().flatten() {
        let (name, url) = (entry["name"].as_str().unwrap_or_default().to_owned(), &entry["url"]);
        let is_needed = (KEPT.lock().contains(&name) && url != "about:blank") || is_selected(agent, &name);
        if !name.starts_with(prefix) || is_needed {
            continue;
        }
        let Some(name) = Reserved::new(name) else { continue };
        let Ok(page) = browser.page(&name.0, false).await else { continue };
        close(agent, &name, &page).await?;
    }
    Ok(())
}

async fn close(agent: &Agent, Reserved(name): &Reserved, page: &Page) -> Result<()> {
    if page.read(|state| state.is_worked_in) {
        return Ok(());
    }
    let browser = &agent.browser;
    // Forgotten first, so that the next fetch never gets a tab that is closing.
    browser.ask_relay::<Ignored>("Relay.forgetPage", json!({ "name": name })).await?;
    browser.ask_relay::<Ignored>("Target.closeTarget", json!({ "targetId": page.target_id })).await?;
    browser.forget(name);
    Ok(())
}
