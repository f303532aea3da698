//! Waits for the person at the terminal to sign in.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::super::wall;
use super::rendering;
use crate::action::pause;
use crate::agent::Call;
use crate::error::{Code, Result};
use crate::page::Page;

const PATIENCE: Duration = Duration::from_secs(20 * 60);
/// The pause between two looks at a page that no script of ours may watch.
const BLIND_PAUSE: Duration = Duration::from_secs(1);

/// Returns whether they did so in time.
pub async fn wait(call: &Call, page: &Arc<Page>, wanted: &Url) -> Result<bool> {
    let wall_at = page.url();
    let deadline = Instant::now() + PATIENCE;
    page.run("Page.bringToFront", json!({})).await?;
    let signed_in = async {
        loop {
            call.allow(PATIENCE);
            call.waiting_for("you to sign in, in the browser tab that has come forward (up to 20 minutes)");
            match look_again(call, page, wanted, &wall_at).await {
                Ok(true) => return Ok(()),
                Err(error) if !page.is_attached() => return Err(error),
                Ok(false) => {}
                Err(_) => {
                    let document = page.main_frame().document_id();
                    let moved =
                        page.until(|state| state.frames.main().filter(|main| main.loader_id != document).map(drop));
                    timeout(BLIND_PAUSE, moved).await.ok().transpose()?;
                }
            }
        }
    };
    let outcome = timeout_at(deadline, signed_in).await.ok().transpose().map_err(|_| {
        Code::AuthRequired.error("The tab was closed or lost before you had signed in. Run the command again.")
    })?;
    call.restart_clock();
    Ok(outcome.is_some())
}

async fn look_again(call: &Call, page: &Arc<Page>, wanted: &Url, wall_at: &str) -> Result<bool> {
    pause(&page.main_frame(), Instant::now() + BLIND_PAUSE).await?;
    if !is_past(page, wanted, wall_at).await? {
        return Ok(false);
    }
    // Between two steps of signing in, a page shows no wall for a moment.
    call.restart_clock();
    call.allow(PATIENCE);
    rendering::finished(call, page).await?;
    is_past(page, wanted, wall_at).await
}

/// A sign-on service has pages that are no walls, such as one that asks for consent.
async fn is_past(page: &Arc<Page>, wanted: &Url, wall_at: &str) -> Result<bool> {
    let Ok(url) = Url::parse(&page.url()) else { return Ok(false) };
    let is_at_service = url.origin() != wanted.origin()
        && Url::parse(wall_at).is_ok_and(|wall| wall.origin() == url.origin() && !is_same_site(&wall, wanted));
    let is_on_the_way = is_at_service || (url != *wanted && wall::is_sign_in_address(&url));
    Ok(!wall::assess(page, false).await?.is_wall() && !is_on_the_way)
}

/// The wanted URL may itself have moved, to https or to `www`.
fn is_same_site(one: &Url, other: &Url) -> bool {
    let host = |url: &Url| url.host_str().map(|host| host.trim_start_matches("www.").to_owned());
    host(one) == host(other) && one.port() == other.port()
}
