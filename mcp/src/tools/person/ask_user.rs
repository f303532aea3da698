//! Handing a page to the person, for what only they can do.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::timeout;

use super::extension::{Outcome, Question};
use super::pointing::{Pointer, Pointing};
use crate::agent::{Call, Reply};
use crate::browser::consent;
use crate::error::{Code, Result, ToolError};
use crate::page::Page;
use crate::snapshot;
use crate::text::short_url;
use crate::tools::{About, Effect, Group, PageUse, Tool};

const MAX_MESSAGE_CHARS: usize = 500;
/// The answer must reach the agent even if the page cannot be shown.
const LOOKING_TIME: Duration = Duration::from_secs(10);

#[derive(Deserialize, JsonSchema)]
pub struct AskUser {
    /// What the user is to do, in up to 500 characters.
    message: String,
    /// Have them click an element, and return its ref, selector and picture.
    #[serde(default)]
    point: bool,
}

impl Tool for AskUser {
    const ABOUT: About = About {
        name: "ask_user",
        group: Group::Default,
        description: "Show the user the page and wait while they sign in, pass 2FA or a CAPTCHA, or point at an element.",
        effect: Effect::Browses,
        page: PageUse::Unblockable,
        timeout_ms: Some(300_000),
        positional: &["message"],
    };

    fn check(&self) -> Result<()> {
        if (1..=MAX_MESSAGE_CHARS).contains(&self.message.trim().chars().count()) {
            return Ok(());
        }
        Err(Code::BadArgument.error(format!("Say what the user is to do, in 1 to {MAX_MESSAGE_CHARS} characters.")))
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        if self.point { self.have_pointed(call).await } else { self.have_done(call).await }
    }
}

impl AskUser {
    async fn have_done(&self, call: &Call) -> Result<Reply> {
        let question = Question::put(call, self.message.trim(), false).await?;
        call.waiting_for("the user to press Done");
        let outcome = question.outcome(call.patience()).await?.ok_or_else(|| {
            Code::Timeout.error("The user has not answered yet. Call ask_user with the same message to wait on.")
        })?;
        call.allow(LOOKING_TIME);
        // Should the link be lost just now, the answer still counts.
        _ = question.withdraw().await;
        if let Outcome::Declined = outcome {
            return Err(declined());
        }
        let page = call.page()?;
        let look = async {
            until_readable(&page).await?;
            snapshot::opening(&page).await.map(|opening| opening.text)
        };
        let view = match timeout(LOOKING_TIME, look).await {
            Ok(Ok(opening)) => opening,
            Ok(Err(error)) => format!("It cannot be shown: {}", error.message),
            Err(_) => "It does not respond yet.".to_owned(),
        };
        Ok(Reply::text(format!("The user pressed Done. The page is at {}\n{view}", short_url(&page.url()))))
    }

    async fn have_pointed(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        until_readable(&page).await?;
        consent::to_read_page(call).await?;
        let question = Question::put(call, self.message.trim(), true).await?;
        let pointing = Pointing::start(&page).await?;
        call.waiting_for("the user to point at an element");
        let pointer = tokio::select! {
            outcome = question.outcome(call.patience()) => match outcome? {
                Some(_) => Pointer::Cancelled,
                None => return Err(Code::Timeout.error("The user has not pointed at anything. Call ask_user again.")),
            },
            pointer = pointing.result() => pointer?,
        };
        call.commit();
        call.allow(LOOKING_TIME);
        drop(pointing);
        match (question.withdraw().await?, pointer) {
            (_, Pointer::Cancelled) => Err(declined()),
            (true, Pointer::At(node)) => node.show(call).await,
            (false, _) => Err(Code::NotPermitted.error("The click may not have been the user's. Call ask_user again.")),
        }
    }
}

async fn until_readable(page: &Page) -> Result<()> {
    page.until(|state| match &state.dialog {
        Some(dialog) => Some(Err(dialog.error())),
        None => state.frames.is_known.then_some(Ok(())),
    })
    .await?
}

fn declined() -> ToolError {
    Code::NotPermitted.error("The user declined. Find another way, or ask them in the conversation.")
}
