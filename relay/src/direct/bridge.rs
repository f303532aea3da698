//! Which tab each of the browser's targets and sessions stands for, and the passing on of commands and events.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::gate::Site;
use crate::gate::documents::text;
use crate::wire::link::{Item, TabId};
use crate::wire::{Code, Fault};

pub(super) type Then = Box<dyn FnOnce(&mut Bridge, Result<&str, Fault>) + Send>;

#[derive(Default)]
pub struct Bridge {
    pub(super) tabs: BTreeMap<TabId, Tab>,
    /// Those of frames and workers too.
    pub(super) sessions: HashMap<String, TabId>,
    /// With the session that owes the answer.
    waiting: HashMap<u64, (Option<String>, Then)>,
    /// While tabs are being opened, a new page may be one of them. It is looked at when they are all known.
    pub(super) opening: usize,
    pub(super) newcomers: Vec<Value>,
    /// Targets that are gone for the router, but not yet for the browser.
    pub(super) closing: HashSet<String>,
    last_number: u64,
    pub to_browser: Vec<String>,
    /// Items of the link.
    pub to_router: Vec<String>,
}

#[derive(Default)]
pub(super) struct Tab {
    /// The link's `TabInfo`.
    pub info: Value,
    pub session: Option<String>,
    /// Commands that wait for the attachment.
    pub early: Option<Vec<String>>,
    /// Chrome drops input until a new document is painted.
    is_painted: bool,
    early_input: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    id: u64,
    #[serde(default)]
    tab: TabId,
    session_id: Option<&'a str>,
    #[serde(default)]
    method: &'a str,
    params: Option<&'a RawValue>,
    call: Option<Value>,
}

impl Bridge {
    pub(super) fn new(targets: &Value) -> Self {
        let mut bridge = Self::default();
        targets.as_array().into_iter().flatten().for_each(|target| bridge.observe(target));
        bridge.tell(None, "Target.setDiscoverTargets", &json!({ "discover": true }));
        bridge
    }

    pub fn router_said(&mut self, message: &str) {
        let Ok(Request { id, tab, session_id, method, params, call }) = serde_json::from_str(message) else { return };
        if let Some(call) = call {
            return self.perform(id, text(&call["method"]), &call["params"]);
        }
        let params = params.map_or("{}", RawValue::get);
        let Some(known) = self.tabs.get_mut(&tab) else { return self.answer(id, Err(Fault::no_session())) };
        if let Some(early) = &mut known.early {
            return early.push(message.to_owned());
        }
        let Some(page) = known.session.clone() else { return self.answer(id, Err(Fault::no_session())) };
        if !known.is_painted && method.starts_with("Input.") && !method.starts_with("Input.set") {
            known.early_input.push(message.to_owned());
            if known.early_input.len() == 1 {
                self.paint(tab, &page);
            }
        } else if method == "Page.addScriptToEvaluateOnNewDocument" && must_be_confined(params) {
            let message = "With --cdp-url an init script cannot be kept to the allowed sites. Allow every site.";
            self.answer(id, Err(Code::NotPermitted.fault(message)));
        } else {
            self.send(Some(session_id.unwrap_or(&page)), method, params, move |bridge, outcome| {
                bridge.answer(id, outcome)
            });
        }
    }

