//! Questions for the user, and the commands that wait for their answers.
//!
//! A raw client's command simply waits. An own client's is refused at once, and the client waits with
//! `Relay.awaitSite` where it sees fit, so that its housekeeping never makes the popup ask anything.

use std::time::Duration;

use serde::Deserialize;

use super::Browser;
use super::requests::Pending;
use super::state::{Subject, TargetKey};
use crate::gate::{Admission, Question, Site};
use crate::wire::link::{App, Call};
use crate::wire::{Asker, ClientId, Code, Fault, arguments};

/// MCP clients give up on a call after about a minute.
const PATIENCE: Duration = Duration::from_secs(45);
/// A script or subcommand that gave up has left, but the user may still be on their way to the popup.
const LINGERING: Duration = Duration::from_secs(5 * 60);
const MAX_REQUESTS: usize = 20;
const MAX_HELD: usize = 1000;
const AWAIT_SITE: &str = "Relay.awaitSite";

#[derive(Default)]
pub struct Consent {
    /// Oldest first.
    requests: Vec<Request>,
    held: Vec<Held>,
}

struct Request {
    question: Question,
    app: String,
    client: ClientId,
}

struct Held {
    /// Its number among the pending requests.
    id: u64,
    client: ClientId,
    wish: Wish,
    is_plain_wait: bool,
}

/// The site that a command needs.
pub struct Wish {
    site: Site,
    target: Option<TargetKey>,
    /// The target shows that site now, as opposed to being sent there.
    is_there: bool,
}

impl Wish {
    pub fn to_visit(url: &str, target: Option<TargetKey>) -> Self {
        Self { site: Site::of(url), target, is_there: false }
    }

