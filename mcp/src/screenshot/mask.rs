//! Finds the frames of sites that are not allowed, and paints over them.

use std::sync::Arc;

use futures_util::future::join_all;
use image::{Rgb, RgbImage};
use serde::Deserialize;
use serde_json::json;

use super::{ADDON, Area, in_main_window};
use crate::error::{Result, ToolError};
use crate::page::{Frame, Page};

const GREY: Rgb<u8> = Rgb([128; 3]);

async fn closed_frames(page: &Arc<Page>) -> Result<Vec<Frame>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Closed {
        frame_ids: Vec<String>,
    }
    let Closed { frame_ids } = page.relay("Relay.closedFrames", json!({ "targetId": page.target_id })).await?;
    Ok(frame_ids.iter().map(|id| page.frame(id)).collect())
}

/// Runs an add-on's method on the element of each closed frame. One inside another closed frame needs none.
async fn on_closed_frames(page: &Arc<Page>, method: &'static str) -> Result<Vec<Area>> {
    let visit = async |frame: Frame| {
        let (parent, owner) = frame.owner().await?.ok_or_else(ToolError::document_gone)?;
        match parent.call_addon(ADDON, method, (), &[owner]).await? {
            Some(area) => in_main_window(parent, area).await.map(Some),
            None => Ok(None),
        }
    };
    let all = closed_frames(page).await?;
    let is_outermost =
        |frame: &&Frame| !std::iter::successors(frame.parent(), Frame::parent).any(|above| all.contains(&above));
    let frames: Vec<_> = all.iter().filter(is_outermost).cloned().collect();
    let mut areas = Vec::new();
    for (frame, outcome) in frames.iter().zip(join_all(frames.iter().cloned().map(visit)).await) {
        match outcome {
            Ok(area) => areas.extend(area),
            Err(error) if closed_frames(page).await?.contains(frame) => return Err(error),
            Err(_) => {}
        }
    }
    Ok(areas)
}

/// In the main frame's window.
pub async fn closed_areas(page: &Arc<Page>) -> Result<Vec<Area>> {
    on_closed_frames(page, "frameBox").await
}

/// Does `work` with the closed frames hidden, for a capture that lays the page out anew.
pub async fn without_closed_frames<T>(page: &Arc<Page>, work: impl Future<Output = Result<T>>) -> Result<T> {
    on_closed_frames(page, "veilFrame").await?;
    let result = work.await;
    // A veil also lifts by itself.
    let _ = on_closed_frames(page, "unveilFrame").await;
    result
}

/// `area` is in CSS pixels from the corner of the whole picture, whose row `top` is the strip's first.
pub(super) fn paint(strip: &mut RgbImage, top: u32, area: &Area, scale: f64) {
    let span = |start: f64, length: f64, offset: u32, limit: u32| {
        let pixel = |at: f64| ((at - f64::from(offset)) as u32).min(limit);
        pixel((start * scale).floor() - 1.0)..pixel(((start + length) * scale).ceil() + 1.0)
    };
    for y in span(area.y, area.height, top, strip.height()) {
        span(area.x, area.width, 0, strip.width()).for_each(|x| strip.put_pixel(x, y, GREY));
    }
}
