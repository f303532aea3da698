//! One connected Chrome profile, shared by many clients.
//!
//! Chrome gives the extension one debugger session for each tab, frame or worker: a [`Target`]. Each client has
//! its own [`Session`]s on top, which record what that client asked for. The target is kept at what its
//! sessions want together.

/// Goes on with the value of `$result`, or answers `$asker` with its fault.
macro_rules! or_fail {
    ($browser:expr, $asker:ident, $result:expr, |$value:pat_param| $go_on:expr) => {
        match $result {
            Ok($value) => $go_on,
            Err(fault) => $browser.out.fail($asker, &fault),
        }
    };
}

mod attachment;
mod browser_domain;
mod closed_frames;
mod consent;
mod cookies;
mod discovery;
mod domains;
mod downloads;
mod driver;
mod events;
mod history;
mod input;
mod interception;
mod page_commands;
mod pages;
mod policy;
mod requests;
mod scripts;
mod sessions;
mod settings;
mod state;
mod tabs;
mod target_domain;
mod uploads;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

pub use pages::check_page_name;
use requests::Pending;
pub use state::Member;
use state::{Caller, Session, Subject, Tab, Target, TargetKey};

use crate::gate::Admission;
use crate::wire::link::{Call, Introduction, Item, LinkId, Notice, Policy, TabId};
use crate::wire::{Asker, ClientId, Code, Fault, Outbox, Output, SessionId, domain_of};

pub struct Browser {
    link: LinkId,
    about: Introduction,
    members: HashMap<ClientId, Member>,
    tabs: BTreeMap<TabId, Tab>,
    targets: HashMap<TargetKey, Target>,
    /// Frames and workers, by Chrome's session id.
    children: HashMap<String, TargetKey>,
    sessions: HashMap<SessionId, Session>,
    /// The sessions that are told of new targets.
    watchers: BTreeSet<SessionId>,
    /// Requests for a named page whose tab is being made.
    opening: HashMap<String, Vec<Asker>>,
    downloads: HashMap<String, downloads::Download>,
    pending: BTreeMap<u64, Pending>,
    policy: Arc<Policy>,
    consent: consent::Consent,
    last_number: u64,
    /// What the user has typed as the profile's name, for the router to take.
    pub wanted_name: Option<String>,
    pub out: Outbox,
}

impl Browser {
    pub fn new(link: LinkId, mut about: Introduction) -> Self {
        let tabs = std::mem::take(&mut about.tabs);
        let policy = Arc::new(std::mem::take(&mut about.policy));
        let mut browser = Self {
            link,
            about,
            members: HashMap::new(),
            tabs: BTreeMap::new(),
            targets: HashMap::new(),
            children: HashMap::new(),
            sessions: HashMap::new(),
            watchers: BTreeSet::new(),
            opening: HashMap::new(),
            downloads: HashMap::new(),
            pending: BTreeMap::new(),
            policy,
            consent: consent::Consent::default(),
            last_number: 0,
            wanted_name: None,
            out: Outbox::default(),
        };
        tabs.into_iter().for_each(|info| browser.add_tab(info, None));
        browser
    }

    pub fn profile_id(&self) -> &str {
        &self.about.profile_id
    }

    pub fn welcome(&mut self, profile: &str, problem: Option<&str>) {
        self.call(&Call::Welcome { profile, problem }, Pending::default());
    }

    /// With `page`, the connection itself is a session on that target.
    pub fn join(&mut self, client: ClientId, mut member: Member, page: Option<&str>) {
        let subject = page.map_or(Ok(Subject::Browser), |id| self.find_subject(id));
        match subject {
            Ok(subject) => {
                member.root = self.add_session(client, None, subject);
                member.gate.follow(&self.policy);
                self.members.insert(client, member);
                self.send_overview();
            }
            Err(fault) => self.out.push(Output::CloseClient(client, fault.message())),
        }
    }

    pub fn leave(&mut self, client: ClientId) {
        self.drop_requests_of(client);
        if let Some(root) = self.members.get(&client).map(|member| member.root) {
            self.end_session(root);
        }
        self.members.remove(&client);
        self.stop_driving(client);
        self.forget_asker(client);
    }

    /// The link has broken. What Chrome was asked may or may not have happened.
    pub fn disconnect(&mut self) {
        let fault = Code::OutcomeUnknown
            .fault("The extension disconnected while this was under way. Look at the page before you repeat it.");
        self.fail_requests(|_| true, &fault);
        for tab in self.tabs.keys().copied().collect::<Vec<_>>() {
            self.detach_tab(tab, &fault);
        }
    }

