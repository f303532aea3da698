//! Files that the product keeps: JSON with a format version, private to the user, written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::os;
use crate::error::{Code, Result, ToolError};

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    value: &'a T,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

/// `None` when there is no such file. A damaged file, or one of another format version, is an error.
pub fn read<T: DeserializeOwned>(path: &Path, version: u32) -> Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other.map_err(|error| cannot("read", path, &error))?,
    };
    // serde's own message may quote the content, which can be a secret.
    let damaged = |error: serde_json::Error| {
        let (path, line) = (path.display(), error.line());
        Code::BadArgument.error(format!("{path} is damaged at line {line}. Mend or delete it."))
    };
    let found = serde_json::from_slice::<Header>(&bytes).map_err(damaged)?.version;
    if found != version {
        return Err(Code::BadArgument.error(format!(
            "{} has format {found}, and this program reads format {version}. Use the release that wrote it, or delete it.",
            path.display()
        )));
    }
    serde_json::from_slice(&bytes).map(Some).map_err(damaged)
}

pub(super) fn version_of(path: &Path) -> Option<u32> {
    Some(serde_json::from_slice::<Header>(&fs::read(path).ok()?).ok()?.version)
}

/// `value` is a struct or a map; `version` is stored beside its members.
pub fn write<T: Serialize>(path: &Path, version: u32, value: &T) -> Result<()> {
    write_bytes(path, &encode(version, value))
}

/// Like [`write`], but a file that exists stays, however many processes try at once.
pub fn write_new<T: Serialize>(path: &Path, version: u32, value: &T) -> Result<()> {
    match staged(path, &encode(version, value)).and_then(|file| Ok(file.persist_noclobber(path)?)) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(cannot("write", path, &error)),
        _ => Ok(()),
    }
}

/// Replaces the file, unless it holds these bytes already. Missing folders are made.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|present| present == bytes) {
        return Ok(());
    }
    staged(path, bytes)
        .and_then(|file| Ok(file.persist(path)?))
        .map(drop)
        .map_err(|error| cannot("write", path, &error))
}

/// Blocks until no other process holds the lock at `path`, and holds it until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    File::create(path).and_then(|file| file.lock().map(|()| file)).map_err(|error| cannot("lock", path, &error))
}

pub(super) fn cannot(verb: &str, path: &Path, error: &io::Error) -> ToolError {
    Code::NotPermitted.error(format!(
        "Cannot {verb} {}: {error}. Check the path, its permissions and the free space.",
        path.display()
    ))
}

/// The bytes, on disk in a private temporary file beside `path`.
pub(super) fn staged(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    os::create_private_folder(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn encode<T: Serialize>(version: u32, value: &T) -> Vec<u8> {
    serde_json::to_vec_pretty(&Versioned { version, value }).expect("stored values are structs of plain data")
}