    /// A screenshot is answered only once a frame has been drawn.
    fn paint(&mut self, id: TabId, session: &str) {
        self.send(Some(session), "Page.captureScreenshot", r#"{"format":"jpeg","quality":0}"#, move |bridge, _| {
            let Some(tab) = bridge.tabs.get_mut(&id) else { return };
            tab.is_painted = true;
            std::mem::take(&mut tab.early_input).iter().for_each(|input| bridge.router_said(input));
        });
    }

    pub fn browser_said(&mut self, message: &str) {
        let Ok(item) = serde_json::from_str::<Item>(message) else { return };
        let body = item.result.or(item.params).map_or("{}", RawValue::get);
        if let Some((_, then)) = item.id.and_then(|id| self.waiting.remove(&id)) {
            return then(self, item.error.map_or(Ok(body), |error| Err(Fault(error.get().to_owned()))));
        }
        let Some(method) = item.method else { return };
        let parsed = || serde_json::from_str::<Value>(body).unwrap_or_default();
        let Some(session) = item.session_id else { return self.browser_event(method, &parsed()) };
        let Some((id, tab)) = self.sessions.get(session).and_then(|id| Some((*id, self.tabs.get_mut(id)?))) else {
            return;
        };
        let is_page = tab.session.as_deref() == Some(session);
        let child = if is_page { String::new() } else { format!(r#","sessionId":"{session}""#) };
        self.to_router.push(format!(r#"{{"tab":{id},"method":"{method}","params":{body}{child}}}"#));
        match method {
            "Page.frameNavigated" if is_page && parsed()["frame"]["parentId"].is_null() => tab.is_painted = false,
            "Target.attachedToTarget" => _ = self.sessions.insert(text(&parsed()["sessionId"]).to_owned(), id),
            "Target.detachedFromTarget" => self.end_session(text(&parsed()["sessionId"])),
            _ => {}
        }
    }

    fn browser_event(&mut self, method: &str, event: &Value) {
        match method {
            "Target.targetCreated" | "Target.targetInfoChanged" => self.observe(&event["targetInfo"]),
            "Target.targetDestroyed" => {
                self.newcomers.retain(|target| target["targetId"] != event["targetId"]);
                self.closing.remove(text(&event["targetId"]));
                self.tab_with(&event["targetId"]).into_iter().for_each(|tab| self.remove(tab));
            }
            "Target.detachedFromTarget" => {
                let session = event["sessionId"].as_str();
                let Some((tab, _)) =
                    self.tabs.iter().find(|(_, tab)| session.is_some() && tab.session.as_deref() == session)
                else {
                    return;
                };
                let (tab, error) = (
                    *tab,
                    json!({ "code": -32000, "message": "The page was closed. Open it again.", "data": Code::PageClosed }),
                );
                self.notify(&json!({ "kind": "detached", "tab": tab, "error": error }));
                self.let_go(tab);
            }
            _ => {}
        }
    }

    /// Every web page of the endpoint is the agents' to use.
    pub(super) fn observe(&mut self, target: &Value) {
        if target["type"] != "page" || target["subtype"].is_string() || self.closing.contains(text(&target["targetId"]))
        {
            return;
        }
        let id = match self.tab_with(&target["targetId"]) {
            Some(id) => id,
            None if self.opening > 0 => return self.newcomers.push(target.clone()),
            None if matches!(Site::of(text(&target["url"])), Site::Private(_)) => return,
            None => {
                let opener = self.tab_with(&target["openerId"]);
                let kind = if opener.is_some() { "popup" } else { "shared" };
                self.add(json!({ "targetId": target["targetId"], "kind": kind, "opener": opener, "refCeiling": 0 }))
            }
        };
        let Some(Tab { info, .. }) = self.tabs.get_mut(&id) else { return };
        (info["url"], info["title"]) = (text(&target["url"]).into(), text(&target["title"]).into());
        let notice = json!({ "kind": "tab", "info": info });
        self.notify(&notice);
    }

    /// Each tab counts as a window of its own.
    pub(super) fn add(&mut self, mut info: Value) -> TabId {
        let id = self.next_number() as TabId;
        (info["tab"], info["windowId"]) = (id.into(), id.into());
        self.tabs.insert(id, Tab { info, ..Tab::default() });
        id
    }

    pub(super) fn remove(&mut self, tab: TabId) {
        self.notify(&json!({ "kind": "tabGone", "tab": tab }));
        self.let_go(tab);
        self.tabs.remove(&tab);
    }

    /// Returns the page's session, if it had one.
    pub(super) fn let_go(&mut self, id: TabId) -> Option<String> {
        let session = self.tabs.get_mut(&id)?.session.take();
        let theirs = self.sessions.iter().filter(|(_, tab)| **tab == id).map(|(session, _)| session.clone());
        theirs.collect::<Vec<_>>().iter().for_each(|session| self.end_session(session));
        self.tabs.entry(id).and_modify(|tab| tab.is_painted = false);
        session
    }

    /// Chrome never answers what was in flight.
    fn end_session(&mut self, session: &str) {
        self.sessions.remove(session);
        let lost = self.waiting.extract_if(|_, (owing, _)| owing.as_deref() == Some(session));
        lost.collect::<Vec<_>>().into_iter().for_each(|(_, (_, then))| then(self, Err(Fault::no_session())));
    }

    fn tab_with(&self, target_id: &Value) -> Option<TabId> {
        self.tabs.iter().find(|(_, tab)| tab.info["targetId"] == *target_id).map(|(id, _)| *id)
    }

    pub(super) fn send(
        &mut self,
        session: Option<&str>,
        method: &str,
        params: &str,
        then: impl FnOnce(&mut Self, Result<&str, Fault>) + Send + 'static,
    ) {
        let id = self.next_number();
        let on = session.map(|session| format!(r#","sessionId":"{session}""#)).unwrap_or_default();
        self.to_browser.push(format!(r#"{{"id":{id},"method":"{method}","params":{params}{on}}}"#));
        self.waiting.insert(id, (session.map(str::to_owned), Box::new(then)));
    }

    pub(super) fn tell(&mut self, session: Option<&str>, method: &str, params: &Value) {
        self.send(session, method, &params.to_string(), |_, _| {});
    }

    pub(super) fn answer(&mut self, id: u64, outcome: Result<&str, Fault>) {
        self.to_router.push(match outcome {
            Ok(result) => format!(r#"{{"id":{id},"result":{result}}}"#),
            Err(Fault(error)) => format!(r#"{{"id":{id},"error":{error}}}"#),
        });
    }

    fn notify(&mut self, notice: &Value) {
        self.to_router.push(json!({ "notice": notice }).to_string());
    }

    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }
}

fn must_be_confined(params: &str) -> bool {
    let script: Value = serde_json::from_str(params).unwrap_or_default();
    !script["onlyOn"].is_null() && !text(&script["source"]).is_empty()
}
