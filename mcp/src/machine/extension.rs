//! The extension on disk: its files, and the pairing file that gives it the key and the ports.

use std::fs;
use std::path::Path;

use dev_browser_relay::{Key, Pairing};

use super::home::Home;
use super::release::{VERSION, numbers};
use super::stored;
use crate::assets::{EXTENSION_DIGEST, EXTENSION_FILES};
use crate::error::Result;

const PAIRING_FILE: &str = "pairing.json";

/// The extension keeps dialling each listed port, so the ones used longest ago are dropped.
const MAX_PORTS: usize = 16;

/// Names the files in this binary.
pub fn build() -> String {
    format!("{VERSION}+{EXTENSION_DIGEST}")
}

pub fn pairing_in(folder: &Path) -> Option<Pairing> {
    stored::read(&folder.join(PAIRING_FILE), Pairing::VERSION).ok().flatten()
}

pub fn is_newer(build: &str) -> bool {
    numbers(build) > numbers(VERSION)
}

/// The files in `folder` that are missing or are not this binary's.
pub fn differing_files(folder: &Path) -> Vec<&'static str> {
    let differs = |name, bytes: &[u8]| !fs::read(folder.join(name)).is_ok_and(|present| present == bytes);
    EXTENSION_FILES.iter().filter(|(name, bytes)| differs(name, bytes)).map(|(name, _)| *name).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum NewerFiles {
    Keep,
    Replace,
}

/// Brings the folder for the user's Chrome up to date and adds `port` to it. Returns the build that it then holds.
pub fn write_own(home: &Home, key: &Key, port: u16, newer: NewerFiles) -> Result<String> {
    let folder = home.extension();
    let _lock = stored::lock(&home.path().join("extension.lock"))?;
    let (mut ports, present) = pairing_in(&folder).map(|pairing| (pairing.ports, pairing.build)).unwrap_or_default();
    ports.retain(|listed| *listed != port);
    ports.insert(0, port);
    ports.truncate(MAX_PORTS);
    let build = if newer == NewerFiles::Keep && is_newer(&present) {
        present
    } else {
        write_files(&folder)?;
        build()
    };
    write_pairing(&folder, key, ports, false, &build)?;
    Ok(build)
}

pub fn write_managed(folder: &Path, key: &Key, port: u16, build: &str) -> Result<()> {
    write_files(folder)?;
    write_pairing(folder, key, vec![port], true, build)
}

fn write_files(folder: &Path) -> Result<()> {
    EXTENSION_FILES.iter().try_for_each(|(name, bytes)| stored::write_bytes(&folder.join(name), bytes))
}

fn write_pairing(folder: &Path, key: &Key, ports: Vec<u16>, managed: bool, build: &str) -> Result<()> {
    let pairing = Pairing { version: Pairing::VERSION, key: key.clone(), ports, managed, build: build.to_owned() };
    let bytes = serde_json::to_vec_pretty(&pairing).expect("a pairing is plain data");
    stored::write_bytes(&folder.join(PAIRING_FILE), &bytes)
}
