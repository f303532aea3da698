//! Keeps passwords and credentials out of what the debugging tools show and save.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::future::join_all;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::json;

use crate::agent::{Call, Memory, Secrets};
use crate::assets::page_bundle;
use crate::cdp::{Event, Session};
use crate::error::Result;
use crate::page::{Page, WORLD, Watcher};
use crate::redact::redacted;

pub const MASK: &str = "••••";
/// `dom/secrets.ts` calls it with each password that it sees in a field.
const BINDING: &str = "devBrowserSecret";
/// The logs are wanted most when a page is hung.
const FRAME_PATIENCE: Duration = Duration::from_millis(700);
const MAX_PASSWORD_BYTES: usize = 1024;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

static PASSWORD_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let long = r"pass_?(word|wd|phrase|code)[-_]?(\d|confirm|confirmation|again|repeat|old|new)?|client_?secret";
    pattern(&format!(r"(?i-u)({long}|pwd|(^|[-_.\[])(pass|pw|pin))\d?\]?$"))
});
static CREDENTIAL_HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)authorization|token$|secret|api-?key|session(-?id)?$|[cx]srf|x-auth$"));

/// The ways in which a value stands beside its name. Each has the groups `name` and `value`.
static PAIRS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        r#"(?-u)name="(?<name>(?u:[^"\r\n])*)"\r\n(?:(?u:[^\r\n])+\r\n)*\r\n(?<value>(?u:[^\r\n])+)"#,
        r#"(?-u)(?<name>[\w.\[\]%$-]+)=(?<value>(?u:[^&#"'\\<>? \t\r\n])+)"#,
        r#"(?-u)(?<name>[\w.\[\]-]+)"?\s*:\s*"(?<value>(?u:[^"\\]|\\.)+)"#,
        r#"(?-u)(?<name>[\w.\[\]-]+)(?:\\")?\s*:\s*\\"(?<value>(?u:[^"\\]|\\\\\\.)+)"#,
        r"(?-u)<(?<name>[\w:-]+)>(?<value>(?u:[^<])+)",
    ]
    .map(pattern)
});
static IN_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(://[^/:@ "\n]*:)[^/@ "\n]+@"#));
static PASSWORD_FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)<input[^>]*type=["']?password[^>]*>"#));
static VALUE_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)( value=)("[^"]+"|'[^']+'|[^"' >]+)"#));

/// Learns the passwords that the person typed or the page filled in, while their document is still there.
pub struct PasswordListener;

impl Watcher for PasswordListener {
    fn session_started(&self, _: &Page, session: &Session) {
        session.post("Runtime.addBinding", json!({ "name": BINDING, "executionContextName": WORLD }));
    }

    fn event(&self, page: &Page, _: &Session, event: &Event) {
        #[derive(Deserialize)]
        struct Called {
            name: String,
            payload: String,
        }
        if event.method == "Runtime.bindingCalled"
            && let Some(Called { name, payload }) = event.params()
            && name == BINDING
            && payload.len() <= MAX_PASSWORD_BYTES
        {
            page.slot::<Secrets>().remember(&payload);
        }
    }
}

#[derive(Clone, Default)]
pub struct Privacy {
    agent: Arc<Memory>,
    page: Arc<Secrets>,
    pub shows_credentials: bool,
}

impl Privacy {
    /// Also asks each frame what its password fields hold now.
    pub async fn of(call: &Call) -> Result<Self> {
        let page = call.page()?;
        let secrets = page.slot::<Secrets>();
        if page.read(|state| state.dialog.is_none() && !state.crashed) {
            let ask = async |frame: crate::page::Frame| {
                let passwords = frame.call_addon::<Vec<String>>(page_bundle!("files"), "passwords", (), &[]);
                let passwords = tokio::time::timeout(FRAME_PATIENCE, passwords).await;
                passwords.into_iter().flatten().flatten().for_each(|password| secrets.remember(&password));
            };
            let _ = tokio::time::timeout(FRAME_PATIENCE, page.until(|state| state.frames.is_known.then_some(()))).await;
            join_all(page.frames().into_iter().map(ask)).await;
        }
        let shows_credentials = call.agent.options.enable_cookie_values;
        Ok(Self { agent: call.agent.memory.clone(), page: secrets, shows_credentials })
    }

