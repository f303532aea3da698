//! A change in the user's decisions, carried through all that clients have standing.

use std::sync::Arc;

use serde_json::json;

use super::Browser;
use super::discovery::Change;
use super::state::{Member, Subject, Wants};
use crate::gate::{Admission, Gate};
use crate::wire::link::Policy;
use crate::wire::{ClientId, Code, Output};

impl Browser {
    pub(super) fn apply_policy(&mut self, policy: Policy) {
        self.policy = Arc::new(policy);
        for client in self.members.keys().copied().collect::<Vec<_>>() {
            let Some(Member { gate, .. }) = self.members.get_mut(&client) else { continue };
            let before = gate.clone();
            gate.follow(&self.policy);
            if before.admission() == Admission::Admitted && gate.admission() != Admission::Admitted {
                self.shut_out(client);
            } else {
                self.reveal_pages(client, &before);
            }
        }
        for (id, key) in self.sessions.iter().filter_map(|(id, one)| Some((*id, one.target?))).collect::<Vec<_>>() {
            self.confine_scripts(id, key);
        }
        self.targets.keys().copied().collect::<Vec<_>>().into_iter().for_each(|key| self.review_paused(key));
        self.review_questions();
    }

    fn shut_out(&mut self, client: ClientId) {
        let message = "The user has cut this client off, in the extension's popup.";
        self.fail_requests(|pending| pending.is_of(client), &Code::NotPermitted.fault(message));
        self.stop_driving(client);
        let Some(member) = self.members.get(&client) else { return };
        if !member.own {
            return self.out.push(Output::CloseClient(client, message.to_owned()));
        }
        // An own client would only connect again, so it stays and is refused.
        let Some(root) = self.sessions.get_mut(&member.root) else { return };
        root.wants = Wants::default();
        root.children.clone().into_iter().for_each(|session| self.end_session(session));
    }

    /// Tells a client the title and the whole URL of the pages that have just become its to see.
    fn reveal_pages(&mut self, client: ClientId, before: &Gate) {
        let Some(gate) = self.members.get(&client).map(|member| &member.gate) else { return };
        let tabs = self.tabs.values().filter(|tab| gate.allows_url(&tab.info.url) && !before.allows_url(&tab.info.url));
        for (info, root) in tabs.map(|tab| (tab.info.clone(), tab.root)).collect::<Vec<_>>() {
            self.announce(Subject::Page(info.tab), Change::Changed);
            let moved = json!({ "frameId": info.target_id, "url": info.url, "navigationType": "other" }).to_string();
            let listeners = root.into_iter().flat_map(|root| self.sessions_on(root)).map(|(_, session)| session);
            let theirs = listeners.filter(|one| one.address.client == client && one.wants.domains.contains_key("Page"));
            for address in theirs.map(|session| session.address).collect::<Vec<_>>() {
                self.out.event(address, "Page.navigatedWithinDocument", &moved);
            }
        }
    }
}
