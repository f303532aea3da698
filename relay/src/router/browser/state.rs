//! What the relay remembers about clients, tabs, targets and sessions.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Browser;
use super::discovery::Filter;
use super::downloads::DownloadBehavior;
use super::history::History;
use super::input::Lane;
use super::interception::{Interception, Paused};
use super::scripts::Script;
use crate::gate::documents::Documents;
use crate::gate::{Gate, Site};
use crate::wire::link::{TabId, TabInfo};
use crate::wire::{Address, Asker, ClientId, SessionId};

pub type TargetKey = u64;

/// A client, as this browser knows it.
pub struct Member {
    pub(super) gate: Gate,
    pub(super) own: bool,
    /// The session of messages that name none.
    pub(super) root: SessionId,
    pub(super) downloads: Option<DownloadBehavior>,
    pub(super) requests_in_flight: usize,
    pub(super) bytes_in_flight: usize,
}

#[derive(Clone, Copy)]
pub struct Caller {
    pub client: ClientId,
    pub session: SessionId,
}

/// Anything that a client can attach to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Browser,
    /// Chrome's `tab` target, which holds the page and does nothing else.
    Shell(TabId),
    Page(TabId),
    Child(TargetKey),
}

pub struct Tab {
    pub info: TabInfo,
    pub root: Option<TargetKey>,
    /// The sessions on its [`Subject::Shell`].
    pub shells: Vec<SessionId>,
    pub driver: Option<Driver>,
    /// The site of its opener, which a popup shares while it is blank.
    pub inherited: Site,
    /// The parameters of `Page.javascriptDialogOpening`, while that dialog is open.
    pub dialog: Option<String>,
    /// The last attempt to debug it failed.
    pub unreachable: bool,
    pub next_ref: u64,
    pub input: Lane,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Driver {
    pub client: ClientId,
    /// It made the tab, navigated it or sent it input. Otherwise it only looked at a tab that had no driver.
    pub firm: bool,
}

#[derive(Default)]
pub struct Target {
    pub tab: TabId,
    /// Absent for the tab's page.
    pub child: Option<Child>,
    pub children: Vec<TargetKey>,
    pub sessions: Vec<SessionId>,
    /// Chrome has attached. Until then, events are those of an earlier attachment.
    pub attached: bool,
    /// Calls of `Target.attachToTarget` that wait for that.
    pub joiners: Vec<(Asker, SessionId)>,
    pub crashed: bool,
    pub documents: Documents,
    pub history: History,
    /// The domains that are on in Chrome, with the parameters of their `enable`.
    pub domains: BTreeMap<String, String>,
    pub settings: BTreeMap<&'static str, String>,
    pub paused: BTreeMap<String, Paused>,
    /// Sessions for which Chrome is repeating the lifecycle so far, with what each has heard since it asked.
    pub catching_up: BTreeMap<SessionId, BTreeSet<String>>,
    pub lifecycle_seen: BTreeSet<String>,
}

pub struct Child {
    pub parent: TargetKey,
    pub chrome_session: String,
    /// Chrome's `Target.TargetInfo`.
    pub info: Value,
    /// The sessions that must say `Runtime.runIfWaitingForDebugger` before it starts.
    pub holders: Vec<SessionId>,
}

pub struct Session {
    pub address: Address,
    pub parent: Option<SessionId>,
    pub children: Vec<SessionId>,
    pub subject: Subject,
    pub target_id: String,
    pub target: Option<TargetKey>,
    pub auto_attached: bool,
    pub wants: Wants,
}

/// All that one session has asked for, and takes along when it leaves.
#[derive(Default)]
pub struct Wants {
    pub discover: Option<Filter>,
    pub auto_attach: Option<AutoAttach>,
    pub domains: BTreeMap<String, Subscription>,
    pub lifecycle: bool,
    pub screencast: Option<String>,
    pub settings: BTreeMap<&'static str, String>,
    pub scripts: Vec<Script>,
    /// The parameters of `Runtime.addBinding`, by name.
    pub bindings: BTreeMap<String, String>,
    pub interception: Option<Interception>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Subscription {
    /// A method was called but not `enable`, which for many domains is enough to get events.
    Used,
    /// Events start with the reply to `enable`, after a replay.
    Joining,
    Enabled,
}

pub struct AutoAttach {
    pub filter: Filter,
    pub wait: bool,
}

impl Member {
    pub fn new(gate: Gate, own: bool) -> Self {
        Self { gate, own, root: SessionId(0), downloads: None, requests_in_flight: 0, bytes_in_flight: 0 }
    }
}

impl Browser {
    pub(super) fn wants(&mut self, session: SessionId) -> Option<&mut Wants> {
        self.sessions.get_mut(&session).map(|session| &mut session.wants)
    }

    /// Oldest first.
    pub(super) fn sessions_on(&self, target: TargetKey) -> impl DoubleEndedIterator<Item = (SessionId, &Session)> {
        let ids = self.targets.get(&target).map_or(&[][..], |target| &target.sessions);
        ids.iter().filter_map(|id| Some((*id, self.sessions.get(id)?)))
    }

    pub(super) fn anyone_wants(&self, target: TargetKey, wanted: impl Fn(&Wants) -> bool) -> bool {
        self.sessions_on(target).any(|(_, session)| wanted(&session.wants))
    }

    pub(super) fn tab_of(&self, target: TargetKey) -> Option<&Tab> {
        self.tabs.get(&self.targets.get(&target)?.tab)
    }

    pub(super) fn is_own(&self, client: ClientId) -> bool {
        self.members.get(&client).is_some_and(|member| member.own)
    }

    /// The target and all below it, parents first.
    pub(super) fn family(&self, target: TargetKey) -> Vec<TargetKey> {
        let children = self.targets.get(&target).map_or(&[][..], |target| &target.children);
        std::iter::once(target).chain(children.iter().flat_map(|child| self.family(*child))).collect()
    }
}
