//! The installed plugins: those built in, and the folders under `plugins/` in the home folder.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use parking_lot::Mutex;

use super::manifest::{Manifest, is_plain_name};
use super::webmcp;
use crate::agent::Call;
use crate::assets::page_bundle;
use crate::error::Result;

const MANIFEST: &str = "plugin.json";
pub const SCRIPT: &str = "plugin.js";
const MAX_FILE_BYTES: u64 = 4 << 20;

static DOCUMENT: LazyLock<Arc<Plugin>> = LazyLock::new(|| {
    let manifest = include_str!("../../../../snapshot-js/src/plugins/document/plugin.json");
    let manifest = Manifest::parse(manifest).expect("the built-in manifest is valid");
    Arc::new(Plugin { name: "document".into(), manifest, script: Script::BuiltIn(page_bundle!("site-document")) })
});

pub struct Plugin {
    pub name: String,
    pub manifest: Manifest,
    script: Script,
}

enum Script {
    BuiltIn(&'static str),
    File(PathBuf),
}

#[derive(Clone)]
pub struct Broken {
    pub name: String,
    pub problem: String,
}

pub struct Library {
    pub plugins: Vec<Arc<Plugin>>,
    pub broken: Vec<Broken>,
}

type Loaded = Result<Arc<Plugin>, String>;
/// Tells whether a file has changed.
type Stamp = Option<(SystemTime, u64)>;

impl Plugin {
    pub fn script(&self) -> Result<Cow<'static, str>, String> {
        match &self.script {
            Script::BuiltIn(source) => Ok(Cow::Borrowed(source)),
            Script::File(path) => read(path).map(Cow::Owned).map_err(|problem| format!("{SCRIPT}: {problem}")),
        }
    }
}

impl Library {
    pub fn of(call: &Call) -> Result<Self> {
        Ok(Self::at(&call.agent.browser.settings().home()?.path().join("plugins")))
    }

    fn at(folder: &Path) -> Self {
        let mut library = Self { plugins: vec![DOCUMENT.clone()], broken: Vec::new() };
        let mut folders: Vec<_> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
        folders.sort();
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if !name.starts_with('.') {
                match remembered(&name, folder) {
                    Ok(plugin) => library.plugins.push(plugin),
                    Err(problem) => library.broken.push(Broken { name, problem }),
                }
            }
        }
        library
    }
}

/// Parses a manifest again only when it has changed.
fn remembered(name: &str, folder: &Path) -> Loaded {
    static KNOWN: LazyLock<Mutex<HashMap<PathBuf, (Stamp, Loaded)>>> = LazyLock::new(Mutex::default);
    let stamp = fs::metadata(folder.join(MANIFEST)).and_then(|file| Ok((file.modified()?, file.len()))).ok();
    let mut known = KNOWN.lock();
    let loaded = match known.get(folder) {
        Some((seen, loaded)) if *seen == stamp => loaded.clone(),
        _ => known.entry(folder.to_owned()).insert_entry((stamp, load(name, folder))).get().1.clone(),
    };
    loaded
        .and_then(|plugin| if folder.join(SCRIPT).is_file() { Ok(plugin) } else { Err(format!("it has no {SCRIPT}")) })
}

fn load(name: &str, folder: &Path) -> Loaded {
    if !is_plain_name(name) {
        return Err("its folder's name may hold only letters, digits, _ and -".into());
    }
    if [webmcp::NAME, &DOCUMENT.name].contains(&name) {
        return Err("its folder has the name of a built-in plugin".into());
    }
    let manifest = read(&folder.join(MANIFEST)).and_then(|text| Manifest::parse(&text));
    let manifest = manifest.map_err(|problem| format!("{MANIFEST}: {problem}"))?;
    Ok(Arc::new(Plugin { name: name.to_owned(), manifest, script: Script::File(folder.join(SCRIPT)) }))
}

fn read(path: &Path) -> Result<String, String> {
    let file = fs::metadata(path).map_err(|error| error.to_string())?;
    if !file.is_file() || file.len() > MAX_FILE_BYTES {
        return Err(format!("it must be a file of at most {} MiB", MAX_FILE_BYTES >> 20));
    }
    fs::read_to_string(path).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn documents_are_offered_on_the_hosts_of_word_online() {
        let is_offered = |url| DOCUMENT.manifest.rules.iter().any(|rule| rule.selector.is_none() && rule.fits(url));
        for url in [
            "https://word.cloud.microsoft/",
            "https://a-my.sharepoint.com/b",
            "https://onedrive.live.com/",
            "https://a.officeapps.live.com/b",
        ] {
            assert!(is_offered(url), "{url}");
        }
        assert!(!is_offered("https://shop.test/word.cloud.microsoft"));
    }

    #[test]
    fn a_manifest_is_parsed_once_until_it_changes() {
        let plugins = tempfile::tempdir().unwrap();
        let folder = plugins.path().join("shop");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join(SCRIPT), "").unwrap();
        fs::write(folder.join(MANIFEST), r#"{"version":1,"match":{"selector":"a"},"actions":{"a":{}}}"#).unwrap();
        let first = Library::at(plugins.path());
        assert!(Arc::ptr_eq(&first.plugins[1], &Library::at(plugins.path()).plugins[1]));
        fs::write(folder.join(MANIFEST), "{").unwrap();
        assert_eq!(Library::at(plugins.path()).broken[0].name, "shop");
    }
}
