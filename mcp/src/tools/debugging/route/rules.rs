//! A page's routes, and what becomes of each request that they catch.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::cdp::{Event, Ignored, Response, Session};
use crate::page::{Page, Watcher};
use crate::text::{plural, quoted};
use crate::tools::url_pattern::UrlPattern;

pub struct Rule {
    pub pattern: UrlPattern,
    pub method: Option<String>,
    pub fate: Fate,
    pub delay: Duration,
    pub times: Option<usize>,
    pub hits: usize,
}

pub enum Fate {
    Pass,
    Block,
    Mock { status: u16, headers: Vec<(String, String)>, body: String },
}

/// The latest rule that matches wins.
#[derive(Default)]
pub struct Rules(pub Mutex<Vec<Rule>>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paused {
    request_id: String,
    request: Request,
}

#[derive(Deserialize)]
struct Request {
    url: String,
    method: String,
    headers: Map<String, Value>,
}

impl Request {
    fn header(&self, wanted: &str) -> Option<&str> {
        self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?.1.as_str()
    }

    /// Lets a page of another origin read the mock.
    fn permissions(&self) -> Vec<(&str, &str)> {
        let asked = [
            ("Access-Control-Allow-Origin", self.header("origin")),
            ("Access-Control-Allow-Credentials", self.header("origin").map(|_| "true")),
            ("Access-Control-Allow-Methods", self.header("access-control-request-method")),
            ("Access-Control-Allow-Headers", self.header("access-control-request-headers")),
            // A remembered preflight would outlast the route.
            ("Access-Control-Max-Age", self.header("access-control-request-method").map(|_| "0")),
        ];
        asked.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    fn fulfilment(&self, status: u16, headers: &[(String, String)], body: &str) -> (&'static str, Value) {
        let is_given = |name: &str| headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(name));
        let implied = self.permissions().into_iter().filter(|(name, _)| !is_given(name));
        let all = headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).chain(implied);
        let headers: Value = all.map(|(name, value)| json!({ "name": name, "value": value })).collect();
        // Chrome has no phrase of its own for a rare status, and then refuses it.
        let phrase = hyper::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        let params = json!({
            "responseCode": status, "responsePhrase": phrase.unwrap_or("Mocked"),
            "responseHeaders": headers, "body": BASE64_STANDARD.encode(body),
        });
        ("Fetch.fulfillRequest", params)
    }
}

impl Rule {
    pub fn is_spent(&self) -> bool {
        self.times.is_some_and(|times| self.hits >= times)
    }

    pub fn line(&self) -> String {
        let fate = match &self.fate {
            Fate::Pass => "delay".to_owned(),
            Fate::Block => "block".to_owned(),
            Fate::Mock { status, .. } => format!("mock {status}"),
        };
        let method = self.method.as_ref().map(|method| format!("{method} ")).unwrap_or_default();
        let delay = if self.delay.is_zero() { String::new() } else { format!(" {} ms", self.delay.as_millis()) };
        let times = self.times.map(|times| format!(" of {times}")).unwrap_or_default();
        format!("{method}{}: {fate}{delay}, {}{times}", quoted(&self.pattern.given, 200), plural(self.hits, "hit"))
    }
}

impl Rules {
    /// Answers from the cache or a service worker would pass the routes by.
    pub fn apply(&self, session: &Session) -> Response<Ignored> {
        let patterns: Vec<_> =
            self.0.lock().iter().map(|rule| json!({ "urlPattern": rule.pattern.for_chrome() })).collect();
        session.post("Network.setCacheDisabled", json!({ "cacheDisabled": !patterns.is_empty() }));
        session.post("Network.setBypassServiceWorker", json!({ "bypass": !patterns.is_empty() }));
        match patterns[..] {
            [] => session.send("Fetch.disable", json!({})),
            _ => session.send("Fetch.enable", json!({ "patterns": patterns })),
        }
    }

    fn decide(&self, request: &Request) -> (Duration, (&'static str, Value)) {
        let pass = ("Fetch.continueRequest", json!({}));
        let announced = request.header("access-control-request-method").filter(|_| request.method == "OPTIONS");
        let method = announced.unwrap_or(&request.method);
        let applies = |rule: &&mut Rule| {
            !rule.is_spent()
                && rule.method.as_ref().is_none_or(|only| only == method)
                && rule.pattern.matches(&request.url)
        };
        let rules = &mut *self.0.lock();
        let Some(rule) = rules.iter_mut().rev().find(applies) else { return (Duration::ZERO, pass) };
        if announced.is_some() {
            let answer = if matches!(rule.fate, Fate::Pass) { pass } else { request.fulfilment(204, &[], "") };
            return (Duration::ZERO, answer);
        }
        rule.hits += 1;
        let answer = match &rule.fate {
            Fate::Pass => pass,
            Fate::Block => ("Fetch.failRequest", json!({ "errorReason": "BlockedByClient" })),
            Fate::Mock { status, headers, body } => request.fulfilment(*status, headers, body),
        };
        (rule.delay, answer)
    }
}

pub struct Router;

impl Watcher for Router {
    fn session_started(&self, page: &Page, session: &Session) {
        let rules = page.slot::<Rules>();
        if !rules.0.lock().is_empty() {
            drop(rules.apply(session));
        }
    }

    fn event(&self, page: &Page, session: &Session, event: &Event) {
        if event.method == "Fetch.requestPaused"
            && let Some(Paused { request_id, request }) = event.params()
        {
            let (delay, (method, mut params)) = page.slot::<Rules>().decide(&request);
            params["requestId"] = request_id.into();
            if delay.is_zero() {
                return session.post(method, params);
            }
            let session = session.clone();
            tokio::spawn(async move {
                tokio::time::sleep(delay).await;
                session.post(method, params);
            });
        }
    }
}
