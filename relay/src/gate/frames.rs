//! Frames of one site share a renderer although their hosts differ, so one session reaches them all.
//!
//! On a page that has such a frame and may not use it, only what can be traced to an allowed frame gets through.

use serde_json::Value;

use super::Gate;
use super::documents::{Documents, text};
use crate::wire::{Code, Fault, domain_of};

/// These return every frame of the renderer at once.
const READ_ALL_FRAMES: [&str; 4] =
    ["DOM.getFlattenedDocument", "DOM.performSearch", "DOMSnapshot.captureSnapshot", "DOMSnapshot.getSnapshot"];
/// Their scripts, layers and animations are numbered across frames.
const UNTRACEABLE_DOMAINS: [&str; 3] = ["Animation", "Debugger", "LayerTree"];
const UNTRACEABLE_PARAMETERS: [&str; 4] = ["styleSheetId", "scriptId", "targetNodeId", "fieldId"];
const OBJECT_PARAMETERS: [&str; 4] = ["objectId", "errorObjectId", "promiseObjectId", "prototypeObjectId"];
const EVENTS_OF_NO_FRAME: [&str; 3] = ["DOM.documentUpdated", "Input.dragIntercepted", "WebMCP.toolResponded"];

pub fn refusal(remedy: &str) -> Fault {
    Code::SiteNotAllowed.fault(format!("This page has a frame of a site that is not allowed. {remedy}"))
}

/// A node's number does not tell its frame. The router asks Chrome about that, and then calls [`judge_object`].
pub fn judge(gate: &Gate, documents: &Documents, method: &str, params: &Value) -> Result<(), Fault> {
    if READ_ALL_FRAMES.contains(&method) || params["pierce"] == true {
        return Err(refusal("Read its frames one by one."));
    }
    if UNTRACEABLE_DOMAINS.contains(&domain_of(method))
        || UNTRACEABLE_PARAMETERS.iter().any(|name| params.get(name).is_some())
        || params["requestId"].as_str().is_some_and(|request| documents.may_have_forgotten(request))
    {
        return Err(refusal(&format!("{method} could reach it, so that site must be allowed first.")));
    }
    // A frame's element is its parent's.
    if method != "DOM.getFrameOwner" {
        gate.check(documents.frame_site(text(&params["frameId"])))?;
    }
    // Chrome takes 7.0 for 7.
    let by_number = ["contextId", "executionContextId"].map(|name| params[name].as_f64().map(|id| id as i64));
    let by_unique_id = params["uniqueContextId"].as_str().map(|id| documents.context_with_unique_id(id).unwrap_or(-1));
    by_number.into_iter().chain([by_unique_id]).flatten().try_for_each(|id| judge_context(gate, documents, id))?;
    let mut objects = OBJECT_PARAMETERS.iter().filter_map(|name| params[name].as_str());
    objects.try_for_each(|object| judge_object(gate, documents, object))
}

/// An object's id reads `isolate.context.count`.
pub fn judge_object(gate: &Gate, documents: &Documents, object: &str) -> Result<(), Fault> {
    judge_context(gate, documents, object.split('.').nth(1).and_then(|context| context.parse().ok()).unwrap_or(-1))
}

fn judge_context(gate: &Gate, documents: &Documents, context: i64) -> Result<(), Fault> {
    let unknown = || refusal("Cannot find context with specified id among the allowed ones: enable Runtime first.");
    gate.check(documents.context_site(context).ok_or_else(unknown)?)
}

/// Chrome describes a frame's element together with the top of its document.
pub fn drop_foreign_documents(gate: &Gate, documents: &Documents, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| drop_foreign_documents(gate, documents, item)),
        Value::Object(node) => {
            let url = node.get("contentDocument").map_or("", |document| text(&document["documentURL"]));
            if !gate.allows_url(url) || !gate.allows(documents.frame_site(node.get("frameId").map_or("", text))) {
                node.remove("contentDocument");
            }
            node.values_mut().for_each(|field| drop_foreign_documents(gate, documents, field));
        }
        _ => {}
    }
}

pub fn may_hear(gate: &Gate, documents: &Documents, method: &str, params: &str) -> bool {
    let event: Value = serde_json::from_str(params).unwrap_or_default();
    if method == "Log.entryAdded" {
        return event["entry"]["url"].as_str().is_some_and(|url| gate.allows_url(url));
    }
    // An event names its source itself, in one of its members, or in each item of a list.
    let members = event.as_object().into_iter().flat_map(|event| event.values());
    let holders = members.flat_map(|member| member.as_array().map_or(std::slice::from_ref(member), Vec::as_slice));
    let mut verdicts = holders
        .chain([&event])
        .filter_map(|holder| match (holder["executionContextId"].as_i64(), holder["frameId"].as_str()) {
            (Some(context), _) => Some(documents.context_site(context).is_some_and(|site| gate.allows(site))),
            (None, frame) => frame.map(|frame| documents.known_frame_site(frame).is_some_and(|site| gate.allows(site))),
        })
        .peekable();
    EVENTS_OF_NO_FRAME.contains(&method) || (verdicts.peek().is_some() && verdicts.all(|is_allowed| is_allowed))
}
