//! Checkpoints on disk: a folder for each Chrome profile, and a file for each name.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::browser::Browser;
use crate::error::{Code, Result, ToolError};
use crate::machine::stored;
use crate::text::quoted;

const VERSION: u32 = 1;
const MOST_CHECKPOINTS: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    pub name: String,
    pub url: String,
    pub title: String,
    pub created: String,
    pub text: String,
}

pub struct Store {
    folder: PathBuf,
}

/// Any text as a file name that is safe, and distinct also where the file system ignores case.
fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..12])
}

impl Store {
    pub async fn of_profile(browser: &Browser) -> Result<Self> {
        #[derive(Deserialize)]
        struct Profile {
            id: String,
        }
        let Profile { id } = browser.send("Relay.profile", json!({})).await?;
        Ok(Self { folder: browser.settings().home()?.path().join("checkpoints").join(digest(&id)) })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(digest(name)).with_extension("json")
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "json"))
    }

    pub fn all(&self) -> impl Iterator<Item = Result<Checkpoint>> {
        self.files().filter_map(|path| stored::read(&path, VERSION).transpose())
    }

    pub fn load(&self, name: &str) -> Result<Checkpoint> {
        stored::read(&self.path(name), VERSION)?.ok_or_else(|| missing(name))
    }

    /// Returns whether it replaced one.
    pub fn save(&self, checkpoint: &Checkpoint) -> Result<bool> {
        let path = self.path(&checkpoint.name);
        let exists = stored::read::<Checkpoint>(&path, VERSION)?.is_some();
        if !exists && self.files().count() >= MOST_CHECKPOINTS {
            return Err(
                Code::TooLarge.error(format!("This profile has {MOST_CHECKPOINTS} checkpoints. Delete one first."))
            );
        }
        stored::write(&path, VERSION, checkpoint).map(|()| exists)
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        let path: &Path = &self.path(name);
        fs::remove_file(path).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => missing(name),
            _ => Code::NotPermitted.error(format!("Cannot delete {}: {error}. Check its permissions.", path.display())),
        })
    }
}

fn missing(name: &str) -> ToolError {
    Code::NotFound.error(format!("There is no checkpoint {}. The list action gives their names.", quoted(name, 100)))
}
