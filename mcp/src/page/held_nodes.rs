//! What Chrome knows of nodes that the page script holds, in one command however many they are.

use serde::Deserialize;
use serde_json::json;

use super::Frame;
use crate::error::{Result, ToolError};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HeldNode {
    pub backend_node_id: i64,
    pub frame_id: Option<String>,
    /// Closed ones too, and Chrome's own, which only built-in controls have.
    shadow_root: Option<Box<Serialised>>,
}

/// CDP's `DeepSerializedValue`.
#[derive(Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "lowercase")]
enum Serialised {
    Node(HeldNode),
    Array(Vec<Serialised>),
    Undefined,
}

impl Serialised {
    fn into_nodes(self) -> Vec<HeldNode> {
        match self {
            Self::Node(node) => vec![node],
            Self::Array(items) => items.into_iter().flat_map(Self::into_nodes).collect(),
            Self::Undefined => Vec::new(),
        }
    }
}

impl HeldNode {
    pub fn into_shadow_root(self) -> Option<Self> {
        self.shadow_root?.into_nodes().pop()
    }
}

impl Frame {
    /// Takes the node, or the list of nodes, at this index of the page script's `held` list.
    pub async fn held_nodes(&self, index: usize) -> Result<Vec<HeldNode>> {
        #[derive(Deserialize)]
        struct Taken {
            result: Described,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Described {
            deep_serialized_value: Serialised,
        }
        self.object_group()?;
        let mut params = self.invocation(&self.install_script().await?, "take", [json!(index)], &[]);
        params["serializationOptions"] = json!({ "serialization": "deep", "maxDepth": 1 });
        Ok(self.send::<Taken>("Runtime.callFunctionOn", params).await?.result.deep_serialized_value.into_nodes())
    }

    pub async fn held_node(&self, index: usize) -> Result<HeldNode> {
        self.held_nodes(index).await?.pop().ok_or_else(ToolError::document_gone)
    }
}
