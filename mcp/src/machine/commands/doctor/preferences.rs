//! What the user's browsers have saved about the extension. It can lag, so it only explains a missing connection.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::machine::managed::brand::BRANDS;
use crate::machine::os;

#[derive(Deserialize)]
struct Preferences {
    extensions: Extensions,
}

#[derive(Deserialize)]
struct Extensions {
    settings: BTreeMap<String, Value>,
}

/// Why the extension in `folder` may not be connected, and what to do.
pub fn explain_absence(folder: &Path) -> String {
    let mut found = Vec::new();
    for (brand, data) in BRANDS.iter().filter_map(|brand| Some((brand, brand.own_data_folder()?))) {
        for profile in fs::read_dir(&data).into_iter().flatten().flatten() {
            if let Some(enabled) = is_enabled(&profile.path(), folder) {
                let place = format!("{} (profile {:?})", brand.name, profile.file_name());
                found.push((enabled, os::is_profile_in_use(&data), place));
            }
        }
    }
    match found.into_iter().max() {
        None => format!(
            "No browser is known to have loaded the extension. Open chrome://extensions, turn on \"Developer mode\", \
             click \"Load unpacked\" and choose {}",
            folder.display()
        ),
        Some((false, _, place)) => {
            format!(
                "The extension is turned off in {place}. At chrome://extensions, turn on \"Developer mode\" and the extension."
            )
        }
        Some((true, false, place)) => format!("The extension is loaded in {place}, which is not running. Start it."),
        Some((true, true, place)) => format!(
            "The extension is loaded in {place}, but does not connect. Open a window of that profile, and press the \
             extension's reload button at chrome://extensions."
        ),
    }
}

/// `None` when the profile does not have the extension.
fn is_enabled(profile: &Path, folder: &Path) -> Option<bool> {
    let folder = folder.canonicalize().ok()?;
    let is_ours = |entry: &Value| {
        entry["path"].as_str().and_then(|path| PathBuf::from(path).canonicalize().ok()).as_ref() == Some(&folder)
    };
    let entry = ["Secure Preferences", "Preferences"].into_iter().find_map(|file| {
        let preferences: Preferences = serde_json::from_slice(&fs::read(profile.join(file)).ok()?).ok()?;
        preferences.extensions.settings.into_values().find(is_ours)
    })?;
    // A list of reasons, or a set of bits in an older browser.
    let reasons = &entry["disable_reasons"];
    Some(reasons.as_array().map_or(reasons.as_u64().unwrap_or(0) == 0, Vec::is_empty))
}
