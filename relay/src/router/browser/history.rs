//! The events that Chrome repeats to whoever enables their domain, kept to do the same for later sessions.

use std::collections::{BTreeMap, VecDeque};

use crate::wire::domain_of;

const REPEATED: [&str; 10] = [
    "Runtime.consoleAPICalled",
    "Runtime.exceptionThrown",
    "Log.entryAdded",
    "Console.messageAdded",
    "Audits.issueAdded",
    "Debugger.scriptParsed",
    "CSS.styleSheetAdded",
    "CSS.styleSheetRemoved",
    "WebMCP.toolsAdded",
    "WebMCP.toolsRemoved",
];
/// For each domain. Chrome keeps as many console messages.
const MAX_EVENTS: usize = 1000;
const MAX_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct History(BTreeMap<&'static str, Log>);

#[derive(Default)]
struct Log {
    events: VecDeque<(&'static str, Box<str>)>,
    bytes: usize,
}

impl History {
    pub fn record(&mut self, method: &str, params: &str) {
        let Some(method) = REPEATED.into_iter().find(|repeated| *repeated == method && params.len() < MAX_BYTES) else {
            return;
        };
        let log = self.0.entry(domain_of(method)).or_default();
        log.bytes += params.len();
        log.events.push_back((method, params.into()));
        while log.events.len() > MAX_EVENTS || log.bytes > MAX_BYTES {
            log.bytes -= log.events.pop_front().map_or(0, |(_, params)| params.len());
        }
    }

    pub fn of(&self, domain: &str) -> impl Iterator<Item = (&'static str, &str)> {
        self.0.get(domain).into_iter().flat_map(|log| &log.events).map(|(method, params)| (*method, &**params))
    }

    pub fn forget(&mut self, domain: &str) {
        self.0.remove(domain);
    }
}
