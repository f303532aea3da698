//! Chrome's debugger sessions: attaching to a tab, following its frames and workers, and letting go.

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Browser;
use super::discovery::Change;
use super::requests::Pending;
use super::state::{Child, Subject, Target, TargetKey};
use crate::gate::Site;
use crate::gate::documents::{Documents, text};
use crate::wire::link::{Call, TabId};
use crate::wire::{Code, Fault, Output};

/// New frames and workers always wait, so that the relay knows their site before any client can reach them.
pub const FOLLOW_CHILDREN: &str = r#"{"autoAttach":true,"waitForDebuggerOnStart":true,"flatten":true}"#;

impl Browser {
    /// The target of a tab's page. Commands may follow at once: the extension holds them until it has attached.
    pub(super) fn attach_tab(&mut self, id: TabId) -> Option<TargetKey> {
        let tab = self.tabs.get(&id)?;
        if tab.root.is_some() {
            return tab.root;
        }
        let documents = Documents::new(&tab.info.target_id, self.site_of(tab));
        let key = self.next_number();
        self.targets.insert(key, Target { tab: id, documents, ..Target::default() });
        self.tabs.get_mut(&id)?.root = Some(key);
        self.request_attachment(id, key);
        Some(key)
    }

    /// Chrome dropped the debugger, as it does when another extension adds a frame. Sessions on the page go on.
    pub(super) fn attach_again(&mut self, id: TabId) {
        let Some(key) = self.tabs.get(&id).and_then(|tab| tab.root) else { return };
        let Some(target) = self.targets.get_mut(&key).filter(|target| target.attached) else { return };
        target.attached = false;
        target.paused.clear();
        let lost =
            Code::OutcomeUnknown.fault("Chrome detached from this frame. Look at the page before you repeat this.");
        for child in target.children.clone() {
            self.remove_target(child, &lost);
        }
        self.target_event(key, "Runtime.executionContextsCleared", "{}");
        self.request_attachment(id, key);
    }

    fn request_attachment(&mut self, tab: TabId, key: TargetKey) {
        let start = self.out.0.len();
        self.watch_frames(key);
        self.restore(key);
        let commands = self.out.0.drain(start..).filter_map(|output| match output {
            Output::ToLink(_, command) => Some(command),
            _ => None,
        });
        let setup = format!("[{}]", commands.collect::<Vec<_>>().join(","));
        let setup = RawValue::from_string(setup).expect("commands are JSON");
        let pending =
            Pending::default().bound_to(key).noting(move |browser, outcome| browser.attached(tab, key, outcome));
        self.call(&Call::Attach { tab, setup: &setup }, pending);
    }

    fn attached(&mut self, id: TabId, key: TargetKey, outcome: Result<&str, &Fault>) {
        let (Some(target), Some(tab)) = (self.targets.get_mut(&key), self.tabs.get_mut(&id)) else { return };
        tab.unreachable = outcome.is_err();
        if let Err(fault) = outcome {
            return self.detach_tab(id, fault);
        }
        target.attached = true;
        for (asker, parent) in std::mem::take(&mut target.joiners) {
            self.attach_for(asker, parent, Subject::Page(id));
        }
        self.release_if_unwanted(key);
    }

    /// The relay follows frames, navigations, dialogs and crashes itself, whatever clients enable.
    fn watch_frames(&mut self, key: TargetKey) {
        self.tell(key, "Inspector.enable", "{}");
        self.tell(key, "Page.enable", "{}");
        self.tell(key, "Target.setAutoAttach", FOLLOW_CHILDREN);
        let pending = Pending::default().noting(move |browser, result| {
            if let Some(result) = result.ok().and_then(|result| serde_json::from_str::<Value>(result).ok()) {
                browser.frames_known(key, &result["frameTree"]);
            }
        });
        self.send(key, "Page.getFrameTree", "{}", pending);
    }

    fn frames_known(&mut self, key: TargetKey, tree: &Value) {
        let Some(target) = self.targets.get(&key) else { return };
        // The page navigated while Chrome was detached.
        if target.documents.main_frame().is_some_and(|known| known["loaderId"] != tree["frame"]["loaderId"]) {
            let event = json!({ "frame": tree["frame"], "type": "Navigation" });
            self.target_event(key, "Page.frameNavigated", &event.to_string());
        }
        self.targets.entry(key).and_modify(|target| target.documents.observe_tree(tree));
    }

