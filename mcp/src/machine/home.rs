//! The user's private folder, and what lies where in it.

use std::fs;
use std::path::{Path, PathBuf};

use dev_browser_relay::Key;
use serde::{Deserialize, Serialize};
use serde_json::Map;

use super::environment::HOME;
use super::{extension, os, stored};
use crate::error::{Code, Result};

const FORMAT: u32 = 1;
const KEY_FILE: &str = "key.json";
const SETUP_FILE: &str = "setup.json";

#[derive(Serialize, Deserialize)]
struct StoredKey {
    key: Key,
}

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub(super) fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub(super) fn create(path: PathBuf) -> Result<Self> {
        match os::create_private_folder(&path).and_then(|()| os::claim_folder(&path)) {
            Ok(()) => Ok(Self(path)),
            Err(error) => Err(Code::BadArgument.error(format!(
                "Cannot use {} as the home folder: {error}. Set {HOME} to a folder of your own.",
                path.display()
            ))),
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The secret shared by relay, extension and own clients. The first caller makes it; if the file was lost, the
    /// extension's copy is taken back, so that Chrome stays paired.
    pub fn key(&self) -> Result<Key> {
        if let Some(key) = self.existing_key()? {
            return Ok(key);
        }
        let path = self.key_file();
        let key = extension::pairing_in(&self.extension()).map_or_else(Key::generate, |pairing| pairing.key);
        stored::write_new(&path, FORMAT, &StoredKey { key })?;
        let broken = || Code::BadArgument.error(format!("{} is a broken link. Delete it.", path.display()));
        self.existing_key()?.ok_or_else(broken)
    }

    /// Like [`Self::key`], but a damaged file is set aside. One of a later format is another release's, and stays.
    pub(super) fn mended_key(&self) -> Result<Key> {
        let path = self.key_file();
        if self.existing_key().is_err() && stored::version_of(&path).is_none_or(|version| version <= FORMAT) {
            fs::rename(&path, path.with_extension("damaged")).map_err(|error| stored::cannot("move", &path, &error))?;
        }
        self.key()
    }

    pub(super) fn existing_key(&self) -> Result<Option<Key>> {
        Ok(stored::read(&self.key_file(), FORMAT)?.map(|stored: StoredKey| stored.key))
    }

    fn key_file(&self) -> PathBuf {
        self.0.join(KEY_FILE)
    }

    /// Kept apart from the extension's folder, so that losing that folder does not switch to the managed browser.
    pub fn is_set_up(&self) -> bool {
        self.0.join(SETUP_FILE).exists()
    }

    pub(super) fn mark_set_up(&self) -> Result<()> {
        stored::write(&self.0.join(SETUP_FILE), FORMAT, &Map::new())
    }

    /// The folder that the user loads into their Chrome.
    pub fn extension(&self) -> PathBuf {
        self.0.join("extension")
    }

    pub(super) fn token_file(&self) -> PathBuf {
        self.0.join("token")
    }

    pub(super) fn managed(&self) -> PathBuf {
        self.0.join("managed")
    }

    pub(super) fn relay_record(&self, port: u16) -> PathBuf {
        self.0.join("relays").join(format!("{port}.json"))
    }

    pub(super) fn log_file(&self) -> PathBuf {
        self.0.join("relay.log")
    }
}
