//! Hands one call to the tool host and prints the answer.

use std::io::IsTerminal;

use futures_util::{SinkExt, StreamExt};
use indicatif::ProgressBar;
use serde_json::{Map, Value};
use tokio_tungstenite::tungstenite::Message;

use crate::agent::Options;
use crate::error::{Code, Result};
use crate::machine::{Launcher, Settings};
use crate::serve::host::{self, Request, Update};
use crate::tools::{Definition, Effect};

pub async fn run(
    tool: &Definition,
    arguments: Map<String, Value>,
    settings: Settings,
    mut options: Options,
) -> Result<()> {
    // A mistyped command starts neither relay nor browser.
    let effect = tool.parse(arguments.clone())?.tool.effect();
    // The default group exists to save a model's tokens, which a shell does not pay.
    if options.tools.is_empty() {
        options.tools.push("all".into());
    }
    let folder = std::env::current_dir().map_err(|error| {
        Code::BadArgument.error(format!("The working folder cannot be read: {error}. Change to another."))
    })?;
    let launcher = Launcher::new(settings.clone(), host::command_server());
    let is_interactive = std::io::stderr().is_terminal();
    let request = Request { tool: tool.about.name.into(), arguments, folder, settings, options, is_interactive };
    let request = serde_json::to_string(&request)
        .map_err(|error| Code::BadArgument.error(format!("{error}. Use another folder.")))?;

    let mut answer = exchange(&launcher, &request).await?;
    if answer.is_none() && effect == Effect::Reads {
        answer = exchange(&launcher, &request).await?;
    }
    let text = answer.ok_or_else(|| {
        Code::OutcomeUnknown.error(
            "The relay ended during the command, which may have taken effect. Look at the page before you repeat it.",
        )
    })?;
    super::print((text + "\n").as_bytes());
    Ok(())
}

/// None if the relay went away before it answered.
async fn exchange(launcher: &Launcher, request: &str) -> Result<Option<String>> {
    let mut socket = launcher.connect_commands().await?;
    if socket.send(Message::text(request)).await.is_err() {
        return Ok(None);
    }
    // Draws only on a terminal.
    let spinner = ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
    while let Some(Ok(message)) = socket.next().await {
        match serde_json::from_slice(&message.into_data()) {
            Ok(Update::Waiting(step)) => {
                spinner.set_message(step);
                spinner.tick();
            }
            Ok(Update::Done(result)) => return result.map(Some),
            Err(_) => {}
        }
    }
    Ok(None)
}
