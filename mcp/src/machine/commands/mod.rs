//! The subcommands that are about the machine rather than a page.

mod entry;
mod relay;
mod setup;

use std::io::{self, Write};
use std::process::ExitCode;

use super::{CommandServer, Settings};
use crate::error::Result;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Write the extension for your own Chrome, and show how to load it
    Setup,
    /// Run the relay alone, in the foreground
    Relay(relay::Arguments),
}

impl Command {
    pub async fn run(self, settings: Settings, commands: CommandServer) -> Result<ExitCode> {
        match self {
            Self::Setup => setup::run(&settings).await?,
            Self::Relay(arguments) => relay::run(arguments, &settings, commands).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: impl std::fmt::Display) {
    let _ = writeln!(io::stdout(), "{text}");
}
