//! One tab as the tools see it. Events keep its state current; calls wait on that state.

mod dialog;
mod events;
mod frame;
mod frame_tree;
mod held_nodes;
mod listeners;
mod notices;
mod requests;
mod script;
mod watcher;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::Instant;

pub use self::dialog::{Dialog, DialogAnswer};
pub use self::frame::Frame;
pub use self::frame_tree::{FrameState, FrameTree, Milestone, Navigation};
pub use self::listeners::{EventListener, Global};
pub use self::notices::{Notice, Notices};
pub use self::requests::{Request, Requests};
pub use self::script::{Answer, WORLD};
pub use self::watcher::{Watcher, Watchers};
use crate::cdp::{Connection, Ignored, Listener, Session};
use crate::error::{Result, ToolError};

/// Lasts as long as its tab, through any number of debugger sessions.
pub struct Page {
    pub target_id: String,
    /// Tells this client from the others that share the page script.
    pub viewer: Arc<str>,
    state: Mutex<State>,
    changed: Notify,
    attaching: tokio::sync::Mutex<()>,
    slots: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
    watchers: &'static [Watchers],
    this: Weak<Self>,
}

#[derive(Default)]
pub struct State {
    session: Option<Session>,
    /// Sessions of cross-site frames and workers.
    children: Vec<Session>,
    /// Sessions in which the current call took hold of remote objects.
    holding: Vec<Session>,
    pub crashed: bool,
    /// A tool has done more than read here, so the tab is no longer free for `fetch` to reuse.
    pub is_worked_in: bool,
    /// The page script is reading a large page for the first time, and may take until then. No call's time runs out.
    pub is_read_until: Option<Instant>,
    /// When the main frame's page script last answered.
    pub answered_at: Option<Instant>,
    pub frames: FrameTree,
    pub requests: Requests,
    pub notices: Notices,
    pub dialog: Option<Dialog>,
    pub standing_answer: Option<DialogAnswer>,
    /// The data of an HTML5 drag that Chrome handed over instead of starting it.
    pub drag: Option<Value>,
}

impl Page {
    pub fn new(target_id: String, viewer: Arc<str>, watchers: &'static [Watchers]) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            target_id,
            viewer,
            state: Mutex::default(),
            changed: Notify::new(),
            attaching: tokio::sync::Mutex::default(),
            slots: Mutex::default(),
            watchers,
            this: this.clone(),
        })
    }

    pub fn is_attached(&self) -> bool {
        self.read(|state| state.session.is_some())
    }

    /// Does not wait for the renderer, which may be hung or showing a dialog.
    pub async fn attach(&self, connection: &Arc<Connection>) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Attached {
            session_id: String,
        }
        let _one_at_a_time = self.attaching.lock().await;
        if self.is_attached() {
            return Ok(());
        }
        let params = json!({ "targetId": self.target_id, "flatten": true });
        let Attached { session_id } = connection.send("Target.attachToTarget", params).await?;
        let session = connection.session(&session_id, self.listener());
        self.update(|state| {
            state.session = Some(session.clone());
            state.crashed = false;
            state.frames = FrameTree::new(&self.target_id, &session);
        });
        self.start_session(&session, true);
        script::preload(&session);
        Ok(())
    }

    pub fn detach(&self) {
        if let Ok(session) = self.session() {
            session.detach();
        }
    }

    fn listener(&self) -> Weak<dyn Listener> {
        self.this.clone()
    }

    fn shared(&self) -> Arc<Self> {
        self.this.upgrade().expect("a page is only reachable through its Arc")
    }

    pub fn session(&self) -> Result<Session> {
        self.read(|state| state.session.clone()).ok_or_else(ToolError::session_ended)
    }

    /// The page's own session, then those of its cross-site frames and workers.
    pub fn sessions(&self) -> Vec<Session> {
        self.read(|state| state.session.iter().chain(&state.children).cloned().collect())
    }

    pub async fn send<T: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<T> {
        self.session()?.send(method, params).await
    }

    pub async fn run(&self, method: &'static str, params: Value) -> Result<()> {
        self.send::<Ignored>(method, params).await.map(drop)
    }

    /// Sends a browser-level command, such as one of the `Relay` domain.
    pub async fn relay<T: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<T> {
        self.session()?.connection().send(method, params).await
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.lock())
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.notify_waiters();
        result
    }

    /// Waits until `look` finds what it wants, or the session ends.
    pub async fn until<T>(&self, mut look: impl FnMut(&State) -> Option<T>) -> Result<T> {
        loop {
            let changed = self.changed.notified();
            let found = self.read(|state| {
                look(state).map(Ok).or_else(|| state.session.is_none().then(|| Err(ToolError::session_ended())))
            });
            match found {
                Some(found) => return found,
                None => changed.await,
            }
        }
    }

    /// The one value of this type that the page keeps for another module.
    pub fn slot<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut slots = self.slots.lock();
        let slot = slots.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        slot.clone().downcast().expect("slots are keyed by their type")
    }

    pub fn main_frame(&self) -> Frame {
        self.frame(&self.target_id)
    }

    pub fn frame(&self, id: &str) -> Frame {
        Frame { page: self.shared(), id: id.to_owned() }
    }

    /// Every frame, parents before their children.
    pub fn frames(&self) -> Vec<Frame> {
        self.read(|state| state.frames.ids()).iter().map(|id| self.frame(id)).collect()
    }

    pub fn url(&self) -> String {
        self.main_frame().url()
    }

    /// The HTTP status of the document that the page shows.
    pub fn status(&self) -> Option<u16> {
        self.read(|state| {
            let document = &state.requests.document;
            document.status.filter(|_| state.frames.main().is_some_and(|main| main.loader_id == document.loader_id))
        })
    }

    /// Asks now, ahead of whatever is sent next, whether the renderer takes commands. A refusal is an answer too.
    pub fn answers_within(&self, time: Duration) -> impl Future<Output = bool> + use<> {
        let answer =
            self.session().map(|session| session.send::<Ignored>("Runtime.evaluate", json!({ "expression": "" })));
        async move {
            match answer {
                Ok(answer) => tokio::time::timeout(time, answer).await.is_ok(),
                Err(_) => true,
            }
        }
    }

    /// Lets go of the remote objects that a call took hold of.
    pub fn release_objects(&self) {
        for session in std::mem::take(&mut self.state.lock().holding) {
            session.post("Runtime.releaseObjectGroup", json!({ "objectGroup": &*self.viewer }));
        }
    }
}
