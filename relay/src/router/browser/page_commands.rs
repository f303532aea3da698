//! Commands on a page, frame or worker. Most pass through; those that leave state behind have a handler.

use serde_json::{Value, json};

use super::consent::Wish;
use super::requests::Pending;
use super::state::{Caller, Subscription, TargetKey};
use super::{Browser, settings};
use crate::gate::commands::{judge, works_anywhere};
use crate::gate::documents::text;
use crate::gate::events::without_foreign_urls;
use crate::gate::frames;
use crate::wire::{Asker, Code, Fault, arguments, domain_of};

/// Chrome answers these without the renderer.
const WORK_WHEN_CRASHED: [&str; 7] = [
    "Page.bringToFront",
    "Page.close",
    "Page.getNavigationHistory",
    "Page.navigate",
    "Page.navigateToHistoryEntry",
    "Page.reload",
    "Page.stopLoading",
];

pub fn crashed() -> Fault {
    Code::PageClosed.fault("Target crashed: the page's process has ended. Navigate or reload to revive it.")
}

/// Chrome numbers nodes for a whole process, which other tabs and the extension's own pages may share.
/// `DOM.resolveNode` alone keeps to the tab.
fn may_name_any_node(method: &str, params: &str) -> bool {
    matches!(domain_of(method), "DOM" | "Accessibility" | "Overlay")
        && method != "DOM.resolveNode"
        && arguments::<Value>(params).is_ok_and(|args| args.get("backendNodeId").is_some())
}

impl Browser {
    pub(super) fn page_command(&mut self, asker: Asker, caller: Caller, key: TargetKey, method: &str, params: &str) {
        let (domain, name) = method.split_once('.').unwrap_or((method, ""));
        match (domain, name) {
            ("Fetch", _) => self.fetch_command(asker, caller, key, method, params),
            (_, "enable") => self.enable(asker, caller, key, domain, params),
            (_, "disable") => self.disable(asker, caller, key, domain),
            ("Page", "setLifecycleEventsEnabled") => self.set_lifecycle(asker, caller, key, params),
            ("Page", "startScreencast" | "stopScreencast") => self.set_screencast(asker, caller, key, method, params),
            ("Page", "getFrameTree" | "getResourceTree") => self.get_frame_tree(asker, key, method),
            ("Page", "addScriptToEvaluateOnNewDocument") => self.add_script(asker, caller, key, params),
            ("Page", "removeScriptToEvaluateOnNewDocument") => self.remove_script(asker, caller, key, params),
            ("Runtime", "addBinding" | "removeBinding") => self.set_binding(asker, caller, key, method, params),
            ("Page", "handleJavaScriptDialog") => self.answer_dialog(asker, key, params),
            ("Page", "setDownloadBehavior") => {
                let outcome = arguments(params).and_then(|args| self.set_download_behavior(asker.address, &args));
                self.out.answer(asker, outcome);
            }
            ("Runtime", "runIfWaitingForDebugger") => {
                if self.stop_holding(key, caller.session) {
                    self.send(key, method, params, Pending::of(asker).setup());
                } else {
                    self.out.reply(asker, "{}");
                }
            }
            // The extension keeps this on, since a background tab is dead without it.
            ("Emulation", "setFocusEmulationEnabled") => self.out.reply(asker, "{}"),
            _ => match settings::find(method) {
                Some(setting) => self.change_setting(asker, caller, key, setting, method, params),
                None => match self.check_passage(caller, key, method, params) {
                    Ok(()) if self.shares_renderer(caller, key) || may_name_any_node(method, params) => {
                        self.pass_if_node_is_open(asker, caller, key, method, params)
                    }
                    Ok(()) => self.pass(asker, caller, key, method, params),
                    Err(fault) => self.refuse(asker, &fault, key, method, params),
                },
            },
        }
    }

    /// Whether the target's renderer holds a frame that is closed to the caller.
    pub(super) fn shares_renderer(&self, caller: Caller, key: TargetKey) -> bool {
        let both = self.targets.get(&key).zip(self.members.get(&caller.client));
        both.is_some_and(|(target, member)| target.documents.has_foreign_frame(&member.gate))
    }

