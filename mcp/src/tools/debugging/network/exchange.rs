//! One request and its answer. Headers and timings stay as Chrome sent them until someone asks.

use std::collections::VecDeque;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::cdp::Session;
use crate::text::shortened;
use crate::tools::debugging::Privacy;
use crate::tools::debugging::buffer::Record;
use crate::tools::files::byte_size;

pub type Raw = Option<Box<RawValue>>;

#[derive(Clone)]
pub struct Exchange {
    pub id: u64,
    pub request_id: String,
    /// The one that can give its body.
    pub session: Session,
    pub loader_id: String,
    pub is_redirected_to: bool,
    /// A `Network.ResourceType`, in lower case.
    pub kind: String,
    pub request: Request,
    pub response: Option<Response>,
    /// What the network stack really sent and got, cookies included.
    pub wire: [Wire; 2],
    /// Seconds since 1970.
    pub wall_time: f64,
    /// Seconds on Chrome's own clock.
    pub started: f64,
    pub ended: Option<f64>,
    pub outcome: Outcome,
    pub transferred: u64,
    /// The latest of a WebSocket or an event stream, and how many there were.
    pub messages: VecDeque<String>,
    pub message_count: usize,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: Raw,
    pub has_post_data: bool,
    pub post_data: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Response {
    pub status: u16,
    pub status_text: String,
    pub mime_type: String,
    pub protocol: String,
    pub headers: Raw,
    pub timing: Raw,
    pub from_disk_cache: bool,
    pub from_service_worker: bool,
}

#[derive(Clone, Default)]
pub enum Wire {
    #[default]
    Awaited,
    Absent,
    Seen {
        headers: Raw,
        status: Option<u16>,
    },
}

#[derive(Clone, PartialEq)]
pub enum Outcome {
    Pending,
    Complete,
    Redirected,
    Canceled,
    Failed(String),
}

#[derive(Clone, Copy)]
pub enum Side {
    Request,
    Response,
}

impl Exchange {
    /// The server's own, which the page does not see for a 304 or a refusal by CORS.
    pub fn status(&self) -> Option<u16> {
        match self.wire[Side::Response as usize] {
            Wire::Seen { status: Some(status), .. } => Some(status),
            _ => self.response.as_ref().map(|response| response.status),
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed(_)) || self.status().is_some_and(|status| status >= 400)
    }

    pub fn mime_type(&self) -> &str {
        self.response.as_ref().map_or("", |response| &response.mime_type)
    }

    pub fn milliseconds(&self) -> Option<f64> {
        self.ended.filter(|_| self.started > 0.0).map(|ended| (ended - self.started).max(0.0) * 1000.0)
    }

    pub fn headers(&self, side: Side, privacy: &Privacy) -> Vec<(String, String)> {
        let raw = match (&self.wire[side as usize], side) {
            (Wire::Seen { headers, .. }, _) => headers.as_ref(),
            (_, Side::Request) => self.request.headers.as_ref(),
            (_, Side::Response) => self.response.as_ref().and_then(|response| response.headers.as_ref()),
        };
        let headers: Map<_, Value> = raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
        // Chrome joins the values of a repeated header with line breaks.
        let values = headers.iter().flat_map(|(name, value)| {
            value.as_str().unwrap_or_default().split('\n').map(|value| (name.clone(), privacy.header(name, value)))
        });
        values.collect()
    }

    /// `origin` is left out of the URL.
    pub fn line(&self, privacy: &Privacy, origin: &str, longest_url: usize) -> String {
        let url = privacy.text(&self.request.url);
        let url = url.strip_prefix(origin).filter(|path| path.starts_with('/')).unwrap_or(&url);
        let mut words = vec![self.id.to_string(), self.request.method.clone(), shortened(url, longest_url)];
        words.extend(self.status().map(|status| status.to_string()));
        match &self.outcome {
            Outcome::Pending => words.push(if self.response.is_some() { "open" } else { "pending" }.into()),
            Outcome::Canceled => words.push("canceled".into()),
            Outcome::Failed(reason) => words.push(reason.clone()),
            Outcome::Complete | Outcome::Redirected => {}
        }
        words.push(self.kind.clone());
        match &self.response {
            Some(Response { from_service_worker: true, .. }) => words.push("service worker".into()),
            Some(Response { from_disk_cache: true, .. }) => words.push("cached".into()),
            _ => words.extend((self.transferred > 0).then(|| byte_size(self.transferred))),
        }
        words.extend(self.milliseconds().map(|time| format!("{time:.0} ms")));
        words.join(" ")
    }
}

impl Record for Exchange {
    fn bytes(&self) -> usize {
        let raw = |raw: &Raw| raw.as_ref().map_or(0, |raw| raw.get().len());
        let wire = self.wire.iter().map(|wire| if let Wire::Seen { headers, .. } = wire { raw(headers) } else { 0 });
        let response = self.response.iter().map(|response| raw(&response.headers) + raw(&response.timing));
        let texts = self.messages.iter().chain(&self.request.post_data).chain([&self.request.url]).map(String::len);
        // The short strings, and the allocator's share.
        const SMALL_PARTS: usize = 300;
        size_of::<Self>() + SMALL_PARTS + raw(&self.request.headers) + wire.chain(response).chain(texts).sum::<usize>()
    }

    fn is_minor(&self) -> bool {
        !self.has_failed() && !matches!(self.kind.as_str(), "document" | "fetch" | "xhr" | "websocket" | "eventsource")
    }
}
