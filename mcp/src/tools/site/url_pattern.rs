//! The pages that a plugin is for: `[scheme://]host[:port][/path]`, with `*` in the path and `*.` before the host.

use dev_browser_relay::SitePattern;
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::Deserialize;
use url::{Position, Url};

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct UrlPattern {
    scheme: Option<String>,
    site: SitePattern,
    port: Option<u16>,
    rest: Option<Regex>,
}

impl TryFrom<String> for UrlPattern {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let bad = || format!("{typed:?} is not a URL pattern such as \"*.example.com/orders/*\"");
        let (scheme, address) = match typed.trim().split_once("://") {
            Some((scheme, address)) if !scheme.contains('/') => (Some(scheme).filter(|given| *given != "*"), address),
            _ => (None, typed.trim()),
        };
        let (authority, rest) = address.split_at(address.find('/').unwrap_or(address.len()));
        let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
            Some((host, "*")) => (host, None),
            Some((host, port)) => (host, Some(port.parse().map_err(|_| bad())?)),
            None => (authority, None),
        };
        let pieces: Vec<_> = percent_decode_str(rest).decode_utf8_lossy().split('*').map(regex::escape).collect();
        // A pattern that ends at the path fits whatever query and fragment follow.
        let rest = (!rest.is_empty()).then(|| Regex::new(&format!("(?s)^{}/?([?#].*)?$", pieces.join(".*"))));
        Ok(Self {
            scheme: scheme.map(str::to_lowercase),
            site: host.parse().map_err(|_| bad())?,
            port,
            rest: rest.transpose().map_err(|_| bad())?,
        })
    }
}

impl UrlPattern {
    pub fn matches(&self, url: &Url) -> bool {
        let rest = || percent_decode_str(&url[Position::BeforePath..]).decode_utf8_lossy();
        url.host_str().is_some_and(|host| self.site.matches(host))
            && self.scheme.as_ref().is_none_or(|scheme| scheme == url.scheme())
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
            && self.rest.as_ref().is_none_or(|pattern| pattern.is_match(&rest()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_its_own_pages_only() {
        for (pattern, url, fits) in [
            ("shop.test", "http://shop.test:81/a?b", true),
            (" HTTPS://Shop.test/* ", "https://shop.test/", true),
            ("https://shop.test/*", "http://shop.test/", false),
            ("*://*.shop.test/orders/*", "https://eu.shop.test/orders/7", true),
            ("*.shop.test/*", "https://other.test/a.shop.test/", false),
            ("shop.test", "https://shop.test.other.test/", false),
            ("shop.test/cart", "https://shop.test/cart/?step=2", true),
            ("shop.test/cart", "https://shop.test/carts", false),
            ("shop.test/bücher/*", "https://shop.test/b%C3%BCcher/1", true),
            ("localhost:3000", "http://localhost:3001/", false),
            ("[::1]", "http://[::1]:3001/", true),
            ("*", "about:blank", false),
        ] {
            let parsed = UrlPattern::try_from(pattern.to_owned()).unwrap();
            assert_eq!(parsed.matches(&url.parse().unwrap()), fits, "{pattern} on {url}");
        }
        assert!(UrlPattern::try_from("/orders/*".to_owned()).is_err());
    }
}
