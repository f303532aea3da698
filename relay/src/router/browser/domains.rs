//! A domain is on in Chrome while any session wants it. A session that comes second gets a replay.

use serde_json::Value;

use super::Browser;
use super::requests::Pending;
use super::state::{Caller, Subscription, TargetKey};
use crate::wire::{Asker, SessionId, arguments};

/// The relay needs these itself.
const ALWAYS_ON: [&str; 2] = ["Page", "Inspector"];

impl Browser {
    pub(super) fn enable(&mut self, asker: Asker, caller: Caller, key: TargetKey, domain: &str, params: &str) {
        let (id, method, name) = (caller.session, format!("{domain}.enable"), domain.to_owned());
        let (Some(target), Some(session)) = (self.targets.get_mut(&key), self.sessions.get_mut(&id)) else {
            return self.send(key, &method, params, Pending::of(asker));
        };
        let is_first = target.domains.insert(name.clone(), params.to_owned()).is_none();
        let (address, is_crashed) = (session.address, target.crashed);
        let before = session.wants.domains.get(domain).copied().unwrap_or(Subscription::Used);
        if before == Subscription::Used {
            // For the first, Chrome does the replay. For the others it does none.
            let live = is_first || ALWAYS_ON.contains(&domain);
            session
                .wants
                .domains
                .insert(name.clone(), if live { Subscription::Enabled } else { Subscription::Joining });
            match domain {
                "Page" => self.show_dialog_to(id),
                "Inspector" if is_crashed => self.out.event(address, "Inspector.targetCrashed", "{}"),
                _ => {}
            }
        }
        let failed = name.clone();
        let pending = Pending::of(asker)
            .setup()
            .noting(move |browser, outcome| {
                if outcome.is_err() && before == Subscription::Used {
                    browser.wants(id).map(|wants| wants.domains.remove(&failed));
                    browser.disable_if_unwanted(key, &failed);
                }
            })
            .then(move |browser, asker, result| {
                browser.catch_up(id, key, &name);
                browser.out.reply(asker, result);
            });
        self.send(key, &method, params, pending);
    }

    fn catch_up(&mut self, id: SessionId, key: TargetKey, domain: &str) {
        match self.wants(id).and_then(|wants| wants.domains.get_mut(domain)) {
            Some(subscription @ Subscription::Joining) => *subscription = Subscription::Enabled,
            _ => return,
        }
        let Some(target) = self.targets.get(&key) else { return };
        let contexts = target.documents.created_contexts().filter(|_| domain == "Runtime");
        let past = contexts.map(|params| ("Runtime.executionContextCreated", params)).chain(target.history.of(domain));
        for (method, params) in past.map(|(method, params)| (method, params.to_owned())).collect::<Vec<_>>() {
            self.deliver(id, key, method, &params);
        }
    }

    pub(super) fn disable(&mut self, asker: Asker, caller: Caller, key: TargetKey, domain: &str) {
        self.wants(caller.session).map(|wants| wants.domains.remove(domain));
        self.disable_if_unwanted(key, domain);
        self.out.reply(asker, "{}");
    }

    pub(super) fn disable_if_unwanted(&mut self, key: TargetKey, domain: &str) {
        let is_on = self.targets.get(&key).is_some_and(|target| target.domains.contains_key(domain));
        if !is_on || ALWAYS_ON.contains(&domain) || self.is_wanted(key, domain) {
            return;
        }
        // The domain counts as on until the reply, so that whoever enables it meanwhile is not sent old events.
        let name = domain.to_owned();
        let pending = Pending::default().noting(move |browser, _| {
            let is_wanted = browser.is_wanted(key, &name);
            let Some(target) = browser.targets.get_mut(&key) else { return };
            target.history.forget(&name);
            if name == "Runtime" {
                target.documents.forget_contexts();
            }
            if !is_wanted {
                target.domains.remove(&name);
            }
        });
        // Disabling `Runtime` would lose the bindings, and disabling `DOM` the node ids of those who use it.
        let is_needed = self.anyone_wants(key, |wants| match domain {
            "Runtime" => !wants.bindings.is_empty(),
            _ => domain == "DOM" && wants.domains.contains_key(domain),
        });
        if !is_needed {
            self.send(key, &format!("{domain}.disable"), "{}", pending);
        }
    }

    fn is_wanted(&self, key: TargetKey, domain: &str) -> bool {
        self.anyone_wants(key, |wants| wants.domains.get(domain).is_some_and(|how| *how != Subscription::Used))
    }

    /// Chrome repeats the lifecycle so far on every call. Only the caller is to hear that.
    pub(super) fn set_lifecycle(&mut self, asker: Asker, caller: Caller, key: TargetKey, params: &str) {
        let (id, enabled) = (caller.session, arguments::<Value>(params).is_ok_and(|args| args["enabled"] == true));
        if let Some(wants) = self.wants(id) {
            wants.lifecycle = enabled;
        }
        if !enabled {
            return self.out.reply(asker, "{}");
        }
        self.targets.entry(key).and_modify(|target| _ = target.catching_up.entry(id).or_default());
        let pending = Pending::of(asker).setup().noting(move |browser, _| {
            browser.targets.entry(key).and_modify(|target| drop(target.catching_up.remove(&id)));
        });
        self.send(key, "Page.setLifecycleEventsEnabled", params, pending);
    }
}
