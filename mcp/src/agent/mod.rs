//! One user of the tools: an MCP client, or the shell in one folder.

mod audit_log;
mod call;
mod dispatch;
pub mod options;
mod reply;
mod secrets;
mod workspace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use regex::Regex;

pub use self::call::{Call, Progress};
pub use self::options::Options;
pub use self::reply::{Image, Reply};
pub use self::secrets::Secrets;
pub use self::workspace::{Task, Workspace};
use crate::browser::Browser;
use crate::error::{Code, Result};
use crate::redact;

pub struct Agent {
    pub browser: Arc<Browser>,
    pub options: Options,
    pub workspace: Workspace,
    pub memory: Arc<Memory>,
    /// It calls from another machine, and gets no local file.
    pub is_remote: bool,
    home: PathBuf,
    redactions: Arc<[Regex]>,
}

/// What carries over from one call to the next, and from one subcommand to the next.
#[derive(Default)]
pub struct Memory {
    pub selected_page: Mutex<Option<String>>,
    pub secrets: Secrets,
    /// The subfolder of the output folder that `task` chose.
    pub task: Task,
}

impl Agent {
    pub fn new(
        browser: Arc<Browser>,
        options: Options,
        folder: &Path,
        memory: Arc<Memory>,
        is_remote: bool,
    ) -> Result<Arc<Self>> {
        let home = browser.settings().home()?.path().to_owned();
        let workspace = Workspace::new(folder, &home).for_agent(&memory.task, &options.uploads_dir, is_remote);
        let redactions = redact::compile(options.redact, &options.redact_pattern)
            .map_err(|error| Code::BadArgument.error(format!("--redact-pattern: {error}")))?;
        Ok(Arc::new(Self { browser, options, workspace, memory, is_remote, home, redactions }))
    }

    pub async fn default_page_name(&self) -> Result<String> {
        self.browser.default_page_name(self.workspace.page_name()).await
    }
}
