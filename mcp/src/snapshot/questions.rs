//! What the page script asks of the server: ref numbers, time, and the nodes that it cannot find for itself.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::{join_all, join3};
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::cdp::RemoteObject;
use crate::error::{Code, Result};
use crate::page::{Answer, Frame, Global, Page};

/// A listener for one of these makes an element something to act on.
const POINTER_EVENTS: [&str; 10] = [
    "click",
    "dblclick",
    "contextmenu",
    "mousedown",
    "mouseup",
    "pointerdown",
    "pointerup",
    "mouseenter",
    "dragstart",
    "drop",
];
const MOST_DOCUMENTS: usize = 32;
const MOST_LEASES: usize = 1024;
const LONGEST_READING: Duration = Duration::from_secs(45);
const PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Question {
    Lease { count: u64 },
    Discover(Search),
    Time { ms: u64 },
}

/// Nodes are given by their index among the held objects.
#[derive(Deserialize)]
struct Search {
    document: String,
    /// How many listening nodes to hand over.
    most: usize,
    /// The document, if all of it is to be searched.
    whole: bool,
    /// Where else to look for listeners. A search does not enter shadow roots or frames.
    scopes: Vec<usize>,

    /// A list of likely hosts of closed shadow roots.
    suspects: Option<usize>,
}

/// Which frame was given which ref numbers, the latest last.
#[derive(Default)]
struct Leases(Mutex<VecDeque<(Range<u64>, String)>>);

/// The nodes that the script of each recent document has been given.
#[derive(Default)]
struct Documents(Mutex<VecDeque<(String, HashSet<i64>)>>);

impl Documents {
    fn of<T>(&self, document: &str, work: impl FnOnce(&mut HashSet<i64>) -> T) -> T {
        let mut documents = self.0.lock();
        let known = documents.iter().position(|(key, _)| key == document).and_then(|index| documents.remove(index));
        let mut entry = known.unwrap_or_else(|| (document.to_owned(), HashSet::new()));
        let result = work(&mut entry.1);
        documents.push_front(entry);
        documents.truncate(MOST_DOCUMENTS);
        result
    }
}

pub async fn answer(frame: &Frame, question: Value) -> Result<Answer> {
    let question = serde_json::from_value(question)
        .map_err(|error| Code::ScriptError.error(format!("The page script asked something unknown: {error}.")))?;
    match question {
        Question::Lease { count } => lease(frame, count).await,
        Question::Discover(search) => discover(frame, search).await,
        Question::Time { ms } => {
            let until = Instant::now() + Duration::from_millis(ms).min(LONGEST_READING);
            frame.page.update(|state| state.is_read_until = Some(until));
            Ok(Answer::Json(json!({})))
        }
    }
}

async fn lease(frame: &Frame, count: u64) -> Result<Answer> {
    #[derive(Deserialize)]
    struct Reserved {
        first: u64,
    }
    let params = json!({ "targetId": frame.page.target_id, "count": count });
    let Reserved { first } = frame.page.relay("Relay.reserveRefs", params).await?;
    let leases = frame.page.slot::<Leases>();
    let mut leases = leases.0.lock();
    leases.push_front((first..first + count, frame.id.clone()));
    leases.truncate(MOST_LEASES);
    Ok(Answer::Json(json!({ "first": first })))
}

/// A node that goes away meanwhile is left out. If the document goes, the script's next step says so.
async fn discover(frame: &Frame, search: Search) -> Result<Answer> {
    let Search { document, most, whole, scopes, suspects } = &search;
    let in_scope = |scope: usize| async move { listening_nodes(frame, &in_page_world(frame, scope).await?).await };
    let in_document = async {
        if *whole { listening_nodes(frame, &frame.global(Global::Document).await?).await } else { Ok(Vec::new()) }
    };
    let (in_document, in_scopes, roots) =
        join3(in_document, join_all(scopes.iter().copied().map(in_scope)), closed_roots(frame, *suspects)).await;

    let documents = frame.page.slot::<Documents>();
    let mut unique = HashSet::new();
    let new: Vec<_> = documents.of(document, |known| {
        let listening = in_document.into_iter().chain(in_scopes.into_iter().flatten()).flatten();
        let listening = listening.filter(|node| !known.contains(node) && unique.insert(*node));
        roots.unwrap_or_default().into_iter().chain(listening.take(*most)).collect()
    });
    let objects = join_all(new.iter().map(|&node| frame.resolve_node(node))).await;
    documents.of(document, |known| known.extend(new));
    Ok(Answer::Objects(objects.into_iter().flatten().collect()))
}

/// The object id that a held node has among the page's own scripts.
async fn in_page_world(frame: &Frame, held: usize) -> Result<String> {
    #[derive(Deserialize)]
    struct Resolved {
        object: RemoteObject,
    }
    let node = frame.held_node(held).await?.backend_node_id;
    let params = json!({ "backendNodeId": node, "objectGroup": frame.object_group()? });
    frame.send::<Resolved>("DOM.resolveNode", params).await?.object.into_id()
}

async fn listening_nodes(frame: &Frame, object_id: &str) -> Result<Vec<i64>> {
    let listeners = frame.listeners(object_id).await?.into_iter();
    let for_pointer = listeners.filter(|listener| POINTER_EVENTS.contains(&listener.kind.as_str()));
    Ok(for_pointer.filter_map(|listener| listener.backend_node_id).collect())
}

async fn closed_roots(frame: &Frame, suspects: Option<usize>) -> Result<Vec<i64>> {
    let Some(suspects) = suspects else { return Ok(Vec::new()) };
    let hosts = frame.held_nodes(suspects).await?;
    Ok(hosts.into_iter().filter_map(|host| Some(host.into_shadow_root()?.backend_node_id)).collect())
}

/// The frame whose script knows the ref. If none does, that is the main frame, whose script then calls it stale.
pub async fn frame_of_ref(page: &Arc<Page>, snapshot_ref: &str) -> Result<Frame> {
    let mut frames = page.frames();
    let number = snapshot_ref.strip_prefix('e').and_then(|number| number.parse().ok()).unwrap_or(0);
    let leased_to =
        page.slot::<Leases>().0.lock().iter().find(|(numbers, _)| numbers.contains(&number)).map(|(_, id)| id.clone());
    if let Some(id) = leased_to {
        frames.retain(|frame| frame.id == id);
        return Ok(frames.pop().unwrap_or_else(|| page.main_frame()));
    }

    // Another process took the snapshot. The main frame's answer also means that the others are known by now.
    let owns = async |frame: Frame| {
        frame.call("ownsRef", json!({ "ref": snapshot_ref })).await.map(|owns: bool| owns.then_some(frame))
    };
    if let Some(main) = owns(page.main_frame()).await? {
        return Ok(main);
    }
    let mut answers: FuturesUnordered<_> =
        page.frames().into_iter().filter(|frame| !frame.is_main()).map(owns).collect();
    while let Ok(Some(answer)) = tokio::time::timeout(PATIENCE, answers.next()).await {
        if let Ok(Some(frame)) = answer {
            return Ok(frame);
        }
    }
    Ok(page.main_frame())
}
