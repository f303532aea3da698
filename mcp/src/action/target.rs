//! What an action is aimed at, and the search for it across frames.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use crate::agent::Call;
use crate::error::{Code, Result, ToolError};
use crate::page::{Frame, Page};
use crate::snapshot;
use crate::text::{filled, quoted};

/// The longest pause between two looks at a page that shows no change.
const POLL: Duration = Duration::from_millis(100);
/// A hung frame, such as an advert, must not hold up a search of the others.
const FRAME_PATIENCE: Duration = Duration::from_secs(1);
/// How long tools without a `timeoutMs` wait for their target.
const LOOKING_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    /// Target: a ref from a snapshot or a reply, such as `e3`.
    pub snapshot_ref: Option<String>,
    /// Target: a CSS selector. It reaches into shadow roots and frames.
    pub selector: Option<String>,
    /// Target: an accessible name or visible text.
    pub name: Option<String>,
    /// Narrows `name` to one role, such as `button`.
    pub role: Option<String>,
    /// Which of several matches, from 0.
    pub nth: Option<usize>,
    /// An element that an earlier step found.
    #[serde(skip)]
    pub known: Option<Element>,
}

#[derive(Clone)]
pub struct Element {
    pub frame: Frame,
    /// The page script's `ElementId`.
    pub id: Value,
}

/// The outcome of a step that may only need more time.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Attempt<T> {
    Ready(T),
    Wait(String),
}

#[derive(Default, Serialize)]
pub struct Query<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<&'a str>,
}

/// The best matches in one frame.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    rank: u32,
    pub is_shown: bool,
    count: usize,
    pub first: Vec<Value>,
    picked: Option<Value>,
}

impl Element {
    /// Calls a method of the page script with this element as its `target`.
    pub async fn call<T: DeserializeOwned>(&self, method: &str, mut args: Value) -> Result<T> {
        args["target"] = self.id.clone();
        args["viewer"] = (*self.frame.page.viewer).into();
        self.frame.call(method, args).await
    }

    pub async fn describe(&self) -> Result<String> {
        self.call("describeInPlace", json!({})).await
    }

    /// Its object id in the page script's world.
    pub async fn object_id(&self) -> Result<String> {
        self.frame.held(self.call("holdElement", json!({})).await?).await
    }

    pub fn sibling(&self, id: Value) -> Self {
        Self { frame: self.frame.clone(), id }
    }
}

impl From<Element> for Target {
    fn from(element: Element) -> Self {
        Self { known: Some(element), ..Self::default() }
    }
}

impl Query<'_> {
    /// The frames with the best matches. Frames that cannot be searched are passed over.
    pub async fn search(&self, page: &Arc<Page>) -> Result<Vec<(Frame, Found)>> {
        // Finding closed shadow roots is dear, so it waits until a plain search has no good match.
        let plain = self.search_frames(page, false).await?;
        if plain.first().is_some_and(|(_, found)| found.is_shown && found.rank <= 2) {
            return Ok(plain);
        }
        self.search_frames(page, true).await
    }

    async fn search_frames(&self, page: &Arc<Page>, deep: bool) -> Result<Vec<(Frame, Found)>> {
        let args = json!({ "query": self, "deep": deep });
        let search = async |frame: Frame| {
            let found = frame.call::<Found>("search", &args);
            let found = if frame.is_main() {
                Some(found.await?)
            } else {
                timeout(FRAME_PATIENCE, found).await.ok().and_then(Result::ok)
            };
            Ok(found.filter(|found| found.count > 0).map(|found| (frame, found)))
        };
        let mut matches: Vec<_> =
            try_join_all(page.frames().into_iter().map(search)).await?.into_iter().flatten().collect();
        for (frame, found) in &mut matches {
            found.is_shown = found.is_shown && is_frame_shown(frame).await?;
        }
        let best = matches.iter().map(|(_, found)| (!found.is_shown, found.rank)).min();
        matches.retain(|(_, found)| Some((!found.is_shown, found.rank)) == best);
        Ok(matches)
    }
}

async fn is_frame_shown(frame: &Frame) -> Result<bool> {
    let mut frame = frame.clone();
    while let Some((parent, owner)) = frame.owner().await? {
        if !parent.call_with::<bool>("isOwnerShown", (), &[owner]).await? {
            return Ok(false);
        }
        frame = parent;
    }
    Ok(true)
}

impl std::fmt::Display for Query<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts =
            [("selector", self.selector), ("role", self.role.as_deref()), ("name", self.name), ("text", self.text)];
        let parts: Vec<_> =
            parts.iter().filter_map(|(kind, value)| Some(format!("{kind} {}", quoted((*value)?, 200)))).collect();
        formatter.write_str(&parts.join(" and "))
    }
}

/// `e3`, however it was copied: `[ref=e3]`, `ref=e3`, `@e3`.
fn ref_in(given: &str) -> Result<String> {
    let bare = given.trim_matches(['[', ']', '@', '"', ' ']).trim_start_matches("ref=").to_lowercase();
    match bare.strip_prefix('e').map(str::parse::<u64>) {
        Some(Ok(_)) => Ok(bare),
        _ => Err(Code::BadArgument
            .error(format!("{} is not a ref. Use one from a snapshot, such as e3.", quoted(given, 60)))),
    }
}

