//! Turning a run into a test.

mod gif;
mod operations;
mod playwright;
mod recorder;
mod steps;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::recorder::catch_up;
use self::recorder::{Recorder, Recording};
use super::{About, Definition, Effect, Group, PageUse, Tool};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::page::Watchers;
use crate::redact::{self, redacted};
use crate::text::{filled, plural};

pub const TOOLS: &[Definition] = &[Definition::of::<Record>()];

pub const WATCHERS: Watchers = &[&Recorder];

#[derive(Deserialize, JsonSchema)]
pub struct Record {
    /// `start` discards the page's earlier recording. `export` also stops.
    action: Command,
    /// What to export. Left out, it is `playwright`.
    format: Option<Format>,
    /// The file's name in the output folder.
    output: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Command {
    Start,
    Stop,
    Export,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Playwright,
    Batch,
    Gif,
}

impl Tool for Record {
    const ABOUT: About = About {
        name: "record",
        group: Group::All,
        description: "Record what you or the user do in a page, and export it as a Playwright test, batch operations or a GIF.",
        effect: Effect::Reads,
        page: PageUse::Existing,
        timeout_ms: None,
        positional: &["action", "format"],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        if self.action == Command::Start {
            recorder::start(&page).await?;
            return Ok(Reply::text("Recording this page. Act, or let the user act, then call record with export."));
        }
        let recording = recorder::stop(&page).await?;
        let summary = format!("Recorded {}.", plural(recording.steps.len(), "step"));
        let gaps = recording.gaps.iter().map(|gap| format!(" {gap}")).collect::<String>();
        if self.action == Command::Stop {
            return Ok(Reply::text(format!("{summary}{gaps} Call record with export.")));
        }
        Ok(Reply::text(format!("{summary}{gaps} {}", self.export(call, recording).await?)).capped("The file is whole."))
    }
}

impl Record {
    async fn export(&self, call: &Call, recording: Recording) -> Result<String> {
        let workspace = &call.agent.workspace;
        let named = filled(&self.output).map(|name| workspace.output_path(name)).transpose()?;
        let variables = steps::secret_variables(&recording.steps);
        let safe = |text| redacted(call.agent.memory.secrets.mask(text));
        let (extension, text, bytes) = match self.format.unwrap_or(Format::Playwright) {
            Format::Playwright => ("spec.js", safe(playwright::test(&recording.steps)), None),
            Format::Batch => ("json", safe(operations::list(&recording.steps)), None),
            Format::Gif if redact::is_active() => {
                return Err(Code::NotPermitted.error("A GIF cannot be redacted. Export another format."));
            }
            Format::Gif => ("gif", String::new(), Some(gif::animate(recording.pictures).await?)),
        };
        let content = bytes.as_deref().unwrap_or(text.as_bytes());
        let path = match named {
            Some(path) => workspace.save(&path, content).map(|()| path)?,
            None => workspace.save_new("recording", extension, content)?,
        };
        let needs = if variables.is_empty() || bytes.is_some() {
            String::new()
        } else {
            format!("\nIt needs {} in the environment.", variables.join(", "))
        };
        Ok(format!("Saved to {}{needs}\n{text}", workspace.shown(&path)).trim_end().to_owned())
    }
}
