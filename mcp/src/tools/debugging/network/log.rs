//! Follows Chrome's network events into a page's log.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use super::exchange::{Exchange, Outcome, Raw, Request, Response, Side, Wire};
use crate::cdp::{Event, Session};
use crate::page::{Page, Watcher};
use crate::text::shortened;
use crate::tools::debugging::buffer::{Buffer, Records};
use crate::tools::debugging::coverage::Cleared;

const MAX_URL_CHARS: usize = 8000;
/// A longer body is fetched from Chrome when it is asked for.
const MAX_KEPT_BODY_BYTES: usize = 16 << 10;
const MAX_MESSAGES: usize = 20;
const MAX_MESSAGE_CHARS: usize = 1000;
const MAX_EARLY: usize = 64;

#[derive(Default)]
pub struct Log {
    pub exchanges: Buffer<Exchange>,
    pub cleared: Cleared,
    pub last_id: AtomicU64,
    /// The network stack can report a request before the page does.
    early: Mutex<VecDeque<(String, Side, Wire)>>,
}

/// The members of all the events that matter here.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Report {
    request_id: String,
    loader_id: String,
    #[serde(rename = "type")]
    kind: String,
    url: String,
    timestamp: f64,
    wall_time: f64,
    request: Option<Request>,
    response: Option<Response>,
    redirect_response: Option<Response>,
    redirect_has_extra_info: bool,
    headers: Raw,
    status_code: Option<u16>,
    encoded_data_length: f64,
    canceled: bool,
    #[serde(alias = "errorMessage")]
    error_text: String,
    blocked_reason: Option<String>,
    cors_error_status: Value,
}

type Exchanges = Records<Exchange>;

pub struct Recorder;

impl Watcher for Recorder {
    fn event(&self, page: &Page, session: &Session, event: &Event) {
        let step: fn(&Log, &mut Exchanges, &Session, Report) = match event.method {
            "Network.requestWillBeSent" | "Network.webSocketCreated" => Log::begin,
            "Network.requestWillBeSentExtraInfo" => |log, all, _, report| log.saw_wire(all, Side::Request, report),
            "Network.responseReceivedExtraInfo" => |log, all, _, report| log.saw_wire(all, Side::Response, report),
            "Network.webSocketWillSendHandshakeRequest" => |_, all, session, report| {
                advance(all, session, report, |exchange, report| {
                    exchange.started = report.timestamp;
                    exchange.request.headers = report.request.and_then(|request| request.headers);
                });
            },
            "Network.responseReceived" | "Network.webSocketHandshakeResponseReceived" => {
                |_, all, session, report| advance(all, session, report, answer)
            }
            "Network.loadingFinished"
            | "Network.loadingFailed"
            | "Network.webSocketClosed"
            | "Network.webSocketFrameError" => |_, all, session, report| advance(all, session, report, end),
            "Network.webSocketFrameSent" => return note_message(page, "sent", event),
            "Network.webSocketFrameReceived" | "Network.eventSourceMessageReceived" => {
                return note_message(page, "received", event);
            }
            "Page.frameNavigated" => return abandon_earlier(page, event),
            _ => return,
        };
        let (Some(report), log) = (event.params(), page.slot::<Log>()) else { return };
        log.exchanges.write(|all| step(&log, all, session, report));
    }
}

impl Log {
    fn begin(&self, all: &mut Exchanges, session: &Session, mut report: Report) {
        let is_socket = report.request.is_none();
        let socket = || Request { method: "GET".into(), url: report.url.clone(), ..Request::default() };
        let mut request = report.request.take().unwrap_or_else(socket);
        if !["http", "ws"].iter().any(|scheme| request.url.starts_with(scheme)) {
            return;
        }
        request.url = shortened(&request.url, MAX_URL_CHARS);
        request.post_data.take_if(|body| body.len() > MAX_KEPT_BODY_BYTES);
        let is_redirected_to = report.redirect_response.is_some();
        if is_redirected_to && let Some(index) = latest(all, &report.request_id) {
            all.change(index, |hop| {
                (hop.response, hop.ended) = (report.redirect_response.take(), Some(report.timestamp));
                hop.outcome = Outcome::Redirected;
                if !report.redirect_has_extra_info {
                    // What it was given belongs to the next hop.
                    let given = std::mem::replace(&mut hop.wire, [Wire::Absent, Wire::Absent]);
                    for (side, wire) in [Side::Request, Side::Response].into_iter().zip(given) {
                        if matches!(wire, Wire::Seen { .. }) {
                            self.early.lock().push_front((report.request_id.clone(), side, wire));
                        }
                    }
                }
            });
        }
        let wire = [Side::Request, Side::Response].map(|side| {
            let early = &mut *self.early.lock();
            let found = early.iter().position(|early| early.0 == report.request_id && early.1 as u8 == side as u8);
            found.and_then(|index| early.remove(index)).map(|(.., wire)| wire).unwrap_or_default()
        });
        let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        all.push(Exchange {
            id: self.last_id.fetch_add(1, Relaxed) + 1,
            request_id: report.request_id,
            session: session.clone(),
            loader_id: report.loader_id,
            is_redirected_to,
            kind: if is_socket { "websocket".into() } else { report.kind.to_lowercase() },
            request,
            response: None,
            wire,
            wall_time: if is_socket { now() } else { report.wall_time },
            started: report.timestamp,
            ended: None,
            outcome: Outcome::Pending,
            transferred: 0,
            messages: VecDeque::new(),
            message_count: 0,
        });
    }

