//! `dev-browser-mcp relay`.

use dev_browser_relay::client::{self, ConnectError};

use super::print;
use crate::error::{Code, Result};
use crate::machine::relay::{Kind, Relay, Stage, explain};
use crate::machine::{CommandServer, Settings, os};

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// End the running relay and its managed browser, unless a client is connected
    #[arg(long)]
    stop: bool,

    #[arg(long, hide = true)]
    detached: Option<Stage>,
}

pub async fn run(arguments: Arguments, settings: &Settings, commands: CommandServer) -> Result<()> {
    match arguments {
        Arguments { stop: true, .. } => stop(settings).await,
        Arguments { detached: Some(stage), .. } => stage.run(settings, commands).await,
        Arguments { .. } => run_in_foreground(settings, commands).await,
    }
}

async fn run_in_foreground(settings: &Settings, commands: CommandServer) -> Result<()> {
    let remedy = "Use it, end it with `dev-browser-mcp relay --stop`";
    let relay = Relay::open_alone(settings, Kind::Foreground, remedy).await?;
    // Scripts cannot ask for the managed browser, so naming it here starts it for them.
    if settings.browser.is_some() && settings.uses_managed()? {
        let started = relay.managed().clone().ensure(settings.into()).await;
        started.map_err(|message| Code::ExtensionDisconnected.error(message))?;
    }
    for address in relay.addresses() {
        print(format_args!("The relay listens at ws://{address}/cdp"));
        if !address.ip().is_loopback() {
            print(format_args!("Callers there need the token in {}", settings.home()?.token_file().display()));
        }
    }
    relay.serve(commands, os::asked_to_end()).await
}

async fn stop(settings: &Settings) -> Result<()> {
    let address = settings.local_address()?;
    let port = address.port();
    match client::ask_to_retire(address, &settings.home()?.key()?).await {
        Ok(true) => print(format_args!("The relay on port {port} has stopped.")),
        Err(ConnectError::Refused(_)) => print(format_args!("No relay runs on port {port}.")),
        Err(error) => return Err(explain(address, &error)),
        Ok(false) => {
            return Err(Code::NotPermitted.error(format!(
                "The relay on port {port} is in use. Close the agents and scripts that use it first."
            )));
        }
    }
    Ok(())
}
