//! What one client is told of an event.

use std::borrow::Cow;

use serde_json::Value;

use super::documents::{Documents, text};
use super::{Gate, frames, network};
use crate::wire::domain_of;

const URL_FIELDS: [&str; 4] = ["url", "documentURL", "unreachableUrl", "userTypedURL"];
/// Said by the page whose URL stands beside them.
const PAGE_TEXT_FIELDS: [&str; 6] = ["title", "name", "urlFragment", "message", "defaultPrompt", "suggestedFilename"];
const PAGE_CONTENT_EVENTS: [&str; 3] =
    ["Page.screencastFrame", "Page.fileChooserOpened", "Page.compilationCacheProduced"];

/// `None` if the client must not hear of it.
pub fn screen<'a>(gate: &Gate, documents: &Documents, method: &str, params: &'a str) -> Option<Cow<'a, str>> {
    if gate.is_open() {
        return Some(params.into());
    }
    let page_allowed = gate.allows(&documents.site);
    match domain_of(method) {
        "Network" => network::screen(gate, documents, method, params),
        "Page" if PAGE_CONTENT_EVENTS.contains(&method) => page_allowed.then_some(params.into()),
        "Page" => Some(without_foreign_urls(gate, params)),
        // A trace that comes as a stream is judged when it is read.
        "Tracing" if documents.traced_sites("").all(|site| gate.allows(site)) => Some(params.into()),
        "Tracing" => (method == "Tracing.tracingComplete").then_some(r#"{"dataLossOccurred":true}"#.into()),
        "Inspector" => Some(params.into()),
        _ if method.starts_with("Runtime.executionContext") => Some(params.into()),
        _ if !page_allowed => None,
        _ if documents.has_foreign_frame(gate) => {
            frames::may_hear(gate, documents, method, params).then_some(params.into())
        }
        _ => Some(params.into()),
    }
}

/// Leaves of each site that is not allowed only where it is.
pub fn without_foreign_urls<'a>(gate: &Gate, json: &'a str) -> Cow<'a, str> {
    if gate.is_open() || !json.contains(r#""url""#) {
        return json.into();
    }
    let Ok(mut value) = serde_json::from_str::<Value>(json) else { return "{}".into() };
    if trim_urls(gate, &mut value) { value.to_string().into() } else { json.into() }
}

/// Returns whether anything changed.
pub(super) fn trim_urls(gate: &Gate, value: &mut Value) -> bool {
    let mut changed = false;
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| changed |= trim_urls(gate, item)),
        Value::Object(fields) => {
            for name in URL_FIELDS {
                if let Some(url) = fields.get_mut(name).filter(|url| !gate.allows_url(text(url))) {
                    *url = gate.visible_url(text(url)).into();
                    changed = true;
                }
            }
            let is_foreign = changed;
            for (name, field) in fields {
                if is_foreign && PAGE_TEXT_FIELDS.contains(&name.as_str()) {
                    *field = "".into();
                }
                changed |= trim_urls(gate, field);
            }
        }
        _ => {}
    }
    changed
}
