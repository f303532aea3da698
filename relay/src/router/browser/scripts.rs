//! Scripts for new documents, and bindings: whose they are, so that they leave with their session.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Browser;
use super::requests::Pending;
use super::state::{Caller, TargetKey};
use crate::wire::{Asker, Code, SessionId, arguments};

const ADD: &str = "Page.addScriptToEvaluateOnNewDocument";
const REMOVE: &str = "Page.removeScriptToEvaluateOnNewDocument";

/// The extension confines a script to the sites in this parameter.
const ONLY_ON: &str = "onlyOn";

pub struct Script {
    /// The client's name for it. Chrome's changes when the tab is attached again.
    identifier: String,
    /// Chrome's reply, which is also the parameters that remove it.
    receipt: Option<String>,
    params: Map<String, Value>,
}

#[derive(Deserialize)]
struct Binding {
    name: String,
}

impl Browser {
    pub(super) fn add_script(&mut self, asker: Asker, caller: Caller, key: TargetKey, params: &str) {
        let mut params: Map<String, Value> = match arguments(params) {
            Ok(params) => params,
            Err(fault) => return self.out.fail(asker, &fault),
        };
        params.insert(ONLY_ON.to_owned(), self.sites_for(caller.session, &params));
        let (identifier, first_params) = (self.next_number().to_string(), json!(params).to_string());
        params.remove("runImmediately");
        if let Some(wants) = self.wants(caller.session) {
            wants.scripts.push(Script { identifier: identifier.clone(), receipt: None, params });
        }
        let reply = json!({ "identifier": identifier }).to_string();
        let pending = Pending::of(asker).setup().then(move |browser, asker, _| browser.out.reply(asker, &reply));
        self.install_script(caller.session, key, identifier, &first_params, pending);
    }

    /// Null for anywhere. What an own client puts in a world of its own only serves its commands, which are judged.
    fn sites_for(&self, id: SessionId, script: &Map<String, Value>) -> Value {
        let member = self.sessions.get(&id).and_then(|session| self.members.get(&session.address.client));
        let confined = member.filter(|member| !member.own || !script.contains_key("worldName"));
        json!(confined.and_then(|member| member.gate.script_sites()))
    }

    /// Replaces the session's scripts whose sites have changed.
    pub(super) fn confine_scripts(&mut self, id: SessionId, key: TargetKey) {
        let scripts = self.sessions.get(&id).into_iter().flat_map(|session| &session.wants.scripts);
        let wanted: Vec<_> = scripts.map(|script| self.sites_for(id, &script.params)).collect();
        let scripts = self.wants(id).into_iter().flat_map(|wants| &mut wants.scripts);
        let outdated = scripts.zip(wanted).filter_map(|(script, sites)| {
            let receipt = script.receipt.take_if(|_| script.params[ONLY_ON] != sites)?;
            script.params[ONLY_ON] = sites;
            Some((receipt, script.identifier.clone(), json!(script.params)))
        });
        for (receipt, identifier, params) in outdated.collect::<Vec<_>>() {
            self.tell(key, REMOVE, &receipt);
            self.install_script(id, key, identifier, &params.to_string(), Pending::default());
        }
    }

    fn install_script(&mut self, id: SessionId, key: TargetKey, identifier: String, params: &str, pending: Pending) {
        let pending = pending.noting(move |browser, outcome| {
            let mut none = Vec::new();
            let scripts = browser.wants(id).map_or(&mut none, |wants| &mut wants.scripts);
            match (outcome, scripts.iter().position(|script| script.identifier == identifier)) {
                (Ok(receipt), Some(at)) => {
                    scripts[at].receipt = Some(receipt.to_owned());
                    browser.confine_scripts(id, key);
                }
                (Err(_), Some(at)) => drop(scripts.remove(at)),
                // It was given up before Chrome answered.
                (Ok(receipt), None) => browser.tell(key, REMOVE, receipt),
                (Err(_), None) => {}
            }
        });
        self.send(key, ADD, params, pending);
    }

    pub(super) fn remove_script(&mut self, asker: Asker, caller: Caller, key: TargetKey, params: &str) {
        let named = arguments::<Value>(params).unwrap_or_default();
        let script = self
            .wants(caller.session)
            .and_then(|wants| wants.scripts.extract_if(.., |script| named["identifier"] == script.identifier).next());
        match script.map(|script| script.receipt) {
            Some(Some(receipt)) => self.send(key, REMOVE, &receipt, Pending::of(asker).setup()),
            Some(None) => self.out.reply(asker, "{}"),
            None => {
                self.out.fail(asker, &Code::NotFound.fault("Script not found. Give an identifier of this session."))
            }
        }
    }

    pub(super) fn remove_scripts(&mut self, key: TargetKey, scripts: Vec<Script>) {
        scripts.into_iter().filter_map(|script| script.receipt).for_each(|receipt| self.tell(key, REMOVE, &receipt));
    }

    pub(super) fn restore_scripts(&mut self, key: TargetKey) {
        for id in self.sessions_on(key).map(|(id, _)| id).collect::<Vec<_>>() {
            // One with no receipt is still on its way to Chrome.
            let scripts = self.wants(id).into_iter().flat_map(|wants| &mut wants.scripts);
            let lost = scripts
                .filter_map(|script| script.receipt.take().map(|_| (script.identifier.clone(), json!(script.params))));
            for (identifier, params) in lost.collect::<Vec<_>>() {
                self.install_script(id, key, identifier, &params.to_string(), Pending::default());
            }
        }
    }

    pub(super) fn set_binding(&mut self, asker: Asker, caller: Caller, key: TargetKey, method: &str, params: &str) {
        or_fail!(self, asker, arguments(params), |Binding { name }| {
            if method == "Runtime.addBinding" {
                self.wants(caller.session).map(|wants| wants.bindings.insert(name, params.to_owned()));
                self.send(key, method, params, Pending::of(asker).setup());
            } else {
                self.wants(caller.session).map(|wants| wants.bindings.remove(&name));
                self.remove_binding_if_unwanted(key, &name);
                self.out.reply(asker, "{}");
            }
        });
    }

    pub(super) fn remove_binding_if_unwanted(&mut self, key: TargetKey, name: &str) {
        if !self.anyone_wants(key, |wants| wants.bindings.contains_key(name)) {
            self.tell(key, "Runtime.removeBinding", &json!({ "name": name }).to_string());
            self.disable_if_unwanted(key, "Runtime");
        }
    }
}
