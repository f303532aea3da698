//! Judges a command before it goes to a page. Cookie calls, scripts and interception have their own handlers.

use serde_json::Value;

use super::documents::{Documents, text};
use super::{Gate, Site, frames};
use crate::wire::{Code, Fault, arguments, domain_of};

/// These read nothing of the current page and do nothing in it. They set a session up, or get it away.
const WORK_ANYWHERE: [&str; 17] = [
    "Debugger.resume",
    "Debugger.setAsyncCallStackDepth",
    "Debugger.setSkipAllPauses",
    "IO.close",
    "Network.setAttachDebugStack",
    "Page.bringToFront",
    "Page.close",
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

/// These act beyond the page, on whatever site the tab shows next, or on the whole profile.
const REACH_EVERY_SITE: [&str; 10] = [
    "Network.clearBrowserCache",
    "Network.continueInterceptedRequest",
    "Network.deleteDeviceBoundSession",
    "Network.enableDeviceBoundSessions",
    "Network.enableReportingApi",
    "Network.setCookieControls",
    "Network.setRequestInterception",
    "Page.produceCompilationCache",
    "Page.setRPHRegistrationMode",
    "Page.setSPCTransactionMode",
];
const DOMAINS_OF_EVERY_SITE: [&str; 6] = ["BackgroundService", "Cast", "Extensions", "FedCm", "PWA", "ServiceWorker"];

/// In these domains a parameter can name a site other than the page's.
const NAME_SITES: [&str; 7] = ["CacheStorage", "DOMStorage", "FileSystem", "IndexedDB", "Network", "Page", "Storage"];
const SITE_PARAMETERS: [&str; 7] =
    ["url", "origin", "securityOrigin", "storageKey", "cacheId", "issuerOrigin", "ownerOrigin"];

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
    if method == "Page.crash" && documents.site == Site::Blank {
        return Err(
            Code::NotPermitted.fault("A blank page may share the extension's process. Crash a web page instead.")
        );
    }
    if gate.is_open() && method != "Network.loadNetworkResource" {
        return Ok(());
    }
    let domain = domain_of(method);
    if documents.has_foreign_frame(gate) && domain != "Input" {
        frames::judge(gate, documents, method, &arguments(params)?)?;
    }
    if method == "IO.read" {
        let stream = arguments::<Value>(params)?;
        return documents.traced_sites(text(&stream["handle"])).try_for_each(|site| gate.check(site));
    }
    if DOMAINS_OF_EVERY_SITE.contains(&domain) {
        return Err(reaches_every_site(method));
    }
    if NAME_SITES.contains(&domain) || method.starts_with("Debugger.setBreakpoint") {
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

fn reaches_every_site(method: &str) -> Fault {
    Code::SiteNotAllowed
        .fault(format!("{method} would act on sites that are not allowed. It needs --allow-domain '*'."))
}

fn judge_reach(gate: &Gate, documents: &Documents, method: &str, params: &Value) -> Result<(), Fault> {
    let given = |name: &&str| !text(&params[name]).is_empty();
    let plants_code = ["scriptToEvaluateOnLoad", "scriptSource", "condition"].iter().any(given);
    let is_about_all_storage = domain_of(method) == "Storage"
        && !method.starts_with("Storage.getStorageKey")
        && !SITE_PARAMETERS.iter().any(given)
        && !params["bucket"]["storageKey"].is_string();
    if plants_code || is_about_all_storage || REACH_EVERY_SITE.contains(&method) {
        return Err(reaches_every_site(method));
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
