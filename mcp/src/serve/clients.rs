//! Gives each MCP client an agent of its own, so that their pages and selections stay apart.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::host;
use crate::agent::{Agent, Options};
use crate::browser::Browser;
use crate::error::Result;
use crate::machine::{Launcher, Settings};
use crate::tools::WATCHERS;

const MOST_SESSIONLESS: usize = 32;

pub struct Clients {
    launcher: Launcher,
    pub options: Options,
    is_remote: bool,
    /// Clients of the sessionless revisions, by what they call themselves, the latest last.
    sessionless: Mutex<VecDeque<(String, Arc<Agent>)>>,
}

impl Clients {
    pub fn new(mut settings: Settings, options: Options, is_remote: bool) -> Arc<Self> {
        settings.is_remote = is_remote;
        let launcher = Launcher::new(settings, host::command_server());
        launcher.warm_up();
        Arc::new(Self { launcher, options, is_remote, sessionless: Mutex::default() })
    }

    pub fn new_agent(&self, app: &str, folder: Option<&Path>) -> Result<Arc<Agent>> {
        // A remote client's root names a folder of its own machine.
        let folder = folder.filter(|_| !self.is_remote).map(Path::to_owned).or_else(|| std::env::current_dir().ok());
        let browser = Browser::new(self.launcher.clone(), app, false, WATCHERS);
        Agent::new(browser, self.options.clone(), &folder.unwrap_or_else(|| "/".into()), Arc::default(), self.is_remote)
    }

    pub fn sessionless_agent(&self, identity: String, app: &str) -> Result<Arc<Agent>> {
        let mut known = self.sessionless.lock();
        let earlier = known.iter().position(|(other, _)| *other == identity).and_then(|index| known.remove(index));
        let agent = earlier.map_or_else(|| self.new_agent(app, None), |(_, agent)| Ok(agent))?;
        if known.len() == MOST_SESSIONLESS {
            known.pop_front();
        }
        known.push_back((identity, agent.clone()));
        Ok(agent)
    }
}
