//! The log as a HAR 1.2 file.

use std::io::{BufWriter, Write};
use std::path::Path;

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::bodies::Body;
use super::exchange::{Exchange, Outcome, Side};
use crate::agent::Call;
use crate::error::Result;
use crate::text::plural;
use crate::tools::debugging::Privacy;

const BODIES_AT_ONCE: usize = 8;

/// Writes one entry at a time, so that the bodies are never all in memory.
pub async fn save(call: &Call, path: &Path, exchanges: Vec<Exchange>, privacy: &Privacy) -> Result<String> {
    let workspace = &call.agent.workspace;
    let (draft, unwritable) = (workspace.draft()?, workspace.unwritable(path));
    let mut file = BufWriter::new(draft.as_file());
    let creator = json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") });
    write!(file, r#"{{"log":{{"version":"1.2","creator":{creator},"entries":["#).map_err(&unwritable)?;
    let (count, mut missing, mut separator) = (exchanges.len(), 0, "");
    call.waiting_for("the bodies of the responses");
    let mut entries = stream::iter(exchanges).map(|exchange| entry(exchange, privacy)).buffered(BODIES_AT_ONCE);
    while let Some(entry) = entries.next().await {
        missing += usize::from(entry["response"]["content"]["comment"].is_string());
        write!(file, "{}\n{entry}", std::mem::replace(&mut separator, ",")).map_err(&unwritable)?;
    }
    file.write_all(b"\n]}}\n").and_then(|()| file.flush()).map_err(&unwritable)?;
    drop(file);
    workspace.keep_at(draft, path)?;
    let gap =
        if missing > 0 { format!("\nGap: {missing} lack the response's body; each says why.") } else { String::new() };
    Ok(format!("Saved {} to {}{gap}", plural(count, "request"), workspace.shown(path)))
}

async fn entry(exchange: Exchange, privacy: &Privacy) -> Value {
    let (sent, received) = tokio::join!(exchange.request_body(privacy), exchange.response_body(privacy));
    let [asked, answered] = [Side::Request, Side::Response].map(|side| exchange.headers(side, privacy));
    let url = privacy.text(&exchange.request.url);
    let query = url.split_once('?').map_or("", |(_, query)| query);
    let query: Vec<_> = url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    let response = exchange.response.clone().unwrap_or_default();
    let timings = timings(&exchange);
    let phases = timings.as_object().into_iter().flatten().filter(|(phase, _)| *phase != "ssl");
    let mut entry = json!({
        "startedDateTime": jiff::Timestamp::from_millisecond((exchange.wall_time * 1000.0) as i64).unwrap_or_default().to_string(),
        "time": phases.filter_map(|(_, time)| time.as_f64()).filter(|time| *time > 0.0).sum::<f64>(),
        "request": {
            "method": exchange.request.method, "url": url, "httpVersion": response.protocol,
            "headers": pairs(&asked), "queryString": pairs(&query), "cookies": [], "headersSize": -1, "bodySize": -1,
        },
        "response": {
            "status": exchange.status().unwrap_or(0), "statusText": response.status_text, "httpVersion": response.protocol,
            "headers": pairs(&answered), "cookies": [], "redirectURL": header(&answered, "location"),
            "content": content(received, &response.mime_type),
            "headersSize": -1, "bodySize": -1, "_transferSize": exchange.transferred,
        },
        "cache": {},
        "timings": timings,
        "_resourceType": exchange.kind,
    });
    if let Body::Text(text) = sent {
        entry["request"]["postData"] = json!({ "mimeType": header(&asked, "content-type"), "text": text });
    }
    if let Outcome::Failed(reason) = exchange.outcome {
        entry["response"]["_error"] = reason.into();
    }
    entry
}

fn pairs(pairs: &[(String, String)]) -> Value {
    pairs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect()
}

fn header<'a>(headers: &'a [(String, String)], wanted: &str) -> &'a str {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map_or("", |(_, value)| value)
}

fn content(body: Body, mime_type: &str) -> Value {
    let mut content = match body {
        Body::Empty => json!({ "size": 0 }),
        Body::Text(text) => json!({ "size": text.len(), "text": text }),
        Body::Base64(data) => {
            json!({ "size": data.trim_end_matches('=').len() * 3 / 4, "text": data, "encoding": "base64" })
        }
        Body::Missing(reason) => json!({ "size": 0, "comment": format!("Left out, since {reason}.") }),
    };
    content["mimeType"] = if mime_type.is_empty() { "x-unknown" } else { mime_type }.into();
    content
}

/// Chrome's marks are milliseconds from `requestTime`, and -1 for a phase that was skipped.
fn timings(exchange: &Exchange) -> Value {
    let raw = exchange.response.as_ref().and_then(|response| response.timing.as_ref());
    let marks: Value = raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
    let mark = |name: &str| marks[name].as_f64().filter(|mark| *mark >= 0.0);
    let span = |start: &str, end: &str| Some((mark(end)? - mark(start)?).max(0.0));
    let queued = mark("requestTime").map_or(0.0, |time| (time - exchange.started).max(0.0) * 1000.0);
    let stalled = mark("dnsStart").or(mark("connectStart")).or(mark("sendStart")).unwrap_or(0.0);
    let until_headers = queued + mark("receiveHeadersEnd").unwrap_or(0.0);
    json!({
        "blocked": queued + stalled,
        "dns": span("dnsStart", "dnsEnd").unwrap_or(-1.0),
        "connect": span("connectStart", "connectEnd").unwrap_or(-1.0),
        "ssl": span("sslStart", "sslEnd").unwrap_or(-1.0),
        "send": span("sendStart", "sendEnd").unwrap_or(0.0),
        "wait": span("sendEnd", "receiveHeadersEnd").or(mark("receiveHeadersEnd")).unwrap_or(0.0),
        "receive": exchange.milliseconds().map_or(0.0, |total| (total - until_headers).max(0.0)),
    })
}
