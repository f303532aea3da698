//! Sockets: HTTP, the WebSocket upgrades, and the pumps between them and the router.

use std::io;
use std::sync::Arc;

use tokio::net::TcpListener;

use crate::{Config, Embedder};

/// Serves until `shutdown` completes, the relay has been idle for `config.idle_exit`, or it is asked to retire.
pub async fn serve(
    _listener: TcpListener,
    _config: Config,
    _embedder: Arc<dyn Embedder>,
    _shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    Err(io::Error::other("the relay's server is not written yet"))
}
