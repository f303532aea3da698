//! The ways in to the tools: MCP, and the lasting host behind the subcommands.

mod clients;
pub mod host;
pub mod http;
mod mcp;
pub mod stdio;

use std::time::Duration;

use crate::agent::Progress;

/// Runs a call, handing `report` what it waits for whenever `interval` passes.
async fn with_heartbeat<T, F: Future>(
    call: impl Future<Output = T>,
    progress: &Progress,
    interval: Duration,
    mut report: impl FnMut(String) -> F,
) -> T {
    let beat = async {
        loop {
            tokio::time::sleep(interval).await;
            report(format!("Waiting for {}", progress.step())).await;
        }
    };
    tokio::select! {
        biased;
        result = call => result,
        never = beat => never,
    }
}
