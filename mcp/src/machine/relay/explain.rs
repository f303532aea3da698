//! What to tell a person whose port does not lead to their relay.

use std::net::SocketAddr;

use dev_browser_relay::client::{self, ConnectError, Probe};

use crate::error::{Code, ToolError};

const ANOTHER_PORT: &str = "set PORT to a free port";

pub fn explain(address: SocketAddr, error: &ConnectError) -> ToolError {
    let port = address.port();
    Code::RelayUnreachable.error(match error {
        ConnectError::Refused(_) => format!(
            "No relay answers at {address}. Run `dev-browser-mcp relay`, or unset RELAY_MODE so that one starts by itself."
        ),
        ConnectError::Stranger { description } => {
            format!("Port {port} is held by {description}. Close that program, or {ANOTHER_PORT}.")
        }
        ConnectError::TurnedAway { reason } => format!(
            "The relay on port {port} turned this client away: {}. For a relay of your own, {ANOTHER_PORT}.",
            reason.trim_end_matches('.')
        ),
        ConnectError::OtherKey => format!(
            "The relay on port {port} has another key. Use the DEV_BROWSER_HOME that it was started with, end its \
             process, or {ANOTHER_PORT}."
        ),
        ConnectError::OtherProtocol { .. } => format!(
            "Port {port} has a relay of another release: {error}. Close the agents that use it and run \
             `dev-browser-mcp relay --stop`, or {ANOTHER_PORT}."
        ),
    })
}

/// Why listening at `address` failed. `remedy` is for the case that a relay is there already.
pub async fn who_holds(address: SocketAddr, remedy: &str) -> ToolError {
    let description = match client::probe(address).await {
        Probe::Relay(_) => {
            let port = address.port();
            return Code::RelayUnreachable
                .error(format!("A relay already runs on port {port}. {remedy}, or {ANOTHER_PORT}."));
        }
        Probe::Stranger { description } => description,
        Probe::Nothing => "another program".to_owned(),
    };
    explain(address, &ConnectError::Stranger { description })
}
