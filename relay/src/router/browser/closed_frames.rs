//! Frames of sites that a client may not use, and asking Chrome whether a node, a point or the focus is in one.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::Browser;
use super::requests::Pending;
use super::state::{Caller, Subject, TargetKey};
use crate::gate::documents::text;
use crate::gate::{Gate, Site, frames};
use crate::wire::{Asker, ClientId, Code, Fault, arguments};

const HAS_FOCUS: &str = include_str!("has-focus.js");
const WORLD: &str = "dev-browser-gate";
/// How long a closed frame may take to say whether it has the focus.
const FOCUS_PATIENCE: Duration = Duration::from_secs(3);

pub type Verdict = Box<dyn FnOnce(&mut Browser, Result<(), Fault>) + Send>;

pub struct ClosedFrame {
    /// The target that can speak for it.
    key: TargetKey,
    id: String,
    site: Site,
}

impl Browser {
    /// At any depth below a target, but not below a closed frame of another process.
    pub(super) fn closed_frames(&self, client: ClientId, key: TargetKey) -> Vec<ClosedFrame> {
        let mut found = Vec::new();
        if let Some(member) = self.members.get(&client).filter(|member| !member.gate.is_open()) {
            self.gather_closed(&member.gate, key, &mut found);
        }
        found
    }

    fn gather_closed(&self, gate: &Gate, key: TargetKey, found: &mut Vec<ClosedFrame>) {
        let Some(target) = self.targets.get(&key) else { return };
        if target.child.as_ref().is_some_and(|child| child.info["type"] != "iframe") {
            return;
        }
        if !gate.allows(&target.documents.site) {
            let id = self.target_id(Subject::Child(key));
            return found.push(ClosedFrame { key, id, site: target.documents.site.clone() });
        }
        let local = target.documents.foreign_frames(gate);
        found.extend(local.map(|(id, site)| ClosedFrame { key, id: id.to_owned(), site: site.clone() }));
        target.children.iter().for_each(|child| self.gather_closed(gate, *child, found));
    }

    /// `Relay.closedFrames`.
    pub(super) fn list_closed_frames(&self, client: ClientId, params: &str) -> Result<Value, Fault> {
        let tab = self.tab_holding(self.find_subject(text(&arguments::<Value>(params)?["targetId"]))?);
        let root = tab.and_then(|tab| self.tabs.get(&tab)?.root).ok_or_else(Fault::no_session)?;
        let ids =
            self.closed_frames(client, root).into_iter().filter(|frame| !frame.id.is_empty()).map(|frame| frame.id);
        Ok(json!({ "frameIds": ids.collect::<Value>() }))
    }

    /// A failure reads as null.
    fn inquire(
        &mut self,
        key: TargetKey,
        method: &str,
        params: &Value,
        then: impl FnOnce(&mut Self, Value) + Send + 'static,
    ) {
        let pending = Pending::default().noting(|browser, result| {
            then(browser, result.ok().and_then(|result| serde_json::from_str(result).ok()).unwrap_or_default());
        });
        self.send(key, method, &params.to_string(), pending);
    }

    /// Lets a command pass unless it names a node of a closed frame, or of another tab.
    pub(super) fn pass_if_node_is_open(
        &mut self,
        asker: Asker,
        caller: Caller,
        key: TargetKey,
        method: &str,
        params: &str,
    ) {
        let mut node: serde_json::Map<String, Value> = arguments(params).unwrap_or_default();
        node.retain(|name, _| name == "nodeId" || name == "backendNodeId");
        if node.is_empty() {
            return self.pass(asker, caller, key, method, params);
        }
        let (method, params) = (method.to_owned(), params.to_owned());
        let id = self.register(Pending::of(asker).bound_to(key).then(move |browser, asker, _| {
            let verdict = browser.check_passage(caller, key, &method, &params);
            or_fail!(browser, asker, verdict, |()| browser.pass(asker, caller, key, &method, &params));
        }));
        self.inquire(key, "DOM.resolveNode", &node.into(), move |browser, resolved| {
            let object = resolved["object"]["objectId"].as_str();
            let verdict = match (object, browser.members.get(&caller.client).zip(browser.targets.get(&key))) {
                (Some(_), _) if !browser.shares_renderer(caller, key) => Ok(()),
                (Some(object), Some((member, target))) => frames::judge_object(&member.gate, &target.documents, object),
                _ => Err(Code::NotFound.fault("No node with given id found. Look for it again.")),
            };
            object
                .into_iter()
                .for_each(|id| browser.tell(key, "Runtime.releaseObject", &json!({ "objectId": id }).to_string()));
            browser.settle(id, verdict.map(|()| "{}"));
        });
    }

