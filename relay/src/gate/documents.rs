//! Which site each frame, execution context and request of one target belongs to.

use std::collections::{BTreeMap, VecDeque};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Gate, Site};

/// Chrome keeps bodies only for the current page, so older requests need no verdict.
const REMEMBERED_REQUESTS: usize = 512;

#[derive(Default)]
pub struct Documents {
    /// The id of the target's own frame.
    main: String,
    pub site: Site,
    frames: BTreeMap<String, Frame>,
    /// The other sites that this page's frames have shown. Their nodes, scripts and messages outlast them.
    guests: Vec<Site>,
    /// The sites that the tab has shown since the running trace began.
    traced: Option<Vec<Site>>,
    /// The same for finished traces, by the handle of their stream. One that came in events has an empty handle.
    traces: BTreeMap<String, Vec<Site>>,
    contexts: BTreeMap<i64, Context>,
    /// The document that a request loads or was made by, where that is not this page. One entry for each redirect.
    foreign_requests: VecDeque<(String, Site)>,
    /// Where a request went last. Its response's raw headers do not say.
    hosts: VecDeque<(String, Site)>,
}

#[derive(Default)]
struct Frame {
    site: Site,
    /// Chrome's `Page.Frame`.
    description: Value,
}

struct Context {
    frame: String,
    unique_id: String,
    /// The parameters of its `Runtime.executionContextCreated`.
    created: String,
}

impl Documents {
    pub fn new(main: &str, site: Site) -> Self {
        Self { main: main.to_owned(), site, ..Self::default() }
    }

    /// Whether this renderer holds anything of a site that is not allowed.
    pub fn has_foreign_frame(&self, gate: &Gate) -> bool {
        self.guests.iter().any(|site| !gate.allows(site))
    }

    pub fn foreign_frames(&self, gate: &Gate) -> impl Iterator<Item = (&str, &Site)> {
        let frames = self.has_foreign_frame(gate).then_some(&self.frames).into_iter().flatten();
        frames.filter(|(_, frame)| !gate.allows(&frame.site)).map(|(id, frame)| (id.as_str(), &frame.site))
    }

    pub fn begin_trace(&mut self) {
        self.traces.remove("");
        self.traced = Some(vec![self.site.clone()]);
    }

    /// The sites in the trace that this stream holds, and in the one that is running.
    pub fn traced_sites(&self, stream: &str) -> impl Iterator<Item = &Site> {
        self.traces.get(stream).into_iter().chain(&self.traced).flatten()
    }

    /// Whether a request may have been forgotten that another document made.
    pub fn may_have_forgotten(&self, request: &str) -> bool {
        self.foreign_requests.len() == REMEMBERED_REQUESTS && self.request_sites(request).next().is_none()
    }

    pub fn frame_site(&self, frame: &str) -> &Site {
        self.known_frame_site(frame).unwrap_or(&self.site)
    }

    pub fn known_frame_site(&self, frame: &str) -> Option<&Site> {
        self.frames.get(frame).map(|frame| &frame.site)
    }

    pub fn context_site(&self, context: i64) -> Option<&Site> {
        let frame = &self.contexts.get(&context)?.frame;
        // A worker's context has no frame. One whose frame has gone could be anybody's.
        self.known_frame_site(frame).or((frame.is_empty() || *frame == self.main).then_some(&self.site))
    }

    pub fn context_with_unique_id(&self, unique_id: &str) -> Option<i64> {
        self.contexts.iter().find(|(_, context)| context.unique_id == unique_id).map(|(id, _)| *id)
    }

    pub fn created_contexts(&self) -> impl Iterator<Item = &str> {
        self.contexts.values().map(|context| context.created.as_str())
    }

    pub fn forget_contexts(&mut self) {
        self.contexts.clear();
    }

    /// Newest first.
    pub fn request_sites(&self, request: &str) -> impl Iterator<Item = &Site> {
        self.foreign_requests.iter().rev().filter(move |(id, _)| id == request).map(|(_, site)| site)
    }

    pub fn request_host(&self, request: &str) -> Option<&Site> {
        self.hosts.iter().rev().find(|(id, _)| id == request).map(|(_, site)| site)
    }

    pub fn main_frame(&self) -> Option<&Value> {
        self.frames.get(&self.main).map(|frame| &frame.description).filter(|description| description.is_object())
    }

