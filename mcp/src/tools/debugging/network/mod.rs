//! `network`: the requests of a page as a list, one by one, or as a HAR file.

mod bodies;
mod detail;
mod exchange;
mod har;
mod log;

use std::sync::atomic::Ordering::Relaxed;

use schemars::JsonSchema;
use serde::Deserialize;

use self::exchange::Exchange;
use self::log::Log;
pub use self::log::Recorder;
use super::coverage::Coverage;
use super::listing::{Window, overflow};
use super::{Privacy, route};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::{filled, quoted};
use crate::tools::files::{named_output, timestamped};
use crate::tools::url_pattern::UrlPattern;
use crate::tools::{About, Effect, Group, PageUse, Tool};

const TYPES: &str = "fetch, xhr, document, script, stylesheet, image, font, media, websocket, eventsource, preflight, \
manifest, ping, prefetch, other";

#[derive(Deserialize, JsonSchema)]
pub struct Network {
    /// Show this request in full, with headers and bodies.
    id: Option<u64>,
    /// Only requests that failed, or got a status of 400 or more.
    #[serde(default)]
    failed: bool,
    /// Only URLs that contain this. `*` stands for any characters.
    url: Option<String>,
    /// Only these types, separated by commas: `fetch` (XHR too), `document`, `script`, `stylesheet`, `image`, `font`, `media`, `websocket` and so on.
    #[serde(rename = "type")]
    kinds: Option<String>,
    /// Save the matching requests, with their bodies, as a HAR file of this name in the output folder.
    har: Option<String>,
    #[serde(flatten)]
    window: Window,
}

impl Tool for Network {
    const ABOUT: About = About {
        name: "network",
        group: Group::Default,
        description: "List the page's requests. id shows one with headers and body; har names a file to export to.",
        effect: Effect::Reads,
        page: PageUse::Unblockable,
        timeout_ms: None,
        positional: &["id"],
    };

    fn check(&self) -> Result<()> {
        match self.kinds().iter().find(|kind| !TYPES.split(", ").any(|known| known == *kind)) {
            Some(unknown) => Err(Code::BadArgument.error(format!("{} is no type. Use {TYPES}.", quoted(unknown, 60)))),
            None => filled(&self.url).map(UrlPattern::new).transpose().map(drop),
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let privacy = Privacy::of(call).await?;
        let (log, coverage) = (page.slot::<Log>(), page.slot::<Coverage>());
        // Models send a zero for the id that they do not mean.
        if let Some(id) = self.id.filter(|id| *id > 0) {
            return Ok(Reply::text(detail::describe(&find(&log, id)?, &privacy, self.window.offset).await));
        }
        let (pattern, kinds) = (filled(&self.url).map(UrlPattern::new).transpose()?, self.kinds());
        let is_match = |exchange: &&Exchange| {
            (!self.failed || exchange.has_failed())
                && (kinds.is_empty() || kinds.iter().any(|kind| kind == family(&exchange.kind)))
                && pattern.as_ref().is_none_or(|pattern| pattern.matches(&privacy.text(&exchange.request.url)))
        };
        let last_id = log.last_id.load(Relaxed);
        let mut lines = match filled(&self.har).filter(|name| *name != "false") {
            Some(name) => {
                let name = if name == "true" { timestamped("network") } else { name.to_owned() };
                let matches = log.exchanges.read(|all| all.kept.iter().filter(is_match).cloned().collect());
                vec![har::save(call, &named_output(call, &name, "har")?, matches, &privacy).await?]
            }
            None => log.exchanges.read(|all| {
                let matches: Vec<_> = all.kept.iter().filter(is_match).collect();
                self.list(&matches, all.kept.len(), &privacy, &page.url())
            }),
        };
        lines.extend(overflow(log.exchanges.read(|all| all.dropped), "request"));
        lines.extend(coverage.gaps(&log.cleared, "the requests of that time are missing"));
        lines.extend(route::remark(&page));
        if self.window.clear {
            coverage.clear(&log.cleared);
            log.exchanges.write(|all| {
                all.retain(|exchange| exchange.id > last_id);
                all.dropped = 0;
            });
        }
        Ok(Reply::text(lines.join("\n")))
    }
}

impl Network {
    fn kinds(&self) -> Vec<String> {
        let given = self.kinds.as_deref().unwrap_or_default().to_lowercase();
        let words = given.split([',', ' ', '/', '|']).filter(|word| !matches!(*word, "" | "all"));
        words.map(|word| family(word).to_owned()).collect()
    }

    fn list(&self, matches: &[&Exchange], total: usize, privacy: &Privacy, page_url: &str) -> Vec<String> {
        let origin = url::Url::parse(page_url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        let shown = self.window.of(matches, "request", |exchange| exchange.line(privacy, &origin, 160));
        let mut heading = shown.heading;
        if matches.len() < total {
            heading += &format!(" The filters left out {} more.", total - matches.len());
        }
        if !shown.texts.is_empty() {
            heading += " Each starts with its id.";
        }
        std::iter::once(heading).chain(shown.texts).collect()
    }
}

/// Takes the short names of DevTools too.
fn family(kind: &str) -> &str {
    match kind {
        "xhr" | "api" => "fetch",
        "doc" | "html" => "document",
        "js" => "script",
        "css" => "stylesheet",
        "img" => "image",
        "ws" => "websocket",
        kind => kind,
    }
}

fn find(log: &Log, id: u64) -> Result<Exchange> {
    log.exchanges.read(|all| all.kept.iter().find(|exchange| exchange.id == id).cloned()).ok_or_else(|| {
        let fate = if id <= log.last_id.load(Relaxed) { "is no longer in the log" } else { "was never made" };
        Code::NotFound.error(format!("Request {id} of this page {fate}. Call network without id for the list."))
    })
}
