//! A client's sessions: how they start, and how they end without leaving anything behind.

use serde_json::json;

use super::Browser;
use super::state::{Session, Subject, TargetKey, Wants};
use crate::wire::{Address, Asker, ClientId, Fault, Output, SessionId};

impl Browser {
    /// With no `parent` it is the connection's own session.
    pub(super) fn add_session(&mut self, client: ClientId, parent: Option<SessionId>, subject: Subject) -> SessionId {
        let id = SessionId(u128::from(self.link) << 64 | u128::from(self.next_number()));
        let target = match subject {
            Subject::Browser => None,
            Subject::Shell(tab) => {
                self.tabs.entry(tab).and_modify(|tab| tab.shells.push(id));
                None
            }
            Subject::Page(tab) => self.attach_tab(tab),
            Subject::Child(key) => Some(key),
        };
        if let Some(target) = target.and_then(|key| self.targets.get_mut(&key)) {
            target.sessions.push(id);
        }
        if let Some(parent) = parent.and_then(|parent| self.sessions.get_mut(&parent)) {
            parent.children.push(id);
        }
        let (address, target_id) = (Address { client, session: parent.map(|_| id) }, self.target_id(subject));
        let (children, wants) = (Vec::new(), Wants::default());
        self.sessions
            .insert(id, Session { address, parent, children, subject, target_id, target, auto_attached: false, wants });
        id
    }

    /// Starts a session under `parent`, and tells the client.
    pub(super) fn attach(&mut self, parent: SessionId, subject: Subject, waiting: bool) -> Option<SessionId> {
        let to = self.sessions.get(&parent)?.address;
        let id = self.add_session(to.client, Some(parent), subject);
        let info = self.target_info(to.client, subject);
        let event = json!({ "sessionId": id.to_string(), "targetInfo": info, "waitingForDebugger": waiting });
        self.out.event(to, "Target.attachedToTarget", &event.to_string());
        Some(id)
    }

    /// Answers `Target.attachToTarget`, once Chrome has let the extension in.
    pub(super) fn attach_for(&mut self, asker: Asker, parent: SessionId, subject: Subject) {
        if let Subject::Page(tab) = subject
            && let Some(target) = self.attach_tab(tab).and_then(|key| self.targets.get_mut(&key))
            && !target.attached
        {
            return target.joiners.push((asker, parent));
        }
        let session = self.attach(parent, subject, false).ok_or_else(Fault::no_session);
        self.out.answer(asker, session.map(|id| json!({ "sessionId": id.to_string() })));
    }

    pub(super) fn end_session(&mut self, id: SessionId) {
        for child in self.sessions.get(&id).map(|session| session.children.clone()).unwrap_or_default() {
            self.end_session(child);
        }
        let Some(session) = self.sessions.remove(&id) else { return };
        self.watchers.remove(&id);
        match session.parent.and_then(|parent| self.sessions.get_mut(&parent)) {
            Some(parent) => {
                parent.children.retain(|child| *child != id);
                let event = json!({ "sessionId": id.to_string(), "targetId": session.target_id });
                self.out.event(parent.address, "Target.detachedFromTarget", &event.to_string());
            }
            None => {
                self.out.push(Output::CloseClient(session.address.client, "The page was closed or detached.".into()))
            }
        }
        if let Subject::Shell(tab) = session.subject {
            self.tabs.entry(tab).and_modify(|tab| tab.shells.retain(|shell| *shell != id));
        }
        let Some((key, target)) = session.target.and_then(|key| Some((key, self.targets.get_mut(&key)?))) else {
            return;
        };
        target.sessions.retain(|other| *other != id);
        let tab = target.tab;
        // Detaching undoes everything at once.
        if !self.release_tab_if_unwanted(tab) {
            self.undo(key, id, session.wants);
        }
    }

    /// Lets a new frame or worker start, if `session` was the last to hold it. Returns whether it was.
    pub(super) fn stop_holding(&mut self, key: TargetKey, session: SessionId) -> bool {
        let Some(child) = self.targets.get_mut(&key).and_then(|target| target.child.as_mut()) else { return false };
        let was_holding = child.holders.contains(&session);
        child.holders.retain(|holder| *holder != session);
        was_holding && child.holders.is_empty()
    }

    fn undo(&mut self, key: TargetKey, id: SessionId, wants: Wants) {
        if wants.interception.is_some() {
            self.end_interception(key, id, Default::default());
        }
        self.remove_scripts(key, wants.scripts);
        wants.bindings.keys().for_each(|name| self.remove_binding_if_unwanted(key, name));
        self.apply_settings(key);
        if wants.screencast.is_some() && !self.anyone_wants(key, |wants| wants.screencast.is_some()) {
            self.tell(key, "Page.stopScreencast", "{}");
        }
        if wants.domains.contains_key("Tracing")
            && !self.anyone_wants(key, |wants| wants.domains.contains_key("Tracing"))
        {
            self.tell(key, "Tracing.end", "{}");
        }
        wants.domains.keys().for_each(|domain| self.disable_if_unwanted(key, domain));
        if self.stop_holding(key, id) {
            self.tell(key, "Runtime.runIfWaitingForDebugger", "{}");
        }
    }
}
