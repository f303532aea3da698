//! Sockets: HTTP, the WebSocket upgrades, and the pumps between them and the router.

mod clients;
mod direct;
mod endpoints;
mod extension;
mod files;
mod http;
mod hub;
mod pump;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_all;
use hub::Hub;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use crate::router::Router;
use crate::{Config, Embedder};

/// Accepting fails when descriptors run out, which only time mends.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(50);

/// Serves until `shutdown` completes, the relay has been idle for `config.idle_exit`, or it is asked to retire.
/// The listeners share one port, and the first is the one that `GET /` names.
pub async fn serve_on(
    listeners: Vec<TcpListener>,
    config: Config,
    embedder: Arc<dyn Embedder>,
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    let bound = listeners.first().ok_or_else(|| io::Error::other("there is nothing to listen on"))?.local_addr()?;
    let reachable =
        if bound.ip().is_unspecified() { SocketAddr::from((Ipv4Addr::LOCALHOST, bound.port())) } else { bound };
    let router = Router::new(config.version.clone(), reachable, files::load_profiles(&config.home).await?);
    let (retire, mut retire_requests) = mpsc::unbounded_channel();
    let hub = Arc::new(Hub::new(router, config, embedder, bound, retire));
    let (mut shutdown, mut idle) = (pin!(shutdown), pin!(hub.idle_for_long()));
    let successor = loop {
        tokio::select! {
            (accepted, at, _) = select_all(listeners.iter().map(|listener| Box::pin(listener.accept()))) => match accepted {
                Ok((stream, _)) => {
                    let bound_to_loopback = listeners[at].local_addr().is_ok_and(|bound| bound.ip().is_loopback());
                    hub.spawn(http::serve_connection(hub.clone(), stream, bound_to_loopback));
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(ACCEPT_BACKOFF).await;
                }
            },
            Some(successor) = retire_requests.recv() => break Some(successor),
            () = &mut idle => break None,
            () = &mut shutdown => break None,
        }
    };
    drop(listeners);
    hub.stop().await;
    if let Some(successor) = successor {
        clients::answer_retirement(successor, true).await;
    }
    Ok(())
}
