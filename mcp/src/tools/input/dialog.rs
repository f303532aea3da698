//! `dialog`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::timeout;

use crate::action::Action;
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::page::DialogAnswer;
use crate::tools::{About, Effect, Group, PageUse, Tool};

/// A page that we have just attached to tells of its dialog a moment later.
const DISCOVERY: Duration = Duration::from_secs(2);

#[derive(Deserialize, JsonSchema)]
pub struct Dialog {
    /// The answer. `ask` ends a standing one.
    action: Answer,
    /// What to enter in a prompt.
    text: Option<String>,
    /// Also give this answer to the page's later dialogs.
    #[serde(default)]
    always: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Accept,
    Dismiss,
    Ask,
}

impl Tool for Dialog {
    const ABOUT: About = About {
        name: "dialog",
        group: Group::Default,
        description: "Answer the open alert, confirm, prompt or leave-page dialog. always also answers later ones, until ask.",
        effect: Effect::Acts,
        page: PageUse::JumpsQueue,
        timeout_ms: None,
        positional: &["action", "text"],
    };

    fn effect(&self) -> Effect {
        if self.action == Answer::Accept { Effect::Acts } else { Effect::Browses }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        if self.action == Answer::Ask {
            page.update(|state| state.standing_answer = None);
            return Ok(Reply::text("Later dialogs wait for an answer."));
        }
        let known = page.until(|state| (state.frames.is_known || state.dialog.is_some()).then_some(()));
        timeout(DISCOVERY, known).await.unwrap_or(Ok(()))?;
        let answer = DialogAnswer { accept: self.action == Answer::Accept, text: self.text.clone() };
        let standing = self.always.then(|| format!("Later dialogs of this page are {}.", answer.verb().to_lowercase()));
        let dialog = page.update(|state| {
            if self.always {
                state.standing_answer = Some(answer.clone());
            }
            state.dialog.take()
        });
        let Some(dialog) = dialog else {
            return standing
                .map(Reply::text)
                .ok_or_else(|| Code::NotFound.error("No dialog is open. Pass always to answer later ones."));
        };
        let action = Action::new(call)?;
        action.say(format!("{} {dialog}.", answer.verb()));
        standing.into_iter().for_each(|line| action.say(line));
        action.perform(action.answer(&dialog, &answer)).await
    }
}
