//! `console`: what a page logged and threw, and what the browser holds against it.

mod issues;
mod message;
mod values;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::message::{Level, Message};
use super::Privacy;
use super::buffer::Buffer;
use super::coverage::{Cleared, Coverage};
use super::listing::{Window, indented, overflow};
use crate::agent::{Call, Reply};
use crate::cdp::{Event, Session};
use crate::error::Result;
use crate::page::{Page, Watcher};
use crate::text::{filled, short_url, shortened};
use crate::tools::{About, Effect, Group, PageUse, Tool};

/// With this few messages, each is shown whole.
const FEW: usize = 3;
const BRIEF_CHARS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub struct Console {
    /// The least level to show. Left out, it is `info`, which includes `console.log`.
    level: Option<Level>,
    /// Only messages that contain this, in any case.
    text: Option<String>,
    #[serde(flatten)]
    window: Window,
}

impl Tool for Console {
    const ABOUT: About = About {
        name: "console",
        group: Group::Default,
        description: "Console messages and uncaught errors since the page opened, and browser issues.",
        effect: Effect::Reads,
        page: PageUse::Unblockable,
        timeout_ms: None,
        positional: &[],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let (log, coverage) = (page.slot::<Log>(), page.slot::<Coverage>());
        if !log.wants_issues.swap(true, Relaxed) {
            page.sessions().iter().for_each(|session| session.post("Audits.enable", json!({})));
        }
        // Its round trip also lets what the page has logged so far arrive.
        let privacy = Privacy::of(call).await?;
        let mut lines = log.messages.read(|records| {
            let mut lines = self.list(&without_repeats(records.kept.iter()), &privacy, &page.url());
            lines.extend(overflow(records.dropped, "message"));
            lines
        });
        lines.extend(coverage.gaps(&log.cleared, "of that time only the last document's messages are known"));
        if self.window.clear {
            coverage.clear(&log.cleared);
            log.messages.write(|records| {
                *log.cleared_until.lock() = records.kept.iter().map(|message| message.time).fold(0.0, f64::max);
                records.retain(|_| false);
                records.dropped = 0;
            });
        }
        Ok(Reply::text(lines.join("\n")))
    }
}

impl Console {
    fn list(&self, all: &[(&Message, usize)], privacy: &Privacy, current_url: &str) -> Vec<String> {
        let level = self.level.unwrap_or(Level::Info);
        let wanted = filled(&self.text).map(str::to_lowercase);
        // The search sees what the reply would show, or it could spell out a password.
        let has_text = |message: &Message| {
            wanted.as_ref().is_none_or(|wanted| privacy.text(&message.line()).to_lowercase().contains(wanted))
        };
        let matches: Vec<_> = all.iter().filter(|(message, _)| message.level <= level && has_text(message)).collect();
        let longest = if matches.len() <= FEW { usize::MAX } else { BRIEF_CHARS };
        let shown = self.window.of(&matches, "message", |(message, count)| {
            let times = if *count > 1 { format!("{count}× ") } else { String::new() };
            times + &indented(&shortened(&privacy.text(&message.line()), longest))
        });
        let left_out = all.len() - matches.len();
        let filtered = if left_out > 0 { format!(" level and text left out {left_out} more.") } else { String::new() };
        let mut lines = vec![shown.heading + &filtered];
        let mut last = None;
        for (text, (message, _)) in shown.texts.into_iter().zip(&matches[shown.start..]) {
            let document = &message.document;
            let is_new = match last.replace(document) {
                Some(last) => !Arc::ptr_eq(last, document),
                None => !document.is_empty() && **document != *current_url,
            };
            if is_new {
                lines.push(format!("On {}:", short_url(&privacy.text(document))));
            }
            lines.push(text);
        }
        lines
    }
}

/// Counts a run of equal messages as one, and drops what Chrome repeated to a new session.
fn without_repeats<'a>(messages: impl Iterator<Item = &'a Message>) -> Vec<(&'a Message, usize)> {
    let mut first_links = HashMap::new();
    let mut runs: Vec<(&Message, usize)> = Vec::new();
    for message in messages {
        if *first_links.entry((message.time.to_bits(), &message.text)).or_insert(message.link) != message.link {
            continue;
        }
        match runs.last_mut() {
            Some((last, count)) if last.repeats(message) => *count += 1,
            _ => runs.push((message, 1)),
        }
    }
    runs
}

#[derive(Default)]
struct Log {
    messages: Buffer<Message>,
    /// The main frame's URL, anew for each load.
    document: Mutex<Arc<str>>,
    cleared: Cleared,
    /// Thousands of issues can triple a page's load time, so they wait for the first look. Chrome then repeats them.
    wants_issues: AtomicBool,
    /// The time of the latest message that was cleared.
    cleared_until: Mutex<f64>,
}

pub struct Recorder;

impl Watcher for Recorder {
    fn session_started(&self, page: &Page, session: &Session) {
        session.post("Log.enable", json!({}));
        if page.slot::<Log>().wants_issues.load(Relaxed) {
            session.post("Audits.enable", json!({}));
        }
    }

    fn event(&self, page: &Page, _: &Session, event: &Event) {
        let message = match event.method {
            "Runtime.consoleAPICalled" => event.params().and_then(Message::logged),
            "Runtime.exceptionThrown" => event.params().map(Message::thrown),
            "Log.entryAdded" => event.params().and_then(Message::of_browser),
            "Audits.issueAdded" => event.params().as_ref().and_then(issues::message),
            "Runtime.exceptionRevoked" => {
                let id = event.params::<Value>().and_then(|revoked| revoked["exceptionId"].as_i64());
                let log = page.slot::<Log>();
                return log.messages.write(|records| {
                    // Each process counts its own exceptions, so the latest with this number is meant.
                    let mut later = records.kept.iter().filter(|message| message.exception_id == id).count();
                    records.retain(|message| {
                        later -= usize::from(message.exception_id == id);
                        message.exception_id != id || later > 0
                    });
                });
            }
            "Page.frameNavigated" => {
                if event.params::<Value>().is_some_and(|navigated| navigated["frame"]["id"] == page.target_id) {
                    *page.slot::<Log>().document.lock() = page.url().into();
                }
                return;
            }
            _ => return,
        };
        let (Some(message), log) = (message, page.slot::<Log>()) else { return };
        let link = page.slot::<Coverage>().link();
        if link == 1 || message.time == 0.0 || message.time > *log.cleared_until.lock() {
            let document = log.document.lock().clone();
            log.messages.write(|records| records.push(Message { link, document, ..message }));
        }
    }
}
