//! The browser behind the relay: connecting to it, and finding its pages by name.

pub mod consent;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{Mutex as Queue, OwnedMutexGuard};
use tokio::time::{Instant, sleep};

use crate::cdp::{Connection, Ignored};
use crate::error::{Code, Result};
use crate::machine::{Launcher, Settings};
use crate::page::{Page, Watchers};

/// The extension dials a new relay within two seconds, so a shorter absence is no failure.
const EXTENSION_GRACE: Duration = Duration::from_secs(4);
const EXTENSION_POLL: Duration = Duration::from_millis(25);

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NamedTab {
    pub name: String,
    pub target_id: String,
    pub url: String,
    /// The user has yet to be asked about its site.
    #[serde(default, skip_serializing)]
    pub undecided: bool,
}

pub struct Browser {
    launcher: Mutex<Launcher>,
    /// Whether this is the tool host's own connection, which must not keep the relay alive.
    pub is_resident: bool,
    /// Even a managed browser that runs already is asked for, since it may be of another brand than the one wanted.
    has_asked_for_browser: AtomicBool,
    /// The name under which the person sees this client.
    pub app: String,
    /// What the `profile` tool has put in the default's place.
    chosen_profile: Mutex<Option<String>>,
    viewer: Arc<str>,
    watchers: &'static [Watchers],
    /// With whether it leads to the managed browser.
    connection: Queue<Option<(Arc<Connection>, bool)>>,
    /// The default page name, and the connection that holds it.
    claim: Queue<Option<(String, Weak<Connection>)>>,
    pages: Mutex<HashMap<String, Arc<Page>>>,
    queues: Mutex<HashMap<String, Weak<Queue<()>>>>,
}

