//! `--http`: MCP over Streamable HTTP, on loopback and behind a key.

mod access;
mod tunnel;

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Empty};
use hyper::body::Incoming;
use hyper::{Request, Response};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use self::access::{Access, RemoteKey};
use self::tunnel::Tunnel;
use super::clients::Clients;
use super::mcp::Server;
use crate::agent::Options;
use crate::error::{Code, Result};
use crate::machine::Settings;

/// A conversation may rest overnight and go on with the same page.
const SESSION_LIFE: Duration = Duration::from_secs(24 * 3600);

#[derive(clap::Args)]
#[command(next_help_heading = "Remote use")]
pub struct Remote {
    /// Serve MCP over HTTP on loopback, behind a key, instead of on stdio
    #[arg(long)]
    http: bool,

    /// The port for --http; 0 takes a free one [default: 9333]
    #[arg(long, value_name = "PORT")]
    http_port: Option<u16>,

    /// Like --http, and reachable from the internet through cloudflared
    #[arg(long)]
    tunnel: bool,

    /// Replace the key of --http and --tunnel. The old one stops working at once
    #[arg(long)]
    rotate_remote_key: bool,
}

const DEFAULT_PORT: u16 = 9333;

impl Remote {
    pub fn is_wanted(&self) -> bool {
        self.serves() || self.rotate_remote_key
    }

    fn serves(&self) -> bool {
        self.http || self.tunnel || self.http_port.is_some()
    }

    pub async fn run(self, settings: Settings, options: Options) -> Result<()> {
        let key = RemoteKey::of(&settings.home()?);
        if self.rotate_remote_key {
            key.rotate()?;
            if !self.serves() {
                println!("The remote key is replaced. Start with --http or --tunnel to see the new URL.");
                return Ok(());
            }
        }
        let token = key.token()?;
        let port = self.http_port.unwrap_or(DEFAULT_PORT);
        let unusable = |error| {
            Code::BadArgument.error(format!("Cannot listen on port {port}: {error}. Pass another with --http-port."))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(unusable)?;
        let local = format!("http://{}", listener.local_addr().map_err(unusable)?);
        let serve = async {
            let mut tunnel = if self.tunnel { Some(Tunnel::open(&local).await?) } else { None };
            let base = tunnel.as_ref().map_or(local.clone(), |tunnel| format!("https://{}", tunnel.host));
            println!("{base}/mcp/{token}");
            eprintln!(
                "Whoever has this URL can drive the browser. The key may also go in `Authorization: Bearer` to {base}/mcp."
            );
            let access = Access { key, public_host: tunnel.as_ref().map(|tunnel| tunnel.host.clone()) };
            let accepting = accept(listener, access, Clients::new(settings, options, self.tunnel));
            match &mut tunnel {
                Some(tunnel) => {
                    tokio::select! { never = accepting => match never {}, error = tunnel.closed() => Err(error) }
                }
                None => match accepting.await {},
            }
        };
        // Leaving this way, and not by the signal's default, takes cloudflared along.
        tokio::select! {
            result = serve => result,
            () = crate::machine::asked_to_end() => Ok(()),
        }
    }
}

async fn accept(listener: TcpListener, access: Access, clients: Arc<Clients>) -> Infallible {
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(SESSION_LIFE);
    // `Access` checks Host and Origin, together with the key.
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts();
    let service = StreamableHttpService::new(move || Ok(Server::new(clients.clone())), Arc::new(sessions), config);
    let shared = Arc::new((access, service));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file handles, most likely; others will be closed.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let shared = shared.clone();
        let answer = hyper::service::service_fn(move |request: Request<Incoming>| {
            let shared = shared.clone();
            async move {
                let (access, service) = &*shared;
                match access.refusal(&request) {
                    Some(status) => Response::builder().status(status).body(Empty::new().boxed()),
                    None => Ok(service.handle(request).await),
                }
            }
        });
        tokio::spawn(
            hyper::server::conn::http1::Builder::new()
                .timer(TokioTimer::new())
                .serve_connection(TokioIo::new(stream), answer),
        );
    }
}