    /// The hops of a redirect share one id, and their reports come in order.
    fn saw_wire(&self, all: &mut Exchanges, side: Side, report: Report) {
        let wire = Wire::Seen { headers: report.headers, status: report.status_code };
        let mut earliest = None;
        for (index, hop) in all.kept.iter().enumerate().rev().filter(|(_, hop)| hop.request_id == report.request_id) {
            if matches!(hop.wire[side as usize], Wire::Awaited) {
                earliest = Some(index);
            }
            if !hop.is_redirected_to {
                break;
            }
        }
        match earliest {
            Some(index) => all.change(index, |hop| hop.wire[side as usize] = wire),
            None => {
                let early = &mut *self.early.lock();
                early.drain(..early.len().saturating_sub(MAX_EARLY));
                early.push_back((report.request_id, side, wire));
            }
        }
    }
}

fn latest(all: &Exchanges, request_id: &str) -> Option<usize> {
    all.kept.iter().rposition(|exchange| exchange.request_id == request_id)
}

fn advance(all: &mut Exchanges, session: &Session, report: Report, change: impl FnOnce(&mut Exchange, Report)) {
    let Some(index) = latest(all, &report.request_id) else { return };
    all.change(index, |exchange| {
        // The document of a cross-site frame starts loading in its parent's session, and ends in its own.
        exchange.session = session.clone();
        change(exchange, report);
    });
}

fn answer(exchange: &mut Exchange, report: Report) {
    exchange.response = report.response;
    if !report.kind.is_empty() {
        exchange.kind = report.kind.to_lowercase();
    }
}

fn end(exchange: &mut Exchange, report: Report) {
    if matches!(exchange.outcome, Outcome::Failed(_)) {
        return;
    }
    let cors = report.cors_error_status["corsError"].as_str().map(|error| format!("CORS: {error}"));
    let cause = cors.or(report.blocked_reason.map(|reason| format!("blocked: {reason}")));
    exchange.ended = Some(report.timestamp);
    exchange.transferred = report.encoded_data_length as u64;
    exchange.outcome = match cause {
        Some(cause) => Outcome::Failed(format!("{} ({cause})", report.error_text).trim_start().to_owned()),
        // Chrome cancels the reading of a body that is not there.
        None if report.canceled && (exchange.status() == Some(204) || exchange.request.method == "HEAD") => {
            Outcome::Complete
        }
        None if report.canceled => Outcome::Canceled,
        None if report.error_text.is_empty() => Outcome::Complete,
        None => Outcome::Failed(shortened(&report.error_text, 200)),
    };
}

fn note_message(page: &Page, direction: &str, event: &Event) {
    let Some(report) = event.params::<Value>() else { return };
    let frame = &report["response"];
    let text = frame["payloadData"].as_str().or(report["data"].as_str()).unwrap_or_default();
    let text = if frame["opcode"] == 2 { "(binary)".into() } else { shortened(text, MAX_MESSAGE_CHARS) };
    page.slot::<Log>().exchanges.write(|all| {
        let Some(index) = latest(all, report["requestId"].as_str().unwrap_or_default()) else { return };
        all.change(index, |exchange| {
            exchange.message_count += 1;
            exchange.messages.push_back(format!("{direction}: {text}"));
            if exchange.messages.len() > MAX_MESSAGES {
                exchange.messages.pop_front();
            }
        });
    });
}

/// Chrome reports no end for the requests of a document that is gone.
fn abandon_earlier(page: &Page, event: &Event) {
    let Some(navigated) = event.params::<Value>().filter(|navigated| navigated["frame"]["id"] == page.target_id) else {
        return;
    };
    let loader_id = navigated["frame"]["loaderId"].as_str().unwrap_or_default();
    page.slot::<Log>().exchanges.write(|all| {
        let pending = all.kept.iter_mut().filter(|exchange| exchange.outcome == Outcome::Pending);
        pending
            .filter(|exchange| exchange.loader_id != loader_id)
            .for_each(|exchange| exchange.outcome = Outcome::Canceled);
    });
}