    /// The frame tree as last seen, for when the renderer cannot answer.
    pub fn frame_tree(&self, url: &str) -> Value {
        let unseen =
            json!({ "id": self.main, "loaderId": "", "url": url, "securityOrigin": "", "mimeType": "text/html" });
        self.subtree(self.main_frame().unwrap_or(&unseen))
    }

    fn subtree(&self, frame: &Value) -> Value {
        let children = self.frames.values().filter(|child| child.description["parentId"] == frame["id"]);
        json!({ "frame": frame, "childFrames": children.map(|child| self.subtree(&child.description)).collect::<Value>() })
    }

    pub fn observe_tree(&mut self, tree: &Value) {
        self.place(&tree["frame"], true);
        for child in tree["childFrames"].as_array().into_iter().flatten() {
            self.observe_tree(child);
        }
    }

    pub fn observe(&mut self, method: &str, params: &str) {
        let parsed = || serde_json::from_str::<Value>(params).unwrap_or_default();
        match method {
            "Page.frameNavigated" => {
                let frame = &parsed()["frame"];
                if frame["id"] == self.main {
                    self.frames.clear();
                    self.guests.clear();
                }
                self.place(frame, frame["parentId"].is_string());
            }
            "Page.frameDetached" => drop(self.frames.remove(text(&parsed()["frameId"]))),
            "Runtime.executionContextCreated" => self.add_context(&parsed()["context"], params),
            "Runtime.executionContextDestroyed" => {
                self.contexts.remove(&parsed()["executionContextId"].as_i64().unwrap_or_default());
            }
            "Runtime.executionContextsCleared" => self.contexts.clear(),
            "Tracing.tracingComplete" => {
                self.traces.extend(self.traced.take().map(|sites| (text(&parsed()["stream"]).to_owned(), sites)));
            }
            "Network.requestWillBeSent" => self.add_request(params),
            "Network.requestWillBeSentExtraInfo" => {
                let event = parsed();
                let host = event["headers"].get(":authority").or(event["headers"].get("Host")).map(text);
                let site = host.map_or_else(|| Site::Private("unknown".to_owned()), Site::of_host);
                remember(&mut self.hosts, text(&event["requestId"]), site);
            }
            _ => {}
        }
    }

    fn place(&mut self, frame: &Value, may_inherit: bool) {
        let (id, url) = (text(&frame["id"]), text(&frame["url"]));
        let mut site = Site::of(url);
        if may_inherit && !url.starts_with("chrome-error:") {
            site = site.or(self.frame_site(text(&frame["parentId"])));
        }
        self.set_site(id, site).description = frame.clone();
    }

    fn set_site(&mut self, frame: &str, site: Site) -> &mut Frame {
        if frame == self.main {
            self.site = site.clone();
            self.traced.iter_mut().filter(|sites| !sites.contains(&site)).for_each(|sites| sites.push(site.clone()));
        } else if site != self.site && !self.guests.contains(&site) {
            self.guests.push(site.clone());
        }
        let frame = self.frames.entry(frame.to_owned()).or_default();
        frame.site = site;
        frame
    }

    fn add_context(&mut self, context: &Value, params: &str) {
        let frame = text(&context["auxData"]["frameId"]);
        // Only here does Chrome tell the real origin of a blank document.
        if context["auxData"]["isDefault"] == true
            && let site @ Site::Web { .. } = Site::of(text(&context["origin"]))
        {
            self.set_site(frame, site);
        } else if !frame.is_empty() && !self.frames.contains_key(frame) {
            self.set_site(frame, self.site.clone());
        }
        let unique_id = text(&context["uniqueId"]).to_owned();
        let id = context["id"].as_i64().unwrap_or_default();
        self.contexts.insert(id, Context { frame: frame.to_owned(), unique_id, created: params.to_owned() });
    }

    fn add_request(&mut self, params: &str) {
        #[derive(Deserialize)]
        struct Sent {
            #[serde(rename = "requestId")]
            id: String,
            #[serde(rename = "documentURL")]
            document: String,
        }
        let Ok(Sent { id, document }) = serde_json::from_str(params) else { return };
        let site = Site::of(&document);
        if site != self.site || is_navigation(&id) {
            remember(&mut self.foreign_requests, &id, site);
        }
    }
}

/// A navigation's request has its loader's id. All others are numbered `process.count`.
pub fn is_navigation(request: &str) -> bool {
    !request.contains('.')
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn remember(requests: &mut VecDeque<(String, Site)>, id: &str, site: Site) {
    if requests.len() == REMEMBERED_REQUESTS {
        requests.pop_front();
    }
    requests.push_back((id.to_owned(), site));
}
