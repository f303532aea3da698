use std::process::ExitCode;

use tracing::Level;

fn main() -> ExitCode {
    let level = std::env::var("DEV_BROWSER_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Level::WARN);
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_ansi(false).with_max_level(level).init();
    // One thread: the work is waiting on sockets, and a hop between threads costs more than a message does.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("the runtime starts");
    let result = runtime.block_on(dev_browser_mcp::cli::run());
    runtime.shutdown_background();
    result.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}
