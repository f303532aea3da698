//! Judges a command before it goes to a page. Cookie calls, scripts and interception have their own handlers.

use serde_json::Value;

use super::documents::{Documents, text};
use super::{Gate, Site};
use crate::wire::{Code, Fault, arguments, domain_of};

/// These read nothing of the current page and do nothing in it. They set a session up, or get it away.
const WORK_ANYWHERE: [&str; 18] = [
    "Debugger.resume",
    "Debugger.setAsyncCallStackDepth",
    "Debugger.setSkipAllPauses",
    "IO.close",
    "Network.setAttachDebugStack",
    "Page.bringToFront",
    "Page.close",
    "Page.crash",
    "Page.createIsolatedWorld",
    "Page.getNavigationHistory",
    "Page.navigate",
    "Page.navigateToHistoryEntry",
    "Page.screencastFrameAck",
    "Page.setFontFamilies",
    "Page.stopLoading",
    "Runtime.releaseObject",
    "Runtime.releaseObjectGroup",
    "Runtime.setAsyncCallStackDepth",
];

/// These return every frame of the renderer at once.
const READ_ALL_FRAMES: [&str; 3] = ["DOM.getFlattenedDocument", "DOMSnapshot.captureSnapshot", "Page.captureSnapshot"];

/// In these domains a parameter can name a site other than the page's.
const NAME_SITES: [&str; 7] = ["CacheStorage", "DOMStorage", "FileSystem", "IndexedDB", "Network", "Page", "Storage"];
const SITE_PARAMETERS: [&str; 6] = ["url", "origin", "securityOrigin", "storageKey", "cacheId", "issuerOrigin"];

pub fn works_anywhere(method: &str) -> bool {
    WORK_ANYWHERE.contains(&method)
}

pub fn judge(gate: &Gate, documents: &Documents, method: &str, params: &str) -> Result<(), Fault> {
    if method == "Page.navigate" {
        return judge_navigation(gate, documents, &arguments(params)?);
    }
    if works_anywhere(method) {
        return Ok(());
    }
    gate.check(&documents.site)?;
    if gate.is_open() && method != "Network.loadNetworkResource" {
        return Ok(());
    }
    if documents.has_foreign_frame(gate) && domain_of(method) != "Input" {
        judge_frame(gate, documents, method, &arguments(params)?)?;
    }
    if NAME_SITES.contains(&domain_of(method)) || method.starts_with("Debugger.setBreakpoint") {
        judge_reach(gate, documents, method, &arguments(params)?)?;
    }
    Ok(())
}

fn judge_navigation(gate: &Gate, documents: &Documents, params: &Value) -> Result<(), Fault> {
    let url = text(&params["url"]);
    match Site::of(url) {
        Site::Private(scheme) if scheme == "javascript" => gate.check(documents.frame_site(text(&params["frameId"]))),
        Site::Blank if url.trim_start().starts_with("data:") => Err(Code::NotPermitted.fault(
            "Chrome lets no extension navigate a tab to a data: URL. Set the page's content, or open the URL in a new tab.",
        )),
        site => gate.check(&site),
    }
}

/// Frames of one site share a renderer although their hosts differ, so one session reaches them all.
fn judge_frame(gate: &Gate, documents: &Documents, method: &str, params: &Value) -> Result<(), Fault> {
    let refusal =
        |what| Code::SiteNotAllowed.fault(format!("This page has a frame of a site that is not allowed. {what}"));
    if READ_ALL_FRAMES.contains(&method) || (method == "DOM.getDocument" && params["pierce"] == true) {
        return Err(refusal("Read its frames one by one."));
    }
    gate.check(documents.frame_site(text(&params["frameId"])))?;
    let by_number = ["contextId", "executionContextId"].map(|name| params[name].as_i64());
    let by_unique_id = params["uniqueContextId"].as_str().map(|id| documents.context_with_unique_id(id).unwrap_or(-1));
    // An object's id reads `isolate.context.count`.
    let by_object = text(&params["objectId"]).split('.').nth(1).and_then(|context| context.parse().ok());
    for context in by_number.into_iter().chain([by_unique_id, by_object]).flatten() {
        let unknown = || refusal("Cannot find context with specified id among the allowed ones: enable Runtime first.");
        gate.check(documents.context_site(context).ok_or_else(unknown)?)?;
    }
    Ok(())
}

fn judge_reach(gate: &Gate, documents: &Documents, method: &str, params: &Value) -> Result<(), Fault> {
    let given = |name: &str| !text(&params[name]).is_empty();
    if given("scriptToEvaluateOnLoad")
        || given("scriptSource")
        || given("condition")
        || method == "Network.clearBrowserCache"
    {
        let message = format!("{method} would act on sites that are not allowed. It needs --allow-domain '*'.");
        return Err(Code::SiteNotAllowed.fault(message));
    }
    let hops = if method == "Network.getRequestPostData" { usize::MAX } else { 1 };
    documents.request_sites(text(&params["requestId"])).take(hops).try_for_each(|site| gate.check(site))?;
    if domain_of(method) == "Debugger" {
        return Ok(());
    }
    let holders = params.as_object().into_iter().flat_map(|params| params.values()).chain([params]);
    for named in holders.flat_map(|holder| SITE_PARAMETERS.map(|name| holder[name].as_str())).flatten() {
        // A cache's id reads `key|name`.
        gate.check(&Site::of(named.split('|').next().unwrap_or_default()))?;
    }
    Ok(())
}
