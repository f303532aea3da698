//! The event listeners of a page's own scripts, which the page script cannot see.

use serde::Deserialize;
use serde_json::json;

use super::Frame;
use crate::cdp::Evaluation;
use crate::error::Result;

#[derive(Clone, Copy)]
pub enum Global {
    Document,
    Window,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EventListener {
    #[serde(rename = "type")]
    pub kind: String,
    pub passive: bool,
    pub use_capture: bool,
    pub backend_node_id: Option<i64>,
}

impl Frame {
    /// Its object id in the page's own world. That is in no object group, so it lasts as long as the document.
    pub async fn global(&self, global: Global) -> Result<String> {
        let world = self.main_world().await?.unique_id;
        if let Some(known) = self.read(|frame| frame.globals[global as usize].clone())? {
            return Ok(known);
        }
        let params = json!({ "expression": (["document", "window"][global as usize]), "uniqueContextId": world });
        let id = self.send::<Evaluation>("Runtime.evaluate", params).await?.into_result()?.into_id()?;
        self.page.update(|state| {
            let frame = state.frames.get_mut(&self.id);
            let frame = frame.filter(|frame| frame.main_world.as_ref().is_some_and(|now| now.unique_id == world));
            frame.map(|frame| frame.globals[global as usize] = Some(id.clone()))
        });
        Ok(id)
    }

    /// Those on an object and below it, of the object's own world. With `pierce` it would find them all, but Chrome then
    /// at times gives nodes a wrapper of the wrong world, and the renderer crashes.
    pub async fn listeners(&self, object_id: &str) -> Result<Vec<EventListener>> {
        #[derive(Deserialize)]
        struct Found {
            listeners: Vec<EventListener>,
        }
        let params = json!({ "objectId": object_id, "depth": -1 });
        Ok(self.send::<Found>("DOMDebugger.getEventListeners", params).await?.listeners)
    }
}
