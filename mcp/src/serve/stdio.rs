//! MCP on stdin and stdout, until stdin closes.

use std::io::BufRead;

use rmcp::ServiceExt;
use tokio::io::AsyncWriteExt;
use tokio::sync::oneshot;

use super::clients::Clients;
use super::mcp::Server;
use crate::agent::Options;
use crate::machine::Settings;

const PIPE_BYTES: usize = 1 << 16;

pub async fn serve(settings: Settings, options: Options) {
    let server = Server::new(Clients::new(settings, options, false));

    let (input, mut feed) = tokio::io::duplex(PIPE_BYTES);
    let (closing, closed) = oneshot::channel::<()>();
    let runtime = tokio::runtime::Handle::current();
    std::thread::spawn(move || {
        let _closing = closing;
        let mut stdin = std::io::stdin().lock();
        while let Ok(bytes @ [_, ..]) = stdin.fill_buf() {
            let length = bytes.len();
            if runtime.block_on(feed.write_all(bytes)).is_err() {
                break;
            }
            stdin.consume(length);
        }
    });

    let run = async {
        match server.serve((input, tokio::io::stdout())).await {
            Ok(running) => drop(running.waiting().await),
            Err(error) => tracing::warn!(%error, "the MCP client did not initialise"),
        }
    };
    // Requests that came with the end of input get a moment to be answered; a long call does not keep us alive.
    let abandoned = async {
        let _ = closed.await;
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    };
    tokio::select! {
        () = run => {}
        () = abandoned => {}
    }
}
