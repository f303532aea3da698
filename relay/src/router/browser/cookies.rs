//! Cookie calls. In Chrome each reaches every site of the profile, so here each is narrowed to the allowed ones.

use serde_json::{Value, json};

use super::Browser;
use super::requests::Pending;
use super::state::TargetKey;
use super::target_domain::check_context;
use crate::gate::documents::text;
use crate::gate::{Gate, Site};
use crate::wire::link::Call;
use crate::wire::{Asker, ClientId, Fault, arguments};

const READS: [&str; 3] = ["Storage.getCookies", "Network.getAllCookies", "Network.getCookies"];
const CLEARS: [&str; 2] = ["Storage.clearCookies", "Network.clearBrowserCookies"];
const WRITES: [&str; 5] =
    ["Storage.setCookies", "Network.setCookies", "Network.setCookie", "Network.deleteCookies", "Page.deleteCookie"];
/// What tells one cookie from another, and lets it be overwritten.
const IDENTITY: [&str; 7] = ["name", "domain", "path", "secure", "httpOnly", "sameSite", "partitionKey"];

pub fn is_cookie_call(method: &str) -> bool {
    method.contains("Cookie") && (READS.contains(&method) || CLEARS.contains(&method) || WRITES.contains(&method))
}

impl Browser {
    pub(super) fn cookie_command(&mut self, asker: Asker, target: Option<TargetKey>, method: &str, params: &str) {
        let Some(gate) = self.members.get(&asker.address.client).map(|member| member.gate.clone()) else { return };
        or_fail!(self, asker, self.checked_arguments(asker.address.client, &gate, params), |args| {
            if CLEARS.contains(&method) {
                let pending = Pending::of(asker).then(move |browser, asker, all| {
                    let expired = json!({ "cookies": expired_copies(&gate, all) });
                    browser.send_cookie_call(target, "Storage.setCookies", &expired, Pending::of(asker));
                });
                self.send_cookie_call(target, "Storage.getCookies", &json!({}), pending);
            } else if READS.contains(&method) {
                let pending = Pending::of(asker).then(move |browser, asker, all| {
                    let visible = cookies_in(all).filter(|cookie| gate.shares_cookie(text(&cookie["domain"])));
                    browser.out.answer(asker, Ok(json!({ "cookies": visible.collect::<Value>() })));
                });
                self.send_cookie_call(target, method, &args, pending);
            } else {
                self.send_cookie_call(target, method, &args, Pending::of(asker));
            }
        });
    }

    fn send_cookie_call(&mut self, target: Option<TargetKey>, method: &str, params: &Value, pending: Pending) {
        match target {
            Some(key) => self.send(key, method, &params.to_string(), pending),
            None => self.call(&Call::InAnyTab { method, params }, pending),
        }
    }

    fn checked_arguments(&mut self, client: ClientId, gate: &Gate, params: &str) -> Result<Value, Fault> {
        let mut args: Value = arguments(params)?;
        let context = args.as_object_mut().and_then(|args| args.remove("browserContextId"));
        check_context(context.as_ref().and_then(Value::as_str))?;
        for cookie in args["cookies"].as_array().into_iter().flatten().chain([&args]) {
            self.check_and_ask(client, &Site::of(text(&cookie["url"])))?;
            let domain = text(&cookie["domain"]);
            if !domain.is_empty() && !gate.shares_cookie(domain) {
                self.check_and_ask(client, &Site::of_host(domain))?;
            }
        }
        Ok(args)
    }
}

fn cookies_in(result: &str) -> impl Iterator<Item = Value> {
    let mut result: Value = serde_json::from_str(result).unwrap_or_default();
    result.get_mut("cookies").and_then(Value::as_array_mut).map(std::mem::take).into_iter().flatten()
}

/// A parent domain's cookie stays unless that domain is allowed itself: other sites depend on it.
fn expired_copies(gate: &Gate, all: &str) -> Vec<Value> {
    let allowed = cookies_in(all).filter(|cookie| gate.allows(&Site::of_host(text(&cookie["domain"]))));
    let expire = |cookie: Value| {
        let identity = IDENTITY.into_iter().filter_map(|field| Some((field, cookie.get(field)?.clone())));
        identity.chain([("value", json!("x")), ("expires", json!(1))]).collect()
    };
    allowed.map(expire).collect()
}
