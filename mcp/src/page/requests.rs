//! The requests in flight, and which of them the page makes all the time anyway.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hasher};
use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::Notice;
use crate::cdp::Event;
use crate::text::short_url;

/// A request whose body the page never reads does not end, and neither does a stream.
const SILENT_BODY: Duration = Duration::from_millis(300);
const MAX_IN_FLIGHT: usize = 2000;
const REMEMBERED_BACKGROUND: usize = 64;
/// The kinds of request whose answer a page usually waits for before it shows a result.
const SHAPING: [&str; 5] = ["Fetch", "XHR", "Script", "Stylesheet", "Document"];

#[derive(Clone, Debug)]
pub struct Request {
    pub serial: u64,
    pub started: Instant,
    /// When its headers or its latest data came.
    pub answered: Option<Instant>,
    pub method: String,
    pub url: String,
    kind: String,
    frame_id: String,
    loader_id: String,
    /// The page repeats it whether or not anyone acts: polling, telemetry.
    pub is_routine: bool,
}

impl Request {
    pub fn may_shape_the_page(&self) -> bool {
        SHAPING.contains(&self.kind.as_str())
    }

    /// When to stop waiting for more of it. None until it is answered.
    pub fn silent_at(&self) -> Option<Instant> {
        self.answered.map(|answered| answered + SILENT_BODY)
    }

    pub fn line(&self) -> String {
        format!("{} {}", self.method, short_url(&self.url))
    }
}

/// How the latest document request of the main frame was answered.
#[derive(Clone, Debug, Default)]
pub struct DocumentAnswer {
    pub loader_id: String,
    pub status: Option<u16>,
    pub failure: Option<String>,
}

#[derive(Default)]
pub struct Requests {
    in_flight: HashMap<String, Request>,
    /// The serial of the latest request.
    pub serial: u64,
    /// How many network events there have been.
    pub events: u64,
    pub document: DocumentAnswer,
    /// Whether an action is under way. Requests outside one are the page's own doing.
    pub acting: bool,
    background: VecDeque<u64>,
    /// A WebSocket message went out and none has come in since.
    pub awaits_message: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    request_id: String,
    #[serde(default)]
    frame_id: String,
    #[serde(default)]
    loader_id: String,
    #[serde(default, rename = "type")]
    kind: String,
    request: Option<Sent>,
    response: Option<Received>,
    error_text: Option<String>,
    #[serde(default)]
    canceled: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sent {
    method: String,
    url: String,
    #[serde(default)]
    post_data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Received {
    status: u16,
    #[serde(default)]
    mime_type: String,
}

impl Requests {
    pub fn in_flight(&self) -> impl Iterator<Item = &Request> {
        self.in_flight.values()
    }

    /// Returns a notice when the event says that a request failed.
    pub(super) fn follow(&mut self, event: &Event, main_frame_id: &str) -> Option<Notice> {
        self.events += 1;
        match event.method {
            "Network.requestWillBeSent" => self.begin(event.params()?, main_frame_id),
            "Network.responseReceived" => return self.answer(event.params()?),
            "Network.dataReceived" => {
                self.in_flight.get_mut(&event.params::<Progress>()?.request_id)?.answered = Some(Instant::now())
            }
            "Network.loadingFinished" => drop(self.end(&event.params::<Progress>()?.request_id)),
            "Network.loadingFailed" => return self.fail(event.params()?),
            "Network.webSocketFrameSent" => self.awaits_message = true,
            "Network.webSocketFrameReceived" => self.awaits_message = false,
            _ => {}
        }
        None
    }

    fn begin(&mut self, progress: Progress, main_frame_id: &str) {
        let Progress { request_id, frame_id, loader_id, kind, request: Some(Sent { method, url, post_data }), .. } =
            progress
        else {
            return;
        };
        if let Some(redirected) = self.in_flight.get_mut(&request_id) {
            redirected.url = url;
            return;
        }
        if kind == "Document" && frame_id == main_frame_id {
            self.document = DocumentAnswer { loader_id: loader_id.clone(), ..DocumentAnswer::default() };
        }
        if self.in_flight.len() >= MAX_IN_FLIGHT || url.starts_with("data:") || url.starts_with("blob:") {
            return;
        }
        let is_routine = matches!(kind.as_str(), "Fetch" | "XHR") && self.is_repeat(&url, &post_data);
        let started = Instant::now();
        self.serial += 1;
        let request = Request {
            serial: self.serial,
            started,
            answered: None,
            method,
            url,
            kind,
            frame_id,
            loader_id,
            is_routine,
        };
        self.in_flight.insert(request_id, request);
    }

    /// Whether the page has made this request twice on its own. Digits, such as a time or a cursor, make no difference.
    fn is_repeat(&mut self, url: &str, body: &str) -> bool {
        let mut hasher = DefaultHasher::new();
        url.bytes().chain(body.bytes()).filter(|byte| !byte.is_ascii_digit()).for_each(|byte| hasher.write_u8(byte));
        let endpoint = hasher.finish();
        let is_routine = self.background.iter().filter(|seen| **seen == endpoint).count() >= 2;
        if !self.acting && !is_routine {
            if self.background.len() == REMEMBERED_BACKGROUND {
                self.background.pop_front();
            }
            self.background.push_back(endpoint);
        }
        is_routine
    }

    fn answer(&mut self, progress: Progress) -> Option<Notice> {
        let Received { status, mime_type } = progress.response?;
        let is_document = progress.request_id == self.document.loader_id;
        if is_document {
            self.document.status = Some(status);
        }
        let request = self.in_flight.get_mut(&progress.request_id)?;
        request.answered = Some(Instant::now());
        let notice = (status >= 400 && !is_document && request.may_shape_the_page()).then(|| failure(request, &status));
        if mime_type == "text/event-stream" {
            self.end(&progress.request_id);
        }
        notice
    }

    fn fail(&mut self, progress: Progress) -> Option<Notice> {
        let request = self.end(&progress.request_id);
        let reason = progress.error_text.filter(|_| !progress.canceled)?;
        if progress.request_id == self.document.loader_id {
            self.document.failure = Some(reason);
            return None;
        }
        request.filter(Request::may_shape_the_page).map(|request| failure(&request, &reason))
    }

    fn end(&mut self, request_id: &str) -> Option<Request> {
        self.in_flight.remove(request_id)
    }

    /// Chrome reports no end for the requests of a document that is gone.
    pub(super) fn forget_document(&mut self, frame_id: &str, successor_loader: &str, is_main: bool) {
        self.in_flight
            .retain(|_, request| request.loader_id == successor_loader || !(is_main || request.frame_id == frame_id));
        if is_main {
            self.background.clear();
        }
    }
}

fn failure(request: &Request, reason: &dyn std::fmt::Display) -> Notice {
    Notice::FailedRequest {
        serial: request.serial,
        is_routine: request.is_routine,
        line: format!("{} ({reason})", request.line()),
    }
}
