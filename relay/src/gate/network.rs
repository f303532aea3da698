//! Network events: a foreign document shows only that it loads, and a foreign resource shows without cookies.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::Gate;
use super::documents::{Documents, is_navigation, text};
use super::events::trim_urls;

const CREDENTIAL_HEADERS: [&str; 3] = ["cookie", "set-cookie", "authorization"];
const COOKIE_LISTS: [&str; 3] = ["associatedCookies", "blockedCookies", "exemptedCookies"];
const RAW_FIELDS: [&str; 2] = ["headersText", "requestHeadersText"];
const BODY_FIELDS: [&str; 3] = ["postData", "postDataEntries", "urlFragment"];

pub fn screen<'a>(gate: &Gate, documents: &Documents, method: &str, params: &'a str) -> Option<Cow<'a, str>> {
    let page_allowed = gate.allows(&documents.site);
    match method {
        "Network.loadingFinished" | "Network.loadingFailed" => Some(params.into()),
        "Network.requestWillBeSent" | "Network.responseReceived" => {
            let mut event: Value = serde_json::from_str(params).ok()?;
            let is_document = event["type"] == "Document";
            let maker_allowed = page_allowed && gate.allows(documents.frame_site(text(&event["frameId"])));
            if !is_document && !maker_allowed {
                return None;
            }
            let mut changed = hide_foreign_parts(gate, &mut event, is_document);
            if is_document {
                changed |= trim_urls(gate, &mut event);
            }
            Some(if changed { event.to_string().into() } else { params.into() })
        }
        "Network.requestWillBeSentExtraInfo" | "Network.responseReceivedExtraInfo" => {
            let mut event: Value = serde_json::from_str(params).ok()?;
            let request = text(&event["requestId"]);
            if documents.request_host(request).is_some_and(|site| gate.allows(site)) {
                return Some(params.into());
            }
            let wholly = !page_allowed || is_navigation(request);
            hide(&mut event, wholly);
            Some(event.to_string().into())
        }
        // A socket's events name no frame.
        _ if method.starts_with("Network.web") && documents.has_foreign_frame(gate) => None,
        "Network.eventSourceMessageReceived" | "Network.dataReceived" if documents.has_foreign_frame(gate) => {
            let event: Value = serde_json::from_str(params).ok()?;
            let request = text(&event["requestId"]);
            let is_theirs = documents.request_sites(request).all(|site| gate.allows(site));
            (page_allowed && is_theirs && !documents.may_have_forgotten(request)).then_some(params.into())
        }
        // A handshake's event does not name its host.
        "Network.webSocketWillSendHandshakeRequest" | "Network.webSocketHandshakeResponseReceived" if page_allowed => {
            let mut event: Value = serde_json::from_str(params).ok()?;
            event.as_object_mut()?.values_mut().for_each(|part| hide(part, false));
            Some(event.to_string().into())
        }
        _ => page_allowed.then_some(params.into()),
    }
}

/// Returns whether the event had a request or response of a site that is not allowed.
pub fn hide_foreign_parts(gate: &Gate, event: &mut Value, wholly: bool) -> bool {
    let mut changed = false;
    for name in ["request", "response", "redirectResponse"] {
        if let Some(part) = event.get_mut(name).filter(|part| !gate.allows_url(text(&part["url"]))) {
            hide(part, wholly);
            changed = true;
        }
    }
    changed
}

fn hide(part: &mut Value, wholly: bool) {
    let Some(fields) = part.as_object_mut() else { return };
    fields.retain(|name, _| !(RAW_FIELDS.contains(&name.as_str()) || wholly && BODY_FIELDS.contains(&name.as_str())));
    for (name, field) in fields {
        match field {
            Value::Object(headers) if name == "headers" || name == "requestHeaders" => {
                headers.retain(|name, _| !wholly && !CREDENTIAL_HEADERS.contains(&name.to_lowercase().as_str()));
            }
            _ if COOKIE_LISTS.contains(&name.as_str()) => *field = json!([]),
            _ => {}
        }
    }
}
