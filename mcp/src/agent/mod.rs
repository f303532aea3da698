//! One user of the tools: an MCP client, or the shell in one folder.

mod call;
mod dispatch;
mod options;
mod reply;
mod secrets;
mod workspace;

use std::sync::Arc;

use parking_lot::Mutex;

pub use self::call::{Call, Progress};
pub use self::options::Options;
pub use self::reply::{Image, Reply};
pub use self::secrets::Secrets;
pub use self::workspace::Workspace;
use crate::browser::Browser;
use crate::error::Result;

pub struct Agent {
    pub browser: Arc<Browser>,
    pub options: Options,
    pub workspace: Workspace,
    pub memory: Arc<Memory>,
    /// It calls from another machine, and gets no local file.
    pub is_remote: bool,
}

/// What carries over from one call to the next, and from one subcommand to the next.
#[derive(Default)]
pub struct Memory {
    pub selected_page: Mutex<Option<String>>,
    pub secrets: Secrets,
    /// The subfolder of the output folder that `task` chose.
    pub task: Mutex<Option<String>>,
}

impl Agent {
    pub async fn default_page_name(&self) -> Result<String> {
        self.browser.default_page_name(self.workspace.page_name()).await
    }
}
