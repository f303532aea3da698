//! The tabs that exist for agents, as the extension reports them.

use serde_json::json;

use super::Browser;
use super::discovery::Change;
use super::requests::Pending;
use super::state::{Driver, Subject, Tab};
use crate::gate::Site;
use crate::router::first_free;
use crate::wire::link::{Call, TabId, TabInfo, TabKind};
use crate::wire::{ClientId, Code, Fault, arguments};

/// How many refs the relay may hand out before the extension has to store a new ceiling.
pub const REF_LEASE: u64 = 4000;
const REMEMBERED_CLOSED_NAMES: usize = 100;

impl Browser {
    pub(super) fn open_tab(&mut self, url: &str, name: Option<&str>, new_window: bool, pending: Pending) {
        self.call(&Call::Open { url, name, new_window, ref_ceiling: REF_LEASE }, pending);
    }

    /// Takes in the answer to [`Call::Open`].
    pub(super) fn tab_opened(&mut self, answer: &str, creator: ClientId) -> Result<TabId, Fault> {
        let info: TabInfo = arguments(answer)?;
        let id = info.tab;
        let driver = self.members.contains_key(&creator).then_some(Driver { client: creator, firm: true });
        self.add_tab(info, driver);
        self.tabs.entry(id).and_modify(|tab| tab.next_ref = 1);
        Ok(id)
    }

    pub(super) fn add_tab(&mut self, mut info: TabInfo, driver: Option<Driver>) {
        let id = info.tab;
        let opener = info.opener.and_then(|opener| self.tabs.get(&opener));
        let driver = driver.or(opener.and_then(|opener| opener.driver));
        let inherited = opener.map(|opener| self.site_of(opener)).unwrap_or_default();
        let base = match info.kind {
            TabKind::Popup => opener.and_then(|opener| opener.info.name.as_deref()).map(popup_name),
            TabKind::Shared => Some("shared".to_owned()),
            TabKind::Named => None,
        };
        if let (None, Some(base)) = (&info.name, base) {
            let name = first_free(&base, |name| self.tab_named(name).is_some() || self.opening.contains_key(name));
            self.call(&Call::Name { tab: id, name: &name }, Pending::default());
            info.name = Some(name);
        }
        self.about.closed_names.retain(|closed| Some(closed) != info.name.as_ref());
        let next_ref = info.ref_ceiling.max(1);
        let (shells, root, dialog) = (Vec::new(), None, None);
        self.tabs.insert(
            id,
            Tab {
                info,
                root,
                shells,
                driver,
                inherited,
                dialog,
                unreachable: false,
                next_ref,
                input: Default::default(),
            },
        );
        self.announce(Subject::Shell(id), Change::Created);
        self.announce(Subject::Page(id), Change::Created);
        self.auto_attach_tab(id);
        self.report_popup(id);
    }

    pub(super) fn update_tab(&mut self, info: TabInfo) {
        match self.tabs.get_mut(&info.tab) {
            None => self.add_tab(info, None),
            Some(tab) => {
                tab.info.window_id = info.window_id;
                self.show(info.tab, &info.url, Some(&info.title));
            }
        }
    }

    /// Records what a tab shows. A title never outlives the URL that it was judged by.
    pub(super) fn show(&mut self, id: TabId, url: &str, title: Option<&str>) {
        let Some(Tab { info, .. }) = self.tabs.get_mut(&id) else { return };
        let title = title.unwrap_or(if Site::of(url) == Site::of(&info.url) { &info.title } else { "" }).to_owned();
        if info.url != url || info.title != title {
            (info.url, info.title) = (url.to_owned(), title);
            self.announce(Subject::Page(id), Change::Changed);
            self.announce(Subject::Shell(id), Change::Changed);
        }
    }

    pub(super) fn remove_tab(&mut self, id: TabId) {
        self.detach_tab(id, &Code::PageClosed.fault("The page was closed. Open it again."));
        self.announce(Subject::Page(id), Change::Destroyed);
        self.announce(Subject::Shell(id), Change::Destroyed);
        if let Some(name) = self.tabs.remove(&id).and_then(|tab| tab.info.name) {
            let closed = &mut self.about.closed_names;
            closed.push(name);
            closed.drain(..closed.len().saturating_sub(REMEMBERED_CLOSED_NAMES));
        }
    }

    pub(super) fn tab_named(&self, name: &str) -> Option<&Tab> {
        self.tabs.values().find(|tab| tab.info.name.as_deref() == Some(name))
    }

    pub(super) fn site_of(&self, tab: &Tab) -> Site {
        match tab.root.and_then(|root| self.targets.get(&root)) {
            Some(target) => target.documents.site.clone(),
            None => Site::of(&tab.info.url).or(&tab.inherited),
        }
    }

    /// The URL and title, as far as this client may know them.
    pub(super) fn visible(&self, client: ClientId, tab: &Tab) -> (String, String) {
        let Some(gate) = self.members.get(&client).map(|member| &member.gate) else { return Default::default() };
        let readable = gate.allows(&Site::of(&tab.info.url).or(&tab.inherited));
        (gate.visible_url(&tab.info.url), if readable { tab.info.title.clone() } else { String::new() })
    }

    /// Sends a `Relay` event to the own clients that have a session on a tab's page.
    pub(super) fn tell_own(&mut self, tab: TabId, method: &str, params: impl Fn(&Self, ClientId) -> serde_json::Value) {
        let Some(root) = self.tabs.get(&tab).and_then(|tab| tab.root) else { return };
        let addresses: Vec<_> = self.sessions_on(root).map(|(_, session)| session.address).collect();
        for address in addresses {
            if self.is_own(address.client) {
                self.out.event(address, method, &params(self, address.client).to_string());
            }
        }
    }

    fn report_popup(&mut self, id: TabId) {
        let Some(opener) = self.tabs[&id].info.opener else { return };
        self.tell_own(opener, "Relay.popupOpened", |browser, client| {
            let tab = &browser.tabs[&id];
            json!({ "targetId": tab.info.target_id, "name": tab.info.name, "url": browser.visible(client, tab).0 })
        });
    }
}

/// Popups of popups are numbered like their opener, so that names do not grow.
fn popup_name(opener: &str) -> String {
    let stem = opener.rsplit_once("-popup").map_or(opener, |(stem, _)| stem);
    format!("{}-popup", stem.chars().take(super::pages::MAX_NAME_CHARS - 16).collect::<String>())
}
