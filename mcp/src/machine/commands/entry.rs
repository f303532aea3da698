//! How an MCP client should start this program.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use serde_json::{Value, json};

use crate::error::{Code, Result};
use crate::machine::environment::HOME;
use crate::machine::{Settings, release};

/// The server's name in a client's configuration. Clients put it before each tool's name, within 64 characters.
pub const SERVER_NAME: &str = "dev-browser";

pub struct Entry {
    pub program: String,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<&'static str, String>,
}

impl Entry {
    /// A client is seldom started from this shell, so the entry holds a full path and the settings that are in force.
    pub fn new(settings: &Settings, more_arguments: Vec<String>) -> Result<Self> {
        let program =
            release::program().map_err(|error| Code::NotFound.error(format!("{error}. Install it again.")))?;
        // npx keeps its packages in a cache that may be emptied.
        let mut words = match (program.iter().any(|folder| folder == "_npx"), cfg!(windows)) {
            (false, _) => vec![text(program.as_os_str())?],
            (true, false) => ["npx", "-y", env!("CARGO_PKG_NAME")].map(String::from).into(),
            (true, true) => ["cmd", "/c", "npx", "-y", env!("CARGO_PKG_NAME")].map(String::from).into(),
        };
        words.extend(settings.flags().into_iter().chain(more_arguments));

        let environment = &settings.environment;
        let mut variables = BTreeMap::new();
        if environment.port.is_some() {
            variables.insert("PORT", settings.port()?.to_string());
        }
        if let Some(host) = environment.host.as_ref().filter(|_| settings.allow_remote) {
            variables.insert("HOST", host.clone());
        }
        let mut paths = vec![(HOME, &environment.home)];
        if settings.uses_managed()? {
            paths.push(("CHROME_PATH", &environment.chrome_path));
            paths.push(("CHROME_USER_DATA_DIR", &environment.chrome_user_data_dir));
        }
        for (name, path) in paths {
            if let Some(path) = path {
                variables.insert(name, text(path)?);
            }
        }
        Ok(Self { program: words.remove(0), arguments: words, variables })
    }

    pub fn for_opencode(&self) -> Value {
        let command: Vec<_> = [&self.program].into_iter().chain(&self.arguments).collect();
        let mut entry = json!({ "type": "local", "command": command });
        if !self.variables.is_empty() {
            entry["environment"] = json!(self.variables);
        }
        entry
    }
}

fn text(path: &OsStr) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        Code::BadArgument
            .error(format!("{path:?} is not UTF-8, so no configuration file can hold it. Use another path."))
    })
}
