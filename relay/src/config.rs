//! What the relay is told by the program that runs it, and what it tells about itself.

use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

use crate::{CdpUrl, Key, SitePattern, Socket};

/// The reserved profile name of the browser that the relay's process starts.
pub const MANAGED_PROFILE: &str = "managed";

/// The `name` in [`Status`], by which a relay is told from another program on its port.
pub(crate) const PRODUCT: &str = "dev-browser-mcp";

#[derive(Clone, Debug)]
pub struct Config {
    pub key: Key,
    pub version: String,
    /// An extension that started with another [`Pairing::build`] is asked to reload.
    pub extension_build: String,
    /// How long the relay stays with no client. `None`: until `shutdown`.
    pub idle_exit: Option<Duration>,
    /// What holds for raw clients, which cannot declare anything themselves.
    pub raw_clients: Hello,
    /// The browser of raw clients that name no profile.
    pub cdp_url: Option<CdpUrl>,
    /// Where `profiles.json` is kept.
    pub home: PathBuf,
}

/// The parts of the product that live in the relay's process but are not the relay's business.
pub trait Embedder: Send + Sync {
    /// Starts the managed browser unless it is running.
    fn start_managed(&self, options: serde_json::Value) -> BoxFuture<'static, Result<(), String>>;
    /// Serves one connection made with [`crate::client::connect_commands`]. The peer has proved the key.
    fn serve_commands(&self, socket: Socket) -> BoxFuture<'static, ()>;
}

/// The content of `pairing.json` in the extension's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    /// The format of this file: [`Pairing::VERSION`].
    pub version: u32,
    pub key: Key,
    pub ports: Vec<u16>,
    pub managed: bool,
    pub build: String,
}

impl Pairing {
    pub const VERSION: u32 = 1;
}

/// What a client that holds the key says about itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Hello {
    pub app: String,
    pub profile: Option<String>,
    pub allow_domains: Vec<SitePattern>,
    pub no_site_grants: bool,
    /// It serves callers on other machines, to whom this one's loopback is closed.
    pub is_remote: bool,
    /// Lives in the relay's process, and so does not keep the relay from being idle.
    pub resident: bool,
}

/// The answer to `GET /`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub ws_endpoint: String,
    pub extension_connected: bool,
    pub mode: String,
    pub name: String,
    pub version: String,
    pub protocol: u32,
}

/// One entry of `profiles` in the answer to `Relay.status`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProfileStatus {
    pub name: String,
    pub connected: bool,
    pub default: bool,
}
