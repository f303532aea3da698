//! `route`: mocking, blocking and delaying a page's requests.

mod rules;

use std::time::Duration;

use hyper::header::{HeaderName, HeaderValue};
use schemars::JsonSchema;
use serde::Deserialize;

pub use self::rules::Router;
use self::rules::{Fate, Rule, Rules};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::page::Page;
use crate::text::{filled, plural, quoted};
use crate::tools::url_pattern::UrlPattern;
use crate::tools::{About, Effect, Group, PageUse, Tool};

const MAX_RULES: usize = 100;
const MAX_BODY_BYTES: usize = 2 << 20;
const MAX_DELAY_MS: u64 = 300_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Route {
    /// What to do. Left out, it is `mock` with `status` or `body`, `delay` with `delayMs`, and else `list`. `remove` without `url` removes all.
    action: Option<Verb>,
    /// URLs that contain this. With a `*` for any characters, it must reach the end of the path or of the URL.
    url: Option<String>,
    /// Only requests with this HTTP method.
    method: Option<String>,
    /// The mock's status. It is 200 if left out.
    status: Option<u16>,
    /// The mock's body.
    body: Option<String>,
    /// The mock's headers, each as `Name: value`. Without a `Content-Type`, it follows from the body and the URL.
    #[serde(default)]
    headers: Vec<String>,
    /// How long to hold each request first, in milliseconds.
    #[serde(default)]
    delay_ms: u64,
    /// Apply to this many requests only.
    times: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Mock,
    Block,
    Delay,
    Remove,
    List,
}

impl Tool for Route {
    const ABOUT: About = About {
        name: "route",
        group: Group::All,
        description: "Mock (status, body, headers), block or delay the page's requests whose URL contains url (* is a wildcard), \
until removed. Lists the routes with their hits.",
        effect: Effect::RunsCode,
        page: PageUse::Existing,
        timeout_ms: None,
        positional: &["action", "url"],
    };

    fn effect(&self) -> Effect {
        match self.verb() {
            // A mock can be a script or a document.
            Verb::Mock => Effect::RunsCode,
            Verb::Block | Verb::Delay => Effect::Acts,
            Verb::Remove => Effect::Browses,
            Verb::List => Effect::Reads,
        }
    }

    fn check(&self) -> Result<()> {
        self.rule().map(drop)
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let rules = page.slot::<Rules>();
        if self.verb() != Verb::List {
            self.edit(&mut rules.0.lock())?;
            // The new rules are kept, and a new session gets them, so a lost link is no failure.
            let applied = page.sessions().iter().map(|session| rules.apply(session)).collect::<Vec<_>>();
            if let Some(own) = applied.into_iter().next() {
                own.await.map(drop).or_else(|error| if error.lapse.is_some() { Ok(()) } else { Err(error) })?;
            }
        }
        let lines: Vec<_> = rules.0.lock().iter().map(Rule::line).collect();
        let heading =
            format!("{}{}", plural(lines.len(), "route"), if lines.len() > 1 { "; the last match wins." } else { "." });
        Ok(Reply::text([heading].into_iter().chain(lines).collect::<Vec<_>>().join("\n")))
    }
}

impl Route {
    fn verb(&self) -> Verb {
        self.action.unwrap_or(match self {
            _ if self.status.is_some() || self.body.is_some() => Verb::Mock,
            _ if self.delay_ms > 0 => Verb::Delay,
            _ => Verb::List,
        })
    }

    fn edit(&self, rules: &mut Vec<Rule>) -> Result<()> {
        let (url, count) = (filled(&self.url), rules.len());
        let Some(rule) = self.rule()? else {
            rules.retain(|rule| url.is_some_and(|url| rule.pattern.given != url));
            return match url.filter(|_| rules.len() == count) {
                Some(url) => {
                    Err(Code::NotFound.error(format!("No route has the url {}. List the routes.", quoted(url, 200))))
                }
                None => Ok(()),
            };
        };
        // A rule with a count stands before the earlier one for a while, and a lasting rule replaces it.
        let is_replaced = |old: &Rule| {
            rule.times.is_none() && (&old.pattern.given, &old.method) == (&rule.pattern.given, &rule.method)
        };
        rules.retain(|old| !old.is_spent() && !is_replaced(old));
        if rules.len() >= MAX_RULES {
            return Err(Code::TooLarge.error(format!("A page takes {MAX_RULES} routes. Remove some first.")));
        }
        rules.push(rule);
        Ok(())
    }

    /// None for `list` and `remove`.
    fn rule(&self) -> Result<Option<Rule>> {
        let bad = |problem: &str| Err(Code::BadArgument.error(problem));
        let (verb, url) = (self.verb(), filled(&self.url));
        let fate = match verb {
            Verb::List if url.is_some() && self.action.is_none() => {
                return bad("Give an action: mock, block, delay or remove.");
            }
            Verb::List | Verb::Remove => return Ok(None),
            _ if url.is_none() => return bad("url is required. Give * for all requests."),
            _ if self.delay_ms > MAX_DELAY_MS || (verb == Verb::Delay && self.delay_ms == 0) => {
                return bad(&format!("delayMs must be from 1 to {MAX_DELAY_MS}."));
            }
            Verb::Delay => Fate::Pass,
            Verb::Block => Fate::Block,
            Verb::Mock => self.mock(url.unwrap_or_default())?,
        };
        Ok(Some(Rule {
            pattern: UrlPattern::new(url.unwrap_or_default())?,
            method: filled(&self.method).filter(|method| *method != "*").map(str::to_uppercase),
            fate,
            delay: Duration::from_millis(self.delay_ms),
            times: self.times.filter(|times| *times > 0),
            hits: 0,
        }))
    }

    fn mock(&self, url: &str) -> Result<Fate> {
        let (status, body) = (self.status.unwrap_or(200), self.body.as_deref().unwrap_or_default());
        if !(200..=599).contains(&status) {
            return Err(Code::BadArgument.error("status must be from 200 to 599."));
        } else if body.len() > MAX_BODY_BYTES {
            return Err(Code::TooLarge.error("A mock's body takes 2 MiB. Serve a larger one from a server."));
        }
        let mut headers = self.headers.iter().map(|line| header(line)).collect::<Result<Vec<_>>>()?;
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            let by_body = match body.trim_start_matches('\u{feff}').trim_start().chars().next() {
                Some('{' | '[') => "application/json",
                Some('<') => "text/html",
                _ => "text/plain",
            };
            let by_name = mime_guess::from_path(url).first_raw();
            let kind = by_name.filter(|kind| ["script", "css", "svg", "json"].iter().any(|text| kind.contains(text)));
            headers.push(("Content-Type".into(), format!("{}; charset=utf-8", kind.unwrap_or(by_body))));
        }
        Ok(Fate::Mock { status, headers, body: body.to_owned() })
    }
}

fn header(line: &str) -> Result<(String, String)> {
    let parts = line.split_once(':').map(|(name, value)| (name.trim(), value.trim()));
    match parts.filter(|(name, value)| HeaderName::try_from(*name).is_ok() && HeaderValue::try_from(*value).is_ok()) {
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => {
            Err(Code::BadArgument.error(format!("{} is no header. Give one line, as Name: value.", quoted(line, 100))))
        }
    }
}

/// A forgotten route must not pass for the server's own answer.
pub fn remark(page: &Page) -> Option<String> {
    let count = page.slot::<Rules>().0.lock().iter().filter(|rule| rule.hits > 0).count();
    (count > 0).then(|| format!("{} changed requests of this page; call route to list them.", plural(count, "route")))
}
