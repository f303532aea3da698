//! Whether anyone would hear a key. If nobody would, text can go in without any.

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;

use crate::assets::page_bundle;
use crate::cdp::Evaluation;
use crate::error::Result;
use crate::page::Frame;

/// The document last surveyed, with the object ids of its `document` and `window`.
#[derive(Default)]
struct Surveyed(Mutex<Option<(String, [String; 2])>>);

pub(super) async fn on_focused_field(frame: &Frame) -> Result<bool> {
    within(frame, &object(frame, page_bundle!("focused"), frame.object_group()?).await?).await
}

/// Costs as much as the page is large. In doubt, someone listens.
pub(super) async fn anywhere(frame: &Frame) -> bool {
    // In no object group, so that they last as long as the document.
    let Ok((document, window)) = tokio::try_join!(object(frame, "document", ""), object(frame, "window", "")) else {
        return true;
    };
    *frame.page.slot::<Surveyed>().0.lock() = Some((frame.document_id(), [document, window]));
    anywhere_again(frame).await.unwrap_or(true)
}

/// In one round trip, if this document has been surveyed before.
pub(super) async fn anywhere_again(frame: &Frame) -> Option<bool> {
    let surveyed = frame.page.slot::<Surveyed>().0.lock().clone();
    let (_, [document, window]) = surveyed.filter(|(id, _)| *id == frame.document_id())?;
    tokio::try_join!(within(frame, &document), within(frame, &window)).ok().map(|(first, second)| first || second)
}

/// For a page that has grown too large to survey.
pub(super) fn forget(frame: &Frame) {
    frame.page.slot::<Surveyed>().0.lock().take();
}

async fn object(frame: &Frame, expression: &str, group: &str) -> Result<String> {
    let context = frame.main_world().await?.unique_id;
    let params = json!({ "expression": expression, "uniqueContextId": context, "objectGroup": group });
    frame.send::<Evaluation>("Runtime.evaluate", params).await?.into_result()?.into_id()
}

async fn within(frame: &Frame, object_id: &str) -> Result<bool> {
    #[derive(Deserialize)]
    struct Found {
        listeners: Vec<Listener>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Listener {
        r#type: String,
        passive: bool,
        use_capture: bool,
    }
    let params = json!({ "objectId": object_id, "depth": -1 });
    let Found { listeners } = frame.send("DOMDebugger.getEventListeners", params).await?;
    // Those that only watch everything go by, as our own probe does, need no keys.
    let mut listeners = listeners.iter().filter(|listener| !(listener.passive && listener.use_capture));
    Ok(listeners.any(|listener| matches!(listener.r#type.as_str(), "keydown" | "keypress" | "keyup")))
}
