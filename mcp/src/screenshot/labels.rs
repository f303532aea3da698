//! Refs drawn over the page for the length of a screenshot.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::ADDON;
use crate::error::Result;
use crate::page::{Frame, Page};

const FRAME_PATIENCE: Duration = Duration::from_secs(2);

pub struct Labels(Vec<Frame>);

impl Labels {
    /// Frames that are hung or not allowed go without.
    pub async fn draw(page: &Arc<Page>) -> Result<Self> {
        let labels = Self(page.frames());
        page.main_frame().call_addon::<()>(ADDON, "drawLabels", (), &[]).await?;
        in_each(labels.0.iter().filter(|frame| !frame.is_main()), "drawLabels").await;
        Ok(labels)
    }

    pub async fn remove(self) {
        in_each(self.0.iter(), "removeLabels").await;
    }
}

async fn in_each(frames: impl Iterator<Item = &Frame>, method: &str) {
    let calls: Vec<_> =
        frames.map(|frame| timeout(FRAME_PATIENCE, frame.call_addon::<()>(ADDON, method, (), &[]))).collect();
    join_all(calls).await;
}