    /// Tells a new debugger session all that the target's sessions had set up.
    fn restore(&mut self, key: TargetKey) {
        let Some(target) = self.targets.get(&key) else { return };
        let enables = target.domains.iter().map(|(domain, params)| (format!("{domain}.enable"), params.clone()));
        let settings = target.settings.iter().map(|(method, params)| ((*method).to_owned(), params.clone()));
        let mut commands: Vec<_> = enables.chain(settings).collect();
        for (_, session) in self.sessions_on(key) {
            let wants = &session.wants;
            let mut add = |method: &str, params: &str| commands.push((method.to_owned(), params.to_owned()));
            wants.bindings.values().for_each(|params| add("Runtime.addBinding", params));
            wants.screencast.iter().for_each(|params| add("Page.startScreencast", params));
            if wants.lifecycle {
                add("Page.setLifecycleEventsEnabled", r#"{"enabled":true}"#);
            }
        }
        commands.iter().for_each(|(method, params)| self.tell(key, method, params));
        self.restore_scripts(key);
        if self.anyone_wants(key, |wants| wants.interception.is_some()) {
            self.apply_interception(key, Pending::default());
        }
    }

    /// Returns whether the target is gone. The extension holds on for as long as a dialog is open.
    pub(super) fn release_if_unwanted(&mut self, key: TargetKey) -> bool {
        let Some(target) = self.targets.get(&key) else { return true };
        let (tab, is_page) = (target.tab, target.child.is_none());
        let is_wanted =
            |key| self.targets.get(key).is_some_and(|t: &Target| !t.sessions.is_empty() || !t.joiners.is_empty());
        if !is_page || self.family(key).iter().any(is_wanted) {
            return false;
        }
        self.remove_target(key, &Fault::no_session());
        self.call(&Call::Release { tab }, Pending::default());
        true
    }

    /// Ends every session on a tab. What is in flight there fails with `fault`.
    pub(super) fn detach_tab(&mut self, id: TabId, fault: &Fault) {
        let Some(tab) = self.tabs.get(&id) else { return };
        let shells = tab.shells.clone();
        if let Some(root) = tab.root {
            self.remove_target(root, fault);
        }
        shells.into_iter().for_each(|shell| self.end_session(shell));
    }

    pub(super) fn child_attached(&mut self, parent: TargetKey, mut event: Value) {
        let Some(above) = self.targets.get(&parent) else { return };
        let (info, chrome_session) = (event["targetInfo"].take(), text(&event["sessionId"]).to_owned());
        let documents = Documents::new(text(&info["targetId"]), Site::of(text(&info["url"])).or(&above.documents.site));
        let (tab, is_frame) = (above.tab, info["type"] == "iframe");
        let key = self.next_number();
        self.children.insert(chrome_session.clone(), key);
        let child = Some(Child { parent, chrome_session, info, holders: Vec::new() });
        self.targets.insert(key, Target { tab, child, documents, attached: true, ..Target::default() });
        self.targets.entry(parent).and_modify(|parent| parent.children.push(key));
        if is_frame {
            self.watch_frames(key);
        }
        self.announce(Subject::Child(key), Change::Created);
        let waiting = event["waitingForDebugger"] == true;
        if !self.auto_attach_child(parent, key, waiting) && waiting {
            self.tell(key, "Runtime.runIfWaitingForDebugger", "{}");
        }
    }

    pub(super) fn remove_target(&mut self, key: TargetKey, fault: &Fault) {
        if self.targets.get(&key).is_some_and(|target| target.child.is_some()) {
            self.announce(Subject::Child(key), Change::Destroyed);
        }
        // Out of the map first, so that the sessions that end below undo nothing in it.
        let Some(target) = self.targets.remove(&key) else { return };
        self.fail_requests(|pending| pending.is_for(key), fault);
        target.joiners.into_iter().for_each(|(asker, _)| self.out.fail(asker, fault));
        target.children.into_iter().for_each(|child| self.remove_target(child, fault));
        target.sessions.into_iter().for_each(|session| self.end_session(session));
        if let Some(child) = target.child {
            self.children.remove(&child.chrome_session);
            self.targets.entry(child.parent).and_modify(|parent| parent.children.retain(|other| *other != key));
            self.release_tab_if_unwanted(target.tab);
        } else if let Some(tab) = self.tabs.get_mut(&target.tab) {
            (tab.root, tab.dialog) = (None, None);
        }
    }

    pub(super) fn release_tab_if_unwanted(&mut self, tab: TabId) -> bool {
        self.tabs.get(&tab).and_then(|tab| tab.root).is_none_or(|root| self.release_if_unwanted(root))
    }
}
