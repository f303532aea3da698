//! Whether anyone would hear a key. If nobody would, text can go in without any.

use parking_lot::Mutex;
use serde_json::json;

use crate::assets::page_bundle;
use crate::cdp::Evaluation;
use crate::error::Result;
use crate::page::{Frame, Global};

/// The document last surveyed.
#[derive(Default)]
struct Surveyed(Mutex<Option<String>>);

pub(super) async fn on_focused_field(frame: &Frame) -> Result<bool> {
    let (context, group) = (frame.main_world().await?.unique_id, frame.object_group()?);
    let params = json!({ "expression": page_bundle!("focused"), "uniqueContextId": context, "objectGroup": group });
    within(frame, &frame.send::<Evaluation>("Runtime.evaluate", params).await?.into_result()?.into_id()?).await
}

/// Costs as much as the page is large. In doubt, someone listens.
pub(super) async fn anywhere(frame: &Frame) -> bool {
    *frame.page.slot::<Surveyed>().0.lock() = Some(frame.document_id());
    let on = async |global| within(frame, &frame.global(global).await?).await;
    !matches!(tokio::try_join!(on(Global::Document), on(Global::Window)), Ok((false, false)))
}

/// The same, if this document is known to be small enough.
pub(super) async fn anywhere_again(frame: &Frame) -> Option<bool> {
    let was_surveyed = *frame.page.slot::<Surveyed>().0.lock() == Some(frame.document_id());
    if was_surveyed { Some(anywhere(frame).await) } else { None }
}

/// For a page that has grown too large to survey.
pub(super) fn forget(frame: &Frame) {
    frame.page.slot::<Surveyed>().0.lock().take();
}

async fn within(frame: &Frame, object_id: &str) -> Result<bool> {
    // Those that only watch everything go by, as our own probe does, need no keys.
    let mut listeners = frame.listeners(object_id).await?.into_iter().filter(|one| !(one.passive && one.use_capture));
    Ok(listeners.any(|listener| matches!(listener.kind.as_str(), "keydown" | "keypress" | "keyup")))
}
