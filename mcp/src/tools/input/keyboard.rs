//! `type`, `fill_form` and `press`.

use keyboard_types::NamedKey;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::ACTION;
use crate::action::{Action, Attempt, Chord, Element, Target};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result, ToolError};
use crate::tools::{About, Group, Tool, yes};

const MOST_FIELDS: usize = 200;
const MOST_KEYS: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Type {
    #[serde(flatten)]
    target: Target,
    /// The text; an option's label; `true` or `false` for a checkbox; a date as YYYY-MM-DD.
    text: String,
    /// Replace what the field holds, instead of adding to its end.
    #[serde(default = "yes")]
    clear_first: bool,
    /// Press Enter afterwards.
    #[serde(default)]
    submit: bool,
}

impl Tool for Type {
    const ABOUT: About = About {
        name: "type",
        group: Group::Core,
        description: "Set a field: text, a select or combobox option, a checkbox (true/false), a date. Replaces its content unless clearFirst is false; submit presses Enter.",
        positional: &["snapshotRef", "text"],
        ..ACTION
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        let action = Action::new(call)?;
        let input = async {
            let is_complete = action.fill(&self.target, &self.text, self.clear_first).await?;
            if self.submit { submit(&action, is_complete).await } else { Ok(()) }
        };
        action.perform(input).await
    }
}

async fn submit(action: &Action<'_>, is_complete: bool) -> Result<()> {
    if !is_complete {
        return Err(Code::NotActionable
            .error(format!("Not submitted. {} Correct it, or press Enter.", action.said().join(" "))));
    }
    if action.has_left() {
        action.say("The page moved on by itself, so Enter was not pressed.");
        return Ok(());
    }
    action.say("Pressed Enter.");
    action.press(&Chord::named(NamedKey::Enter)).await
}

#[derive(Deserialize, JsonSchema)]
pub struct FillForm {
    /// The fields, in order. Each has a target and a `value`, which is what `type` takes as `text`.
    fields: Vec<FormField>,
    /// Press Enter in the last field afterwards.
    #[serde(default)]
    submit: bool,
}

#[derive(Deserialize, JsonSchema)]
struct FormField {
    #[serde(flatten)]
    target: Target,
    value: String,
}

impl Tool for FillForm {
    const ABOUT: About = About {
        name: "fill_form",
        description: "Set several fields of any kind in one call, as type does.",
        positional: &["fields"],
        ..ACTION
    };

    fn check(&self) -> Result<()> {
        if !(1..=MOST_FIELDS).contains(&self.fields.len()) {
            return Err(Code::BadArgument.error(format!("Give from 1 to {MOST_FIELDS} fields.")));
        }
        match self.fields.iter().position(|field| !field.target.is_given()) {
            Some(index) => Err(Code::BadArgument
                .error(format!("Field {} has no target. Give snapshotRef, selector or name.", index + 1))),
            None => Ok(()),
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let action = Action::new(call)?;
        let input = async {
            let mut is_complete = true;
            for (index, FormField { target, value }) in self.fields.iter().enumerate() {
                call.restart_clock();
                let filled = if action.has_left() {
                    Err(Code::NotFound.error("The page moved on to another."))
                } else {
                    action.fill(target, value, true).await
                };
                is_complete &= filled.map_err(|error| self.failed_at(index, error, &action))?;
            }
            if self.submit { submit(&action, is_complete).await } else { Ok(()) }
        };
        let reply = action.perform(input).await?;
        let (done, count) = (action.said().len(), self.fields.len());
        Ok(if done < count {
            Reply::text(format!("Stopped at field {done} of {count}; the rest were not filled.\n{}", reply.text))
        } else {
            reply
        })
    }
}

impl FillForm {
    fn failed_at(&self, index: usize, error: ToolError, action: &Action) -> ToolError {
        let done = if index == 0 {
            "No field was filled.".to_owned()
        } else {
            format!("Done before it:\n{}", action.said().join("\n"))
        };
        let message = format!("Field {} of {}: {}\n{done}", index + 1, self.fields.len(), error.message);
        ToolError { message, ..error }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Press {
    /// A key or chord, such as `Enter` or `Control+a`, or several with spaces between. `Mod` is Command on macOS and Control elsewhere.
    key: String,
    #[serde(flatten)]
    target: Target,
}

impl Press {
    fn chords(&self) -> Result<Vec<Chord>> {
        let spelled = self.key.replace(" + ", "+");
        let names: Vec<_> = if spelled == " " { vec!["Space"] } else { spelled.split_whitespace().collect() };
        if !(1..=MOST_KEYS).contains(&names.len()) {
            return Err(
                Code::BadArgument.error(format!("Give from 1 to {MOST_KEYS} keys, such as Enter or Control+a."))
            );
        }
        names.into_iter().map(str::parse).collect()
    }
}

impl Tool for Press {
    const ABOUT: About = About {
        name: "press",
        description: "Press keys, such as \"Escape\", \"Control+a\" or \"Tab Tab Enter\", in a target or where the focus is.",
        positional: &["key"],
        ..ACTION
    };

    fn check(&self) -> Result<()> {
        self.chords().map(drop)
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let action = Action::new(call)?;
        let input = async {
            if self.target.is_given() {
                let focus = |element: Element| async move {
                    Ok(match element.call::<Attempt<String>>("focus", json!({})).await? {
                        Attempt::Ready(_) => Attempt::Ready(element.frame),
                        Attempt::Wait(reason) => Attempt::Wait(reason),
                    })
                };
                action.await_focus(&self.target.when_ready(call, focus).await?).await?;
            }
            let (frame, before) = action.focus().await?;
            action.prepare(&frame).await?;
            action.hold_file_chooser();
            let keys = if before.is_secret { "the keys" } else { self.key.trim() };
            action.say(format!("Pressed {keys} in {}.", before.label.as_deref().unwrap_or("the page")));
            let chords = self.chords()?;
            for (index, chord) in chords.iter().enumerate() {
                if action.has_left() {
                    action.say(format!("The page moved on, so the last {} were not sent.", chords.len() - index));
                    break;
                }
                action.press(chord).await?;
                action.settle().await?;
            }
            if let Ok(Some((_, after))) = action.unless_leaving(&frame, action.focus()).await
                && let Some(label) = after.label.filter(|label| Some(label) != before.label.as_ref())
            {
                action.say(format!("The focus is on {label}."));
                action.changed_something();
            }
            Ok(())
        };
        action.perform(input).await
    }
}