    /// For a URL, a body or a message: hides known passwords, and any value that is named like one.
    pub fn text(&self, text: &str) -> String {
        let mut text = IN_URL.replace_all(text, format!("${{1}}{MASK}@")).into_owned();
        for pairs in &*PAIRS {
            if let Cow::Owned(masked) = pairs.replace_all(&text, |pair: &Captures| self.pair(pair)) {
                text = masked;
            }
        }
        redacted(self.known(text))
    }

    /// For a page's source, where `password: "Password"` is most likely a label.
    pub fn source(&self, source: &str) -> String {
        let hide = |field: &Captures| VALUE_ATTRIBUTE.replace(&field[0], format!("${{1}}\"{MASK}\"")).into_owned();
        redacted(self.known(PASSWORD_FIELD.replace_all(source, hide).into_owned()))
    }

    pub fn value(&self, name: &str, value: &str) -> String {
        if self.is_password(name, value) { MASK.into() } else { self.text(value) }
    }

    pub fn header(&self, name: &str, value: &str) -> String {
        let without_value = |cookie: &str| match cookie.split_once('=') {
            Some((name, _)) => format!("{name}={MASK}"),
            None => MASK.to_owned(),
        };
        match name.to_ascii_lowercase().as_str() {
            _ if self.shows_credentials => self.value(name, value),
            "cookie" => value.split(';').map(without_value).collect::<Vec<_>>().join(";"),
            "set-cookie" => {
                let (cookie, attributes) = value.split_at(value.find(';').unwrap_or(value.len()));
                without_value(cookie) + attributes
            }
            name if CREDENTIAL_HEADER.is_match(name) => match value.split_once(' ') {
                Some((scheme @ ("Basic" | "Bearer" | "Digest" | "Negotiate"), _)) => format!("{scheme} {MASK}"),
                _ => MASK.to_owned(),
            },
            _ => self.value(name, value),
        }
    }

    fn known(&self, text: String) -> String {
        self.agent.secrets.mask(self.page.mask(text))
    }

    fn pair(&self, pair: &Captures) -> String {
        let (whole, value) = (&pair[0], &pair["value"]);
        let decoded = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        let name = decoded(&pair["name"]);
        let spellings = [decoded(value), decoded(&value.replace('+', " "))];
        let is_password = spellings.iter().any(|value| self.is_password(&name, value));
        if is_password { whole[..whole.len() - value.len()].to_owned() + MASK } else { whole.to_owned() }
    }

    fn is_password(&self, name: &str, value: &str) -> bool {
        // A short password is masked only as a parameter's whole value.
        !value.is_empty() && (PASSWORD_NAME.is_match(name) || self.known(format!("={value}"))[1..] == *MASK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_named_like_a_password_is_hidden_in_every_encoding() {
        for (given, shown) in [
            ("user=ann&password=a+b%26c&compass=n", "user=ann&password=••••&compass=n"),
            ("/in?user%5Bpw%5D=abc#top", "/in?user%5Bpw%5D=••••#top"),
            (r#"{"newPassword": "a\"b", "passenger":"Ann"}"#, r#"{"newPassword": "••••", "passenger":"Ann"}"#),
            (r#"{"query":"{in(password: \"abc\")}"}"#, r#"{"query":"{in(password: \"••••\")}"}"#),
            ("form-data; name=\"pwd\"\r\n\r\na b\r\n--x", "form-data; name=\"pwd\"\r\n\r\n••••\r\n--x"),
            ("<a><Password>abc</Password></a>", "<a><Password>••••</Password></a>"),
            ("https://ann:abc@h:80/a@b", "https://ann:••••@h:80/a@b"),
        ] {
            assert_eq!(Privacy::default().text(given), shown);
        }
    }

    #[test]
    fn a_known_password_is_hidden_under_any_name() {
        let privacy = Privacy::default();
        privacy.page.remember("a (b)!");
        assert_eq!(privacy.text("x=a%20(b)!&y=a"), "x=••••&y=a");
        assert_eq!(privacy.text("name=\"x\"\r\n\r\na (b)!\r\n"), "name=\"x\"\r\n\r\n••••\r\n");
    }

    #[test]
    fn credentials_keep_their_names_only() {
        let header = |name, value| Privacy::default().header(name, value);
        assert_eq!(header("Cookie", "a=1; b=x=y"), "a=••••; b=••••");
        assert_eq!(header("set-cookie", "a=1; Path=/"), "a=••••; Path=/");
        assert_eq!(header("Authorization", "Bearer abc"), "Bearer ••••");
        assert_eq!(header("X-Api-Key", "a b"), "••••");
    }
}
