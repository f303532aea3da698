//! `dev-browser-mcp install CLIENT`.

mod client;
mod document;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use client::Client;
use document::{Document, Json, Toml};
use serde_json::{Value, json};

use super::entry::{Entry, SERVER_NAME};
use super::print;
use crate::error::{Code, Result};
use crate::machine::{Settings, stored};

/// Claude Code keeps its history in the same file, which can make that one large.
const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    #[arg(ignore_case = true)]
    client: Client,

    /// Write to the configuration of the project in this folder, not the user's
    #[arg(long, conflicts_with = "file")]
    project: bool,

    /// Write to this configuration file
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,

    /// Replace the command of an existing entry, even another program's, and drop its flags
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: Arguments, settings: &Settings, server_flags: Vec<String>) -> Result<()> {
    let Arguments { client, project, file, force } = arguments;
    let path = match file {
        Some(file) => file,
        None if project => client.project_file()?,
        None => client.user_file()?,
    };
    let left_alone = |reason: String| {
        Code::BadArgument
            .error(format!("{} was left as it is: {reason}. Mend that and run this again.", path.display()))
    };
    let before = read(&path).map_err(|error| left_alone(error.to_string()))?;
    let entry = Entry::new(settings, server_flags)?;
    let edit = if client == Client::Codex { edited::<Toml> } else { edited::<Json> };
    let title = client.title();
    match edit(&before, client, entry, force).map_err(left_alone)? {
        None => print(format_args!("{title} has {SERVER_NAME} already, in {}", path.display())),
        Some(after) => {
            replace(&path, &after).map_err(|error| stored::cannot("write", &path, &error))?;
            print(format_args!("Wrote {SERVER_NAME} to {}\nRestart {title} to use it.", path.display()));
        }
    }
    if settings.browser.is_none() && settings.uses_managed()? {
        print("It will use a browser of its own. To use your Chrome and its logins, run `dev-browser-mcp setup`.");
    }
    Ok(())
}

/// The new text, or `None` when the old says the same.
fn edited<D: Document>(text: &str, client: Client, mut entry: Entry, force: bool) -> Result<Option<String>, String> {
    let mut document = D::parse(text)?;
    let keys = || client.servers().iter().chain([&SERVER_NAME]);
    let before = document.to_value();
    if let Some(present) = keys().try_fold(&before, |value, key| value.get(key)).filter(|_| !force) {
        let flags = flags_of(present, &entry).ok_or_else(|| {
            format!("its entry {SERVER_NAME:?} does not run this program (--force replaces its command)")
        })?;
        // Installing again must not drop a guard such as --read-only.
        entry.flags = merged_flags(flags, entry.flags);
    }
    let change = keys().rev().fold(client.shape(&entry), |inner, key| json!({ *key: inner }));
    document.merge(change.as_object().expect("the entry is inside a table"))?;
    Ok((document.to_value() != before).then(|| document.to_text()))
}

/// What follows this program's name in an entry's command. `None` when it names another program.
fn flags_of(present: &Value, entry: &Entry) -> Option<Vec<String>> {
    let parts = [&present["command"], &present["args"]];
    let words = parts.into_iter().flat_map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice));
    let mut words = words.filter_map(Value::as_str).peekable();
    let is_ours = |word: &str| {
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
        entry.launch.last().is_some_and(|ours| ours == word) || name.starts_with(env!("CARGO_PKG_NAME"))
    };
    if words.peek().is_some() || present.get("url").is_some() {
        words.find(|word| is_ours(word))?;
    }
    Some(words.map(str::to_owned).collect())
}

/// The old flags, each with the values that follow it, except those that are given anew; then the new ones.
fn merged_flags(old: Vec<String>, new: Vec<String>) -> Vec<String> {
    let name = |flag: &str| flag.split('=').next().map(str::to_owned);
    let mut is_kept = true;
    let kept = old.into_iter().filter(|word| {
        if word.starts_with("--") {
            is_kept = !new.iter().any(|flag| name(flag) == name(word));
        }
        is_kept
    });
    kept.chain(new.iter().cloned()).collect()
}

fn read(path: &Path) -> io::Result<String> {
    match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => Ok(String::new()),
        Err(error) => Err(error),
        Ok(file) if !file.is_file() => Err(io::Error::other("it is not a file")),
        Ok(file) if file.len() > MAX_FILE_BYTES => {
            Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)))
        }
        Ok(_) => fs::read_to_string(path),
    }
}

/// Keeps the file's permissions, and a link to it from a folder of dotfiles.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let permissions = path.metadata().map(|file| file.permissions()).ok();
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let file = stored::staged(&path, text.as_bytes())?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    Ok(file.persist(path).map(drop)?)
}
