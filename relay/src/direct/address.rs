//! A CDP endpoint as a user names it, and reaching it.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::net::TcpStream;
use url::{Position, Url};

use crate::client::get;
use crate::gate::Site;
use crate::{Socket, socket_config};

const PROFILE_PREFIX: &str = "cdp-";
const PROFILE_HASH_BYTES: usize = 8;

/// An `http:` or `ws:` URL. Its path or query may hold a secret, so messages name only its host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CdpUrl(Url);

#[derive(Debug, thiserror::Error)]
pub enum BadCdpUrl {
    #[error(
        "https and wss are not supported: this program has no TLS. Reach the endpoint through a TLS tunnel or SSH, and give that local http or ws URL."
    )]
    Encrypted,
    #[error("A user name or password in the URL is not supported. Give the endpoint's token in the path or query.")]
    Credentials,
    #[error("That is no CDP endpoint. Give one such as http://127.0.0.1:9333 or ws://host:4444/session/ID/se/cdp.")]
    Malformed,
}

pub fn is_endpoint_profile(name: &str) -> bool {
    name.strip_prefix(PROFILE_PREFIX).is_some_and(|hash| hash.len() == 2 * PROFILE_HASH_BYTES)
}

impl CdpUrl {
    /// The name of the profile that stands for this endpoint.
    pub fn profile(&self) -> String {
        format!("{PROFILE_PREFIX}{}", hex::encode(&Sha256::digest(self.0.as_str())[..PROFILE_HASH_BYTES]))
    }

    pub(crate) fn host(&self) -> &str {
        &self.0[Position::BeforeHost..Position::AfterPort]
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        Site::of(self.0.as_str()).is_loopback()
    }

    pub(super) async fn dial(&self) -> Result<Socket, String> {
        let address = if self.0.scheme() == "http" { self.look_up().await? } else { self.clone() };
        let stream = address.connect().await?;
        let upgraded = tokio_tungstenite::client_async_with_config(address.0.as_str(), stream, Some(socket_config()));
        upgraded.await.map(|(socket, _)| socket).map_err(|error| error.to_string())
    }

    async fn look_up(&self) -> Result<Self, String> {
        let folder = self.0.path().trim_end_matches('/').trim_end_matches("/json/version");
        let path = format!("{folder}/json/version{}", &self.0[Position::AfterPath..Position::AfterQuery]);
        let (_, version) = get(self.connect().await?, self.host(), &path).await.ok_or("it does not speak HTTP")?;
        let named = version["webSocketDebuggerUrl"].as_str().ok_or("its /json/version names no WebSocket")?;
        named.parse().map_err(|error: BadCdpUrl| error.to_string())
    }

    async fn connect(&self) -> Result<TcpStream, String> {
        let host = self.0.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let stream = TcpStream::connect((host, self.0.port().unwrap_or(80))).await;
        stream.and_then(|stream| stream.set_nodelay(true).map(|()| stream)).map_err(|error| error.to_string())
    }
}

impl FromStr for CdpUrl {
    type Err = BadCdpUrl;

    fn from_str(typed: &str) -> Result<Self, BadCdpUrl> {
        let text = typed.trim().trim_matches(['"', '\'']);
        let full = match text {
            port if port.parse::<u16>().is_ok() => format!("http://127.0.0.1:{port}"),
            url if url.contains("://") => url.to_owned(),
            host => format!("http://{host}"),
        };
        let url = Url::parse(&full).map_err(|_| BadCdpUrl::Malformed)?;
        match url.scheme() {
            "https" | "wss" => Err(BadCdpUrl::Encrypted),
            _ if !url.username().is_empty() || url.password().is_some() => Err(BadCdpUrl::Credentials),
            "http" | "ws" => Ok(Self(url)),
            _ => Err(BadCdpUrl::Malformed),
        }
    }
}

impl TryFrom<String> for CdpUrl {
    type Error = BadCdpUrl;

    fn try_from(text: String) -> Result<Self, BadCdpUrl> {
        text.parse()
    }
}

impl From<CdpUrl> for String {
    fn from(url: CdpUrl) -> Self {
        url.0.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_endpoint_share_a_profile() {
        let profile = |typed: &str| typed.parse::<CdpUrl>().unwrap().profile();
        for typed in ["9333", " 127.0.0.1:9333 ", "'HTTP://127.0.0.1:9333/'"] {
            assert_eq!(profile(typed), profile("http://127.0.0.1:9333"));
        }
        assert!(is_endpoint_profile(&profile("9333")) && profile("9333") != profile("9334"));
        assert!(
            ["", "ftp://a.test", "wss://a.test", "ws://me:pw@a.test"].iter().all(|bad| bad.parse::<CdpUrl>().is_err())
        );
    }
}
