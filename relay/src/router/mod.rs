//! Routing, as a state machine with no sockets in it: a message goes in, and [`Output`]s come out.
//!
//! [`Router`] binds each client to a profile. All that concerns a connected profile is in its [`Browser`].

mod browser;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod profiles;
#[cfg(test)]
mod properties;
mod relay_domain;

use std::collections::{BTreeMap, HashMap};

pub use browser::check_page_name;
use browser::{Browser, Member};
pub use profiles::Profiles;

use crate::config::PRODUCT;
use crate::direct::is_endpoint_profile;
use crate::gate::Gate;
use crate::wire::link::{Introduction, LinkId};
use crate::wire::{Address, Asker, ClientId, Code, Command, Fault, Outbox, Output, SessionId};
use crate::{Hello, MANAGED_PROFILE, PROTOCOL_VERSION, Status};

pub struct Router {
    version: String,
    port: u16,
    ws_endpoint: String,
    profiles: Profiles,
    clients: HashMap<ClientId, Client>,
    browsers: BTreeMap<LinkId, Browser>,
    awaiting_managed: Vec<Asker>,
    /// Why an extension was last turned away, to explain why none is connected.
    turned_away: Option<String>,
    out: Outbox,
}

/// A connection to `/cdp`.
#[derive(Default)]
pub struct Caller {
    pub hello: Hello,
    /// It proved the key.
    pub own: bool,
    /// The target that the whole connection speaks to, for `/devtools/page/ID`.
    pub page: Option<String>,
}

struct Client {
    caller: Caller,
    /// Settled once, so that neither a rename nor another profile moves the client.
    profile_id: Option<String>,
    link: Option<LinkId>,
    claimed_names: Vec<String>,
}

impl Router {
    pub fn new(version: String, address: std::net::SocketAddr, profiles: Profiles) -> Self {
        Self {
            version,
            port: address.port(),
            ws_endpoint: format!("ws://{address}/cdp"),
            profiles,
            clients: HashMap::new(),
            browsers: BTreeMap::new(),
            awaiting_managed: Vec::new(),
            turned_away: None,
            out: Outbox::default(),
        }
    }

    pub fn outputs(&mut self) -> impl Iterator<Item = Output> {
        self.out.0.drain(..)
    }

    pub fn client_connected(&mut self, id: ClientId, caller: Caller) {
        let profile_id = self.choose_profile(caller.hello.profile.as_deref(), caller.own).map(str::to_owned);
        self.clients.insert(id, Client { caller, profile_id, link: None, claimed_names: Vec::new() });
        let _ = self.seat(id);
    }

    pub fn client_disconnected(&mut self, id: ClientId) {
        self.awaiting_managed.retain(|asker| asker.address.client != id);
        if let Some(link) = self.clients.remove(&id).and_then(|client| client.link) {
            self.in_browser(link, |browser| browser.leave(id));
        }
    }

    pub fn client_message(&mut self, client: ClientId, text: &str) {
        let command = match Command::parse(text) {
            Ok(command) => command,
            Err((Some(id), fault)) => {
                return self.out.fail(Asker { address: Address { client, session: None }, id }, &fault);
            }
            Err((None, fault)) => return self.out.complain(client, &fault),
        };
        let named_session = command.session_id.filter(|id| !id.is_empty());
        let session = named_session.and_then(SessionId::parse);
        let asker = Asker { address: Address { client, session }, id: command.id };
        if named_session.is_some() && session.is_none() {
            return self.out.fail(asker, &Fault::no_session());
        }
        let Some(asker) = self.relay_command(asker, &command.method, command.params()) else { return };
        match self.seat(client) {
            Ok(link) => self.in_browser(link, |browser| browser.command(asker, &command.method, command.params())),
            Err(fault) => self.out.fail(asker, &fault),
        }
    }

    /// Fails if that profile is connected already.
    pub fn link_connected(&mut self, link: LinkId, mut introduction: Introduction) -> Result<(), String> {
        if introduction.managed {
            MANAGED_PROFILE.clone_into(&mut introduction.profile_id);
        }
        if self.link_of(&introduction.profile_id).is_some() {
            return Err("A copy of this Chrome profile is connected. Close it, or load the extension here anew.".into());
        }
        if introduction.managed {
            for asker in std::mem::take(&mut self.awaiting_managed) {
                self.out.reply(asker, "{}");
            }
        } else if !is_endpoint_profile(&introduction.profile_id)
            && self.profiles.pair(&introduction.profile_id, &introduction.brand)
        {
            self.out.push(Output::SaveProfiles(self.profiles.stored()));
        }
        self.turned_away = None;
        let name = self.profiles.name_of(&introduction.profile_id).to_owned();
        self.browsers.insert(link, Browser::new(link, introduction));
        self.in_browser(link, |browser| browser.welcome(&name, None));
        // So that the popup lists the apps that were waiting.
        let waiting = self.clients.iter().filter(|(_, client)| client.link.is_none()).map(|(id, _)| *id);
        waiting.collect::<Vec<_>>().into_iter().for_each(|id| drop(self.seat(id)));
        Ok(())
    }

    pub fn link_turned_away(&mut self, reason: &str) {
        self.turned_away = Some(reason.to_owned());
    }

