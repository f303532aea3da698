//! Starts a relay that outlives its starter.
//!
//! MCP hosts end all their descendants, so a go-between starts the relay and exits at once. The relay tells the
//! starter how its start went in one line on stdout, and then lets go of that pipe.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use clap::ValueEnum;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::timeout;
use tracing::level_filters::LevelFilter;

use super::log::{self, Log};
use super::{CommandServer, Kind, Relay, StartError};
use crate::error::{Code, Result, ToolError};
use crate::machine::environment::HOME;
use crate::machine::{Home, Settings, blocking, os, release, stored};

const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Stage {
    GoBetween,
    Relay,
}

/// Returns once something holds the port: the new relay, or whoever won the race for it.
pub async fn start_detached(settings: &Settings, home: &Home) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Code::RelayUnreachable.error(format!(
            "Cannot start the relay: {cause}. See {}, or run `dev-browser-mcp relay` to watch it start.",
            home.log_file().display()
        ))
    };
    let (allow_remote, folder) = (settings.allow_remote, home.clone());
    let spawn = move || {
        let mut command = Stage::GoBetween.command(allow_remote)?;
        // A process keeps its working folder from being unmounted, and on Windows from being deleted.
        command.env(HOME, folder.path()).current_dir(folder.path());
        command.stdout(Stdio::piped()).stderr(log::open(&folder.log_file())?);
        let mut go_between = os::spawn_detached(command)?;
        let report = go_between.stdout.take().expect("stdout is piped");
        go_between.wait().map(|_| report)
    };
    let report = async {
        let mut line = String::new();
        BufReader::new(tokio::process::ChildStdout::from_std(blocking(spawn).await?)?).read_line(&mut line).await?;
        io::Result::Ok(line)
    };
    let line = timeout(PATIENCE, report).await.map_err(|_| failed(&"it hangs"))?.map_err(|error| failed(&error))?;
    serde_json::from_str(&line).map_err(|_| failed(&"it ended at once"))?
}

impl Stage {
    pub async fn run(self, settings: &Settings, commands: CommandServer) -> Result<()> {
        match self {
            Self::GoBetween => {
                let spawned = Self::Relay.command(settings.allow_remote).and_then(os::spawn_detached);
                spawned.map(drop).map_err(|error| Code::RelayUnreachable.error(error.to_string()))
            }
            Self::Relay => run_relay(settings, commands).await,
        }
    }

    fn command(self, allow_remote: bool) -> io::Result<Command> {
        let stage = self.to_possible_value().expect("no stage is skipped");
        let mut command = Command::new(release::program()?);
        command.args(["relay", "--detached", stage.get_name()]).args(allow_remote.then_some("--allow-remote"));
        command.stdin(Stdio::null());
        Ok(command)
    }
}

async fn run_relay(settings: &Settings, commands: CommandServer) -> Result<()> {
    let path = settings.home()?.log_file();
    let log = Log::at(path.clone()).map_err(|error| stored::cannot("write", &path, &error))?;
    // The runtime has one thread, so this thread's subscriber is every task's.
    let _logging = tracing::subscriber::set_default(
        tracing_subscriber::fmt()
            .with_max_level(LevelFilter::current().max(LevelFilter::INFO))
            .with_ansi(false)
            .with_writer(Arc::new(log))
            .finish(),
    );
    let opened = Relay::open(settings, Kind::Detached).await;
    let report: Result<(), &ToolError> = match &opened {
        Ok(_) | Err(StartError::PortTaken(_)) => Ok(()),
        Err(StartError::Other(error)) => Err(error),
    };
    // The starter may have gone already; others can still use this relay.
    let _ = writeln!(io::stdout(), "{}", serde_json::json!(report));
    os::release_stdout();
    let Ok(relay) = opened else { return Ok(()) };
    tracing::info!(pid = std::process::id(), port = settings.port()?, version = release::VERSION, "the relay starts");
    relay.serve(commands, os::asked_to_end()).await
}
