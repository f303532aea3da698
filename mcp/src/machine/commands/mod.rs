//! The subcommands that are about the machine rather than a page.

mod doctor;
mod entry;
mod install;
mod relay;
mod setup;

use std::io::{self, Write};
use std::process::ExitCode;

use entry::server_flags;

use super::{CommandServer, Settings};
use crate::error::Result;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Write the extension for your own Chrome, and show how to load it
    Setup {
        /// Print a code to paste into the extension's options, for a Chrome that cannot load this machine's folder
        #[arg(long)]
        code: bool,
    },
    /// Add the server, with the flags given here, to an MCP client's configuration
    Install(install::Arguments),
    /// Check each link from port to tab, and name the broken one; changes nothing
    Doctor(doctor::Arguments),
    /// Run the relay alone, in the foreground
    Relay(relay::Arguments),
}

impl Command {
    pub async fn run(self, settings: Settings, commands: CommandServer) -> Result<ExitCode> {
        match self {
            Self::Setup { code: true } => setup::print_code(&settings)?,
            Self::Setup { code: false } => setup::run(&settings, server_flags()?).await?,
            Self::Install(arguments) => install::run(arguments, &settings, server_flags()?)?,
            Self::Doctor(arguments) => return Ok(doctor::run(arguments, &settings).await),
            Self::Relay(arguments) => relay::run(arguments, &settings, commands).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: impl std::fmt::Display) {
    let _ = writeln!(io::stdout(), "{text}");
}
