//! A site as a user names it: `host`, `*.host` or `*`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// An exact host on any port, a host with all its subdomains, or every site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SitePattern(Reach);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Reach {
    Host(String),
    Subdomains(String),
    Everything,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a site. Give one host (example.com), a host with its subdomains (*.example.com), a URL, or *.")]
pub struct BadSitePattern(String);

impl SitePattern {
    pub(crate) const EVERYTHING: Self = Self(Reach::Everything);

    /// `host` is spelled as a parsed URL spells it: in lower case and punycode.
    pub fn matches(&self, host: &str) -> bool {
        let host = host.trim_end_matches('.');
        match &self.0 {
            Reach::Host(wanted) => host == wanted,
            Reach::Subdomains(parent) => {
                host.strip_suffix(parent).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'))
            }
            Reach::Everything => true,
        }
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.0 == Reach::Everything
    }

    pub(crate) fn is_loopback(&self) -> bool {
        self.host().is_some_and(|host| super::Site::of_host(host).is_loopback())
    }

    /// The host that this names, if a cookie for `.domain` is sent to it.
    pub(crate) fn host_under(&self, domain: &str) -> Option<&str> {
        self.host().filter(|host| Self(Reach::Subdomains(domain.to_owned())).matches(host))
    }

    fn host(&self) -> Option<&str> {
        match &self.0 {
            Reach::Host(host) | Reach::Subdomains(host) => Some(host),
            Reach::Everything => None,
        }
    }
}

impl FromStr for SitePattern {
    type Err = BadSitePattern;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let bad = || BadSitePattern(typed.to_owned());
        let text = typed.trim().trim_matches(['"', '\'']);
        let text = match text.split_once("://") {
            Some((scheme, rest)) if !scheme.contains(['/', '.']) => rest,
            _ => text,
        };
        if matches!(text, "*" | "*/*") {
            return Ok(Self(Reach::Everything));
        }
        let parent = text.strip_prefix("*.");
        let address = match parent.unwrap_or(text) {
            bare if bare.parse::<std::net::Ipv6Addr>().is_ok() => format!("http://[{bare}]"),
            other if other.starts_with('/') => return Err(bad()),
            other => format!("http://{other}"),
        };
        let url = Url::parse(&address).map_err(|_| bad())?;
        let is_label =
            |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        match url.host().ok_or_else(bad)? {
            Host::Domain(name) => {
                let name = name.strip_suffix('.').unwrap_or(name).to_owned();
                if !name.split('.').all(is_label) {
                    return Err(bad());
                }
                Ok(Self(if parent.is_some() { Reach::Subdomains(name) } else { Reach::Host(name) }))
            }
            _ if parent.is_some() => Err(bad()),
            address => Ok(Self(Reach::Host(address.to_string()))),
        }
    }
}

impl fmt::Display for SitePattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Reach::Host(host) => f.write_str(host),
            Reach::Subdomains(parent) => write!(f, "*.{parent}"),
            Reach::Everything => f.write_str("*"),
        }
    }
}

impl TryFrom<String> for SitePattern {
    type Error = BadSitePattern;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<SitePattern> for String {
    fn from(pattern: SitePattern) -> Self {
        pattern.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_come_out_alike() {
        for (typed, meant) in [
            (" Example.COM. ", "example.com"),
            ("https://user@example.com:8443/a?b=http://c", "example.com"),
            ("example.com/?next=https://other.test", "example.com"),
            ("https://*.Example.com/*", "*.example.com"),
            ("bücher.example", "xn--bcher-kva.example"),
            ("'*'", "*"),
            ("fe80::1", "[fe80::1]"),
            ("10.0.0.7:80", "10.0.0.7"),
        ] {
            assert_eq!(typed.parse::<SitePattern>().unwrap().to_string(), meant);
        }
    }

    #[test]
    fn what_is_no_site_is_refused() {
        for typed in
            ["", "*.", "ex*.com", "*example.com", "a.com,b.com", "a b", "file:///etc", "*.10.0.0.1", ".com", "2.."]
        {
            assert!(typed.parse::<SitePattern>().is_err(), "{typed}");
        }
    }

    #[test]
    fn a_wildcard_covers_whole_labels_only() {
        let pattern: SitePattern = "*.example.com".parse().unwrap();
        assert!(pattern.matches("example.com") && pattern.matches("a.b.example.com."));
        assert!(!pattern.matches("badexample.com") && !pattern.matches("example.com.evil.test"));
    }
}
