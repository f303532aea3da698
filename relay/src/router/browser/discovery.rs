//! Targets as clients see them: their descriptions, discovery and auto-attach.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Browser;
use super::state::{Subject, TargetKey};
use crate::gate::documents::text;
use crate::gate::events::without_foreign_urls;
use crate::wire::link::TabId;
use crate::wire::{ClientId, Code, Fault, SessionId};

/// A profile is one browser context, and Chrome tells its id only to an attached debugger.
pub const CONTEXT_ID: &str = "00000000000000000000000000000001";
const BROWSER_TARGET_ID: &str = "browser";
const SHELL_PREFIX: &str = "TAB-";

/// Chrome's `Target.TargetFilter`: the first entry that fits a type decides.
#[derive(Clone, Default, Deserialize)]
pub struct Filter(Option<Vec<FilterEntry>>);

#[derive(Clone, Deserialize)]
struct FilterEntry {
    #[serde(default)]
    exclude: bool,
    r#type: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Change {
    Created,
    Changed,
    Crashed,
    Destroyed,
}

impl Filter {
    fn takes(&self, kind: &str) -> bool {
        let Some(entries) = &self.0 else { return !matches!(kind, "browser" | "tab") };
        entries
            .iter()
            .find(|entry| entry.r#type.as_deref().is_none_or(|named| named == kind))
            .is_some_and(|entry| !entry.exclude)
    }
}

impl Browser {
    pub(super) fn subjects(&self, filter: &Filter) -> Vec<Subject> {
        let of_tabs = self.tabs.iter().flat_map(|(id, tab)| {
            let children = tab.root.into_iter().flat_map(|root| self.family(root).into_iter().skip(1));
            [Subject::Shell(*id), Subject::Page(*id)].into_iter().chain(children.map(Subject::Child))
        });
        std::iter::once(Subject::Browser).chain(of_tabs).filter(|subject| filter.takes(self.kind(*subject))).collect()
    }

    pub(super) fn find_subject(&self, target_id: &str) -> Result<Subject, Fault> {
        let page_id = target_id.strip_prefix(SHELL_PREFIX);
        let tab = self.tabs.values().find(|tab| tab.info.target_id == page_id.unwrap_or(target_id));
        let mut children = self.children.values().map(|key| Subject::Child(*key));
        match tab {
            Some(tab) if page_id.is_some() => Ok(Subject::Shell(tab.info.tab)),
            Some(tab) => Ok(Subject::Page(tab.info.tab)),
            None if target_id == BROWSER_TARGET_ID => Ok(Subject::Browser),
            None => children.find(|child| self.target_id(*child) == target_id).ok_or_else(|| {
                Code::PageClosed
                    .fault("No target with given id found. Its tab is closed, or is not one of the agents'.")
            }),
        }
    }

    pub(super) fn tab_holding(&self, subject: Subject) -> Option<TabId> {
        match subject {
            Subject::Browser => None,
            Subject::Shell(tab) | Subject::Page(tab) => Some(tab),
            Subject::Child(key) => self.targets.get(&key).map(|target| target.tab),
        }
    }

    pub(super) fn target_id(&self, subject: Subject) -> String {
        let page_id = |tab| self.tabs.get(&tab).map_or("", |tab| &tab.info.target_id);
        match subject {
            Subject::Browser => BROWSER_TARGET_ID.to_owned(),
            Subject::Shell(tab) => format!("{SHELL_PREFIX}{}", page_id(tab)),
            Subject::Page(tab) => page_id(tab).to_owned(),
            Subject::Child(key) => text(&self.child_info(key)["targetId"]).to_owned(),
        }
    }

    pub(super) fn target_info(&self, client: ClientId, subject: Subject) -> Value {
        let mut info = json!({
            "targetId": self.target_id(subject), "type": self.kind(subject), "title": "", "url": "",
            "attached": true, "canAccessOpener": false,
        });
        match subject {
            Subject::Browser => return info,
            Subject::Child(key) => {
                let Some(member) = self.members.get(&client) else { return info };
                let described = self.child_info(key).to_string();
                info = serde_json::from_str(&without_foreign_urls(&member.gate, &described)).unwrap_or(info);
            }
            Subject::Shell(id) | Subject::Page(id) => {
                let Some(tab) = self.tabs.get(&id) else { return info };
                let (url, title) = self.visible(client, tab);
                (info["url"], info["title"]) = (url.into(), title.into());
                info["attached"] = (tab.root.is_some() || !tab.shells.is_empty()).into();
                if let Some(opener) = tab.info.opener.and_then(|opener| self.tabs.get(&opener)) {
                    info["openerId"] = opener.info.target_id.as_str().into();
                    info["openerFrameId"] = opener.info.target_id.as_str().into();
                }
            }
        }
        info["browserContextId"] = CONTEXT_ID.into();
        info
    }

