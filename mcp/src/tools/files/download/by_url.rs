//! Fetches a URL as the address bar would, and takes the answer before Chrome shows or saves it.
//!
//! A navigation, unlike a page's `fetch`, carries every cookie of the site, knows no CORS, and has each redirect judged
//! by the relay. It runs in a blank tab of its own, so that no page is disturbed.

use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{sleep_until, timeout};
use url::Url;

use super::Arrival;
use super::answer::{Answer, broke_off};
use super::by_click::{self, Report};
use crate::agent::Call;
use crate::browser::consent;
use crate::cdp::{Connection, Event, Ignored, Listener, Session};
use crate::error::{Code, Result, ToolError};
use crate::text::short_url;
use crate::tools::files::Stream;

/// Chrome writes a larger file to disk faster than it can travel through the extension.
const MAX_STREAMED_BYTES: u64 = 8_000_000;
const START_PATIENCE: Duration = Duration::from_secs(10);

/// Closes when it is dropped, and cancels its unfinished download.
struct Tab {
    connection: Arc<Connection>,
    target_id: String,
    download: Option<String>,
}

impl Drop for Tab {
    fn drop(&mut self) {
        if let Some(guid) = &self.download {
            drop(self.connection.send::<Ignored>("Browser.cancelDownload", json!({ "guid": guid })));
        }
        drop(self.connection.send::<Ignored>("Target.closeTarget", json!({ "targetId": self.target_id })));
    }
}

enum Heard {
    Answer(Answer),
    /// The start of a download by Chrome, or its end.
    Download(Report),
    TabGone,
}

struct Catcher(mpsc::UnboundedSender<Heard>);

impl Listener for Catcher {
    fn event(self: Arc<Self>, session: &Session, event: &Event) {
        let heard = match event.method {
            "Fetch.requestPaused" => event.params().map(Heard::Answer),
            "Relay.downloadStarted" | "Relay.downloadFinished" => event.params().map(Heard::Download),
            _ => None,
        };
        match heard {
            Some(Heard::Answer(answer)) if answer.is_redirect() => {
                session.post("Fetch.continueRequest", json!({ "requestId": answer.request_id }));
            }
            Some(heard) => drop(self.0.send(heard)),
            None => {}
        }
    }

    fn ended(self: Arc<Self>, _: &Session) {
        drop(self.0.send(Heard::TabGone));
    }
}

pub async fn fetch(call: &Call, url: &Url, referrer: &str) -> Result<Arrival> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let browser = &call.agent.browser;
    // This also starts the browser, whose popup may have to ask.
    browser.send::<Ignored>("Browser.getVersion", json!({})).await?;
    consent::to_visit(call, url.as_str()).await?;
    let created: Value =
        browser.send("Target.createTarget", json!({ "url": "about:blank", "background": true })).await?;
    let mut tab =
        Tab { connection: browser.connection().await?, target_id: text(&created["targetId"]), download: None };
    let attached: Value =
        tab.connection.send("Target.attachToTarget", json!({ "targetId": tab.target_id, "flatten": true })).await?;
    let (sender, mut heard) = mpsc::unbounded_channel();
    let catcher = Arc::new(Catcher(sender));
    let session = tab.connection.session(&text(&attached["sessionId"]), Arc::downgrade(&catcher) as Weak<dyn Listener>);
    // A service worker's answer could not be caught.
    session.post("Network.enable", json!({}));
    session.post("Network.setBypassServiceWorker", json!({ "bypass": true }));
    let patterns = json!({ "patterns": [{ "resourceType": "Document", "requestStage": "Response" }] });
    tokio::try_join!(
        session.send::<Ignored>("Fetch.enable", patterns),
        // Answered once the blank page is there. Chrome closes a tab whose first navigation is a download.
        session.send::<Ignored>("Page.getFrameTree", json!({})),
    )?;

    call.restart_clock();
    call.waiting_for("the server to answer");
    let mut params = json!({ "url": url.as_str() });
    if referrer.starts_with("http") {
        params["referrer"] = referrer.into();
        params["referrerPolicy"] = "strictOriginWhenCrossOrigin".into();
    }
    let answer = tokio::select! {
        biased;
        first = heard.recv() => match first {
            Some(Heard::Answer(answer)) => answer,
            Some(Heard::Download(start)) => {
                tab.download = Some(start.guid);
                return Err(leaves_allowed_sites(url));
            }
            _ => return Err(ToolError::session_ended()),
        },
        ended = session.send::<Value>("Page.navigate", params) => {
            let ended = ended?;
            if ended["isDownload"] == true {
                tab.download = started(&mut heard).await;
            } else if let Some(reason) = ended["errorText"].as_str() {
                return Err(Code::NavigationFailed.error(format!("Cannot load {}: {reason}. Check the URL.", short_url(url.as_str()))));
            }
            return Err(leaves_allowed_sites(url));
        }
        () = sleep_until(call.patience()) => {
            let waited = call.timeout.as_millis();
            return Err(Code::Timeout.error(format!("The server did not answer within {waited} ms. Raise timeoutMs.")));
        }
    };
    // Left paused, the request would go on when the tab is let go, and Chrome would save it too.
    let _abort = Abort(&session, &answer.request_id);
    answer.check()?;
    if answer.length().is_some_and(|length| length <= MAX_STREAMED_BYTES) || answer.is_web_page() {
        let taken: Value =
            session.send("Fetch.takeResponseBodyAsStream", json!({ "requestId": answer.request_id })).await?;
        let read = Stream::new(session.clone(), text(&taken["stream"])).into_draft(call).await;
        let (draft, size) =
            read.map_err(|error| if error.code == Code::ScriptError { broke_off("before its end") } else { error })?;
        return answer.judge(url, Arrival { draft, name: answer.file_name(), size, remark: None });
    }
    // A stream ends alike whether or not its connection broke. Without a length, only Chrome's own download can tell.
    by_click::allow_for_transfer(call);
    session.send::<Ignored>("Fetch.continueResponse", answer.as_attachment()).await?;
    tab.download = Some(started(&mut heard).await.ok_or_else(|| broke_off("at its start"))?);
    let Some(Heard::Download(end)) = heard.recv().await else { return Err(broke_off("when its tab closed")) };
    tab.download = None;
    by_click::take(call, answer.file_name(), end).await
}

async fn started(heard: &mut mpsc::UnboundedReceiver<Heard>) -> Option<String> {
    match timeout(START_PATIENCE, heard.recv()).await {
        Ok(Some(Heard::Download(start))) => Some(start.guid),
        _ => None,
    }
}

struct Abort<'a>(&'a Session, &'a str);

impl Drop for Abort<'_> {
    fn drop(&mut self) {
        self.0.post("Fetch.failRequest", json!({ "requestId": self.1, "errorReason": "Aborted" }));
    }
}

/// The relay offers no answer of a site that is not allowed.
fn leaves_allowed_sites(url: &Url) -> ToolError {
    let url = short_url(url.as_str());
    Code::SiteNotAllowed.error(format!(
        "{url} redirects to a site that is not allowed. Open it with goto to ask the user, then try again."
    ))
}
