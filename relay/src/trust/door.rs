//! The one decision on whether a request may reach any route.

use hyper::HeaderMap;
use hyper::header::{AUTHORIZATION, HOST, ORIGIN};

use super::peer::PeerUser;
use crate::Key;
use crate::gate::Site;

const PROXY_HEADERS: [&str; 5] = ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip"];

pub struct Knock<'a> {
    pub path: &'a str,
    pub headers: &'a HeaderMap,
    pub query_token: Option<&'a str>,
    pub user: PeerUser,
    pub bound_to_loopback: bool,
    /// The route serves nothing until the caller has proved the key.
    pub proves_key: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("The Host header does not name this machine's loopback. Address the relay as 127.0.0.1 or localhost.")]
    ForeignHost,
    #[error("Web pages may not use the relay. Call it from a program, with no Origin or Sec-Fetch-Site header.")]
    WebPage,
    #[error("The relay takes no requests through a proxy. Connect directly: add 127.0.0.1 to NO_PROXY.")]
    Proxy,
    #[error("This relay belongs to another OS user. Start your own on another PORT.")]
    OtherUser,
    #[error("The relay cannot tell who is calling. Send the token from DEV_BROWSER_HOME as a bearer token or ?token=.")]
    TokenNeeded,
}

pub fn admit(knock: &Knock, key: &Key) -> Result<(), Refusal> {
    let header = |name: &str| knock.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    if PROXY_HEADERS.iter().any(|name| header(name).is_some()) {
        return Err(Refusal::Proxy);
    }
    let is_status = knock.path == "/";
    let from_web = match (header(ORIGIN.as_str()), header("sec-fetch-site")) {
        (Some(origin), _) => !(origin.starts_with("chrome-extension://") && (is_status || knock.path == "/extension")),
        // An extension's GET carries no Origin.
        (None, Some(site)) => !(site == "none" && is_status),
        (None, None) => false,
    };
    if from_web {
        return Err(Refusal::WebPage);
    }
    let host = header(HOST.as_str()).unwrap_or_default();
    if knock.bound_to_loopback && (host.contains('@') || !Site::of(&format!("http://{host}")).is_loopback()) {
        return Err(Refusal::ForeignHost);
    }
    let bearer = header(AUTHORIZATION.as_str()).and_then(|value| value.strip_prefix("Bearer "));
    match knock.user {
        _ if bearer.or(knock.query_token).is_some_and(|token| key.is_token(token.trim())) => Ok(()),
        PeerUser::Other => Err(Refusal::OtherUser),
        PeerUser::Same if knock.bound_to_loopback => Ok(()),
        _ if knock.proves_key || is_status => Ok(()),
        _ => Err(Refusal::TokenNeeded),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn knock(key: &Key, path: &str, user: PeerUser, loopback: bool, token: Option<&str>) -> Result<(), Refusal> {
        let headers = HeaderMap::from_iter([(HOST, "localhost:1".parse().unwrap())]);
        let proves_key = path == "/extension";
        admit(
            &Knock { path, headers: &headers, query_token: token, user, bound_to_loopback: loopback, proves_key },
            key,
        )
    }

    #[test]
    fn only_the_same_user_on_loopback_needs_no_secret() {
        let key = Key::generate();
        let (right, wrong) = (key.token(), Key::generate().token());
        assert_eq!(knock(&key, "/cdp", PeerUser::Same, true, None), Ok(()));
        assert_eq!(knock(&key, "/", PeerUser::Other, true, None), Err(Refusal::OtherUser));
        assert_eq!(knock(&key, "/extension", PeerUser::Other, true, None), Err(Refusal::OtherUser));
        for (user, loopback) in [(PeerUser::Unknown, true), (PeerUser::Same, false)] {
            assert_eq!(knock(&key, "/cdp", user, loopback, None), Err(Refusal::TokenNeeded));
            assert_eq!(knock(&key, "/cdp", user, loopback, Some(&wrong)), Err(Refusal::TokenNeeded));
            assert_eq!(knock(&key, "/cdp", user, loopback, Some(&right)), Ok(()));
            assert_eq!(knock(&key, "/extension", user, loopback, None), Ok(()));
        }
    }
}