    /// Tells every session that discovers such targets.
    pub(super) fn announce(&mut self, subject: Subject, change: Change) {
        for watcher in self.watchers.clone() {
            let filter = self.sessions.get(&watcher).and_then(|session| session.wants.discover.as_ref());
            if filter.is_some_and(|filter| filter.takes(self.kind(subject))) {
                self.announce_to(watcher, subject, change);
            }
        }
    }

    pub(super) fn announce_to(&mut self, watcher: SessionId, subject: Subject, change: Change) {
        let Some(to) = self.sessions.get(&watcher).map(|session| session.address) else { return };
        let described = || json!({ "targetInfo": self.target_info(to.client, subject) });
        let id = self.target_id(subject);
        let (method, params) = match change {
            Change::Created => ("Target.targetCreated", described()),
            Change::Changed => ("Target.targetInfoChanged", described()),
            Change::Crashed => ("Target.targetCrashed", json!({ "targetId": id, "status": "crashed", "errorCode": 0 })),
            Change::Destroyed => ("Target.targetDestroyed", json!({ "targetId": id })),
        };
        self.out.event(to, method, &params.to_string());
    }

    pub(super) fn auto_attach_tab(&mut self, tab: TabId) {
        for watcher in self.watchers.clone() {
            if self.sessions.get(&watcher).is_some_and(|session| session.subject == Subject::Browser) {
                self.auto_attach(watcher, Subject::Shell(tab), false);
                self.auto_attach(watcher, Subject::Page(tab), false);
            }
        }
    }

    /// Returns whether a client now holds the child back. Only the tab's driver can.
    pub(super) fn auto_attach_child(&mut self, parent: TargetKey, key: TargetKey, waiting: bool) -> bool {
        let mut holders = Vec::new();
        for id in self.sessions_on(parent).map(|(id, _)| id).collect::<Vec<_>>() {
            let session = &self.sessions[&id];
            let wants_to_hold = session.wants.auto_attach.as_ref().is_some_and(|auto| auto.wait);
            let holds = waiting && wants_to_hold && self.drives(session.address.client, key);
            holders.extend(self.auto_attach(id, Subject::Child(key), holds).filter(|_| holds));
        }
        let is_held = !holders.is_empty();
        if let Some(child) = self.targets.get_mut(&key).and_then(|target| target.child.as_mut()) {
            child.holders = holders;
        }
        is_held
    }

    /// Attaches `parent` to all that is there already and that its filter takes.
    pub(super) fn auto_attach_existing(&mut self, parent: SessionId) {
        let Some(session) = self.sessions.get(&parent) else { return };
        let below: Vec<_> = match (session.subject, session.target.and_then(|key| self.targets.get(&key))) {
            (Subject::Browser, _) => {
                self.tabs.keys().flat_map(|tab| [Subject::Shell(*tab), Subject::Page(*tab)]).collect()
            }
            (Subject::Shell(tab), _) => vec![Subject::Page(tab)],
            (_, target) => {
                target.into_iter().flat_map(|target| &target.children).map(|key| Subject::Child(*key)).collect()
            }
        };
        for subject in below {
            self.auto_attach(parent, subject, false);
        }
    }

    fn auto_attach(&mut self, parent: SessionId, subject: Subject, waiting: bool) -> Option<SessionId> {
        let session = self.sessions.get(&parent)?;
        let mut children = session.children.iter().filter_map(|child| self.sessions.get(child));
        if !session.wants.auto_attach.as_ref()?.filter.takes(self.kind(subject))
            || children.any(|child| child.auto_attached && child.subject == subject)
        {
            return None;
        }
        let id = self.attach(parent, subject, waiting)?;
        self.sessions.get_mut(&id)?.auto_attached = true;
        Some(id)
    }

    fn kind(&self, subject: Subject) -> &str {
        match subject {
            Subject::Browser => "browser",
            Subject::Shell(_) => "tab",
            Subject::Page(_) => "page",
            Subject::Child(key) => text(&self.child_info(key)["type"]),
        }
    }

    fn child_info(&self, key: TargetKey) -> &Value {
        self.targets.get(&key).and_then(|target| target.child.as_ref()).map_or(&Value::Null, |child| &child.info)
    }
}
