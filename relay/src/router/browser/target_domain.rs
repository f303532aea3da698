//! The `Target` domain, which `chrome.debugger` refuses. None of it reaches Chrome as a client sent it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Browser;
use super::attachment::FOLLOW_CHILDREN;
use super::consent::Wish;
use super::discovery::{CONTEXT_ID, Change, Filter};
use super::requests::Pending;
use super::state::{AutoAttach, Caller, Subject};
use crate::gate::Site;
use crate::wire::link::Call;
use crate::wire::{Asker, Code, Fault, SessionId, arguments};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Arguments {
    target_id: Option<String>,
    session_id: Option<String>,
    browser_context_id: Option<String>,
    url: String,
    new_window: bool,
    flatten: bool,
    discover: bool,
    auto_attach: bool,
    wait_for_debugger_on_start: bool,
    filter: Filter,
}

pub fn check_context(context: Option<&str>) -> Result<(), Fault> {
    match context {
        None | Some(CONTEXT_ID | "") => Ok(()),
        Some(_) => Err(Code::NotFound.fault("Failed to find browser context. Only the profile's own exists here.")),
    }
}

impl Browser {
    pub(super) fn target_command(&mut self, asker: Asker, caller: Caller, method: &str, params: &str) {
        or_fail!(self, asker, arguments(params), |args| self.run_target_command(asker, caller, method, args));
    }

    fn run_target_command(&mut self, asker: Asker, caller: Caller, method: &str, args: Arguments) {
        let subject = self.subject_named(caller, args.target_id.as_deref());
        let tab = subject.clone().and_then(|subject| match subject {
            Subject::Page(tab) | Subject::Shell(tab) => Ok(tab),
            _ => Err(Fault::bad_parameters("give the targetId of a page")),
        });
        let outcome = match method.trim_start_matches("Target.") {
            "attachToTarget" | "setAutoAttach" if !args.flatten && (args.auto_attach || args.target_id.is_some()) => {
                Err(Fault::bad_parameters("only flat sessions are served, so pass flatten: true"))
            }
            "attachToTarget" if args.target_id.is_none() => Err(Fault::bad_parameters("targetId is missing")),
            "attachToTarget" => return or_fail!(self, asker, subject, |to| self.attach_for(asker, caller.session, to)),
            "attachToBrowserTarget" => return self.attach_for(asker, caller.session, Subject::Browser),
            "setAutoAttach" => return self.set_auto_attach(asker, caller.session, args),
            "createTarget" => return self.create_target(asker, &args),
            "closeTarget" => return or_fail!(self, asker, tab, |tab| self.call(&Call::Close { tab }, Pending::of(asker))),
            "activateTarget" => {
                return or_fail!(self, asker, tab, |tab| self.call(&Call::Activate { tab }, Pending::of(asker)));
            }
            "detachFromTarget" => self.detach_from_target(caller, &args),
            "setDiscoverTargets" => Ok(self.set_discover(caller.session, args)),
            "getTargetInfo" => subject.map(|subject| json!({ "targetInfo": self.target_info(caller.client, subject) })),
            "getTargets" => {
                let infos = self.subjects(&args.filter).into_iter().map(|subject| self.target_info(caller.client, subject));
                Ok(json!({ "targetInfos": infos.collect::<Value>() }))
            }
            "getBrowserContexts" => Ok(json!({ "browserContextIds": [], "defaultBrowserContextId": CONTEXT_ID })),
            "createBrowserContext" | "disposeBrowserContext" => Err(Code::NotPermitted.fault(
                "An extension cannot make or remove browser contexts. Use the default context, or another Chrome profile.",
            )),
            _ => Err(Fault::unknown_method(method, "Chrome does not offer it to extensions.")),
        };
        self.out.answer(asker, outcome);
    }

    /// The target that a command names, or else the one that its session is on.
    pub(super) fn subject_named(&self, caller: Caller, target_id: Option<&str>) -> Result<Subject, Fault> {
        match target_id {
            Some(id) => self.find_subject(id),
            None => self.sessions.get(&caller.session).map(|session| session.subject).ok_or_else(Fault::no_session),
        }
    }

    fn create_target(&mut self, asker: Asker, args: &Arguments) {
        let client = asker.address.client;
        let url = if args.url.is_empty() { "about:blank" } else { &args.url };
        let allowed = self.members.get(&client).map_or(Ok(()), |member| member.gate.check(&Site::of(url)));
        if let Err(fault) = check_context(args.browser_context_id.as_deref()) {
            return self.out.fail(asker, &fault);
        }
        if let Err(fault) = allowed {
            let params = json!({ "url": url, "newWindow": args.new_window }).to_string();
            return self.refuse_or_hold(asker, &fault, Wish::to_visit(url, None), "Target.createTarget", &params);
        }
        let pending = Pending::of(asker)
            .noting(move |browser, answer| drop(answer.map(|answer| browser.tab_opened(answer, client))))
            .then(|browser, asker, answer| {
                browser.out.answer(asker, arguments(answer).map(|tab: Value| json!({ "targetId": tab["targetId"] })));
            });
        self.open_tab(url, None, args.new_window, pending);
    }

    fn detach_from_target(&mut self, caller: Caller, args: &Arguments) -> Result<Value, Fault> {
        let by_target = || {
            let children = &self.sessions.get(&caller.session)?.children;
            children.iter().copied().find(|child| Some(&self.sessions[child].target_id) == args.target_id.as_ref())
        };
        let is_theirs = |id: &SessionId| {
            self.sessions
                .get(id)
                .is_some_and(|session| session.address.client == caller.client && session.parent.is_some())
        };
        let id = args.session_id.as_deref().map_or_else(by_target, SessionId::parse).filter(is_theirs);
        self.end_session(id.ok_or_else(|| Code::PageClosed.fault("No session with given id. It has ended already."))?);
        Ok(json!({}))
    }

    fn set_discover(&mut self, session: SessionId, args: Arguments) -> Value {
        let filter = args.discover.then_some(args.filter);
        let known = self.wants(session).and_then(|wants| std::mem::replace(&mut wants.discover, filter.clone()));
        let known = known.map(|filter| self.subjects(&filter)).unwrap_or_default();
        self.watchers.insert(session);
        for subject in filter.map(|filter| self.subjects(&filter)).unwrap_or_default() {
            if !known.contains(&subject) {
                self.announce_to(session, subject, Change::Created);
            }
        }
        json!({})
    }

    fn set_auto_attach(&mut self, asker: Asker, id: SessionId, args: Arguments) {
        let Some(session) = self.sessions.get_mut(&id) else { return self.out.fail(asker, &Fault::no_session()) };
        let wanted = AutoAttach { filter: args.filter, wait: args.wait_for_debugger_on_start };
        session.wants.auto_attach = args.auto_attach.then_some(wanted);
        let (target, children) = (session.target, session.children.clone());
        if session.subject == Subject::Browser {
            self.watchers.insert(id);
        }
        if args.auto_attach {
            self.auto_attach_existing(id);
            if let Some(key) = target {
                return self.send(key, "Target.setAutoAttach", FOLLOW_CHILDREN, Pending::of(asker).setup());
            }
        } else {
            for child in children {
                if self.sessions.get(&child).is_some_and(|child| child.auto_attached) {
                    self.end_session(child);
                }
            }
        }
        self.out.reply(asker, "{}");
    }
}
