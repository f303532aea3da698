//! A tool is defined once. The MCP listing, the subcommands, the guards and the docs all come from here.

use std::time::Duration;

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{arguments, schema};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};

pub const PREFIX: &str = "dev_browser_";

/// Each group includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Core,
    Default,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Changes nothing in the browser.
    Reads,
    /// Opens, moves or scrolls the agent's own pages, as a reader does.
    Browses,
    /// Can change what a site holds.
    Acts,
    RunsCode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageUse {
    None,
    /// Waits for its turn on a page that exists, and fails if a dialog or a crash blocks it.
    Existing,
    /// The same, but lets later calls run meanwhile.
    Observes,
    /// Waits for its turn, creates the page if need be, and copes with a hung or crashed one.
    Creates,
    /// Waits for its turn but needs no renderer, so it works on a blocked page.
    Unblockable,
    /// The same, and takes no turn.
    JumpsQueue,
}

pub struct About {
    pub name: &'static str,
    pub group: Group,
    pub description: &'static str,
    /// The most that any call of it can do.
    pub effect: Effect,
    pub page: PageUse,
    /// The default of its `timeoutMs` argument, if it has one.
    pub timeout_ms: Option<u64>,
    /// Arguments that the subcommand also takes without a flag.
    pub positional: &'static [&'static str],
}

/// Implemented by a tool's arguments. Their doc comments become the command-line help and docs/tools.md.
pub trait Tool: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const ABOUT: About;

    /// What this call can do, where the arguments make that less than the tool can.
    fn effect(&self) -> Effect {
        Self::ABOUT.effect
    }

    /// False where the arguments make a page tool need no page.
    fn needs_page(&self) -> bool {
        true
    }

    /// Refuses bad arguments before any browser is started or tab opened.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Runs again if the document or the link goes away before [`Call::commit`].
    fn run(&self, call: &Call) -> impl Future<Output = Result<Reply>> + Send;
}

/// A [`Tool`] whose type is no longer known.
pub trait Runnable: Send + Sync {
    fn effect(&self) -> Effect;
    fn needs_page(&self) -> bool;
    fn run<'a>(&'a self, call: &'a Call) -> BoxFuture<'a, Result<Reply>>;
}

impl<T: Tool> Runnable for T {
    fn effect(&self) -> Effect {
        Tool::effect(self)
    }

    fn needs_page(&self) -> bool {
        Tool::needs_page(self)
    }

    fn run<'a>(&'a self, call: &'a Call) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(Tool::run(self, call))
    }
}

pub struct Definition {
    pub about: About,
    own_schema: fn() -> Value,
    deserialize: fn(Value) -> Result<Box<dyn Runnable>>,
}

/// A call's arguments, checked and typed.
pub struct Invocation {
    pub tool: Box<dyn Runnable>,
    pub page_name: Option<String>,
    pub timeout: Option<Duration>,
    pub fail_on_auth_wall: Option<bool>,
}

const MAX_TIMEOUT_MS: u64 = 3_600_000;

impl Definition {
    pub const fn of<T: Tool>() -> Self {
        Self {
            about: T::ABOUT,
            own_schema: schema::of::<T>,
            deserialize: |arguments| {
                let tool: T = serde_json::from_value(arguments)
                    .map_err(|error| Code::BadArgument.error(format!("{}: {error}.", T::ABOUT.name)))?;
                tool.check()?;
                Ok(Box::new(tool))
            },
        }
    }

    /// The JSON schema of all its arguments, with descriptions and defaults.
    pub fn schema(&self) -> std::sync::Arc<Value> {
        schema::cached(&self.about, self.own_schema)
    }

    pub fn parse(&self, mut given: Map<String, Value>) -> Result<Invocation> {
        let bad = |problem: String| Code::BadArgument.error(format!("{}: {problem}.", self.about.name));
        // Every tool takes it, though only those that load a URL spend tokens on listing it.
        let fail_on_auth_wall = given
            .shift_remove("failOnAuthWall")
            .filter(|flag| !flag.is_null())
            .map(|flag| flag == true || flag == "true");
        let mut arguments = arguments::conform(given, &self.schema()).map_err(bad)?;
        let page_name = arguments.remove("pageName").and_then(|name| name.as_str().map(str::to_owned));
        let timeout_ms = match arguments.remove("timeoutMs") {
            Some(given) => Some(
                (given.as_u64().filter(|ms| *ms <= MAX_TIMEOUT_MS))
                    .ok_or_else(|| bad(format!("timeoutMs must be from 0 to {MAX_TIMEOUT_MS}")))?,
            ),
            None => self.about.timeout_ms,
        };
        let tool = (self.deserialize)(arguments.into())?;
        Ok(Invocation { tool, page_name, fail_on_auth_wall, timeout: timeout_ms.map(Duration::from_millis) })
    }
}
