//! Waiting for an element, a text or a URL.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::timeout_at;

use super::url_pattern::UrlPattern;
use super::{About, Effect, Group, PageUse, Tool};
use crate::action::{Element, Query, pause};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result, ToolError};
use crate::text::{filled, quoted, short_url};

#[derive(Deserialize, JsonSchema)]
pub struct WaitForSelector {
    /// A CSS selector. It reaches into shadow roots and frames.
    selector: Option<String>,
    /// Any part of the page's text, in any letter case.
    text: Option<String>,
    /// Any part of the URL; `*` stands for any run of characters.
    url: Option<String>,
    /// What the element or text must become. For a URL, `hidden` and `detached` wait for the page to leave it.
    #[serde(default)]
    state: State,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Attached,
    Detached,
    #[default]
    Visible,
    Hidden,
}

impl Tool for WaitForSelector {
    const ABOUT: About = About {
        name: "wait_for_selector",
        group: Group::Core,
        description: "Wait for a CSS selector, a text or a URL part. Actions already wait for their own results.",
        effect: Effect::Reads,
        page: PageUse::Observes,
        timeout_ms: Some(10_000),
        positional: &["selector"],
    };

    fn check(&self) -> Result<()> {
        match [&self.selector, &self.text, &self.url].into_iter().filter_map(filled).count() {
            1 => Ok(()),
            _ => Err(Code::BadArgument.error("Give exactly one of selector, text and url.")),
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        match filled(&self.url) {
            Some(pattern) => self.wait_for_url(call, pattern).await,
            None => self.wait_for_element(call).await,
        }
    }
}

fn timed_out(call: &Call, state: &str) -> ToolError {
    Code::Timeout.error(format!("After {} ms, {state}. Take a snapshot to see the page.", call.timeout.as_millis()))
}

impl WaitForSelector {
    async fn wait_for_url(&self, call: &Call, pattern: &str) -> Result<Reply> {
        let page = call.page()?;
        let matcher = UrlPattern::anywhere(pattern)?;
        let must_match = matches!(self.state, State::Attached | State::Visible);
        call.waiting_for(format!("URL {}", quoted(pattern, 200)));
        let arrives =
            page.until(|state| state.frames.main().filter(|main| matcher.matches(&main.url) == must_match).map(|_| ()));
        let arrived = timeout_at(call.patience(), arrives).await.ok().transpose()?;
        let url = short_url(&page.url());
        arrived
            .map(|()| Reply::text(format!("Now at {url}")))
            .ok_or_else(|| timed_out(call, &format!("the page is at {url}")))
    }

    async fn wait_for_element(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let query = Query { selector: filled(&self.selector), text: filled(&self.text), ..Query::default() };
        call.waiting_for(query.to_string());
        loop {
            let state = match self.look(call, &query).await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(state)) => state,
                Err(error) if error.is_document_gone() || error.code == Code::StaleRef => "was not found".to_owned(),
                Err(error) => return Err(error),
            };
            if !pause(&page.main_frame(), call.patience()).await? {
                return Err(timed_out(call, &format!("{query} {state}")));
            }
        }
    }

    /// The reply, or how the page stands instead.
    async fn look(&self, call: &Call, query: &Query<'_>) -> Result<Result<Reply, String>> {
        let best = query.search(&call.page()?).await?.into_iter().next();
        let state = match &best {
            None => "matches nothing",
            Some((_, found)) if found.is_shown => "is visible",
            Some(_) => "is there but hidden",
        };
        Ok(match (self.state, best) {
            (State::Visible, Some((frame, mut found))) if found.is_shown => {
                let element = Element { frame, id: found.first.swap_remove(0) };
                Ok(Reply::text(format!("Visible: {}", element.describe().await?)))
            }
            (State::Attached, Some(_)) | (State::Detached | State::Hidden, None) => {
                Ok(Reply::text(format!("The {query} {state}.")))
            }
            (State::Hidden, Some((_, found))) if !found.is_shown => Ok(Reply::text(format!("The {query} {state}."))),
            _ => Err(state.to_owned()),
        })
    }
}
