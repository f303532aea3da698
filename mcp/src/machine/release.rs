//! Which build of the product this is, and which of two is older.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;
use std::{env, io};

use serde::{Deserialize, Serialize};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Read early: once an upgrade has replaced the file, the OS no longer tells its path, and its date is the new one's.
static PROGRAM: LazyLock<Option<(PathBuf, SystemTime)>> = LazyLock::new(|| {
    let path = env::current_exe().ok()?;
    let installed = path.metadata().and_then(|file| file.modified()).ok()?;
    Some((path, installed))
});

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Release {
    pub version: String,
    /// Tells apart builds of one version, such as two installs from git.
    installed: Option<SystemTime>,
}

impl Release {
    pub fn current() -> Self {
        Self { version: VERSION.to_owned(), installed: PROGRAM.as_ref().map(|(_, installed)| *installed) }
    }

    pub fn is_older_than(&self, other: &Self) -> bool {
        (numbers(&self.version), self.installed) < (numbers(&other.version), other.installed)
    }
}

pub fn program() -> io::Result<&'static Path> {
    PROGRAM.as_ref().map(|(path, _)| path.as_path()).ok_or_else(|| io::Error::other("this program's file is gone"))
}

/// Orders versions such as `0.10.2` or `0.10.2+build`.
pub fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '+', '-']).take(3).map_while(|part| part.parse().ok()).collect()
}
