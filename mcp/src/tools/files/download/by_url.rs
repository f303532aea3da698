//! Fetches a URL as the address bar would, and takes the answer before Chrome shows or saves it.
//!
//! A navigation, unlike a page's `fetch`, carries every cookie of the site, knows no CORS, and has each redirect judged
//! by the relay. It runs in a blank tab of its own, so that no page is disturbed.

use std::io::{Read, Seek};
use std::sync::{Arc, LazyLock, Weak};

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use url::Url;

use super::Arrival;
use crate::agent::Call;
use crate::cdp::{Connection, Event, Ignored, Listener, Session};
use crate::error::{Code, Result, ToolError};
use crate::text::short_url;
use crate::tools::files::{Stream, byte_size};

const SNIFFED_BYTES: u64 = 512 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    request_id: String,
    request: Value,
    response_status_code: Option<u16>,
    response_error_reason: Option<String>,
    #[serde(default)]
    response_headers: Vec<Header>,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: String,
}

/// Closes when it is dropped.
struct Tab {
    connection: Arc<Connection>,
    target_id: String,
}

impl Drop for Tab {
    fn drop(&mut self) {
        drop(self.connection.send::<Ignored>("Target.closeTarget", json!({ "targetId": self.target_id })));
    }
}

/// Passes on the final answer, or None when the tab is gone.
struct Catcher(mpsc::UnboundedSender<Option<Answer>>);

impl Listener for Catcher {
    fn event(self: Arc<Self>, session: &Session, event: &Event) {
        if event.method == "Fetch.requestPaused"
            && let Some(answer) = event.params::<Answer>()
        {
            let is_redirect = matches!(answer.response_status_code, Some(301..=303 | 307 | 308));
            if is_redirect && answer.header("location").is_some() {
                session.post("Fetch.continueRequest", json!({ "requestId": answer.request_id }));
            } else {
                let _ = self.0.send(Some(answer));
            }
        }
    }

    fn ended(self: Arc<Self>, _: &Session) {
        let _ = self.0.send(None);
    }
}

pub async fn fetch(call: &Call, url: &Url, referrer: &str) -> Result<Arrival> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let browser = &call.agent.browser;
    let created: Value =
        browser.send("Target.createTarget", json!({ "url": "about:blank", "background": true })).await?;
    let tab = Tab { connection: browser.connection().await?, target_id: text(&created["targetId"]) };
    let attached: Value =
        tab.connection.send("Target.attachToTarget", json!({ "targetId": tab.target_id, "flatten": true })).await?;
    let (sender, mut answers) = mpsc::unbounded_channel();
    let catcher = Arc::new(Catcher(sender));
    let session = tab.connection.session(&text(&attached["sessionId"]), Arc::downgrade(&catcher) as Weak<dyn Listener>);
    // A service worker's answer could not be caught.
    session.post("Network.enable", json!({}));
    session.post("Network.setBypassServiceWorker", json!({ "bypass": true }));
    session
        .send::<Ignored>(
            "Fetch.enable",
            json!({ "patterns": [{ "resourceType": "Document", "requestStage": "Response" }] }),
        )
        .await?;

    call.restart_clock();
    call.waiting_for("the server to answer");
    let mut params = json!({ "url": url.as_str() });
    if referrer.starts_with("http") {
        params["referrer"] = referrer.into();
        params["referrerPolicy"] = "strictOriginWhenCrossOrigin".into();
    }
    let answer = tokio::select! {
        biased;
        answer = answers.recv() => answer.flatten().ok_or_else(ToolError::session_ended)?,
        ended = session.send::<Value>("Page.navigate", params) => return Err(uncaught(browser, &tab, url, &ended?).await),
        () = tokio::time::sleep_until(call.patience()) => {
            let waited = call.timeout.as_millis();
            return Err(Code::Timeout.error(format!("The server did not answer within {waited} ms. Raise timeoutMs.")));
        }
    };
    let arrival = async {
        answer.check()?;
        let taken: Value =
            session.send("Fetch.takeResponseBodyAsStream", json!({ "requestId": answer.request_id })).await?;
        let (draft, size) = Stream::new(session.clone(), text(&taken["stream"]))
            .into_draft(call)
            .await
            .map_err(|error| if error.code == Code::ScriptError { broke_off("before its end") } else { error })?;
        answer.judge(url, Arrival { draft, name: answer.file_name(), size, remark: None })
    };
    // Left paused, the request would go on when the tab is let go, and Chrome would save it too.
    let _abort = Abort(&session, &answer.request_id);
    arrival.await
}

struct Abort<'a>(&'a Session, &'a str);

impl Drop for Abort<'_> {
    fn drop(&mut self) {
        self.0.post("Fetch.failRequest", json!({ "requestId": self.1, "errorReason": "Aborted" }));
    }
}

/// The relay offers no answer of a site that is not allowed.
async fn uncaught(browser: &crate::browser::Browser, tab: &Tab, url: &Url, navigation: &Value) -> ToolError {
    let url = short_url(url.as_str());
    match navigation["errorText"].as_str().filter(|_| navigation["isDownload"] != true) {
        Some(reason) => Code::NavigationFailed.error(format!("Cannot load {url}: {reason}. Check the URL.")),
        None => {
            let info = browser
                .send::<Value>("Target.getTargetInfo", json!({ "targetId": tab.target_id }))
                .await
                .unwrap_or_default();
            let site = info["targetInfo"]["url"].as_str().filter(|url| url.starts_with("http")).unwrap_or("a site");
            Code::SiteNotAllowed
                .error(format!("{url} redirects to {site}, which is not allowed. Ask the user to allow it."))
        }
    }
}