    /// `point` is in the window of the target's own frame.
    pub(super) fn check_point(&mut self, client: ClientId, key: TargetKey, point: [f64; 2], done: Verdict) {
        self.inquire(key, "Page.getLayoutMetrics", &json!({}), move |browser, metrics| {
            let scrolled =
                ["pageX", "pageY"].map(|name| metrics["cssVisualViewport"][name].as_f64().unwrap_or_default());
            let [x, y] = [0, 1].map(|axis| (point[axis] + scrolled[axis]).round() as i64);
            browser.inquire(key, "DOM.getNodeForLocation", &json!({ "x": x, "y": y }), move |browser, hit| {
                browser.check_hit(client, key, point, &hit, done);
            });
        });
    }

    fn check_hit(&mut self, client: ClientId, key: TargetKey, point: [f64; 2], hit: &Value, done: Verdict) {
        let Some(target) = self.targets.get(&key) else { return done(self, Err(Fault::no_session())) };
        if hit.is_null() {
            // Outside the page's window is nothing. Outside a frame's is the rest of the page.
            let verdict = target.child.as_ref().map_or(Ok(()), |_| Err(frames::refusal("Aim inside the frame.")));
            return done(self, verdict);
        }
        let site = target.documents.frame_site(text(&hit["frameId"])).clone();
        if let refused @ Err(_) = self.check_and_ask(client, &site) {
            return done(self, refused);
        }
        let node = json!({ "backendNodeId": hit["backendNodeId"] });
        self.inquire(key, "DOM.describeNode", &node.clone(), move |browser, described| {
            let shown = browser.find_subject(text(&described["node"]["frameId"]));
            match shown {
                Ok(Subject::Child(child)) if child != key => {
                    browser.check_inside(client, key, child, &node, point, done)
                }
                _ => done(browser, Ok(())),
            }
        });
    }

    /// The point lies on `owner`, which shows a frame of another process.
    fn check_inside(
        &mut self,
        client: ClientId,
        key: TargetKey,
        child: TargetKey,
        owner: &Value,
        point: [f64; 2],
        done: Verdict,
    ) {
        let site = self.targets.get(&child).map(|target| target.documents.site.clone()).unwrap_or_default();
        let verdict = self.check_and_ask(client, &site);
        if verdict.is_err() || self.closed_frames(client, child).is_empty() {
            return done(self, verdict);
        }
        self.inquire(key, "DOM.getBoxModel", owner, move |browser, answer| {
            let model = &answer["model"];
            let at = |quad: &str, index: usize| model[quad][index].as_f64().unwrap_or(f64::NAN);
            let is_true_to = |length: f64, name: &str| (length - model[name].as_f64().unwrap_or_default()).abs() <= 1.0;
            let is_plain = is_true_to(at("border", 2) - at("border", 0), "width")
                && is_true_to(at("border", 7) - at("border", 1), "height")
                && at("border", 1) == at("border", 3)
                && at("border", 0) == at("border", 6);
            if is_plain {
                browser.check_point(client, child, [point[0] - at("content", 0), point[1] - at("content", 1)], done);
            } else {
                done(browser, Err(frames::refusal("It lies in a scaled or turned frame, where input could reach it.")));
            }
        });
    }

    /// Asks all closed frames at once. The first that has the focus decides, or else the last that has not.
    pub(super) fn check_focus(&mut self, client: ClientId, root: TargetKey, done: Verdict) {
        let closed = self.closed_frames(client, root);
        if closed.is_empty() {
            return done(self, Ok(()));
        }
        let id = self.register(
            Pending::default().noting(|browser, outcome| done(browser, outcome.map(drop).map_err(Fault::clone))),
        );
        let unanswered = Arc::new(());
        for ClosedFrame { key, id: frame, site } in closed {
            let unanswered = unanswered.clone();
            let world = json!({ "frameId": frame, "worldName": WORLD });
            self.inquire(key, "Page.createIsolatedWorld", &world, move |browser, world| {
                let question =
                    json!({ "expression": HAS_FOCUS, "contextId": world["executionContextId"].as_i64().unwrap_or(-1) });
                browser.inquire(key, "Runtime.evaluate", &question, move |browser, answer| {
                    if answer["result"]["value"] == true {
                        let verdict = browser.check_and_ask(client, &site);
                        browser.settle(id, verdict.map(|()| "{}"));
                    } else if Arc::into_inner(unanswered).is_some() {
                        browser.settle(id, Ok("{}"));
                    }
                });
            });
        }
        if Arc::into_inner(unanswered).is_some() {
            return self.settle(id, Ok("{}"));
        }
        self.after(FOCUS_PATIENCE, move |browser| {
            browser.settle(
                id,
                Err(frames::refusal("It does not say whether it has the focus, so no key was sent. Try again.")),
            );
        });
    }
}
