//! The `Browser` domain, which `chrome.debugger` lacks.

use serde_json::{Value, json};

use super::Browser;
use super::requests::Pending;
use super::state::Caller;
use crate::wire::link::Call;
use crate::wire::{Asker, ClientId, Code, Fault, Output, arguments};

pub const ONLY_IN_PAGES: &str = "An extension has no browser-wide session: send it on a page's session.";

impl Browser {
    pub(super) fn browser_command(&mut self, asker: Asker, caller: Caller, method: &str, params: &str) {
        or_fail!(self, asker, arguments(params), |args| self.run_browser_command(asker, caller, method, &args));
    }

    fn run_browser_command(&mut self, asker: Asker, caller: Caller, method: &str, args: &Value) {
        let outcome = match method.trim_start_matches("Browser.") {
            "getVersion" => Ok(json!({
                "protocolVersion": "1.3", "product": self.about.product, "revision": "",
                "userAgent": self.about.user_agent, "jsVersion": "",
            })),
            "close" => {
                self.out.reply(asker, "{}");
                return self
                    .out
                    .push(Output::CloseClient(caller.client, "Browser.close ends only this connection.".into()));
            }
            "getWindowForTarget" => {
                return or_fail!(self, asker, self.window_for(caller, args), |id| self.window(asker, id, &Value::Null));
            }
            "getWindowBounds" => {
                return or_fail!(self, asker, self.known_window(args, None), |id| self.window(asker, id, &Value::Null));
            }
            "setWindowBounds" | "setContentsSize" => {
                let window = self.known_window(args, Some(caller.client));
                return or_fail!(self, asker, window, |id| self.window(asker, id, args));
            }
            "setDownloadBehavior" => self.set_download_behavior(asker.address, args),
            "cancelDownload" => return self.cancel_download(asker, args),
            // None can have been granted.
            "resetPermissions" => Ok(json!({})),
            "grantPermissions" | "setPermission" => Err(Code::NotPermitted
                .fault("An extension cannot grant permissions for one session. Allow it in Chrome's site settings.")),
            _ => Err(Fault::unknown_method(method, "Chrome does not offer it to extensions.")),
        };
        self.out.answer(asker, outcome);
    }

    fn window_for(&self, caller: Caller, args: &Value) -> Result<i64, Fault> {
        let tab = self.tab_holding(self.subject_named(caller, args["targetId"].as_str())?);
        let window = tab.and_then(|tab| self.tabs.get(&tab)).map(|tab| tab.info.window_id);
        window.ok_or_else(|| Fault::bad_parameters("give the targetId of a page"))
    }

    /// A window that holds one of the agents' tabs. To change it, `changer` must drive such a tab.
    fn known_window(&self, args: &Value, changer: Option<ClientId>) -> Result<i64, Fault> {
        let mut tabs = self.tabs.values().filter(|tab| args["windowId"] == tab.info.window_id).peekable();
        let id = tabs.peek().map(|tab| tab.info.window_id);
        let id = id.ok_or_else(|| Code::NotFound.fault("Browser window not found. Ask Browser.getWindowForTarget."))?;
        if changer.is_some() && !tabs.any(|tab| tab.driver.map(|driver| driver.client) == changer) {
            return Err(
                Code::NotPermitted.fault("This client drives no tab in that window. Open or navigate one first.")
            );
        }
        Ok(id)
    }

    fn window(&mut self, asker: Asker, window_id: i64, change: &Value) {
        let contents = json!({ "width": change["width"], "height": change["height"] });
        self.call(&Call::Window { window_id, bounds: &change["bounds"], contents: &contents }, Pending::of(asker));
    }
}
