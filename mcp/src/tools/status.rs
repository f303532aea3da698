//! Whether the relay and the extension are there.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::{About, Effect, Group, PageUse, Tool};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};

#[derive(Deserialize, JsonSchema)]
pub struct RelayStatus {}

impl Tool for RelayStatus {
    const ABOUT: About = About {
        name: "relay_status",
        group: Group::Core,
        description: "Show the relay's state and the connected browser profiles.",
        effect: Effect::Reads,
        page: PageUse::None,
        timeout_ms: None,
        positional: &[],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        Ok(Reply::json(&status(call).await?))
    }
}

async fn status(call: &Call) -> Result<Value> {
    call.waiting_for("the relay");
    call.agent.browser.ask_relay("Relay.status", json!({})).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EnsureExtensionConnected {
    /// How often to look, in milliseconds.
    #[serde(default = "default_poll_interval")]
    poll_interval_ms: u64,
}

fn default_poll_interval() -> u64 {
    250
}

impl Tool for EnsureExtensionConnected {
    const ABOUT: About = About {
        name: "ensure_extension_connected",
        group: Group::Core,
        description: "Wait until the browser is connected. Other tools do not need it first.",
        effect: Effect::Reads,
        page: PageUse::None,
        timeout_ms: Some(30_000),
        positional: &[],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        call.agent.browser.start_if_managed().await?;
        let interval = Duration::from_millis(self.poll_interval_ms.max(10)).min(call.timeout);
        loop {
            let status = status(call).await?;
            if status["extensionConnected"] == true {
                return Ok(Reply::json(&status));
            }
            if Instant::now() >= call.patience() {
                // The relay's own refusal knows why, such as an extension of another version.
                let refusal = call.agent.browser.ask_relay::<Value>("Relay.listPages", json!({})).await.err();
                let why = refusal
                    .map_or_else(|| "Open Chrome, or run `dev-browser-mcp doctor`.".into(), |error| error.message);
                return Err(Code::ExtensionDisconnected.error(format!("Waited {} ms. {why}", call.timeout.as_millis())));
            }
            call.waiting_for("the extension to connect");
            sleep_until(call.patience().min(Instant::now() + interval)).await;
        }
    }
}
