//! Weighs the signs that a page stands between the user and what they asked for, until they sign in.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::future::join_all;
use regex::Regex;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;
use url::Url;

use crate::agent::Call;
use crate::error::{Code, Result, ToolError};
use crate::page::{Frame, Page};
use crate::text::{quoted, short_url};

/// The score from which a page is a wall. No single sign in a page reaches it.
const WALL: i32 = 50;
const FRAME_PATIENCE: Duration = Duration::from_millis(300);
const MOST_FRAMES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Clue {
    Unauthorized,
    SignOnSite,
    Password,
    Code,
    Demand,
    Heading,
    Provider,
    Address,
    Account,
    Button,
    Forbidden,
    Frame,
    SignOut,
    OtherFields,
    Content,
    NewPassword,
}

impl Clue {
    fn weight_and_words(self) -> (i32, &'static str) {
        match self {
            Self::Unauthorized => (70, "HTTP 401"),
            Self::SignOnSite => (60, "the host of a sign-on service"),
            Self::Password => (45, "a password field"),
            Self::Code => (35, "a field for a one-time code"),
            Self::Demand => (35, "text that asks to sign in"),
            Self::Heading => (25, "a sign-in title or heading"),
            Self::Provider => (25, "a single sign-on button"),
            Self::Address => (20, "a sign-in URL"),
            Self::Account => (15, "an account field"),
            Self::Button => (15, "a sign-in button"),
            Self::Forbidden => (15, "HTTP 403"),
            Self::Frame => (0, "a frame"),
            Self::SignOut => (-20, "a sign-out control"),
            Self::OtherFields => (-30, "a form with many other fields"),
            Self::Content => (-60, "content that can be read without signing in"),
            Self::NewPassword => (-70, "a form that sets a password"),
        }
    }
}

pub struct Verdict {
    signs: BTreeSet<Clue>,
}

impl Verdict {
    fn score(&self) -> i32 {
        self.signs.iter().map(|sign| sign.weight_and_words().0).sum()
    }

    pub fn is_wall(&self) -> bool {
        self.score() >= WALL
    }

    /// From 0.5, on the line between wall and no wall, to 0.99. It is a score, and no measured probability.
    pub fn confidence(&self) -> f64 {
        f64::from((50 + (self.score() - WALL).abs()).min(99)) / 100.0
    }

    /// The signs for a wall, or those against.
    pub fn signals(&self, are_for: bool) -> Vec<&'static str> {
        let all = self.signs.iter().map(|sign| sign.weight_and_words());
        all.filter(|(weight, _)| *weight != 0 && (*weight > 0) == are_for).map(|(_, words)| words).collect()
    }

    fn reasons(&self) -> String {
        self.signals(true).into_iter().take(2).collect::<Vec<_>>().join(", ")
    }

    pub fn error(&self, call: &Call) -> ToolError {
        let url = call.page().map(|page| short_url(&page.url())).unwrap_or_default();
        Code::AuthRequired.error(format!(
            "{url} is a sign-in wall ({}). Ask the user to sign in on page {}, then try again.",
            self.reasons(),
            quoted(&call.page_name(), 200)
        ))
    }

    pub fn remark(&self, call: &Call) -> Result<Option<String>> {
        match (self.is_wall(), call.fails_on_auth_wall) {
            (false, _) => Ok(None),
            (true, true) => Err(self.error(call)),
            (true, false) => Ok(Some(format!(
                "Sign-in wall ({}). The user can sign in on page {}.",
                self.reasons(),
                quoted(&call.page_name(), 200)
            ))),
        }
    }
}

/// `is_thorough` also looks into closed shadow roots. A site that is not allowed is judged by its host alone.
pub async fn assess(page: &Arc<Page>, is_thorough: bool) -> Result<Verdict> {
    let look =
        async |frame: Frame| frame.call::<BTreeSet<Clue>>("signInSigns", json!({ "thorough": is_thorough })).await;
    let main = page.main_frame();
    let url = Url::parse(&page.url()).ok();
    let signs = if main.read(|main| main.is_error_page)? { Ok(BTreeSet::new()) } else { look(main).await };
    let mut signs = match signs {
        Err(error) if error.code == Code::SiteNotAllowed && url.as_ref().is_some_and(is_sign_on_host) => {
            return Ok(Verdict { signs: [Clue::SignOnSite].into() });
        }
        signs => signs?,
    };
    signs.extend(url.filter(is_sign_in_address).map(|_| Clue::Address));
    signs.extend(match page.status() {
        Some(401) => Some(Clue::Unauthorized),
        Some(403) => Some(Clue::Forbidden),
        _ => None,
    });
    let mut verdict = Verdict { signs };
    if !verdict.is_wall() && verdict.signs.contains(&Clue::Frame) && !verdict.signs.contains(&Clue::Content) {
        let frames = page.frames().into_iter().filter(|frame| !frame.is_main()).take(MOST_FRAMES);
        let looks = join_all(frames.map(|frame| timeout(FRAME_PATIENCE, look(frame)))).await;
        let inner = looks.into_iter().flatten().flatten().map(|signs| Verdict { signs });
        verdict.signs.extend(inner.filter(Verdict::is_wall).flat_map(|inner| inner.signs));
    }
    Ok(verdict)
}

fn is_sign_on_host(url: &Url) -> bool {
    const FIRST_LABELS: [&str; 11] =
        ["login", "signin", "logon", "auth", "sso", "idp", "id", "accounts", "adfs", "sts", "keycloak"];
    const SERVICES: [&str; 4] = [".okta.com", ".auth0.com", ".onelogin.com", ".b2clogin.com"];
    let host = url.host_str().unwrap_or_default();
    FIRST_LABELS.contains(&host.split(['.', '-']).next().unwrap_or_default())
        || SERVICES.iter().any(|service| host.ends_with(service))
}

pub fn is_sign_in_address(url: &Url) -> bool {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\b((log|sign)[-_]?(in|on)|sso|saml2?|oauth2?|oidc|auth(orize|enticate)?|sessions?/new)\b")
            .expect("the pattern is valid")
    });
    let route = url.fragment().filter(|fragment| fragment.starts_with('/')).unwrap_or_default();
    is_sign_on_host(url) || PATH.is_match(url.path()) || PATH.is_match(route)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_in_address_is_known_by_whole_words() {
        let is_sign_in = |url| is_sign_in_address(&Url::parse(url).unwrap());
        for url in
            ["https://a.test/users/sign_in", "https://a.test/#/login", "https://acme.okta.com/", "https://sso.a.test/"]
        {
            assert!(is_sign_in(url), "{url}");
        }
        for url in ["https://a.test/authors", "https://a.test/blogin", "https://ideas.test/", "https://a.test/?q=login"]
        {
            assert!(!is_sign_in(url), "{url}");
        }
    }
}
