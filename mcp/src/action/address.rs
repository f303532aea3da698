//! Takes a URL as a person means it.

use url::{Host, Url};

use crate::error::{Code, Result};
use crate::text::quoted;

const MAX_URL_BYTES: usize = 2 << 20;
/// Names that only a local network resolves, where there is seldom a certificate.
const LOCAL_SUFFIXES: [&str; 5] = [".localhost", ".local", ".test", ".internal", ".lan"];

#[derive(Debug, PartialEq, Eq)]
pub enum Destination {
    Url(Url),
    Back,
    Forward,
    Reload,
}

impl Destination {
    /// A path, query or fragment alone is taken relative to `current`.
    pub fn parse(given: &str, current: &str) -> Result<Self> {
        if given.len() > MAX_URL_BYTES {
            return Err(Code::TooLarge.error("The URL is longer than the 2 MiB that Chrome takes."));
        }
        let text = given.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let unwrapped = [('"', '"'), ('\'', '\''), ('<', '>')]
            .iter()
            .find_map(|(open, close)| text.strip_prefix(*open)?.strip_suffix(*close));
        let text = unwrapped.unwrap_or(text);
        let url = match text.to_lowercase().as_str() {
            "back" => return Ok(Self::Back),
            "forward" => return Ok(Self::Forward),
            "reload" => return Ok(Self::Reload),
            _ if text.starts_with(['/', '#', '?']) => {
                Url::parse(current).and_then(|current| current.join(text)).ok().filter(Url::has_host)
            }
            _ if has_scheme(text) => Url::parse(text).ok(),
            _ => with_scheme(text),
        };
        let url = url.ok_or_else(|| {
            Code::BadArgument.error(format!(
                "{} is not a URL. Give one such as https://example.com or localhost:3000.",
                quoted(given, 200)
            ))
        })?;
        match url.scheme() {
            "http" | "https" => Ok(Self::Url(url)),
            "about" if url.path() == "blank" => Ok(Self::Url(url)),
            "file" => {
                Err(Code::NotPermitted.error("Local files are not opened. Serve the folder on localhost instead."))
            }
            "javascript" => Err(Code::NotPermitted.error("javascript: URLs are not opened. Use evaluate to run code.")),
            scheme => {
                Err(Code::NotPermitted.error(format!("{scheme}: pages are not opened. Give an http or https URL.")))
            }
        }
    }
}

/// In `localhost:3000`, what follows the colon is a port.
fn has_scheme(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    let is_port = rest.split(['/', '?', '#']).next().is_some_and(|port| port.parse::<u32>().is_ok());
    let is_name = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    is_name && (!is_port || scheme.eq_ignore_ascii_case("javascript"))
}

fn with_scheme(text: &str) -> Option<Url> {
    let secure = Url::parse(&format!("https://{text}")).ok()?;
    let is_local = match secure.host()? {
        Host::Domain(name) => !name.contains('.') || LOCAL_SUFFIXES.iter().any(|suffix| name.ends_with(suffix)),
        Host::Ipv4(_) | Host::Ipv6(_) => true,
    };
    let plain = Url::parse(&format!("http://{text}")).ok()?;
    let names_secure_port = matches!(plain.port(), Some(443 | 8443));
    Some(if (is_local || secure.port().is_some()) && !names_secure_port { plain } else { secure })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_are_taken_as_people_type_them() {
        for (given, meant) in [
            ("localhost:3000", "http://localhost:3000/"),
            ("localhost", "http://localhost/"),
            ("example.com", "https://example.com/"),
            ("Example.com/a?b=c:d", "https://example.com/a?b=c:d"),
            ("example.com:8080/x", "http://example.com:8080/x"),
            ("example.com:443", "https://example.com/"),
            ("127.0.0.1:5173#top", "http://127.0.0.1:5173/#top"),
            ("[::1]:8000", "http://[::1]:8000/"),
            ("shop.test", "http://shop.test/"),
            ("bücher.de", "https://xn--bcher-kva.de/"),
            (" <HTTPS://example.com/a b>\n", "https://example.com/a%20b"),
            ("/cart", "http://shop.test/cart"),
            ("#reviews", "http://shop.test/item#reviews"),
            ("about:blank", "about:blank"),
        ] {
            assert_eq!(
                Destination::parse(given, "http://shop.test/item").unwrap(),
                Destination::Url(meant.parse().unwrap()),
                "{given}"
            );
        }
    }

    #[test]
    fn what_is_no_web_address_is_refused() {
        let code = |given| Destination::parse(given, "about:blank").unwrap_err().code;
        for given in ["", "two words", "http://", "/cart", "localhost:99999"] {
            assert_eq!(code(given), Code::BadArgument, "{given}");
        }
        for given in [
            "file:///etc/hosts",
            "chrome://settings",
            "JavaScript:1",
            "java\nscript:alert(1)",
            "view-source:https://a.test",
        ] {
            assert!(matches!(code(given), Code::NotPermitted | Code::BadArgument), "{given}");
        }
    }
}
