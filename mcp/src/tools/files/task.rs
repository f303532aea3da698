//! `task`: an output folder for one piece of work.

use schemars::JsonSchema;
use serde::Deserialize;

use super::byte_size;
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::filled;
use crate::tools::{About, Effect, Group, PageUse, Tool};

const MOST_LISTED: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Task {
    /// Start this task, or take it up again. Left out, the reply shows the present folder.
    name: Option<String>,
    /// Send output to the output folder itself again.
    #[serde(default)]
    end: bool,
}

impl Tool for Task {
    const ABOUT: About = About {
        name: "task",
        group: Group::All,
        description: "Give later screenshots, downloads and other files a folder of this name, until end. Lists its files.",
        effect: Effect::Reads,
        page: PageUse::None,
        timeout_ms: None,
        positional: &["name"],
    };

    fn check(&self) -> Result<()> {
        match filled(&self.name) {
            Some(_) if self.end => Err(Code::BadArgument.error("Give either name or end.")),
            _ => Ok(()),
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let workspace = &call.agent.workspace;
        let folder = match filled(&self.name) {
            None if !self.end => workspace.output_folder()?,
            name => workspace.start_task(name)?,
        };
        let mut lines = vec![format!("Files go to {}", workspace.shown(&folder))];
        if !self.end && !call.agent.is_remote {
            let describe = |entry: std::fs::DirEntry| {
                let (name, about) = (entry.file_name().into_string().ok()?, entry.metadata().ok()?);
                let line =
                    if about.is_dir() { format!("{name}/") } else { format!("{name} ({})", byte_size(about.len())) };
                (!name.starts_with('.')).then_some((std::cmp::Reverse(about.modified().ok()), line))
            };
            let mut files: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(describe).collect();
            files.sort();
            let more = files.len().saturating_sub(MOST_LISTED);
            lines.extend(files.into_iter().take(MOST_LISTED).map(|(_, line)| format!("- {line}")));
            lines.extend((more > 0).then(|| format!("And {more} older ones.")));
        }
        Ok(Reply::text(lines.join("\n")))
    }
}
