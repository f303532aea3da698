//! The relay: a CDP browser endpoint for many clients, served by the extension's `chrome.debugger`.

pub mod client;
mod config;
mod direct;
mod gate;
mod router;
mod server;
mod trust;
mod wire;

pub use config::{Config, Embedder, Hello, MANAGED_PROFILE, Pairing, ProfileStatus, Status};
pub use direct::{BadCdpUrl, CdpUrl};
pub use gate::pattern::{BadSitePattern, SitePattern};
#[cfg(fuzzing)]
pub use router::fuzzing;
pub use server::serve_on;
pub use trust::key::Key;

/// Changes whenever relay, extension and own clients of different builds could misunderstand each other.
pub const PROTOCOL_VERSION: u32 = 1;

/// The largest message that the relay takes from a client or from the extension.
pub const MAX_MESSAGE_BYTES: usize = 256 << 20;

pub type Socket = tokio_tungstenite::WebSocketStream<tokio::net::TcpStream>;

fn socket_config() -> tokio_tungstenite::tungstenite::protocol::WebSocketConfig {
    // Room for the envelope around a body of the full size.
    let limit = Some(MAX_MESSAGE_BYTES + (1 << 20));
    // tungstenite zeroes its whole read buffer before each read, so a large one slows every small message.
    tokio_tungstenite::tungstenite::protocol::WebSocketConfig::default()
        .read_buffer_size(32 << 10)
        .max_message_size(limit)
        .max_frame_size(limit)
}
