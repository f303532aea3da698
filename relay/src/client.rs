//! How a program that holds the key finds the relay and connects to it.
//!
//! The mutual proof costs no round trip of its own: the upgrade request carries the caller's challenge, the
//! response carries the relay's proof and challenge, and the caller's first message carries its proof.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Empty, Limited};
use hyper::header::HOST;
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message};

use crate::config::PRODUCT;
use crate::trust::key::{Claim, nonce};
use crate::{Hello, Key, PROTOCOL_VERSION, Socket, Status, socket_config};

pub(crate) const CHALLENGE_HEADER: &str = "dev-browser-challenge";
pub(crate) const PROOF_HEADER: &str = "dev-browser-proof";
pub(crate) const PROTOCOL_HEADER: &str = "dev-browser-protocol";

const PATIENCE: Duration = Duration::from_secs(3);
const MAX_STATUS_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub enum Probe {
    Relay(Status),
    Nothing,
    /// `description` completes "The port is held by …".
    Stranger {
        description: String,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    /// Nothing listens, or it went away during the handshake.
    #[error("no relay answers ({0})")]
    Refused(io::Error),
    #[error("the port is held by {description}")]
    Stranger { description: String },
    /// A relay that will not take this caller: it is another OS user's, or it is full.
    #[error("the relay turned this client away: {reason}")]
    TurnedAway { reason: String },
    #[error("the relay on this port has another key: it was started with another DEV_BROWSER_HOME")]
    OtherKey,
    #[error("the relay on this port speaks protocol {theirs}, and this program speaks {PROTOCOL_VERSION}")]
    OtherProtocol { theirs: u32 },
}

/// The caller's first message.
#[derive(Serialize, Deserialize)]
pub(crate) struct Greeting {
    pub proof: String,
    pub hello: Hello,
}

/// Finds out what listens at `address`. Sends no secret.
pub async fn probe(address: SocketAddr) -> Probe {
    timeout(PATIENCE, identify(address)).await.unwrap_or_else(|_| stranger("a program that does not answer"))
}

/// Connects to `/cdp` as an own client.
pub async fn connect(address: SocketAddr, key: &Key, hello: &Hello) -> Result<Socket, ConnectError> {
    same_protocol(open(address, "/cdp", key, hello).await?)
}

/// Connects to the tool host in the relay's process.
pub async fn connect_commands(address: SocketAddr, key: &Key) -> Result<Socket, ConnectError> {
    same_protocol(open(address, "/commands", key, &Hello::default()).await?)
}

/// Asks a relay of any protocol version to exit if it has no client. After `true` its port is free.
pub async fn ask_to_retire(address: SocketAddr, key: &Key) -> Result<bool, ConnectError> {
    let (mut socket, _) = open(address, "/retire", key, &Hello::default()).await?;
    let answer = timeout(PATIENCE, socket.next()).await;
    Ok(matches!(answer, Ok(Some(Ok(Message::Text(text)))) if text == "true"))
}

fn same_protocol((socket, theirs): (Socket, u32)) -> Result<Socket, ConnectError> {
    if theirs == PROTOCOL_VERSION { Ok(socket) } else { Err(ConnectError::OtherProtocol { theirs }) }
}

async fn open(address: SocketAddr, path: &str, key: &Key, hello: &Hello) -> Result<(Socket, u32), ConnectError> {
    let silent = || ConnectError::Stranger { description: "a program that does not answer".into() };
    let caller_nonce = nonce();
    let upgraded = timeout(PATIENCE, upgrade(address, path, &caller_nonce)).await.map_err(|_| silent())?;
    let (mut socket, response) = match upgraded {
        Ok(upgraded) => upgraded,
        Err(error) => return Err(explain(address, error).await),
    };
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    let protocol = header(PROTOCOL_HEADER).and_then(|text| text.parse().ok());
    let (Some(relay_nonce), Some(proof), Some(protocol)) = (header(CHALLENGE_HEADER), header(PROOF_HEADER), protocol)
    else {
        return Err(ConnectError::Stranger { description: "another WebSocket server".into() });
    };
    let claim = |role| Claim { role, port: address.port(), caller_nonce: &caller_nonce, relay_nonce };
    if !key.is_proof(&claim("relay"), proof) {
        return Err(ConnectError::OtherKey);
    }
    let greeting = Greeting { proof: key.prove(&claim("client")), hello: hello.clone() };
    let greeting = serde_json::to_string(&greeting).expect("a greeting is plain data");
    socket.send(Message::text(greeting)).await.map_err(|error| ConnectError::Refused(io::Error::other(error)))?;
    Ok((socket, protocol))
}

async fn upgrade(
    address: SocketAddr,
    path: &str,
    challenge: &str,
) -> Result<(Socket, tungstenite::handshake::client::Response), tungstenite::Error> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let mut request = format!("ws://{address}{path}").into_client_request()?;
    request.headers_mut().insert(CHALLENGE_HEADER, challenge.parse()?);
    tokio_tungstenite::client_async_with_config(request, stream, Some(socket_config())).await
}

async fn explain(address: SocketAddr, error: tungstenite::Error) -> ConnectError {
    match error {
        tungstenite::Error::Io(error) if error.kind() == io::ErrorKind::ConnectionRefused => {
            ConnectError::Refused(error)
        }
        tungstenite::Error::Http(response) if response.headers().contains_key(PROTOCOL_HEADER) => {
            let body: Value =
                serde_json::from_slice(response.body().as_deref().unwrap_or_default()).unwrap_or_default();
            let reason = body["error"].as_str().map_or_else(|| response.status().to_string(), str::to_owned);
            ConnectError::TurnedAway { reason }
        }
        error => match probe(address).await {
            Probe::Stranger { description } => ConnectError::Stranger { description },
            Probe::Relay(_) | Probe::Nothing => ConnectError::Refused(io::Error::other(error)),
        },
    }
}

async fn identify(address: SocketAddr) -> Probe {
    let Ok(stream) = TcpStream::connect(address).await else { return Probe::Nothing };
    let root = get(stream, &address.to_string(), "/").await;
    if let Some((_, body)) = &root
        && let Ok(status) = Status::deserialize(body)
        && status.name == PRODUCT
    {
        return Probe::Relay(status);
    }
    // A relay that was just leaving drops the first connection and refuses this one.
    let Ok(stream) = TcpStream::connect(address).await else { return Probe::Nothing };
    let version = get(stream, &address.to_string(), "/json/version").await.unwrap_or_default().1;
    match (root, version["Browser"].as_str()) {
        (Some((StatusCode::FORBIDDEN, body)), _) if body["name"] == PRODUCT => stranger("another OS user's relay"),
        (_, Some(browser)) => stranger(&format!("a browser's own debugging port ({})", browser.escape_debug())),
        (Some((code, _)), None) => stranger(&format!("another web server (it answers {code})")),
        (None, None) => stranger("a program that does not speak HTTP"),
    }
}

pub(crate) async fn get(stream: TcpStream, host: &str, path: &str) -> Option<(StatusCode, Value)> {
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.ok()?;
    let request = Request::get(path).header(HOST, host).body(Empty::<Bytes>::new()).ok()?;
    let exchange = async move {
        let response = sender.send_request(request).await.ok()?;
        let code = response.status();
        let body = Limited::new(response.into_body(), MAX_STATUS_BYTES).collect().await;
        Some((code, body.ok().and_then(|body| serde_json::from_slice(&body.to_bytes()).ok()).unwrap_or_default()))
    };
    tokio::join!(exchange, connection).0
}

fn stranger(description: &str) -> Probe {
    Probe::Stranger { description: description.to_owned() }
}
