//! Reading pages, sign-in walls and checkpoints.

use super::Definition;
use crate::agent::Call;
use crate::error::Result;

pub const TOOLS: &[Definition] = &[];

pub async fn remark(_call: &Call) -> Result<Option<String>> {
    Ok(None)
}