    pub fn to_use(site: Site, target: Option<TargetKey>) -> Self {
        Self { site, target, is_there: true }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Awaited {
    #[serde(default)]
    url: String,
    target_id: Option<String>,
    timeout_ms: Option<u64>,
}

impl Browser {
    pub(super) fn question(&self, client: ClientId, site: &Site) -> Option<Question> {
        self.members.get(&client)?.gate.question(site)
    }

    pub(super) fn await_admission(&mut self, asker: Asker, method: &str, params: &str) {
        let Some(member) = self.members.get(&asker.address.client) else { return };
        let who = if member.own { "this app" } else { "CDP scripts" };
        let message = format!("The user has cut {who} off. Only they can change that, in the extension's popup.");
        if member.gate.admission() == Admission::CutOff {
            return self.out.fail(asker, &Code::NotPermitted.fault(message));
        }
        self.hold(asker, Wish::to_visit("", None), PATIENCE, method, params);
    }

    pub(super) fn await_site(&mut self, asker: Asker, params: &str) {
        let wanted = arguments(params).and_then(|Awaited { url, target_id, timeout_ms }| {
            let patience = timeout_ms.map_or(PATIENCE, Duration::from_millis).min(PATIENCE);
            match target_id.map(|id| self.find_subject(&id)).transpose()? {
                None => Ok((Wish::to_visit(&url, None), patience)),
                Some(Subject::Page(id)) => {
                    Ok((Wish::to_use(self.site_of(&self.tabs[&id]), self.tabs[&id].root), patience))
                }
                Some(_) => Err(Fault::bad_parameters("give the targetId of a page")),
            }
        });
        or_fail!(self, asker, wanted, |(wish, patience)| self.hold(asker, wish, patience, AWAIT_SITE, params));
    }

    /// Answers a command that the gate has refused, unless it is worth waiting for the user.
    pub(super) fn refuse_or_hold(&mut self, asker: Asker, fault: &Fault, wish: Wish, method: &str, params: &str) {
        let client = asker.address.client;
        if self.is_own(client) || self.question(client, &wish.site).is_none() {
            return self.out.fail(asker, fault);
        }
        self.hold(asker, wish, PATIENCE, method, params);
    }

    /// Checks a site that a client has aimed at on purpose. If it is undecided the user is asked, but not waited for.
    pub(super) fn check_and_ask(&mut self, client: ClientId, site: &Site) -> Result<(), Fault> {
        let member = self.members.get(&client).ok_or_else(Fault::no_session)?;
        let Some(question) = member.gate.question(site) else { return member.gate.check(site) };
        self.post(client, &question);
        Err(question.unanswered())
    }

    fn hold(&mut self, asker: Asker, wish: Wish, patience: Duration, method: &str, params: &str) {
        let client = asker.address.client;
        let verdict = self.check_and_ask(client, &wish.site);
        let has_room = self.consent.held.len() < MAX_HELD && self.check_room(client, params.len()).is_ok();
        if !has_room || self.question(client, &wish.site).is_none() {
            return self.out.answer(asker, verdict.map(|()| serde_json::json!({})));
        }
        let pending = wish.target.into_iter().fold(Pending::of(asker), Pending::bound_to);
        let id = self.set_aside(pending, method, params);
        self.consent.held.push(Held { id, client, wish, is_plain_wait: method == AWAIT_SITE });
        self.after(patience, move |browser| {
            for held in browser.take_held(|held| held.id == id) {
                let fault = browser.question(client, &held.wish.site).map(|question| question.unanswered());
                browser.settle(id, Err(fault.unwrap_or_else(Fault::no_session)));
            }
        });
    }

    fn take_held(&mut self, is_taken: impl Fn(&Held) -> bool) -> Vec<Held> {
        self.consent.held.extract_if(.., |held| is_taken(held)).collect()
    }

    fn post(&mut self, client: ClientId, question: &Question) {
        let requests = &mut self.consent.requests;
        if let Some(known) = requests.iter_mut().find(|request| request.question == *question) {
            known.client = client;
            return;
        }
        let app = self.members.get(&client).map_or("", |member| member.gate.app()).to_owned();
        requests.push(Request { question: question.clone(), app, client });
        requests.drain(..requests.len().saturating_sub(MAX_REQUESTS));
        self.send_overview();
    }

    /// The user has decided something. What waited for that goes on or fails, in the order in which it came.
    pub(super) fn review_questions(&mut self) {
        let policy = self.policy.clone();
        self.consent.requests.retain(|request| !request.question.is_answered_by(&policy));
        self.send_overview();
        for held in std::mem::take(&mut self.consent.held) {
            match self.question(held.client, &held.wish.site) {
                Some(next) => {
                    self.post(held.client, &next);
                    self.consent.held.push(held);
                }
                None => self.settle(held.id, Ok("{}")),
            }
        }
    }

    /// The page has moved on, as a sign-on page does, and nobody needs its old site any longer.
    pub(super) fn page_moved_on(&mut self, key: TargetKey) {
        let Some(now) = self.targets.get(&key).map(|target| target.documents.site.clone()) else { return };
        let left = self.take_held(|Held { wish, .. }| wish.is_there && wish.target == Some(key));
        if left.is_empty() {
            return;
        }
        for Held { id, client, wish, is_plain_wait } in left {
            if wish.site != now && !self.consent.held.iter().any(|other| other.wish.site == wish.site) {
                let question = self.question(client, &wish.site);
                self.consent.requests.retain(|request| Some(&request.question) != question.as_ref());
            }
            // A click that was meant for one document must not land on the next. Clients know these first words.
            let gone = "Execution context was destroyed: the page navigated while the user was being asked.";
            self.settle(id, if is_plain_wait { Ok("{}") } else { Err(Code::NotFound.fault(gone)) });
        }
        self.send_overview();
    }

    /// The client has sent the tab elsewhere, so a late answer must not bring it back.
    pub(super) fn drop_held_visits(&mut self, client: ClientId, key: TargetKey) {
        for held in self.take_held(|held| held.client == client && !held.wish.is_there && held.wish.target == Some(key))
        {
            let fault = Code::SiteNotAllowed.fault("Another navigation replaced this one before the user answered.");
            self.settle(held.id, Err(fault));
        }
    }

    pub(super) fn forget_asker(&mut self, client: ClientId) {
        self.take_held(|held| held.client == client);
        self.send_overview();
        if self.consent.requests.iter().any(|request| request.client == client) {
            self.after(LINGERING, move |browser| {
                browser.consent.requests.retain(|request| request.client != client);
                browser.send_overview();
            });
        }
    }

    pub(super) fn send_overview(&mut self) {
        let mut apps: Vec<_> =
            self.members.values().map(|member| App { name: member.gate.app(), raw: !member.own }).collect();
        apps.sort();
        let requests = self.consent.requests.iter().map(|request| request.question.request(&request.app)).collect();
        // No number is ever 0, so the answer is dropped.
        self.out.push(crate::wire::Output::ToLink(self.link, Call::Overview { apps, requests }.text(0)));
    }
}
