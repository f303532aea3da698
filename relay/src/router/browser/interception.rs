//! The `Fetch` domain for several sessions. Chrome pauses what any of them wants, and each paused request is
//! offered to them in turn until one changes or answers it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Browser;
use super::requests::Pending;
use super::state::{Caller, TargetKey};
use crate::gate::Site;
use crate::gate::documents::text;
use crate::gate::network::hide_foreign_parts;
use crate::wire::{Asker, Code, Fault, SessionId, arguments};

const AUTH_REQUIRED: &str = "Fetch.authRequired";
const LEAVE_PAUSED: [&str; 2] = ["Fetch.getResponseBody", "Fetch.takeResponseBodyAsStream"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Interception {
    #[serde(default = "every_request")]
    patterns: Vec<Pattern>,
    #[serde(default)]
    handle_auth_requests: bool,
    /// Requests whose response it asked for with `interceptResponse`.
    #[serde(skip)]
    followed: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pattern {
    #[serde(skip_serializing_if = "Option::is_none")]
    url_pattern: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_stage: Option<String>,
}

pub struct Paused {
    number: u64,
    is_auth: bool,
    event: Value,
    /// The last one holds it now.
    takers: Vec<SessionId>,
}

fn every_request() -> Vec<Pattern> {
    vec![Pattern::default()]
}

fn is_response(event: &Value) -> bool {
    event.get("responseStatusCode").or(event.get("responseErrorReason")).is_some()
}

impl Interception {
    fn takes(&self, event: &Value, is_auth: bool) -> bool {
        if is_auth {
            return self.handle_auth_requests;
        }
        // Chrome reports `fetch()` and EventSource as XHR here, and matches all three alike.
        let kind =
            |name: &str| if matches!(name, "Fetch" | "EventSource") { "XHR".to_owned() } else { name.to_owned() };
        self.followed.iter().any(|id| event["requestId"] == *id)
            || self.patterns.iter().any(|pattern| {
                (pattern.request_stage.as_deref() == Some("Response")) == is_response(event)
                    && pattern
                        .resource_type
                        .as_deref()
                        .is_none_or(|wanted| kind(wanted) == kind(text(&event["resourceType"])))
                    && pattern
                        .url_pattern
                        .as_deref()
                        .is_none_or(|glob| glob_matches(glob, text(&event["request"]["url"])))
            })
    }
}

impl Browser {
    pub(super) fn fetch_command(&mut self, asker: Asker, caller: Caller, key: TargetKey, method: &str, params: &str) {
        match method {
            "Fetch.enable" => or_fail!(self, asker, arguments(params), |interception| {
                let before = self.wants(caller.session).and_then(|wants| wants.interception.replace(interception));
                let pending = Pending::of(asker).setup().noting(move |browser, outcome| {
                    if let (Err(_), Some(wants)) = (outcome, browser.wants(caller.session)) {
                        wants.interception = before;
                    }
                });
                self.apply_interception(key, pending);
            }),
            "Fetch.disable" => {
                self.wants(caller.session).map(|wants| wants.interception.take());
                self.end_interception(key, caller.session, Pending::of(asker).setup());
            }
            _ => or_fail!(self, asker, self.check_holder(caller, key, params), |args| {
                self.decide(asker, caller, key, method, params, &args);
            }),
        }
    }

    pub(super) fn apply_interception(&mut self, key: TargetKey, pending: Pending) {
        let all: Vec<_> =
            self.sessions_on(key).filter_map(|(_, session)| session.wants.interception.as_ref()).collect();
        if all.is_empty() {
            self.targets.entry(key).and_modify(|target| target.paused.clear());
            return self.send(key, "Fetch.disable", "{}", pending);
        }
        let patterns: Vec<_> = all.iter().flat_map(|one| &one.patterns).collect();
        let params =
            json!({ "patterns": patterns, "handleAuthRequests": all.iter().any(|one| one.handle_auth_requests) });
        self.send(key, "Fetch.enable", &params.to_string(), pending);
    }

    /// Passes on what a session was holding.
    pub(super) fn end_interception(&mut self, key: TargetKey, session: SessionId, pending: Pending) {
        let mut held = Vec::new();
        for (request, paused) in self.targets.get_mut(&key).into_iter().flat_map(|target| &mut target.paused) {
            held.extend((paused.takers.last() == Some(&session)).then(|| request.clone()));
            paused.takers.retain(|taker| *taker != session);
        }
        held.iter().for_each(|request| self.offer(key, request));
        self.apply_interception(key, pending);
    }

    pub(super) fn request_paused(&mut self, key: TargetKey, method: &str, event: Value) {
        let (is_auth, request, number) =
            (method == AUTH_REQUIRED, text(&event["requestId"]).to_owned(), self.next_number());
        let mut takers: Vec<_> = self
            .sessions_on(key)
            .filter(|(_, session)| session.wants.interception.as_ref().is_some_and(|one| one.takes(&event, is_auth)))
            .filter(|(_, session)| self.may_intercept(session.address.client, key, &event, is_auth))
            .map(|(id, session)| (self.drives(session.address.client, key), id))
            .collect();
        takers.sort();
        let takers: Vec<_> = takers.into_iter().map(|(_, id)| id).collect();
        for taker in takers.iter().filter(|_| !is_auth) {
            if let Some(interception) = self.wants(*taker).and_then(|wants| wants.interception.as_mut()) {
                interception.followed.retain(|id| *id != request);
            }
        }
        let Some(target) = self.targets.get_mut(&key) else { return };
        target.paused.insert(request.clone(), Paused { number, is_auth, event, takers });
        self.offer(key, &request);
    }

    /// Takes paused requests away from those who may no longer see them.
    pub(super) fn review_paused(&mut self, key: TargetKey) {
        let mut changes = Vec::new();
        for (request, paused) in self.targets.get(&key).into_iter().flat_map(|target| &target.paused) {
            let may_keep = |taker: &SessionId| {
                let client = self.sessions.get(taker).map(|session| session.address.client);
                client.is_some_and(|client| self.may_intercept(client, key, &paused.event, paused.is_auth))
            };
            changes.push((request.clone(), paused.takers.iter().copied().filter(may_keep).collect::<Vec<_>>()));
        }
        for (request, takers) in changes {
            let Some(paused) = self.targets.get_mut(&key).and_then(|target| target.paused.get_mut(&request)) else {
                continue;
            };
            if std::mem::replace(&mut paused.takers, takers).last() != paused.takers.last() {
                self.offer(key, &request);
            }
        }
    }

    /// An allowed page's requests to other hosts can be mocked, but their answers cannot be read.
    fn may_intercept(&self, client: u64, key: TargetKey, event: &Value, is_auth: bool) -> bool {
        let (Some(member), Some(target)) = (self.members.get(&client), self.targets.get(&key)) else { return false };
        let url_allowed = member.gate.allows_url(text(&event["request"]["url"]));
        if event["resourceType"] == "Document" {
            return url_allowed;
        }
        member.gate.allows(target.documents.frame_site(text(&event["frameId"])))
            && (url_allowed || !(is_auth || is_response(event)))
    }

    /// Shows a paused request to its next taker, or lets it go on.
    fn offer(&mut self, key: TargetKey, request: &str) {
        let Some(target) = self.targets.get_mut(&key) else { return };
        let Some(Paused { is_auth, event, takers, .. }) = target.paused.get(request) else { return };
        let to = takers.last().and_then(|taker| self.sessions.get(taker)).map(|session| session.address);
        if let Some((to, member)) = to.and_then(|to| Some((to, self.members.get(&to.client)?))) {
            let mut event = event.clone();
            hide_foreign_parts(&member.gate, &mut event, false);
            return self.out.event(
                to,
                if *is_auth { AUTH_REQUIRED } else { "Fetch.requestPaused" },
                &event.to_string(),
            );
        }
        let (method, params) = if *is_auth {
            (
                "Fetch.continueWithAuth",
                json!({ "requestId": request, "authChallengeResponse": { "response": "Default" } }),
            )
        } else {
            ("Fetch.continueRequest", json!({ "requestId": request }))
        };
        target.paused.remove(request);
        self.tell(key, method, &params.to_string());
    }

    fn check_holder(&self, caller: Caller, key: TargetKey, params: &str) -> Result<Value, Fault> {
        let args: Value = arguments(params)?;
        let paused = self.targets.get(&key).and_then(|target| target.paused.get(text(&args["requestId"])));
        if paused.is_none_or(|paused| paused.takers.last() != Some(&caller.session)) {
            return Err(Code::NotFound.fault("Invalid InterceptionId. That request is not paused for this session."));
        }
        if let (Some(url), Some(member)) = (args["url"].as_str(), self.members.get(&caller.client)) {
            member.gate.check(&Site::of(url))?;
        }
        Ok(args)
    }

    fn decide(&mut self, asker: Asker, caller: Caller, key: TargetKey, method: &str, params: &str, args: &Value) {
        let request = text(&args["requestId"]).to_owned();
        let Some(paused) = self.targets.get_mut(&key).and_then(|target| target.paused.get_mut(&request)) else {
            return;
        };
        let is_untouched =
            method.starts_with("Fetch.continueRe") && args.as_object().is_some_and(|args| args.len() == 1);
        if is_untouched && paused.takers.len() > 1 {
            paused.takers.pop();
            self.offer(key, &request);
            return self.out.reply(asker, "{}");
        }
        let (number, is_final) = (paused.number, !LEAVE_PAUSED.contains(&method));
        if let Some(interception) = self.wants(caller.session).and_then(|wants| wants.interception.as_mut()) {
            interception.followed.extend((args["interceptResponse"] == true).then(|| request.clone()));
        }
        let pending = Pending::of(asker).noting(move |browser, outcome| {
            // After a fault in its parameters the client may try again.
            let is_over = outcome.err().is_none_or(|fault| fault.message().starts_with("Invalid InterceptionId"));
            if let Some(target) = browser.targets.get_mut(&key).filter(|_| is_final && is_over)
                && target.paused.get(&request).is_some_and(|paused| paused.number == number)
            {
                target.paused.remove(&request);
            }
        });
        self.send(key, method, params, pending);
    }
}

/// Chrome's URL patterns: `*` is any run, `?` is one character or none, and a backslash escapes.
fn glob_matches(glob: &str, url: &str) -> bool {
    let url = url.as_bytes();
    // `reached[n]`: the glob so far can cover the first n bytes.
    let mut reached = vec![false; url.len() + 1];
    reached[0] = true;
    let mut symbols = glob.bytes();
    while let Some(symbol) = symbols.next() {
        let literal = if symbol == b'\\' { symbols.next().unwrap_or(symbol) } else { symbol };
        match symbol {
            b'*' => (1..reached.len()).for_each(|n| reached[n] |= reached[n - 1]),
            b'?' => (1..reached.len()).rev().for_each(|n| reached[n] |= reached[n - 1]),
            _ => (0..reached.len()).rev().for_each(|n| reached[n] = n > 0 && reached[n - 1] && url[n - 1] == literal),
        }
    }
    reached[url.len()]
}

#[cfg(test)]
mod tests {
    use super::glob_matches;

    #[test]
    fn globs_match_as_in_chrome() {
        assert!(glob_matches("*", "") && glob_matches("*/api/*.js?n", "http://a/api/x/y.json"));
        assert!(glob_matches(r"*a\?b", "http://h/a?b") && !glob_matches(r"*a\?b", "http://h/axb"));
        assert!(!glob_matches("*.png", "http://a/b.png?x") && !glob_matches("api", "http://a/api"));
    }
}
