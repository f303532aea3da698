//! The verdict on whether a page is a sign-in wall.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::wall;
use crate::agent::{Call, Reply};
use crate::error::Result;
use crate::text::short_url;
use crate::tools::{About, Effect, Group, PageUse, Tool};

#[derive(Deserialize, JsonSchema)]
pub struct AuthCheck {}

impl Tool for AuthCheck {
    const ABOUT: About = About {
        name: "auth_check",
        group: Group::All,
        description: "Say whether the page is a sign-in wall, with a confidence and the signals.",
        effect: Effect::Reads,
        page: PageUse::Existing,
        timeout_ms: None,
        positional: &[],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let verdict = wall::assess(&page, true).await?;
        Ok(Reply::json(&json!({
            "isWall": verdict.is_wall(),
            "confidence": verdict.confidence(),
            "signals": verdict.signals(true),
            "against": verdict.signals(false),
            "url": short_url(&page.url()),
        })))
    }
}