fn broke_off(place: &str) -> ToolError {
    Code::NavigationFailed.error(format!("The transfer broke off {place}, and nothing was saved. Try again."))
}

impl Answer {
    fn header(&self, name: &str) -> Option<&str> {
        self.response_headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))
            .map(|header| header.value.trim())
    }

    fn url(&self) -> &str {
        self.request["url"].as_str().unwrap_or_default()
    }

    fn mime_type(&self) -> String {
        self.header("content-type").and_then(|kind| kind.split(';').next()).unwrap_or_default().trim().to_lowercase()
    }

    fn check(&self) -> Result<()> {
        let url = short_url(self.url());
        Err(match (self.response_status_code, &self.response_error_reason) {
            (_, Some(reason)) => Code::NavigationFailed.error(format!("Cannot load {url}: {reason}. Check the URL.")),
            (Some(status @ (401 | 403)), _) => Code::AuthRequired.error(format!(
                "{url} answered {status}, and nothing was saved. Sign in first, or download by clicking its link."
            )),
            (Some(status @ (204 | 300..)), _) => {
                Code::NavigationFailed.error(format!("{url} answered {status}, and nothing was saved. Check the URL."))
            }
            _ => return Ok(()),
        })
    }

    /// Neither a part of the file nor a sign-in page may pass for it.
    fn judge(&self, asked: &Url, mut arrival: Arrival) -> Result<Arrival> {
        let length = self.header("content-length").filter(|_| self.header("content-encoding").is_none());
        if let Some(length) =
            length.and_then(|length| length.parse::<u64>().ok()).filter(|length| arrival.size < *length)
        {
            return Err(broke_off(&format!("after {} of {}", byte_size(arrival.size), byte_size(length))));
        }
        let is_attachment =
            self.header("content-disposition").is_some_and(|how| how.to_lowercase().starts_with("attachment"));
        if self.mime_type() != "text/html" || is_attachment {
            return Ok(arrival);
        }
        static PASSWORD_FIELD: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
            regex::bytes::Regex::new(r#"(?i-u)<input[^>]*type=["']?password"#).expect("a valid pattern")
        });
        let mut start = Vec::new();
        let _ =
            arrival.draft.rewind().and_then(|()| arrival.draft.by_ref().take(SNIFFED_BYTES).read_to_end(&mut start));
        if start.trim_ascii_start().first().is_some_and(|first| !matches!(first, b'<' | 0xef)) {
            // Many a script sends its file under the default type.
            return Ok(arrival);
        }
        let expected = mime_guess::from_path(asked.path())
            .first_raw()
            .filter(|kind| !kind.contains("html") && !kind.contains("php"));
        let has_moved = Url::parse(self.url())
            .is_ok_and(|url| url.path().trim_end_matches('/') != asked.path().trim_end_matches('/'));
        let url = short_url(self.url());
        if PASSWORD_FIELD.is_match(&start) {
            Err(Code::AuthRequired.error(format!("{url} is a sign-in page, and nothing was saved. Sign in first.")))
        } else if has_moved || expected.is_some() {
            Err(Code::NavigationFailed
                .error(format!("{url} is a web page and not the file, so nothing was saved. Open it with goto.")))
        } else {
            Ok(Arrival { remark: Some("It is a web page."), ..arrival })
        }
    }

    fn file_name(&self) -> String {
        if let Some(name) = self.header("content-disposition").and_then(disposition_name) {
            return name;
        }
        let url = Url::parse(self.url()).ok();
        let last = url
            .as_ref()
            .and_then(|url| url.path_segments()?.rfind(|segment| !segment.is_empty()))
            .unwrap_or("download");
        let name = percent_decode_str(last).decode_utf8_lossy().into_owned();
        let extension = match self.mime_type().as_str() {
            _ if name.contains('.') => None,
            "" | "application/octet-stream" => None,
            "text/plain" => Some("txt"),
            "text/html" => Some("html"),
            "image/jpeg" => Some("jpg"),
            kind => mime_guess::get_mime_extensions_str(kind).and_then(|known| {
                known.iter().find(|extension| kind.ends_with(**extension)).or(known.first()).copied()
            }),
        };
        extension.map_or_else(|| name.clone(), |extension| format!("{name}.{extension}"))
    }
}

/// RFC 6266: the encoded form has precedence.
fn disposition_name(header: &str) -> Option<String> {
    static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)filename(\*)?\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]+))"#).expect("a valid pattern")
    });
    let found = PARAMETER.captures_iter(header).max_by_key(|found| found.get(1).is_some())?;
    let value = found.get(2).or(found.get(3))?.as_str().trim().replace("\\\"", "\"");
    let value = if found.get(1).is_some() { value.splitn(3, '\'').last()? } else { &value };
    Some(percent_decode_str(value).decode_utf8_lossy().into_owned()).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_from_each_form_of_the_header() {
        for (header, name) in [
            ("attachment; filename=a.csv; size=3", Some("a.csv")),
            (r#"attachment; FileName="a; \"b\".csv""#, Some("a; \"b\".csv")),
            ("attachment; filename*=UTF-8''%E2%82%AC.csv; filename=e.csv", Some("€.csv")),
            ("inline", None),
        ] {
            assert_eq!(disposition_name(header).as_deref(), name);
        }
    }
}
