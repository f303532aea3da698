//! The command line.

mod policy;
mod run_tool;
mod tool_command;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::agent::Options;
use crate::error::Result;
use crate::machine::{self, Settings};
use crate::serve::{host, http::Remote, stdio};
use crate::tools;

/// Lets AI agents and CDP scripts drive the Chrome you are already logged in to.
///
/// With no command, it is an MCP server on stdin and stdout.
#[derive(Parser)]
#[command(name = "dev-browser-mcp", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    options: Options,
    /// Take sites and guards from this JSON file, besides the flags
    #[arg(long, global = true, value_name = "FILE", help_heading = "Guards")]
    policy: Option<std::path::PathBuf>,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Machine(machine::Command),
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the reference of all tools as Markdown
    #[command(hide = true)]
    ToolReference,
}

pub(crate) fn command() -> clap::Command {
    Cli::command().subcommands(tools::all().map(tool_command::build))
}

pub async fn run() -> Result<ExitCode> {
    let mut matches = command().get_matches();
    let called =
        matches.subcommand_name().and_then(tools::find).zip(matches.subcommand().map(|(_, given)| given.clone()));
    if called.is_some() {
        matches.remove_subcommand();
    }
    let Cli { command: chosen, mut settings, mut options, policy, remote } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Some(path) = policy {
        policy::apply(&path, &mut settings, &mut options)?;
    }
    if let Some((tool, given)) = called {
        run_tool::run(tool, tool_command::arguments(tool, &given)?, settings, options).await?;
        return Ok(ExitCode::SUCCESS);
    }
    match chosen {
        None if remote.is_wanted() => remote.run(settings, options).await?,
        None => stdio::serve(settings, options).await,
        Some(Command::Machine(chosen)) => return chosen.run(settings, host::command_server()).await,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "dev-browser-mcp", &mut script);
            print(&script);
        }
        Some(Command::ToolReference) => print(tools::reference::markdown().as_bytes()),
    }
    Ok(ExitCode::SUCCESS)
}

/// A closed pipe, as behind `head`, is no failure.
fn print(bytes: &[u8]) {
    let _ = std::io::stdout().write_all(bytes);
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_tool_argument_clashes_with_a_flag() {
        super::command().debug_assert();
    }
}
