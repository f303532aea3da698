//! The link's calls, in terms of the `Target` and `Browser` domains.

use serde_json::{Value, json};

use super::Bridge;
use crate::gate::documents::text;
use crate::wire::link::TabId;
use crate::wire::{Code, Fault, arguments};

impl Bridge {
    pub(super) fn perform(&mut self, id: u64, method: &str, args: &Value) {
        let tab = args.get("tab").unwrap_or(&args["windowId"]).as_i64().unwrap_or_default();
        let target = json!({ "targetId": self.tabs.get(&tab).map_or("", |tab| text(&tab.info["targetId"])) });
        let pass_on = move |bridge: &mut Self, outcome: Result<&str, Fault>| bridge.answer(id, outcome);
        let refuse = |bridge: &mut Self, message| bridge.answer(id, Err(Code::NotPermitted.fault(message)));
        match method {
            "open" => self.open(id, args.clone()),
            "attach" => self.attach(id, tab, target, &args["setup"]),
            "release" => {
                if let Some(session) = self.let_go(tab) {
                    self.tell(None, "Target.detachFromTarget", &json!({ "sessionId": session }));
                }
                self.answer(id, Ok("{}"));
            }
            "close" => self.send(None, "Target.closeTarget", &target.to_string(), move |bridge, outcome| {
                if outcome.is_ok() && bridge.tabs.contains_key(&tab) {
                    bridge.closing.insert(text(&target["targetId"]).to_owned());
                    bridge.remove(tab);
                }
                bridge.answer(id, outcome);
            }),
            "activate" => self.send(None, "Target.activateTarget", &target.to_string(), pass_on),
            "inAnyTab" => self.send(None, text(&args["method"]), &args["params"].to_string(), pass_on),
            "window" => self.window(id, tab, &target, args.clone()),
            "setFiles" => {
                refuse(self, "With --cdp-url, files can be set only in a browser on this machine, and not cleared.")
            }
            "own" => refuse(self, "That needs the extension, which a browser at --cdp-url does not have."),
            // These keep things for a later relay or for the popup, and here there is neither.
            _ => self.answer(id, Ok("{}")),
        }
    }

    /// In a window of its own, since a hidden tab takes no input.
    fn open(&mut self, id: u64, args: Value) {
        self.opening += 1;
        let params = json!({ "url": args["url"], "newWindow": true }).to_string();
        self.send(None, "Target.createTarget", &params, move |bridge, outcome| {
            let described = outcome.and_then(arguments::<Value>).map(|created| {
                let tab = bridge.add(json!({
                    "targetId": created["targetId"], "kind": "named", "name": args["name"],
                    "refCeiling": args["refCeiling"], "url": args["url"], "title": "",
                }));
                bridge.tabs[&tab].info.to_string()
            });
            bridge.answer(id, described.as_deref().map_err(Fault::clone));
            bridge.opening -= 1;
            std::mem::take(&mut bridge.newcomers).iter().for_each(|target| bridge.observe(target));
        });
    }

    fn attach(&mut self, id: u64, tab: TabId, mut target: Value, setup: &Value) {
        let Some(known) = self.tabs.get_mut(&tab) else { return self.answer(id, Err(Fault::no_session())) };
        known.early = Some(setup.as_array().into_iter().flatten().map(Value::to_string).collect());
        target["flatten"] = true.into();
        self.send(None, "Target.attachToTarget", &target.to_string(), move |bridge, outcome| {
            let attached = outcome.and_then(arguments::<Value>);
            let Some(known) = bridge.tabs.get_mut(&tab) else { return bridge.answer(id, Err(Fault::no_session())) };
            let early = known.early.take().unwrap_or_default();
            if let Ok(attached) = &attached {
                let session = text(&attached["sessionId"]);
                known.session = Some(session.to_owned());
                bridge.sessions.insert(session.to_owned(), tab);
                bridge.tell(Some(session), "Emulation.setFocusEmulationEnabled", &json!({ "enabled": true }));
            }
            bridge.answer(id, attached.map(|_| "{}"));
            early.iter().for_each(|command| bridge.router_said(command));
        });
    }

    fn window(&mut self, id: u64, tab: TabId, target: &Value, mut args: Value) {
        self.send(None, "Browser.getWindowForTarget", &target.to_string(), move |bridge, outcome| {
            let window = outcome.and_then(arguments::<Value>).unwrap_or_default()["windowId"].take();
            if args["bounds"].is_object() {
                bridge.tell(None, "Browser.setWindowBounds", &json!({ "windowId": window, "bounds": args["bounds"] }));
            }
            if let Some(size) = args["contents"].as_object_mut().filter(|size| size.values().any(Value::is_number)) {
                size.retain(|_, length| length.is_number());
                size.insert("windowId".to_owned(), window.clone());
                bridge.tell(None, "Browser.setContentsSize", &args["contents"]);
            }
            bridge.send(
                None,
                "Browser.getWindowBounds",
                &json!({ "windowId": window }).to_string(),
                move |bridge, outcome| {
                    let bounds = outcome.and_then(arguments::<Value>);
                    let result =
                        bounds.map(|result| json!({ "windowId": tab, "bounds": result["bounds"] }).to_string());
                    bridge.answer(id, result.as_deref().map_err(Fault::clone));
                },
            );
        });
    }
}
