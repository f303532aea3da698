//! Reading pages, sign-in walls and checkpoints.

mod auth_check;
mod content;
mod fetch;
mod masking;
mod paging;
mod read;
mod wall;
mod watch;

use std::time::Duration;

use super::Definition;
use crate::agent::Call;
use crate::error::Result;

pub const TOOLS: &[Definition] = &[
    Definition::of::<fetch::Fetch>(),
    Definition::of::<read::Read>(),
    Definition::of::<auth_check::AuthCheck>(),
    Definition::of::<watch::Watch>(),
];

/// A page that is busy for longer goes without a remark.
const PATIENCE: Duration = Duration::from_secs(3);

/// A line if the page is a sign-in wall, or the error if the caller asked for one. It fails for nothing else.
pub async fn remark(call: &Call) -> Result<Option<String>> {
    let look = async { wall::assess(&call.page()?, false).await };
    match tokio::time::timeout(PATIENCE, look).await {
        Ok(Ok(verdict)) => verdict.remark(call),
        _ => Ok(None),
    }
}
