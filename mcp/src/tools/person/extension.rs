//! Requests to the extension itself, which keeps the questions and the proxy. `OwnRequest` in
//! `extension/src/link/protocol.ts` is the other half.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::agent::Call;
use crate::cdp::{Connection, Ignored};
use crate::error::Result;

const METHOD: &str = "Relay.extension";
/// If this process dies, the extension learns within this time that nobody is waiting.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "op", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request<'a> {
    Ask { message: &'a str, point: bool, wait_ms: u128 },
    Leave { id: &'a str },
    Withdraw { id: &'a str },
    Proxy,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Done,
    Declined,
}

#[derive(Deserialize)]
struct Standing {
    id: String,
    outcome: Option<Outcome>,
}

/// A question that stands in the user's browser.
pub struct Question<'a> {
    connection: Arc<Connection>,
    target_id: String,
    message: &'a str,
    point: bool,
    id: String,
}

impl<'a> Question<'a> {
    /// Takes up the same question if an earlier call left it standing.
    pub async fn put(call: &Call, message: &'a str, point: bool) -> Result<Self> {
        let page = call.page()?;
        let connection = page.session()?.connection().clone();
        let mut question = Self { connection, target_id: page.target_id.clone(), message, point, id: String::new() };
        question.id = question.ask(Duration::ZERO).await?.id;
        Ok(question)
    }

    /// `None` if there is no answer by `patience`.
    pub async fn outcome(&self, patience: Instant) -> Result<Option<Outcome>> {
        loop {
            let left = patience.saturating_duration_since(Instant::now());
            let Standing { id, outcome } = self.ask(left.min(LONGEST_WAIT)).await?;
            if id != self.id {
                // The extension has restarted. Its new question is taken up when the call runs again.
                return Err(crate::error::ToolError::session_ended());
            }
            if outcome.is_some() || left <= LONGEST_WAIT {
                return Ok(outcome);
            }
        }
    }

    /// Returns whether it had stood all along, which keeps every client's input out of the tab.
    pub async fn withdraw(&self) -> Result<bool> {
        #[derive(Deserialize)]
        struct Withdrawn {
            stood: bool,
        }
        let params = json!({ "request": Request::Withdraw { id: &self.id } });
        Ok(self.connection.send::<Withdrawn>(METHOD, params).await?.stood)
    }

    async fn ask(&self, wait: Duration) -> Result<Standing> {
        let request = Request::Ask { message: self.message, point: self.point, wait_ms: wait.as_millis() };
        self.connection.send(METHOD, json!({ "targetId": self.target_id, "request": request })).await
    }
}

impl Drop for Question<'_> {
    /// The person may be halfway through signing in, so that question stays. Pointing ends with its call.
    fn drop(&mut self) {
        let id = &self.id;
        let request = if self.point { Request::Withdraw { id } } else { Request::Leave { id } };
        drop(self.connection.send::<Ignored>(METHOD, json!({ "request": request })));
    }
}

/// The profile's proxy without its credentials, and the address that sites see.
pub async fn proxy(call: &Call) -> Result<Value> {
    call.agent.browser.send(METHOD, json!({ "request": Request::Proxy })).await
}
