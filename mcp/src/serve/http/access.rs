//! Who may use `--http`: those with the key, unless a web page sent them.

use std::path::PathBuf;

use dev_browser_relay::Key;
use hyper::header::{AUTHORIZATION, HOST, HeaderName, ORIGIN};
use hyper::{Request, StatusCode};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::{Host, Url};

use crate::error::Result;
use crate::machine::{Home, stored};

const FORMAT: u32 = 1;

/// Read for each request, so that a rotation binds servers that are already running.
pub struct RemoteKey(PathBuf);

#[derive(Serialize, Deserialize)]
struct Stored {
    key: Key,
}

impl RemoteKey {
    pub fn of(home: &Home) -> Self {
        Self(home.path().join("remote-key.json"))
    }

    pub fn token(&self) -> Result<String> {
        loop {
            match stored::read::<Stored>(&self.0, FORMAT)? {
                Some(Stored { key }) => return Ok(key.token()),
                None => stored::write_new(&self.0, FORMAT, &Stored { key: Key::generate() })?,
            }
        }
    }

    pub fn rotate(&self) -> Result<()> {
        stored::write(&self.0, FORMAT, &Stored { key: Key::generate() })
    }
}

pub struct Access {
    pub key: RemoteKey,
    /// The tunnel's host name.
    pub public_host: Option<String>,
}

impl Access {
    /// Without the key there is no sign that anything is here.
    pub fn refusal<Body>(&self, request: &Request<Body>) -> Option<StatusCode> {
        let header = |name: HeaderName| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let bearer = header(AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let given = match request.uri().path().trim_end_matches('/').strip_prefix("/mcp") {
            Some("") => bearer.map(|(_, token)| token.trim()),
            rest => rest.and_then(|rest| rest.strip_prefix('/')),
        };
        // Digests, so that the time of the comparison tells nothing.
        if given.zip(self.key.token().ok()).is_none_or(|(given, token)| Sha256::digest(given) != Sha256::digest(token))
        {
            return Some(StatusCode::NOT_FOUND);
        }
        let is_direct = header(HOST).is_some_and(|host| self.is_ours(&format!("http://{host}")))
            && header(ORIGIN).is_none_or(|origin| self.is_ours(origin));
        (!is_direct).then_some(StatusCode::FORBIDDEN)
    }

    fn is_ours(&self, origin: &str) -> bool {
        Url::parse(origin).is_ok_and(|url| match url.host() {
            Some(Host::Domain(name)) => name == "localhost" || self.public_host.as_deref() == Some(name),
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        })
    }
}
