//! The folder that an agent works in, and the one place where tools read and write files.

mod output;
mod uploads;

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub use self::output::Task;

#[derive(Clone)]
pub struct Workspace {
    /// None where the folder is `/`, the user's home or a parent of it, which are too wide to be a project.
    root: Option<PathBuf>,
    /// `DEV_BROWSER_HOME`.
    home: PathBuf,
    page_name: String,
    task: Task,
    upload_folders: Vec<PathBuf>,
    is_remote: bool,
}

impl Workspace {
    pub fn new(folder: &Path, dev_browser_home: &Path) -> Self {
        let folder = resolved(folder);
        let is_too_wide =
            folder.parent().is_none() || dirs::home_dir().is_some_and(|home| resolved(&home).starts_with(&folder));
        let project = folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&folder);
        Self {
            page_name: page_name(project),
            home: resolved(dev_browser_home),
            root: (!is_too_wide).then_some(folder),
            task: Task::default(),
            upload_folders: Vec::new(),
            is_remote: false,
        }
    }

    /// Binds it to one agent: its lasting task, its `--uploads-dir` folders, and whether it calls from another machine.
    pub fn for_agent(self, task: &Task, upload_folders: &[PathBuf], is_remote: bool) -> Self {
        let upload_folders = upload_folders.iter().map(|folder| resolved(folder)).collect();
        Self { task: task.clone(), upload_folders, is_remote, ..self }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub fn page_name(&self) -> &str {
        &self.page_name
    }

    /// A path as a reply may hold it. A caller on another machine learns the last name only.
    pub fn shown(&self, path: &Path) -> String {
        if self.is_remote {
            format!("{} on the user's computer", path.file_name().unwrap_or_default().display())
        } else {
            path.display().to_string()
        }
    }
}

/// With the links in its existing part followed.
fn resolved(path: &Path) -> PathBuf {
    let follow = |existing: &Path| {
        let real = dunce::canonicalize(existing).ok()?;
        Some(real.components().chain(path.strip_prefix(existing).ok()?.components()).collect())
    };
    path.ancestors().find_map(follow).unwrap_or_else(|| path.to_owned())
}

fn page_name(project: &Path) -> String {
    let folder = project.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = if words.is_empty() { "workspace".into() } else { words.join("-").chars().take(40).collect() };
    format!("oc-{slug}-{}", hex::encode(&Sha256::digest(project.as_os_str().as_encoded_bytes())[..4]))
}
