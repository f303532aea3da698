//! The `Relay` methods that need no browser. Those about pages are in `browser/pages.rs`.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Router, first_free};
use crate::wire::link::LinkId;
use crate::wire::{Asker, ClientId, Code, Fault, Output, arguments};
use crate::{CdpUrl, MANAGED_PROFILE, ProfileStatus};

const OPEN_TO_RAW_CLIENTS: [&str; 4] = ["status", "listPages", "openPage", "forgetPage"];

#[derive(Deserialize)]
struct Claim {
    base: String,
    prefer: Option<String>,
}

#[derive(Deserialize)]
struct Endpoint {
    url: CdpUrl,
}

#[derive(Deserialize)]
struct ProfileChange {
    name: String,
    #[serde(default)]
    to: String,
}

impl Router {
    /// Gives the request back if it is for a browser.
    pub(super) fn relay_command(&mut self, asker: Asker, method: &str, params: &str) -> Option<Asker> {
        let Some(name) = method.strip_prefix("Relay.") else { return Some(asker) };
        let client = asker.address.client;
        let own = self.clients.get(&client).is_some_and(|client| client.caller.own);
        let outcome = match name {
            _ if !own && !OPEN_TO_RAW_CLIENTS.contains(&name) => {
                Err(Code::NotPermitted.fault(format!("{method} is for dev-browser-mcp's own clients. Use its tools.")))
            }
            "status" => Ok(self.status_for(client)),
            "profile" => self.seat(client).map(|link| json!({ "id": self.browsers[&link].profile_id() })),
            "claimName" => arguments(params).map(|claim| json!({ "name": self.claim_name(client, claim) })),
            "renameProfile" => arguments(params).and_then(|change| self.rename_profile(&change)),
            "forgetProfile" => arguments(params).and_then(|change| self.forget_profile(&change)),
            "startManaged" => {
                let options = arguments::<Value>(params).unwrap_or_default()["options"].take();
                self.out.push(Output::StartManaged(asker, options));
                return None;
            }
            "connectEndpoint" => match arguments(params) {
                Ok(Endpoint { url }) => {
                    self.out.push(Output::ConnectEndpoint(asker, url));
                    return None;
                }
                Err(fault) => Err(fault),
            },
            _ => return Some(asker),
        };
        self.out.answer(asker, outcome);
        None
    }

    pub fn managed_started(&mut self, asker: Asker, outcome: Result<(), String>) {
        match outcome {
            Err(reason) => self.out.fail(asker, &Code::ExtensionDisconnected.fault(reason)),
            Ok(()) if self.link_of(MANAGED_PROFILE).is_some() => self.out.reply(asker, "{}"),
            Ok(()) => self.awaiting_managed.push(asker),
        }
    }

    pub fn endpoint_connected(&mut self, asker: Asker, outcome: Result<(), String>) {
        self.out.answer(asker, outcome.map(|()| json!({})).map_err(|reason| Code::ExtensionDisconnected.fault(reason)));
    }

    /// Fails a `Relay.startManaged` that is still waiting.
    pub fn managed_overdue(&mut self, client: ClientId, id: i64) {
        let message = "The managed browser started, but its extension did not connect. Run `dev-browser-mcp doctor`.";
        for asker in self.awaiting_managed.extract_if(.., |asker| asker.address.client == client && asker.id == id) {
            self.out.fail(asker, &Code::ExtensionDisconnected.fault(message));
        }
    }

    fn status_for(&mut self, client: ClientId) -> Value {
        let connected = self.seat(client).is_ok();
        let mut status = json!(self.status_with(connected));
        let managed = self.link_of(MANAGED_PROFILE).map(|_| MANAGED_PROFILE);
        let profiles = self.profiles.ids().chain(managed).enumerate().map(|(at, id)| ProfileStatus {
            name: self.profiles.name_of(id).to_owned(),
            connected: self.link_of(id).is_some(),
            default: at == 0,
        });
        status["profiles"] = json!(profiles.collect::<Vec<_>>());
        status
    }

    fn claim_name(&mut self, id: ClientId, Claim { base, prefer }: Claim) -> String {
        if self.clients.get(&id).is_none_or(|client| client.caller.hello.resident) {
            return base;
        }
        let is_taken = |name: &str| {
            self.clients
                .iter()
                .any(|(other, client)| *other != id && client.claimed_names.iter().any(|held| held == name))
        };
        let name = prefer.filter(|name| !is_taken(name)).unwrap_or_else(|| first_free(&base, is_taken));
        if let Some(client) = self.clients.get_mut(&id).filter(|client| !client.claimed_names.contains(&name)) {
            client.claimed_names.push(name.clone());
        }
        name
    }

    fn rename_profile(&mut self, ProfileChange { name, to }: &ProfileChange) -> Result<Value, Fault> {
        let id = self.profiles.rename(name, to)?;
        self.out.push(Output::SaveProfiles(self.profiles.stored()));
        if let Some(link) = self.link_of(&id) {
            self.in_browser(link, |browser| browser.welcome(to.trim(), None));
        }
        Ok(json!({ "name": to.trim() }))
    }

    pub(super) fn rename_from_popup(&mut self, link: LinkId, to: String) {
        let Some(browser) = self.browsers.get(&link) else { return };
        let name = self.profiles.name_of(browser.profile_id()).to_owned();
        if let Err(fault) = self.rename_profile(&ProfileChange { name: name.clone(), to }) {
            self.in_browser(link, |browser| browser.welcome(&name, Some(&fault.message())));
        }
    }

    fn forget_profile(&mut self, ProfileChange { name, .. }: &ProfileChange) -> Result<Value, Fault> {
        let id = self.profiles.id_of(name).map(str::to_owned);
        if id.as_deref().is_some_and(|id| self.link_of(id).is_some()) {
            return Err(Code::NotPermitted.fault(format!("Profile {name:?} is connected. Remove its extension first.")));
        }
        self.profiles.forget(name)?;
        self.out.push(Output::SaveProfiles(self.profiles.stored()));
        for client in self.clients.values_mut().filter(|client| client.profile_id == id) {
            client.profile_id = None;
        }
        Ok(json!({}))
    }
}
