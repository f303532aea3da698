//! The flags that say which tools may run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Code, Result};
use crate::text::shortened;
use crate::tools::{self, Definition, Effect, Group};

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Guards")]
pub struct Options {
    /// Offer only these tools or groups (core, default, all)
    #[arg(long, global = true, value_name = "LIST", value_delimiter = ',', value_parser = tool_or_group)]
    pub tools: Vec<String>,

    /// Refuse clicks, typing, scripts and anything else that can change what a site holds
    #[arg(long, global = true)]
    pub read_only: bool,

    /// Refuse to run an agent's code in pages
    #[arg(long, global = true)]
    pub no_eval: bool,

    /// Hide keys, tokens, e-mail addresses, and card and account numbers in replies
    #[arg(long, global = true)]
    pub redact: bool,

    /// Hide whatever matches this regular expression in replies. May be repeated
    #[arg(long, global = true, value_name = "RE", value_parser = pattern)]
    pub redact_pattern: Vec<String>,

    /// Show cookie values and Authorization, Cookie and Set-Cookie headers
    #[arg(long, global = true)]
    pub enable_cookie_values: bool,

    /// A folder to upload from, besides the workspace. May be repeated
    #[arg(long, global = true, value_name = "DIR", value_parser = folder)]
    pub uploads_dir: Vec<PathBuf>,

    /// Fail with AUTH_REQUIRED when a call lands on a sign-in wall
    #[arg(long, global = true)]
    pub fail_on_auth_wall: bool,

    /// What a `batch` may type without it being in the call.
    #[arg(skip = secrets_in_environment())]
    pub secrets: HashMap<String, String>,
}

/// Only variables that were set for this purpose can be typed into a page.
pub const SECRET_PREFIX: &str = "DEV_BROWSER_SECRET_";

fn secrets_in_environment() -> HashMap<String, String> {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    variables.filter(|(name, _)| name.starts_with(SECRET_PREFIX)).collect()
}

fn folder(given: &str) -> Result<PathBuf, String> {
    folder_from(Path::new("."), given)
}

pub fn folder_from(base: &Path, given: &str) -> Result<PathBuf, String> {
    // MCP hosts start no shell, so nobody else expands the tilde.
    let in_home = given.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
    let path = dunce::canonicalize(in_home.unwrap_or_else(|| base.join(given))).map_err(|error| error.to_string())?;
    if path.is_dir() { Ok(path) } else { Err("it is not a folder".into()) }
}

pub fn pattern(given: &str) -> Result<String, String> {
    regex::Regex::new(given).map(|_| given.to_owned()).map_err(|error| error.to_string())
}

fn group(name: &str) -> Option<Group> {
    match name {
        "core" => Some(Group::Core),
        "default" => Some(Group::Default),
        "all" => Some(Group::All),
        _ => None,
    }
}

fn tool_or_group(given: &str) -> Result<String, String> {
    let name = given.trim().to_lowercase();
    match tools::find(&name) {
        Some(tool) => Ok(tool.about.name.to_owned()),
        None if group(&name).is_some() => Ok(name),
        None => Err(format!("no such tool or group. Choose from core, default, all, {}", tools::names().join(", "))),
    }
}

impl Options {
    pub fn offers(&self, tool: &Definition) -> bool {
        let includes =
            |name: &str| name == tool.about.name || group(name).is_some_and(|group| tool.about.group <= group);
        if self.tools.is_empty() { includes("default") } else { self.tools.iter().any(|name| includes(name)) }
    }

    pub fn find(&self, name: &str) -> Result<&'static Definition> {
        match tools::find(name) {
            Some(tool) if self.offers(tool) => Ok(tool),
            Some(tool) => Err(Code::NotPermitted
                .error(format!("{} is not enabled. Ask the user to add it to --tools.", tool.about.name))),
            None => {
                let offered: Vec<_> =
                    tools::all().filter(|tool| self.offers(tool)).map(|tool| tool.about.name).collect();
                Err(Code::BadArgument.error(format!(
                    "There is no tool {:?}. Use one of {}.",
                    shortened(name, 60),
                    offered.join(", ")
                )))
            }
        }
    }

    pub fn permit(&self, name: &str, effect: Effect) -> Result<()> {
        let flag = match effect {
            Effect::Acts | Effect::RunsCode if self.read_only => "--read-only",
            Effect::RunsCode if self.no_eval => "--no-eval",
            _ => return Ok(()),
        };
        Err(Code::NotPermitted
            .error(format!("{name} is refused, since the server runs with {flag}. Only the user can change that.")))
    }
}
