//! Snapshots of a whole page, across its frames.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::action::Element;
use crate::error::Result;
use crate::page::{Answer, Frame, Page};

pub struct Options {
    pub max_chars: Option<usize>,
    pub offset: Option<usize>,
    pub find: Option<String>,
    pub diff: bool,
    pub root: Option<Element>,
}

pub async fn take(_page: &Arc<Page>, _options: Options) -> Result<String> {
    Ok(String::new())
}

pub async fn opening(_page: &Arc<Page>) -> Result<String> {
    Ok(String::new())
}

pub async fn changes(_page: &Arc<Page>, _acted_in: &Frame, _first: Value) -> Result<Option<String>> {
    Ok(None)
}

pub async fn answer(frame: &Frame, question: Value) -> Result<Answer> {
    if question["kind"] != "lease" {
        return Ok(Answer::Objects(Vec::new()));
    }
    let params = json!({ "targetId": frame.page.target_id, "count": question["count"] });
    Ok(Answer::Json(frame.page.relay("Relay.reserveRefs", params).await?))
}

pub async fn frame_of_ref(page: &Arc<Page>, _snapshot_ref: &str) -> Result<Frame> {
    Ok(page.main_frame())
}
