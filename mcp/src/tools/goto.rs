//! Loading a URL.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{About, Effect, Group, PageUse, Tool};
use crate::action::{Destination, WaitUntil, navigate};
use crate::agent::{Call, Reply};
use crate::error::Result;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Goto {
    /// A URL, with or without its scheme; a path on the current site; or `back`, `forward` or `reload`.
    url: String,
    /// How far the page must load. Left out, it is `load`, but a usable page is not held up for over 3 s by stragglers.
    wait_until: Option<WaitUntil>,
}

impl Tool for Goto {
    const ABOUT: About = About {
        name: "goto",
        group: Group::Core,
        description: "Load a URL (or back, forward, reload). Replies with the status and the start of the snapshot.",
        effect: Effect::Browses,
        page: PageUse::Creates,
        timeout_ms: Some(30_000),
        positional: &["url"],
    };

    fn check(&self) -> Result<()> {
        Destination::parse(&self.url, "http://any.site/").map(drop)
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let mut current = call.page()?.url();
        if current.is_empty() {
            current = call.agent.browser.tab(&call.page_name(), false).await?.url;
        }
        let visit = navigate(call, &Destination::parse(&self.url, &current)?, self.wait_until).await?;
        Ok(Reply::text(visit.report(call).await?))
    }
}
