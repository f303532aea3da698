//! The unit that the gate judges.

use url::{Host, Origin, Url};

/// What a URL or an origin belongs to.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Site {
    /// `about:blank`, `data:` and error pages: nothing of anybody's.
    #[default]
    Blank,
    Web {
        host: String,
        port: u16,
        loopback: bool,
    },
    /// `file:`, `chrome:`, an extension's pages and all else, by scheme. No client reaches these.
    Private(String),
}

impl Site {
    pub fn of(address: &str) -> Self {
        let url = match Url::parse(address) {
            Ok(url) => url,
            // Chrome's spellings of "no URL yet" and "no origin".
            Err(_) if matches!(address, "" | ":" | "://" | "null") => return Self::Blank,
            Err(_) => return Self::Private("invalid".to_owned()),
        };
        match (url.scheme(), url.origin()) {
            (_, Origin::Tuple(_, host, port)) => {
                let loopback = match &host {
                    Host::Domain(name) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
                    Host::Ipv4(ip) => ip.is_loopback(),
                    Host::Ipv6(ip) => ip.is_loopback(),
                };
                Self::Web { host: host.to_string(), port, loopback }
            }
            ("about", _) if matches!(url.path(), "blank" | "srcdoc") => Self::Blank,
            ("blob", _) if url.path().starts_with("null/") => Self::Blank,
            ("data" | "chrome-error", _) => Self::Blank,
            (scheme, _) => Self::Private(scheme.to_owned()),
        }
    }

    pub fn of_host(host: &str) -> Self {
        Self::of(&format!("http://{}", host.trim_start_matches('.')))
    }

    pub fn is_loopback(&self) -> bool {
        matches!(self, Self::Web { loopback: true, .. })
    }

    /// Loopback, or one of the addresses that lead there without being called so.
    pub fn is_this_machine(&self) -> bool {
        let is_alias =
            |host: &str| matches!(host, "0.0.0.0" | "[::]" | "[::ffff:0:0]") || host.starts_with("[::ffff:7f");
        matches!(self, Self::Web { host, loopback, .. } if *loopback || is_alias(host))
    }

    /// A blank document belongs to whoever made it.
    pub fn or(self, maker: &Self) -> Self {
        if self == Self::Blank { maker.clone() } else { self }
    }
}
