//! The relay as a process on this machine: in the foreground, detached, or inside an MCP server.

mod detach;
mod explain;
mod log;
mod record;

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

pub use detach::{Stage, start_detached};
use dev_browser_relay::{Config, Embedder, Hello, Socket};
pub use explain::explain;
use futures_util::future::BoxFuture;
pub use record::{Kind, Record};
use tokio::net::TcpListener;

use super::extension::{self, NewerFiles};
use super::managed::{ManagedBrowser, Options};
use super::release::VERSION;
use super::settings::{LOOPBACK, Settings};
use super::{blocking, stored};
use crate::error::{Code, Result, ToolError};

/// Serves one subcommand's connection with the lasting tool host.
pub type CommandServer = Arc<dyn Fn(Socket) -> BoxFuture<'static, ()> + Send + Sync>;

const IDLE_EXIT: Duration = Duration::from_secs(10 * 60);

enum StartError {
    PortTaken(SocketAddr),
    Other(ToolError),
}

impl From<ToolError> for StartError {
    fn from(error: ToolError) -> Self {
        Self::Other(error)
    }
}

/// A relay that holds its port and has yet to answer.
pub struct Relay {
    listeners: Vec<TcpListener>,
    config: Config,
    managed: Arc<ManagedBrowser>,
    own_options: Options,
}

impl Relay {
    /// Fails unless the port is free. `remedy` is for the case that a relay holds it.
    pub async fn open_alone(settings: &Settings, kind: Kind, remedy: &str) -> Result<Self> {
        match Self::open(settings, kind).await {
            Ok(relay) => Ok(relay),
            Err(StartError::Other(error)) => Err(error),
            Err(StartError::PortTaken(address)) => Err(explain::who_holds(address, remedy).await),
        }
    }

    /// The port comes first, so that the losers of a race for it touch no file.
    async fn open(settings: &Settings, kind: Kind) -> Result<Self, StartError> {
        let port = settings.port()?;
        let listeners = listen(settings.host().await?, port).await?;
        let settings = settings.clone();
        blocking(move || {
            let home = settings.home()?;
            let key = home.key()?;
            let build = match home.is_set_up() {
                true => extension::write_own(&home, &key, port, NewerFiles::Keep)?,
                false => extension::build(),
            };
            stored::write_bytes(&home.token_file(), key.token().as_bytes())?;
            Record::write(&home, port, kind)?;
            let own_options = Options::from(&settings);
            let config = Config {
                key: key.clone(),
                version: VERSION.to_owned(),
                extension_build: build.clone(),
                idle_exit: (kind == Kind::Detached).then_some(IDLE_EXIT),
                // A server's flags are for that server, not for the scripts that use its relay.
                raw_clients: if kind == Kind::Foreground { settings.reach() } else { Hello::default() },
                cdp_url: settings.cdp_url.filter(|_| kind == Kind::Foreground),
                home: home.path().to_owned(),
            };
            Ok(Self { listeners, config, own_options, managed: Arc::new(ManagedBrowser::new(home, key, port, build)) })
        })
        .await
    }

    pub fn addresses(&self) -> impl Iterator<Item = SocketAddr> {
        self.listeners.iter().filter_map(|listener| listener.local_addr().ok())
    }

    pub fn managed(&self) -> &Arc<ManagedBrowser> {
        &self.managed
    }

    pub async fn serve(self, commands: CommandServer, shutdown: impl Future<Output = ()>) -> Result<()> {
        let embedder = Arc::new(Residents { managed: self.managed.clone(), own_options: self.own_options, commands });
        let served = dev_browser_relay::serve_on(self.listeners, self.config, embedder, shutdown).await;
        self.managed.close().await;
        served.map_err(|error| Code::RelayUnreachable.error(format!("The relay stopped: {error}. Start it again.")))
    }
}

/// Listens on `host`, and on the address that the extension dials.
async fn listen(host: IpAddr, port: u16) -> Result<Vec<TcpListener>, StartError> {
    let local = SocketAddr::new(LOOPBACK, port);
    let bind = async |ip| {
        TcpListener::bind((ip, port)).await.map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => StartError::PortTaken(local),
            _ => StartError::Other(Code::RelayUnreachable.error(format!(
                "Cannot listen on {}: {error}. Set HOST and PORT to an address that this user may listen on.",
                SocketAddr::new(ip, port)
            ))),
        })
    };
    let mut listeners = vec![bind(host).await?];
    if host != LOOPBACK {
        match bind(LOOPBACK).await {
            Ok(listener) => listeners.insert(0, listener),
            // The first listener covers it.
            Err(StartError::PortTaken(_)) if host.is_unspecified() => {}
            Err(error) => return Err(error),
        }
    }
    Ok(listeners)
}

struct Residents {
    managed: Arc<ManagedBrowser>,
    /// For a script, which has no settings to send.
    own_options: Options,
    commands: CommandServer,
}

impl Embedder for Residents {
    fn start_managed(&self, options: serde_json::Value) -> BoxFuture<'static, Result<(), String>> {
        let managed = self.managed.clone();
        let options = serde_json::from_value(options).map(|sent: Option<_>| sent.unwrap_or(self.own_options.clone()));
        Box::pin(async move { managed.ensure(options.map_err(|error| error.to_string())?).await })
    }

    fn serve_commands(&self, socket: Socket) -> BoxFuture<'static, ()> {
        (self.commands)(socket)
    }
}
