//! How an MCP client should start this program.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use clap::parser::ValueSource;
use clap::{Arg, ValueHint};

use crate::error::{Code, Result};
use crate::machine::environment::{HOME, absolute};
use crate::machine::{Settings, release};

/// The server's name in a client's configuration. Clients put it before each tool's name, within 64 characters.
pub const SERVER_NAME: &str = "dev-browser";

pub struct Entry {
    /// The program, or a program and the arguments that make it run ours.
    pub launch: Vec<String>,
    pub flags: Vec<String>,
    pub variables: BTreeMap<&'static str, String>,
}

impl Entry {
    /// A client is seldom started from this shell, so the entry holds a full path and the settings that are in force.
    pub fn new(settings: &Settings, flags: Vec<String>) -> Result<Self> {
        let program =
            release::program().map_err(|error| Code::NotFound.error(format!("{error}. Install it again.")))?;
        // npx keeps its packages in a cache that may be emptied.
        let launch = match (program.iter().any(|folder| folder == "_npx"), cfg!(windows)) {
            (false, _) => vec![text(program.as_os_str())?],
            (true, false) => ["npx", "-y", env!("CARGO_PKG_NAME")].map(String::from).into(),
            (true, true) => ["cmd", "/c", "npx", "-y", env!("CARGO_PKG_NAME")].map(String::from).into(),
        };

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
        Ok(Self { launch, flags, variables })
    }
}

fn text(path: &OsStr) -> Result<String> {
    path.to_str().map(str::to_owned).ok_or_else(|| {
        Code::BadArgument
            .error(format!("{path:?} is not UTF-8, so no configuration file can hold it. Use another path."))
    })
}

/// The server's flags on this command line, with their paths made absolute.
pub fn server_flags() -> Result<Vec<String>> {
    let command = crate::cli::command();
    let matches = command.clone().get_matches();
    let is_typed = |flag: &&Arg| matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);
    let mut flags = Vec::new();
    for flag in command.get_arguments().filter(|flag| flag.is_global_set()).filter(is_typed) {
        let name = flag.get_long().expect("a global flag has a long name");
        if !flag.get_action().takes_values() {
            flags.push(format!("--{name}"));
            continue;
        }
        let is_path = matches!(flag.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath);
        for value in matches.get_raw(flag.get_id().as_str()).into_iter().flatten() {
            let value = if is_path { absolute(value.to_owned()) } else { value.to_owned() };
            flags.push(format!("--{name}={}", text(&value)?));
        }
    }
    Ok(flags)
}
