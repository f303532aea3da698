//! Waiting for the user to allow a site.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agent::Call;
use crate::cdp::Ignored;
use crate::error::Result;

/// The relay's own cap.
const LONGEST_WAIT: Duration = Duration::from_secs(45);

/// Returns once the site of `url` is allowed, which may be at once.
pub async fn to_visit(call: &Call, url: &str) -> Result<()> {
    wait(call, url, json!({ "url": url })).await
}

/// Returns once the call's page is on an allowed site, be it by the user's answer or by moving on.
pub async fn to_read_page(call: &Call) -> Result<()> {
    let page = call.page()?;
    wait(call, &page.url(), json!({ "targetId": page.target_id })).await
}

async fn wait(call: &Call, url: &str, mut params: Value) -> Result<()> {
    let host = url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned));
    let patience = call.patience().saturating_duration_since(tokio::time::Instant::now()).min(LONGEST_WAIT);
    params["timeoutMs"] = json!(patience.as_millis());
    let step = call.progress.step();
    call.waiting_for(format!("the user to allow {} in the extension's popup", host.as_deref().unwrap_or("this site")));
    call.agent.browser.ask_relay::<Ignored>("Relay.awaitSite", params).await?;
    // The user's time is not the page's.
    call.restart_clock();
    call.waiting_for(step);
    Ok(())
}