    pub(super) fn check_passage(
        &self,
        caller: Caller,
        key: TargetKey,
        method: &str,
        params: &str,
    ) -> Result<(), Fault> {
        let (target, member) =
            self.targets.get(&key).zip(self.members.get(&caller.client)).ok_or_else(Fault::no_session)?;
        if target.crashed && !WORK_WHEN_CRASHED.contains(&method) {
            return Err(crashed());
        }
        if !member.own && matches!(method, "Input.dispatchDragEvent" | "Page.handleFileChooser") {
            let args: Value = arguments(params)?;
            if args["data"]["files"][0].is_string() || args["paths"][0].is_string() {
                return Err(
                    Code::NotPermitted.fault("Files reach a page only through DOM.setFileInputFiles. Use that.")
                );
            }
        }
        if method == "Page.captureSnapshot" && !self.closed_frames(caller.client, key).is_empty() {
            return Err(frames::refusal("Read its frames one by one."));
        }
        judge(&member.gate, &target.documents, method, params)
    }

    /// The user is asked about pages only, since most frames are nothing that anybody meant to use.
    fn refuse(&mut self, asker: Asker, fault: &Fault, key: TargetKey, method: &str, params: &str) {
        let page = self.targets.get(&key).filter(|target| target.child.is_none() && !target.crashed);
        let wish = match page {
            _ if method == "Page.navigate" => {
                Wish::to_visit(text(&arguments::<Value>(params).unwrap_or_default()["url"]), Some(key))
            }
            Some(page) => Wish::to_use(page.documents.site.clone(), Some(key)),
            None => return self.out.fail(asker, fault),
        };
        self.refuse_or_hold(asker, fault, wish, method, params);
    }

    pub(super) fn pass(&mut self, asker: Asker, caller: Caller, key: TargetKey, method: &str, params: &str) {
        self.take_wheel(caller.client, key, method);
        let domain = domain_of(method);
        if let Some(wants) = self.wants(caller.session).filter(|wants| !wants.domains.contains_key(domain)) {
            wants.domains.insert(domain.to_owned(), Subscription::Used);
        }
        let pending = match method {
            "DOM.setFileInputFiles" => return self.upload(asker, key, params),
            _ if domain == "Input" => return self.send_input(asker, caller, key, method, params),
            "DOM.describeNode" | "DOM.getDocument" if self.shares_renderer(caller, key) => {
                Pending::of(asker).judged(true).then(move |browser, asker, result| {
                    let mut described = serde_json::from_str(result).unwrap_or_default();
                    if let Some((target, member)) = browser.targets.get(&key).zip(browser.members.get(&caller.client)) {
                        frames::drop_foreign_documents(&member.gate, &target.documents, &mut described);
                    }
                    browser.out.answer(asker, Ok(described));
                })
            }
            "Tracing.start" => Pending::of(asker).noting(move |browser, outcome| {
                browser
                    .targets
                    .get_mut(&key)
                    .filter(|_| outcome.is_ok())
                    .into_iter()
                    .for_each(|target| target.documents.begin_trace());
            }),
            "Page.navigate" | "Page.stopLoading" => {
                self.drop_held_visits(caller.client, key);
                Pending::of(asker)
            }
            "Page.getNavigationHistory" => Pending::of(asker).then(Self::reply_without_foreign_urls),
            _ => Pending::of(asker).judged(!works_anywhere(method)),
        };
        self.send(key, method, params, pending.outliving_crash(WORK_WHEN_CRASHED.contains(&method)));
    }

    fn get_frame_tree(&mut self, asker: Asker, key: TargetKey, method: &str) {
        let pending = Pending::of(asker).setup().then(move |browser, asker, result| {
            match browser.targets.get(&key).zip(browser.tab_of(key)).filter(|_| result == "{}") {
                Some((target, tab)) => {
                    let remembered = json!({ "frameTree": target.documents.frame_tree(&tab.info.url) });
                    browser.reply_without_foreign_urls(asker, &remembered.to_string());
                }
                None => browser.reply_without_foreign_urls(asker, result),
            }
        });
        self.send(key, method, "{}", pending);
    }

    fn reply_without_foreign_urls(&mut self, asker: Asker, result: &str) {
        if let Some(member) = self.members.get(&asker.address.client) {
            self.out.reply(asker, &without_foreign_urls(&member.gate, result));
        }
    }

    /// A tab has one screencast. The latest caller sets its format, and it runs until the last one stops.
    fn set_screencast(&mut self, asker: Asker, caller: Caller, key: TargetKey, method: &str, params: &str) {
        let starts = method == "Page.startScreencast";
        if let Some(wants) = self.wants(caller.session) {
            wants.screencast = starts.then(|| params.to_owned());
        }
        if starts || !self.anyone_wants(key, |wants| wants.screencast.is_some()) {
            self.send(key, method, params, Pending::of(asker));
        } else {
            self.out.reply(asker, "{}");
        }
    }
}
