//! Chrome's events: what the relay learns from them, and which sessions hear each.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::discovery::Change;
use super::history::History;
use super::state::{Session, Subject, Subscription, TargetKey};
use super::{Browser, page_commands};
use crate::gate::Site;
use crate::gate::documents::text;
use crate::gate::events::screen;
use crate::wire::link::TabId;
use crate::wire::{Code, SessionId, domain_of};

/// These send events only after `enable`. Others, such as `DOM` and `Tracing`, do once they are used.
const NEED_ENABLING: [&str; 6] = ["Page", "Runtime", "Network", "Log", "Debugger", "CSS"];
const MAX_LIFECYCLE_EVENTS: usize = 4096;

impl Browser {
    pub(super) fn event(&mut self, tab: TabId, chrome_session: Option<&str>, method: &str, params: &str) {
        let key = match chrome_session {
            Some(session) => self.children.get(session).copied(),
            None => self.tabs.get(&tab).and_then(|tab| tab.root),
        };
        if let Some(key) = key.filter(|key| self.targets.get(key).is_some_and(|target| target.attached)) {
            self.target_event(key, method, params);
        }
    }

    pub(super) fn target_event(&mut self, key: TargetKey, method: &str, params: &str) {
        let Some(target) = self.targets.get_mut(&key) else { return };
        target.documents.observe(method, params);
        target.history.record(method, params);
        let parsed = || serde_json::from_str::<Value>(params).unwrap_or_default();
        match method {
            "Target.attachedToTarget" => return self.child_attached(key, parsed()),
            "Target.detachedFromTarget" => {
                let Some(child) = self.children.get(text(&parsed()["sessionId"])).copied() else { return };
                return self.remove_target(child, &Code::PageClosed.fault("That frame or worker is gone. Look again."));
            }
            "Fetch.requestPaused" | "Fetch.authRequired" => return self.request_paused(key, method, parsed()),
            "Page.javascriptDialogOpening" => return self.dialog_opened(key, params),
            "Page.lifecycleEvent" => return self.lifecycle_event(key, params, &parsed()),
            // The extension reports the end of an attachment, with its cause.
            "Inspector.detached" => return,
            _ if domain_of(method) == "Target" => return,
            "Runtime.executionContextsCleared" => target.history.forget("Runtime"),
            "Inspector.targetCrashed" if target.crashed => return,
            "Inspector.targetCrashed" => target.crashed = true,
            "Inspector.targetReloadedAfterCrash" => target.crashed = false,
            "Page.javascriptDialogClosed" => drop(self.tabs.entry(target.tab).and_modify(|tab| tab.dialog = None)),
            "Page.frameNavigated" => self.frame_navigated(key, &parsed()["frame"]),
            "Page.downloadProgress" => self.download_progressed(&parsed()),
            _ => {}
        }
        let binding = (method == "Runtime.bindingCalled").then(|| text(&parsed()["name"]).to_owned());
        let heard = self.broadcast(key, method, params, |_, session| hears(session, method, binding.as_deref()));
        match method {
            "Inspector.targetCrashed" => self.target_crashed(key),
            // What waits for an answer must get one, also where the gate let nobody hear of it.
            "Debugger.paused" if !heard => self.tell(key, "Debugger.resume", "{}"),
            "Page.screencastFrame" if !heard => {
                self.tell(key, "Page.screencastFrameAck", &json!({ "sessionId": parsed()["sessionId"] }).to_string());
            }
            _ => {}
        }
    }

    /// Returns whether any session heard it.
    fn broadcast(
        &mut self,
        key: TargetKey,
        method: &str,
        params: &str,
        hears: impl Fn(SessionId, &Session) -> bool,
    ) -> bool {
        let is_drivers = method == "Page.fileChooserOpened";
        let listeners: Vec<_> = self
            .sessions_on(key)
            .filter(|(id, session)| hears(*id, session) && (!is_drivers || self.drives(session.address.client, key)))
            .map(|(id, _)| id)
            .collect();
        listeners.into_iter().fold(false, |heard, id| self.deliver(id, key, method, params) | heard)
    }

    /// Sends an event through the client's gate. Returns whether it passed.
    pub(super) fn deliver(&mut self, id: SessionId, key: TargetKey, method: &str, params: &str) -> bool {
        let (Some(session), Some(target)) = (self.sessions.get(&id), self.targets.get(&key)) else { return false };
        let member = self.members.get(&session.address.client);
        let screened = member.and_then(|member| screen(&member.gate, &target.documents, method, params));
        screened.map(|params| self.out.event(session.address, method, &params)).is_some()
    }

    fn lifecycle_event(&mut self, key: TargetKey, params: &str, event: &Value) {
        let Some(target) = self.targets.get_mut(&key) else { return };
        if target.lifecycle_seen.len() == MAX_LIFECYCLE_EVENTS {
            target.lifecycle_seen.clear();
        }
        let stage = ["frameId", "loaderId", "name"].map(|part| text(&event[part])).join(" ");
        let is_repeated = !target.lifecycle_seen.insert(stage.clone()) && !target.catching_up.is_empty();
        // An event that was under way when a session asked comes once live and once repeated.
        let is_news: BTreeMap<_, _> =
            target.catching_up.iter_mut().map(|(id, heard)| (*id, heard.insert(stage.clone()))).collect();
        self.broadcast(key, "Page.lifecycleEvent", params, |id, session| {
            session.wants.lifecycle && is_news.get(&id).copied().unwrap_or(!is_repeated)
        });
    }

    fn frame_navigated(&mut self, key: TargetKey, frame: &Value) {
        let Some(target) = self.targets.get_mut(&key) else { return };
        if target.documents.main_frame().is_none_or(|main| main["id"] != frame["id"]) {
            return;
        }
        target.history = History::default();
        let url = text(frame.get("unreachableUrl").unwrap_or(&frame["url"])).to_owned() + text(&frame["urlFragment"]);
        if let Some(child) = &mut target.child {
            child.info["url"] = url.into();
            return self.announce(Subject::Child(key), Change::Changed);
        }
        let tab = target.tab;
        self.tabs.entry(tab).and_modify(|tab| tab.inherited = Site::Blank);
        self.show(tab, &url, None);
        self.page_moved_on(key);
    }

    fn target_crashed(&mut self, key: TargetKey) {
        self.accept_setup_of(key);
        self.fail_work_of(key, &page_commands::crashed());
        if let Some(target) = self.targets.get(&key) {
            let subject = if target.child.is_some() { Subject::Child(key) } else { Subject::Page(target.tab) };
            self.announce(subject, Change::Crashed);
        }
    }
}

fn hears(Session { wants, .. }: &Session, method: &str, binding: Option<&str>) -> bool {
    let domain = domain_of(method);
    match (method, binding) {
        (_, Some(name)) => wants.bindings.contains_key(name),
        ("Page.screencastFrame" | "Page.screencastVisibilityChanged", _) => wants.screencast.is_some(),
        _ if domain == "Inspector" => true,
        _ => match wants.domains.get(domain) {
            Some(Subscription::Enabled) => true,
            Some(Subscription::Used) => !NEED_ENABLING.contains(&domain),
            Some(Subscription::Joining) | None => false,
        },
    }
}
