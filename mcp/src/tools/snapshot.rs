//! The page as an outline with refs.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{About, Effect, Group, PageUse, Tool};
use crate::action::Target;
use crate::agent::{Call, Reply};
use crate::error::Result;
use crate::snapshot::{self, Options};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// The most characters to return; 0 lifts the cap.
    max_chars: Option<usize>,
    /// Where to go on from, as a cut reply says.
    offset: Option<usize>,
    /// Only the lines that hold this text.
    find: Option<String>,
    /// Only what changed since the last look.
    #[serde(default)]
    diff: bool,
    #[serde(flatten)]
    root: Target,
}

impl Tool for Snapshot {
    const ABOUT: About = About {
        name: "snapshot",
        group: Group::Core,
        description: "Outline the page, with [ref=eN] after each thing to act on. Narrow it with find (text), diff (changes) or a target as root; page with offset.",
        effect: Effect::Reads,
        page: PageUse::Existing,
        timeout_ms: None,
        positional: &[],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        let root = self.root.locate_if_given(call).await?;
        let options =
            Options { max_chars: self.max_chars, offset: self.offset, find: self.find.clone(), diff: self.diff, root };
        Ok(Reply::sized(snapshot::take(&call.page()?, options).await?))
    }
}