impl Target {
    pub fn is_given(&self) -> bool {
        self.known.is_some()
            || [&self.snapshot_ref, &self.selector, &self.name, &self.role]
                .into_iter()
                .any(|part| filled(part).is_some())
    }

    fn query(&self) -> Query<'_> {
        Query {
            selector: filled(&self.selector),
            name: filled(&self.name),
            role: filled(&self.role).map(str::to_lowercase),
            text: None,
        }
    }

    /// Looks once. A hidden element is found only when no match is visible.
    async fn find(&self, page: &Arc<Page>) -> Result<Option<Element>> {
        if let Some(element) = &self.known {
            return Ok(Some(element.clone()));
        }
        let query = self.query();
        match (filled(&self.snapshot_ref), query.selector, query.name.or(query.role.as_deref())) {
            (None, None, None) => {
                Err(Code::BadArgument.error("There is no target. Give snapshotRef, selector or name."))
            }
            (Some(given), None, None) => {
                let snapshot_ref = ref_in(given)?;
                let frame = snapshot::frame_of_ref(page, &snapshot_ref).await?;
                Ok(Some(Element { frame, id: json!({ "ref": snapshot_ref }) }))
            }
            (None, Some(_), None) | (None, None, Some(_)) => self.choose(&query, query.search(page).await?).await,
            _ => {
                Err(Code::BadArgument
                    .error("There are several targets. Give only one of snapshotRef, selector and name."))
            }
        }
    }

    async fn choose(&self, query: &Query<'_>, matches: Vec<(Frame, Found)>) -> Result<Option<Element>> {
        let count: usize = matches.iter().map(|(_, found)| found.count).sum();
        if self.nth.is_none() && count > 1 {
            let listed = matches.iter().flat_map(|(frame, found)| {
                found.first.iter().map(|id| Element { frame: frame.clone(), id: id.clone() })
            });
            let listed: Vec<_> = listed.take(8).collect();
            if !matches[0].1.is_shown {
                return Ok(None);
            }
            let described = join_all(listed.iter().map(Element::describe)).await;
            let lines = described
                .into_iter()
                .enumerate()
                .filter_map(|(nth, line)| Some(format!("\nnth={nth}: {}", line.ok()?)));
            return Err(Code::Ambiguous.error(format!(
                "{count} elements match {query}. Use a ref, or pass nth.{}",
                lines.collect::<String>()
            )));
        }
        let mut nth = self.nth.unwrap_or(0);
        for (frame, found) in matches {
            if nth < found.count {
                let id = match found.first.get(nth) {
                    Some(id) => Some(id.clone()),
                    None => frame.call::<Found>("search", json!({ "query": query, "nth": nth })).await?.picked,
                };
                return Ok(id.map(|id| Element { frame, id }));
            }
            nth -= found.count;
        }
        Ok(None)
    }

    /// Finds the element and tries `step` on it, again and again, until the step is ready or time is up.
    pub async fn when_ready<T, F>(&self, call: &Call, mut step: impl FnMut(Element) -> F) -> Result<T>
    where
        F: Future<Output = Result<Attempt<T>>>,
    {
        let page = call.page()?;
        let patience = if call.has_timeout { call.patience() } else { Instant::now() + LOOKING_PATIENCE };
        let is_searched = self.known.is_none() && filled(&self.snapshot_ref).is_none();
        loop {
            let (frame, problem) = match self.find(&page).await? {
                Some(element) => match step(element.clone()).await {
                    Ok(Attempt::Ready(ready)) => return Ok(ready),
                    Ok(Attempt::Wait(reason)) => (element.frame, Code::NotActionable.error(reason + ".")),
                    Err(error) if error.code == Code::StaleRef && is_searched => (element.frame, error),
                    Err(error) => return Err(error),
                },
                None => (page.main_frame(), self.not_found()),
            };
            call.waiting_for("the target");
            if !pause(&frame, patience).await? {
                return Err(problem);
            }
        }
    }

    fn not_found(&self) -> ToolError {
        let which = self.nth.map(|nth| format!(" at nth={nth} (counted from 0)")).unwrap_or_default();
        Code::NotFound.error(format!("Nothing visible matches {}{which}. Take a snapshot and use a ref.", self.query()))
    }

    /// Waits for the element to exist, visible or not.
    pub async fn locate(&self, call: &Call) -> Result<Element> {
        self.when_ready(call, |element| async { Ok(Attempt::Ready(element)) }).await
    }

    pub async fn locate_if_given(&self, call: &Call) -> Result<Option<Element>> {
        if self.is_given() { self.locate(call).await.map(Some) } else { Ok(None) }
    }
}

/// Waits until the frame may have changed. Returns false, at once, when patience has run out.
pub async fn pause(frame: &Frame, patience: Instant) -> Result<bool> {
    let left = patience.saturating_duration_since(Instant::now());
    if left.is_zero() {
        return Ok(false);
    }
    match frame.call::<()>("nextChange", json!({ "ms": left.min(POLL).as_millis() + 1 })).await {
        Err(error) if !error.is_document_gone() => Err(error),
        _ => Ok(true),
    }
}
