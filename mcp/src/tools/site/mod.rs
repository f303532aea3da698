//! The actions that plugins and pages offer.

mod library;
mod listing;
mod manifest;
mod markdown;
mod offers;
mod requests;
mod script;
mod url_pattern;
mod webmcp;

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::time::{Instant, timeout};

use self::library::Library;
use self::offers::{Choice, Depth, Offers};
use super::{About, Definition, Effect, Group, PageUse, Tool};
use crate::action::pause;
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::filled;

pub const TOOLS: &[Definition] = &[Definition::of::<Site>()];

/// Editors and a page's own tools often appear a moment after the page has loaded.
const OFFER_PATIENCE: Duration = Duration::from_secs(3);
/// A busy page must not hold up the reply of the call that reached it.
const REMARK_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Deserialize, JsonSchema)]
pub struct Site {
    /// The action to run, such as `document.replace`. Left out, the page's actions are listed; a plugin's name lists its actions in full.
    action: Option<String>,
    /// The action's arguments.
    #[serde(default)]
    args: Map<String, Value>,
}

impl Tool for Site {
    const ABOUT: About = About {
        name: "site",
        group: Group::Default,
        description: "List this page's own actions (rich-text editing, plugins, WebMCP), or run one.",
        effect: Effect::Acts,
        page: PageUse::Existing,
        timeout_ms: Some(30_000),
        positional: &["action", "args"],
    };

    /// The chosen action's own effect is checked once it is known.
    fn effect(&self) -> Effect {
        Effect::Reads
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let (page, library) = (call.page()?, Library::of(call)?);
        let Some(wanted) = filled(&self.action) else {
            let offers = Offers::on(&page, &library, Depth::Thorough).await?;
            return Ok(Reply::text(listing::overview(&offers)).capped("Give one plugin's name as action."));
        };
        let patience = call.patience().min(Instant::now() + OFFER_PATIENCE);
        loop {
            let offers = Offers::on(&page, &library, Depth::Thorough).await?;
            match offers.choose(wanted) {
                Ok(Choice::Plugin(offer)) => return Ok(Reply::text(listing::in_full(&offer.plugin))),
                Ok(Choice::PageTools) => return Ok(Reply::text(listing::page_tools_in_full(&offers))),
                Ok(Choice::Action(offer, action)) => return script::run(call, offer, action, self.args.clone()).await,
                Ok(Choice::PageTool(tool)) => return webmcp::run(call, tool, &self.args).await,
                Err(error) if error.code == Code::NotFound && pause(&page.main_frame(), patience).await? => {}
                Err(error) => return Err(error),
            }
        }
    }
}

pub async fn remark(call: &Call) -> Result<Option<String>> {
    Ok(mention(call, "Call site to list them.").await)
}

/// One line that ends with `advice`, if the page has actions.
pub async fn mention(call: &Call, advice: &str) -> Option<String> {
    let look = async {
        call.agent.options.find(Site::ABOUT.name).ok()?;
        listing::groups(&Offers::on(&call.page().ok()?, &Library::of(call).ok()?, Depth::Glance).await.ok()?)
    };
    Some(format!("Site actions: {}. {advice}", timeout(REMARK_PATIENCE, look).await.ok()??))
}
