//! The site gate: which sites one client may reach, applied to its commands, their replies and its events.

pub mod commands;
pub mod documents;
pub mod events;
pub mod network;
pub mod pattern;

use url::{Host, Origin, Url};

use crate::SitePattern;
use crate::wire::link::ScriptSites;
use crate::wire::{Code, Fault};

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

#[derive(Clone, Debug)]
pub struct Gate {
    patterns: Vec<SitePattern>,
    loopback: bool,
    everything: bool,
    relay_port: u16,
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

    /// A blank document belongs to whoever made it.
    pub fn or(self, maker: &Self) -> Self {
        if self == Self::Blank { maker.clone() } else { self }
    }
}

impl Gate {
    /// With `listed_only`, neither loopback nor the managed browser adds anything to `patterns`.
    pub fn new(patterns: Vec<SitePattern>, listed_only: bool, managed: bool, relay_port: u16) -> Self {
        let everything = (managed && !listed_only) || patterns.iter().any(SitePattern::is_everything);
        Self { patterns, loopback: !listed_only, everything, relay_port }
    }

    /// Every web site is allowed, so nothing that a page sends needs a look.
    pub fn is_open(&self) -> bool {
        self.everything
    }

    pub fn allows(&self, site: &Site) -> bool {
        match site {
            Site::Blank => true,
            Site::Private(_) => false,
            Site::Web { loopback: true, port, .. } if *port == self.relay_port => false,
            Site::Web { host, loopback, .. } => {
                self.everything || (*loopback && self.loopback) || self.patterns.iter().any(|site| site.matches(host))
            }
        }
    }

    pub fn allows_url(&self, url: &str) -> bool {
        self.allows(&Site::of(url))
    }

    /// Whether an allowed site gets a cookie of this domain. `.example.com` goes to `app.example.com` too.
    pub fn shares_cookie(&self, domain: &str) -> bool {
        self.allows(&Site::of_host(domain))
            || domain.strip_prefix('.').is_some_and(|parent| self.patterns.iter().any(|site| site.lies_under(parent)))
    }

    pub fn check(&self, site: &Site) -> Result<(), Fault> {
        match site {
            _ if self.allows(site) => Ok(()),
            Site::Private(scheme) if scheme == "invalid" => {
                Err(Code::BadArgument.fault("Cannot navigate to invalid URL. Give a full http or https URL."))
            }
            Site::Web { loopback: true, port, .. } if *port == self.relay_port => {
                Err(Code::SiteNotAllowed.fault(format!("Port {port} is the relay's own. Go to another address.")))
            }
            Site::Web { host, .. } => Err(Code::SiteNotAllowed.fault(format!(
                "{host} is not an allowed site. Ask the user to start dev-browser-mcp with --allow-domain {host}."
            ))),
            Site::Private(scheme) => {
                Err(Code::NotPermitted
                    .fault(format!("{scheme}: pages are closed to agents. Use an http or https URL.")))
            }
            Site::Blank => Ok(()),
        }
    }

    /// `None` if a script may run anywhere.
    pub fn script_sites(&self) -> Option<ScriptSites> {
        (!self.everything).then(|| ScriptSites { loopback: self.loopback, patterns: self.patterns.clone() })
    }

    /// The URL as this client may see it: with no query, fragment or credentials unless its site is allowed.
    pub fn visible_url(&self, url: &str) -> String {
        match Url::parse(url) {
            _ if self.allows_url(url) => url.to_owned(),
            Ok(url) if url.origin().is_tuple() => format!("{}{}", url.origin().ascii_serialization(), url.path()),
            Ok(url) => format!("{}:", url.scheme()),
            Err(_) => String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_and_listed_sites_pass_and_no_others() {
        let gate = Gate::new(vec!["app.example.com".parse().unwrap()], false, false, 9);
        for url in ["http://a.localhost:3/", "http://127.8.0.1", "http://[::1]/", "blob:https://APP.example.com/1", ""]
        {
            assert!(gate.allows_url(url), "{url}");
        }
        for url in [
            "http://localhost:9/",
            "http://localhost.evil.test/",
            "http://localhost@evil.test/",
            "https://example.com/",
            "blob:https://evil.test/1",
            "view-source:http://localhost/",
            "filesystem:https://evil.test/temporary/a",
            "about:settings",
            "file:///etc/hosts",
        ] {
            assert!(!gate.allows_url(url), "{url}");
        }
        assert!(gate.shares_cookie(".example.com") && !gate.shares_cookie("example.com"));
        assert_eq!(gate.visible_url("https://me:pw@evil.test/a?code=1#b"), "https://evil.test/a");
    }

    #[test]
    fn listed_only_beats_loopback_and_the_managed_browser() {
        let gate = Gate::new(vec!["a.test".parse().unwrap()], true, true, 9);
        assert!(gate.allows_url("http://a.test") && !gate.allows_url("http://localhost") && !gate.is_open());
    }
}