impl Browser {
    /// Connects on first use.
    pub fn new(launcher: Launcher, app: &str, is_resident: bool, watchers: &'static [Watchers]) -> Arc<Self> {
        let viewer =
            format!("v{:x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::process::id()));
        Arc::new(Self {
            launcher: Mutex::new(launcher),
            is_resident,
            has_asked_for_browser: AtomicBool::new(false),
            app: app.to_owned(),
            chosen_profile: Mutex::default(),
            viewer: viewer.into(),
            watchers,
            connection: Queue::default(),
            claim: Queue::default(),
            pages: Mutex::default(),
            queues: Mutex::default(),
        })
    }

    /// Says how to start relay and browser from now on, should they be gone.
    pub fn set_launcher(&self, launcher: Launcher) {
        let earlier = std::mem::replace(&mut *self.launcher.lock(), launcher.clone());
        self.has_asked_for_browser.fetch_and(earlier.settings() == launcher.settings(), Ordering::Relaxed);
    }

    pub fn settings(&self) -> Settings {
        self.launcher.lock().settings().clone()
    }

    pub fn chosen_profile(&self) -> Option<String> {
        self.chosen_profile.lock().clone()
    }

    /// From now on, page names mean tabs of that profile.
    pub async fn use_profile(&self, name: &str) {
        let mut current = self.connection.lock().await;
        *self.chosen_profile.lock() = Some(name.to_owned());
        self.pages.lock().drain().for_each(|(_, page)| page.detach());
        *current = None;
    }

    pub async fn connection(&self) -> Result<Arc<Connection>> {
        let mut current = self.connection.lock().await;
        let launcher = self.launcher.lock().clone();
        let is_managed = launcher.settings().uses_managed()?;
        match current.take_if(|(connection, was_managed)| connection.is_closed() || *was_managed != is_managed) {
            // The user has run `setup`, so the same names now mean tabs of their own Chrome.
            Some((_, was_managed)) if was_managed != is_managed => {
                self.pages.lock().drain().for_each(|(_, page)| page.detach())
            }
            _ => {}
        }
        if let Some((connection, _)) = &*current {
            return Ok(connection.clone());
        }
        let launcher = self.chosen_profile().map(|name| launcher.with_profile(name)).unwrap_or(launcher);
        let socket = launcher.connect(&self.app, self.is_resident).await?;
        Ok(current.insert((Connection::open(socket), is_managed)).0.clone())
    }

    /// Sends a command that the relay answers with or without a browser.
    pub async fn ask_relay<T: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<T> {
        self.connection().await?.send(method, params).await
    }

    /// Sends a browser-level command, starting the managed browser or waiting for the extension if need be.
    pub async fn send<T: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<T> {
        let mut give_up = None;
        if !self.has_asked_for_browser.load(Ordering::Relaxed) {
            self.start_if_managed().await?;
        }
        loop {
            match self.ask_relay(method, params.clone()).await {
                Err(error) if error.code == Code::ExtensionDisconnected => {
                    if give_up.is_none() {
                        self.start_if_managed().await?;
                    }
                    if Instant::now() >= *give_up.get_or_insert_with(|| Instant::now() + EXTENSION_GRACE) {
                        return Err(error.code.error(error.message));
                    }
                    sleep(EXTENSION_POLL).await;
                }
                answer => return answer,
            }
        }
    }

    /// Or reaches the browser of `--cdp-url`.
    pub async fn start_if_managed(&self) -> Result<()> {
        let request = self.launcher.lock().browser_request()?;
        if let Some((method, params)) = request {
            let started = self.ask_relay::<Ignored>(method, params).await;
            // A browser that failed to start is not started again within the call.
            started.map_err(|error| {
                if error.code == Code::ExtensionDisconnected { error.code.error(error.message) } else { error }
            })?;
        }
        self.has_asked_for_browser.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// `base`, or `base-2` and so on while other servers hold the earlier ones. It stays ours across a reconnect.
    pub async fn default_page_name(&self, base: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Claimed {
            name: String,
        }
        let connection = self.connection().await?;
        let mut claim = self.claim.lock().await;
        let params = match claim.clone() {
            Some((name, holder)) if holder.as_ptr() == Arc::as_ptr(&connection) => return Ok(name),
            Some((name, _)) => json!({ "base": base, "prefer": name }),
            None => json!({ "base": base }),
        };
        let Claimed { name } = connection.send("Relay.claimName", params).await?;
        *claim = Some((name.clone(), Arc::downgrade(&connection)));
        Ok(name)
    }

    /// Waits for the earlier calls on this page name.
    pub async fn turn(&self, name: &str) -> OwnedMutexGuard<()> {
        let queue = {
            let mut queues = self.queues.lock();
            queues.retain(|_, queue| queue.strong_count() > 0);
            let queue = queues.get(name).and_then(Weak::upgrade).unwrap_or_default();
            queues.insert(name.to_owned(), Arc::downgrade(&queue));
            queue
        };
        queue.lock_owned().await
    }

    pub async fn tab(&self, name: &str, create: bool) -> Result<NamedTab> {
        self.send("Relay.openPage", json!({ "name": name, "create": create })).await
    }

    /// The page of that name, attached. The relay is asked each time, since another client may have moved the name.
    pub async fn page(&self, name: &str, create: bool) -> Result<Arc<Page>> {
        Ok(self.page_and_standing(name, create).await?.0)
    }

    /// With [`NamedTab::undecided`].
    pub async fn page_and_standing(&self, name: &str, create: bool) -> Result<(Arc<Page>, bool)> {
        let tab = self.tab(name, create).await.inspect_err(|error| {
            if matches!(error.code, Code::NotFound | Code::PageClosed) {
                self.forget(name);
            }
        })?;
        let known = self.pages.lock().get(name).filter(|page| page.target_id == tab.target_id).cloned();
        let page = known.unwrap_or_else(|| {
            self.forget(name);
            let page = Page::new(tab.target_id, self.viewer.clone(), self.watchers);
            self.pages.lock().insert(name.to_owned(), page.clone());
            page
        });
        page.attach(&self.connection().await?).await?;
        Ok((page, tab.undecided))
    }

    /// Lets go of the page, so that Chrome's debugging bar can leave with it.
    pub fn forget(&self, name: &str) {
        let page = self.pages.lock().remove(name);
        page.inspect(|page| page.detach());
    }
}
