//! A handle to one frame of a page, and the remote objects in it.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::frame_tree::Context;
use super::{FrameState, Page};
use crate::cdp::{Evaluation, Ignored, RemoteObject, Session};
use crate::error::{Result, ToolError};

#[derive(Clone)]
pub struct Frame {
    pub page: Arc<Page>,
    pub id: String,
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Frame {
    pub fn is_main(&self) -> bool {
        self.id == self.page.target_id
    }

    pub fn read<T>(&self, look: impl FnOnce(&FrameState) -> T) -> Result<T> {
        self.page.read(|state| match state.frames.get(&self.id) {
            Some(frame) => Ok(look(frame)),
            None if state.session.is_none() => Err(ToolError::session_ended()),
            None => Err(ToolError::document_gone()),
        })
    }

    pub fn url(&self) -> String {
        self.read(|frame| frame.url.clone()).unwrap_or_default()
    }

    /// Changes with each new document in this frame.
    pub fn document_id(&self) -> String {
        self.read(|frame| frame.loader_id.clone()).unwrap_or_default()
    }

    pub fn parent(&self) -> Option<Frame> {
        self.read(|frame| frame.parent.clone()).ok().flatten().map(|id| self.page.frame(&id))
    }

    pub fn session(&self) -> Result<Session> {
        self.read(|frame| frame.session.clone())
    }

    pub async fn send<T: DeserializeOwned>(&self, method: &'static str, params: Value) -> Result<T> {
        self.session()?.send(method, params).await.map_err(|error| {
            // A cross-site frame's session ends with the frame, while the page lives on.
            let is_gone = error.code == crate::error::Code::PageClosed && !self.is_main() && self.page.is_attached();
            if is_gone { ToolError::document_gone() } else { error }
        })
    }

    /// The object group of the current call; see [`Page::release_objects`].
    pub fn object_group(&self) -> Result<&str> {
        let session = self.session()?;
        let holding = &mut self.page.state.lock().holding;
        if !holding.contains(&session) {
            holding.push(session);
        }
        Ok(&self.page.viewer)
    }

    /// The context in which the page's own scripts run.
    pub async fn main_world(&self) -> Result<Context> {
        if let Some(context) = self.read(|frame| frame.main_world.clone())? {
            return Ok(context);
        }
        // This fails where the site is not allowed, which says more than waiting for a context would.
        self.install_script().await?;
        self.page
            .until(|state| state.frames.get(&self.id).map_or(Some(None), |frame| frame.main_world.clone().map(Some)))
            .await?
            .ok_or_else(ToolError::document_gone)
    }

    /// Calls a function among the page's own scripts. Each argument is a CDP `CallArgument`.
    pub async fn call_in_main_world(&self, function: &str, arguments: Value) -> Result<RemoteObject> {
        self.try_in_main_world(function, &arguments).await?.into_result()
    }

    pub async fn try_in_main_world(&self, function: &str, arguments: &Value) -> Result<Evaluation> {
        let params = json!({
            "functionDeclaration": function,
            "arguments": arguments,
            "uniqueContextId": self.main_world().await?.unique_id,
            "objectGroup": self.object_group()?,
            "awaitPromise": true,
        });
        self.send("Runtime.callFunctionOn", params).await
    }

    /// The object id of a node in the page script's world.
    pub async fn resolve_node(&self, backend_node_id: i64) -> Result<String> {
        self.resolve_node_in(backend_node_id, &self.install_script().await?).await
    }

    pub async fn resolve_node_in(&self, backend_node_id: i64, context: &Context) -> Result<String> {
        #[derive(Deserialize)]
        struct Resolved {
            object: RemoteObject,
        }
        let group = self.object_group()?;
        let params =
            json!({ "backendNodeId": backend_node_id, "executionContextId": context.id, "objectGroup": group });
        self.send::<Resolved>("DOM.resolveNode", params).await?.object.into_id()
    }

    pub async fn describe_node(&self, object_id: &str) -> Result<Node> {
        #[derive(Deserialize)]
        struct Described {
            node: Node,
        }
        Ok(self.send::<Described>("DOM.describeNode", json!({ "objectId": object_id, "depth": 0 })).await?.node)
    }

    /// The frame shown by the element that the page script holds at this index.
    pub async fn child_frame(&self, held_index: usize) -> Result<Option<Frame>> {
        let holder = Some((self.install_script().await?.unique_id, held_index));
        if let Some(id) = self.page.read(|state| state.frames.find(|frame| frame.holder == holder)) {
            return Ok(Some(self.page.frame(&id)));
        }
        let Some(id) = self.held_node(held_index).await?.frame_id else { return Ok(None) };
        self.page.update(|state| state.frames.get_mut(&id).map(|frame| frame.holder = holder));
        Ok(Some(self.page.frame(&id)))
    }

    /// The parent frame, and the object id there of the element that shows this frame.
    pub async fn owner(&self) -> Result<Option<(Frame, String)>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Owner {
            backend_node_id: i64,
        }
        let Some(parent) = self.parent() else { return Ok(None) };
        let owner: Owner = parent.send("DOM.getFrameOwner", json!({ "frameId": self.id })).await?;
        let element = parent.resolve_node(owner.backend_node_id).await?;
        Ok(Some((parent, element)))
    }

    pub async fn run(&self, method: &'static str, params: Value) -> Result<()> {
        self.send::<Ignored>(method, params).await.map(drop)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub backend_node_id: i64,
}
