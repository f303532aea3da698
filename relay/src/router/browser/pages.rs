//! The `Relay` methods about named pages.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Browser;
use super::requests::Pending;
use super::state::Subject;
use super::tabs::REF_LEASE;
use crate::gate::Site;
use crate::wire::link::{Call, TabId};
use crate::wire::{Asker, ClientId, Code, Fault, arguments};

pub const MAX_NAME_CHARS: usize = 256;
const MAX_NAMES_IN_A_MESSAGE: usize = 30;

#[derive(Deserialize)]
struct Named {
    name: String,
    #[serde(default)]
    create: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reservation {
    target_id: String,
    count: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Errand {
    target_id: Option<String>,
    request: Value,
}

pub fn check_page_name(name: &str) -> Result<&str, Fault> {
    let name = name.trim();
    if name.is_empty() || name.chars().nth(MAX_NAME_CHARS).is_some() || name.contains(char::is_control) {
        let message = format!("That is no page name. Give 1 to {MAX_NAME_CHARS} characters, on one line.");
        return Err(Code::BadArgument.fault(message));
    }
    Ok(name)
}

impl Browser {
    pub(super) fn pages_command(&mut self, asker: Asker, method: &str, params: &str) {
        let named =
            || arguments(params).and_then(|Named { name, create }| Ok((check_page_name(&name)?.to_owned(), create)));
        match method {
            "Relay.listPages" => {
                let pages = self.list_pages(asker.address.client);
                self.out.answer(asker, Ok(pages));
            }
            "Relay.openPage" => or_fail!(self, asker, named(), |(name, create)| self.open_page(asker, name, create)),
            "Relay.forgetPage" => or_fail!(self, asker, named(), |(name, _)| self.forget_page(asker, &name)),
            "Relay.reserveRefs" => or_fail!(self, asker, arguments(params), |wanted| self.reserve_refs(asker, &wanted)),
            "Relay.awaitSite" => self.await_site(asker, params),
            "Relay.closedFrames" => {
                let frames = self.list_closed_frames(asker.address.client, params);
                self.out.answer(asker, frames);
            }
            "Relay.extension" => or_fail!(self, asker, arguments(params), |errand| self.ask_extension(asker, &errand)),
            _ => self.out.fail(asker, &Fault::unknown_method(method, "docs/cdp.md lists the Relay domain.")),
        }
    }

    fn ask_extension(&mut self, asker: Asker, Errand { target_id, request }: &Errand) {
        let app = self.members.get(&asker.address.client).map_or("", |member| member.gate.app()).to_owned();
        or_fail!(self, asker, target_id.as_deref().map(|id| self.find_subject(id)).transpose(), |subject| {
            let tab = subject.and_then(|subject| self.tab_holding(subject));
            self.call(&Call::Own { tab, app: &app, request }, Pending::of(asker));
        });
    }

    fn list_pages(&self, client: ClientId) -> Value {
        let pages = self.tabs.values().filter(|tab| tab.info.name.is_some()).map(|tab| {
            let (info, (url, title)) = (&tab.info, self.visible(client, tab));
            json!({ "name": info.name, "targetId": info.target_id, "url": url, "title": title, "kind": info.kind })
        });
        json!({ "pages": pages.collect::<Value>() })
    }

    fn open_page(&mut self, asker: Asker, name: String, create: bool) {
        if let Some(waiting) = self.opening.get_mut(&name) {
            return waiting.push(asker);
        }
        match self.tab_named(&name) {
            Some(tab) if create && (tab.unreachable || is_private(&tab.info.url)) => {
                self.revive(asker, tab.info.tab, name)
            }
            Some(tab) => self.describe_page(asker, tab.info.tab, false),
            None if create => self.create_page(asker, name),
            None => self.out.fail(asker, &self.no_such_page(&name)),
        }
    }

    fn create_page(&mut self, asker: Asker, name: String) {
        let (creator, key) = (asker.address.client, name.clone());
        self.opening.insert(name.clone(), vec![asker]);
        let pending = Pending::default().noting(move |browser, answer| {
            let opened = answer.map_err(Fault::clone).and_then(|answer| browser.tab_opened(answer, creator));
            for (at, asker) in browser.opening.remove(&key).into_iter().flatten().enumerate() {
                or_fail!(browser, asker, opened.clone(), |tab| browser.describe_page(asker, tab, at == 0));
            }
        });
        self.open_tab("about:blank", Some(&name), false, pending);
    }

    /// The tab shows something that Chrome lets no extension debug, so no command could navigate it away.
    fn revive(&mut self, asker: Asker, id: TabId, name: String) {
        if self.tabs.get(&id).is_some_and(|tab| is_private(&tab.info.url)) {
            // Only the user can have gone there. The tab is theirs now, and the name gets a new one.
            self.tabs.entry(id).and_modify(|tab| tab.info.name = None);
            self.call(&Call::Forget { name: &name }, Pending::default());
            return self.create_page(asker, name);
        }
        let pending = Pending::of(asker).then(move |browser, asker, _| {
            browser.tabs.entry(id).and_modify(|tab| tab.unreachable = false);
            browser.describe_page(asker, id, false);
        });
        self.call(&Call::Revive { tab: id }, pending);
    }

    fn describe_page(&mut self, asker: Asker, id: TabId, created: bool) {
        let page = self.tabs.get(&id).ok_or_else(Fault::no_session).map(|tab| {
            let url = self.visible(asker.address.client, tab).0;
            let mut page =
                json!({ "name": tab.info.name, "targetId": tab.info.target_id, "url": url, "created": created });
            if self.question(asker.address.client, &self.site_of(tab)).is_some() {
                page["undecided"] = true.into();
            }
            page
        });
        self.out.answer(asker, page);
    }

    fn no_such_page(&self, name: &str) -> Fault {
        if self.about.closed_names.iter().any(|closed| closed == name) {
            return Code::PageClosed.fault(format!("The tab of page {name:?} was closed. Open it again with goto."));
        }
        let names = self.tabs.values().filter_map(|tab| tab.info.name.as_deref());
        let known: Vec<_> = names.take(MAX_NAMES_IN_A_MESSAGE).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        Code::NotFound
            .fault(format!("No page is named {name:?}. Known pages: {known}. Open one with goto or page_open."))
    }

    fn forget_page(&mut self, asker: Asker, name: &str) {
        let tab = self.tabs.values_mut().find(|tab| tab.info.name.as_deref() == Some(name));
        let success = tab.map(|tab| tab.info.name = None).is_some();
        self.about.closed_names.retain(|closed| closed != name);
        let pending = Pending::of(asker)
            .then(move |browser, asker, _| browser.out.answer(asker, Ok(json!({ "success": success }))));
        self.call(&Call::Forget { name }, pending);
    }

    /// Numbers come from below a ceiling that the extension has stored. A later relay starts at that ceiling.
    fn reserve_refs(&mut self, asker: Asker, Reservation { target_id, count }: &Reservation) {
        let tab = match self.find_subject(target_id) {
            Ok(Subject::Page(id)) => self.tabs.get_mut(&id),
            _ => None,
        };
        let Some(tab) = tab else { return self.out.fail(asker, &Fault::no_session()) };
        let (id, first, stored) = (tab.info.tab, tab.next_ref, tab.info.ref_ceiling);
        let end = first + u64::from(*count);
        tab.next_ref = end;
        let reply = json!({ "first": first }).to_string();
        let pending = if end <= stored {
            self.out.reply(asker, &reply);
            Pending::default()
        } else {
            Pending::of(asker).then(move |browser, asker, _| browser.out.reply(asker, &reply))
        };
        if end + REF_LEASE / 2 > stored {
            let ref_ceiling = end + REF_LEASE;
            let pending = pending.noting(move |browser, outcome| {
                if let (Ok(_), Some(tab)) = (outcome, browser.tabs.get_mut(&id)) {
                    tab.info.ref_ceiling = tab.info.ref_ceiling.max(ref_ceiling);
                }
            });
            self.call(&Call::LeaseRefs { tab: id, ref_ceiling }, pending);
        }
    }
}

fn is_private(url: &str) -> bool {
    matches!(Site::of(url), Site::Private(_))
}