    pub fn command(&mut self, asker: Asker, method: &str, params: &str) {
        let client = asker.address.client;
        let member = self.members.get(&client);
        if member.is_some_and(|member| member.gate.admission() != Admission::Admitted) {
            return self.await_admission(asker, method, params);
        }
        let id = asker.address.session.or(member.map(|member| member.root));
        let Some((id, session)) = id.and_then(|id| Some((id, self.sessions.get(&id)?))) else {
            return self.out.fail(asker, &self.check_access().err().unwrap_or_else(Fault::no_session));
        };
        if session.address.client != client {
            return self.out.fail(asker, &Fault::no_session());
        }
        let (subject, target) = (session.subject, session.target);
        if let Err(fault) = self.check_access().and_then(|()| self.check_room(client, params.len())) {
            return self.out.fail(asker, &fault);
        }
        let caller = Caller { client, session: id };
        match (domain_of(method), target) {
            ("Target", _) => self.target_command(asker, caller, method, params),
            ("Browser", _) => self.browser_command(asker, caller, method, params),
            ("Relay", _) => self.pages_command(asker, method, params),
            _ if cookies::is_cookie_call(method) => self.cookie_command(asker, target, method, params),
            (_, Some(target)) => self.page_command(asker, caller, target, method, params),
            // Nothing waits here, so it has run.
            _ if method == "Runtime.runIfWaitingForDebugger" && subject != Subject::Browser => {
                self.out.reply(asker, "{}")
            }
            _ => self.out.fail(asker, &Fault::unknown_method(method, browser_domain::ONLY_IN_PAGES)),
        }
    }

    pub fn receive(&mut self, items: Vec<Item>) {
        for item in items {
            let body = item.result.or(item.params).map_or("{}", |body| body.get());
            match item {
                Item { id: Some(id), error: Some(error), .. } => self.settle(id, Err(Fault(error.get().to_owned()))),
                Item { id: Some(id), .. } => self.settle(id, Ok(body)),
                Item { tab: Some(tab), method: Some(method), session_id, .. } => {
                    self.event(tab, session_id, method, body)
                }
                Item { notice, .. } => match serde_json::from_str(notice.map_or("", |notice| notice.get())) {
                    Ok(notice) => self.notice(notice),
                    Err(error) => tracing::warn!(%error, "the extension sent something unknown"),
                },
            }
        }
    }

    fn notice(&mut self, notice: Notice) {
        match notice {
            Notice::Tab { info } => self.update_tab(info),
            Notice::TabGone { tab } => self.remove_tab(tab),
            Notice::Detached { tab, error: None } => self.attach_again(tab),
            Notice::Detached { tab, error: Some(error) } => self.detach_tab(tab, &Fault(error.to_string())),
            Notice::Stopped { stopped } => {
                self.about.stopped = stopped;
                if let Err(fault) = self.check_access() {
                    self.tabs
                        .keys()
                        .copied()
                        .collect::<Vec<_>>()
                        .into_iter()
                        .for_each(|tab| self.detach_tab(tab, &fault));
                }
            }
            Notice::Policy { policy } => self.apply_policy(policy),
            Notice::Rename { name } => self.wanted_name = Some(name),
            Notice::DownloadStarted { tab, guid, frame_id, url, suggested_filename } => {
                self.download_started(tab, guid, &frame_id, url, suggested_filename);
            }
            Notice::DownloadFinished { guid, path, bytes } => self.download_finished(guid, path, bytes),
        }
    }

    /// The extension enforces this too; here it also covers what the relay would answer from memory.
    fn check_access(&self) -> Result<(), Fault> {
        let message =
            "The user stopped agents' access to this browser. Ask them to press Resume in the extension's popup.";
        if self.about.stopped { Err(Code::NotPermitted.fault(message)) } else { Ok(()) }
    }

    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    /// How much is held for clients, which must be nothing once they have left.
    #[cfg(test)]
    pub fn held(&self) -> usize {
        let driven = self.tabs.values().filter(|tab| tab.driver.is_some() || tab.root.is_some()).count();
        let maps = [self.members.len(), self.targets.len(), self.children.len(), self.sessions.len()];
        maps.iter().sum::<usize>() + self.watchers.len() + self.opening.len() + self.pending.len() + driven
    }
}