    pub fn link_disconnected(&mut self, link: LinkId) {
        self.in_browser(link, Browser::disconnect);
        self.browsers.remove(&link);
        for (id, client) in self.clients.iter_mut().filter(|(_, client)| client.link == Some(link)) {
            client.link = None;
            // To a stock client this is a browser that has gone. Own clients stay for the next link.
            if !client.caller.own {
                self.out.push(Output::CloseClient(*id, "The extension disconnected. Connect again.".into()));
            }
        }
    }

    pub fn link_message(&mut self, link: LinkId, text: &str) -> Result<(), serde_json::Error> {
        let items = serde_json::from_str(text)?;
        let mut wanted_name = None;
        self.in_browser(link, |browser| {
            browser.receive(items);
            wanted_name = browser.wanted_name.take();
        });
        if let Some(name) = wanted_name {
            self.rename_from_popup(link, name);
        }
        Ok(())
    }

    pub fn job_done(&mut self, link: LinkId, request: u64, outcome: Result<String, Fault>) {
        self.in_browser(link, |browser| browser.settle(request, outcome.as_deref().map_err(Fault::clone)));
    }

    /// The status as a raw client that asks for `profile` meets it.
    pub fn status(&self, profile: Option<&str>) -> Status {
        self.status_with(self.readiness(profile).is_ok())
    }

    /// Why a raw client that asks for `profile` cannot be served now, if so.
    pub fn readiness(&self, profile: Option<&str>) -> Result<(), Fault> {
        let id = self.choose_profile(profile, false);
        id.and_then(|id| self.link_of(id)).map(drop).ok_or_else(|| self.disconnected(profile, id))
    }

    fn status_with(&self, extension_connected: bool) -> Status {
        Status {
            ws_endpoint: self.ws_endpoint.clone(),
            extension_connected,
            mode: "extension".to_owned(),
            name: PRODUCT.to_owned(),
            version: self.version.clone(),
            protocol: PROTOCOL_VERSION,
        }
    }

    fn choose_profile<'a>(&'a self, wanted: Option<&'a str>, own: bool) -> Option<&'a str> {
        match wanted {
            Some(name) => self.profiles.id_of(name),
            None => {
                let managed = !own && self.link_of(MANAGED_PROFILE).is_some();
                self.profiles.ids().next().or(managed.then_some(MANAGED_PROFILE))
            }
        }
    }

    fn link_of(&self, profile_id: &str) -> Option<LinkId> {
        self.browsers.iter().find(|(_, browser)| browser.profile_id() == profile_id).map(|(link, _)| *link)
    }

    /// The link that serves a client, which joins that browser on first use.
    fn seat(&mut self, id: ClientId) -> Result<LinkId, Fault> {
        let client = self.clients.get(&id).ok_or_else(Fault::no_session)?;
        if let Some(link) = client.link {
            return Ok(link);
        }
        let Caller { hello, own, page } = &client.caller;
        let wanted = hello.profile.as_deref();
        let profile_id = client.profile_id.as_deref().or_else(|| self.choose_profile(wanted, *own));
        let link = profile_id.and_then(|id| self.link_of(id)).ok_or_else(|| self.disconnected(wanted, profile_id))?;
        let is_separate = profile_id.is_some_and(|id| id == MANAGED_PROFILE || is_endpoint_profile(id));
        let member = Member::new(Gate::new(hello.clone(), *own, is_separate, self.port), *own);
        let (profile_id, page) = (profile_id.map(str::to_owned), page.clone());
        self.clients.entry(id).and_modify(|client| (client.profile_id, client.link) = (profile_id, Some(link)));
        self.in_browser(link, |browser| browser.join(id, member, page.as_deref()));
        Ok(link)
    }

    fn disconnected(&self, wanted: Option<&str>, profile_id: Option<&str>) -> Fault {
        let mut message = match (profile_id, wanted) {
            (Some(MANAGED_PROFILE), _) => "The managed browser is not running. Any tool call starts it.".to_owned(),
            (Some(id), _) if is_endpoint_profile(id) => {
                "The CDP endpoint is not connected. Check --cdp-url.".to_owned()
            }
            (Some(id), _) => format!(
                "The extension of profile {:?} is not connected. Open that Chrome profile and check that the extension is on.",
                self.profiles.name_of(id)
            ),
            (None, Some(name)) => self.profiles.unknown(name),
            (None, None) => {
                "No extension has connected yet. Run `dev-browser-mcp setup` and load the extension in Chrome."
                    .to_owned()
            }
        };
        let connected: Vec<_> =
            self.browsers.values().map(|browser| self.profiles.name_of(browser.profile_id())).collect();
        if !connected.is_empty() {
            message += &format!(" Connected now: {}; --profile or ?profile= chooses one.", connected.join(", "));
        }
        if let Some(reason) = &self.turned_away {
            message += &format!(" An extension was turned away: {reason}");
        }
        Code::ExtensionDisconnected.fault(message)
    }

    fn in_browser(&mut self, link: LinkId, work: impl FnOnce(&mut Browser)) {
        if let Some(browser) = self.browsers.get_mut(&link) {
            work(browser);
            self.out.0.append(&mut browser.out.0);
        }
    }
}

/// `base`, else `base-2`, `base-3` and so on.
fn first_free(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..u64::MAX).map(|number| format!("{base}-{number}"));
    std::iter::once(base.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
