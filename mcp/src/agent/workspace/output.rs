//! Where tools write.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tempfile::NamedTempFile;

use super::Workspace;
use crate::error::{Code, Result, ToolError};
use crate::text::shortened;

/// File systems take 255 bytes, and a copy's number needs room.
const MAX_STEM_BYTES: usize = 180;
const MAX_EXTENSION_BYTES: usize = 20;
const MAX_TASK_CHARS: usize = 50;

/// The subfolder of the output folder that `task` chose. Clones share it.
#[derive(Clone, Default)]
pub struct Task(Arc<Mutex<Option<String>>>);

impl Workspace {
    /// The folder that holds the output of all tasks. It may not exist yet.
    pub(super) fn output_base(&self) -> PathBuf {
        let in_project = self.root.as_ref().map(|root| (root, root.join(".opencode").join("dev_browser")));
        match in_project {
            Some((root, folder)) if stays_inside(&folder, root) => super::resolved(&folder),
            _ => super::resolved(&self.home.join("output")),
        }
    }

    /// The current task's folder. It may not exist yet.
    pub(super) fn task_folder(&self) -> PathBuf {
        let mut folder = self.output_base();
        folder.extend(self.task.0.lock().as_deref());
        folder
    }

    /// Created on first use, and kept out of git: it holds pictures of logged-in pages.
    pub fn output_folder(&self) -> Result<PathBuf> {
        let (base, folder) = (self.output_base(), self.task_folder());
        fs::create_dir_all(&base).map_err(self.unwritable(&base))?;
        if let Ok(mut ignore) = fs::File::create_new(base.join(".gitignore")) {
            ignore.write_all(b"*\n").map_err(self.unwritable(&base))?;
        }
        if !stays_inside(&folder, &base) {
            let folder = self.shown(&folder);
            return Err(
                Code::NotPermitted.error(format!("{folder} links out of the output folder. Choose another task."))
            );
        }
        fs::create_dir_all(&folder).map_err(self.unwritable(&folder))?;
        Ok(folder)
    }

    /// Sends later output to a subfolder named after the task, or with `None` to the output folder itself.
    pub fn start_task(&self, name: Option<&str>) -> Result<PathBuf> {
        let slug = name.map(|name| {
            let words = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
            unreserved(words.collect::<Vec<_>>().join("-").chars().take(MAX_TASK_CHARS).collect())
        });
        if slug.as_deref() == Some("") {
            return Err(Code::BadArgument.error("A task's name needs a letter or a digit."));
        }
        let previous = std::mem::replace(&mut *self.task.0.lock(), slug);
        self.output_folder().inspect_err(|_| *self.task.0.lock() = previous)
    }

    /// Where a file that the agent named goes. Nothing but a path inside the output folder is accepted.
    pub fn output_path(&self, name: &str) -> Result<PathBuf> {
        let (base, folder) = (self.output_base(), self.output_folder()?);
        let given = Path::new(name.trim());
        let from_root = self.root.as_deref().unwrap_or(&folder).join(given);
        let (start, relative) = from_root.strip_prefix(&base).map_or((&folder, given), |relative| (&base, relative));
        let parts: Vec<_> = relative.components().filter(|part| *part != Component::CurDir).collect();
        let is_plain = |part: &Component| match part {
            Component::Normal(part) => {
                part.to_str().is_some_and(|part| !part.starts_with('.') && !part.contains([':', '\\']))
            }
            _ => false,
        };
        let path = start.join(parts.iter().collect::<PathBuf>());
        if parts.is_empty() || !parts.iter().all(is_plain) || !stays_inside(&path, &base) {
            let (name, folder) = (shortened(name, 200), self.shown(&folder));
            return Err(
                Code::NotPermitted.error(format!("{name:?} is not a file inside {folder}. Give a plain file name."))
            );
        }
        Ok(path)
    }

    /// Replaces the file at a path from [`Self::output_path`] atomically.
    pub fn save(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.keep_at(self.draft_of(bytes)?, path)
    }

    /// Saves as `stem.extension`, or `stem-2.extension` and so on if that exists.
    pub fn save_new(&self, stem: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
        self.keep_as_new(self.draft_of(bytes)?, &format!("{stem}.{extension}"))
    }

    /// A hidden file to write long output to. It is removed unless it is kept.
    pub fn draft(&self) -> Result<NamedTempFile> {
        let folder = self.output_folder()?;
        NamedTempFile::new_in(&folder).map_err(self.unwritable(&folder))
    }

    fn draft_of(&self, bytes: &[u8]) -> Result<NamedTempFile> {
        let mut draft = self.draft()?;
        draft.write_all(bytes).map_err(self.unwritable(&self.task_folder()))?;
        Ok(draft)
    }

    /// Keeps a draft at a path from [`Self::output_path`], in place of any file there.
    pub fn keep_at(&self, draft: NamedTempFile, path: &Path) -> Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path)).map_err(self.unwritable(path))?;
        draft.persist(path).map(drop).map_err(|failed| self.unwritable(path)(failed.error))
    }

    /// Keeps a draft under a name that anyone, a page too, may have chosen. No file is ever replaced.
    pub fn keep_as_new(&self, mut draft: NamedTempFile, name: &str) -> Result<PathBuf> {
        let folder = self.output_folder()?;
        let (stem, suffix) = harmless(name);
        let mut path = folder.join(format!("{stem}{suffix}"));
        for copy in 2.. {
            match draft.persist_noclobber(&path) {
                Ok(_) => break,
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.file,
                Err(failed) => return Err(self.unwritable(&path)(failed.error)),
            }
            path = folder.join(format!("{stem}-{copy}{suffix}"));
        }
        Ok(path)
    }

    pub fn unwritable(&self, path: &Path) -> impl Fn(io::Error) -> ToolError + use<> {
        let path = self.shown(path);
        move |error| {
            // The error's own text may repeat the path.
            let cause = error.kind();
            Code::NotPermitted
                .error(format!("Cannot write {path}: {cause}. Check the folder's permissions and free space."))
        }
    }
}

/// The stem and the dotted extension of a plain, visible file name that is valid on every OS.
fn harmless(name: &str) -> (String, String) {
    let is_odd = |c: char| {
        c.is_control() || r#"<>:"|?*"#.contains(c) || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(is_odd, "_");
    let name = name.trim_matches(|c: char| c == '.' || c.is_whitespace());
    let dot = name.rfind(".tar.").or_else(|| name.rfind('.')).filter(|dot| name.len() - dot <= MAX_EXTENSION_BYTES);
    let (stem, suffix) = name.split_at(dot.unwrap_or(name.len()));
    let stem = if stem.is_empty() { "download" } else { &stem[..stem.floor_char_boundary(MAX_STEM_BYTES)] };
    (unreserved(stem.to_owned()), suffix.to_owned())
}

/// Windows takes these names for devices, whatever extension follows.
fn unreserved(name: String) -> String {
    let first = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let is_port = first.len() == 4 && matches!(first.trim_end_matches(|c: char| c.is_ascii_digit()), "COM" | "LPT");
    if is_port || ["CON", "PRN", "AUX", "NUL"].contains(&first.as_str()) { format!("_{name}") } else { name }
}

/// Whether `path` is under `folder` once the links in its existing part are followed.
fn stays_inside(path: &Path, folder: &Path) -> bool {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
    existing.and_then(|existing| dunce::canonicalize(existing).ok()).is_some_and(|real| real.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_stays_in_its_folder() {
        let (project, outside) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let workspace = Workspace::new(project.path(), outside.path());
        let folder = workspace.output_folder().unwrap();
        for name in ["a.png", "./a.png", ".opencode/dev_browser/a.png", folder.join("a.png").to_str().unwrap()] {
            assert_eq!(workspace.output_path(name).unwrap(), folder.join("a.png"), "{name}");
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(outside.path(), folder.join("link")).unwrap();
        let through_link = if cfg!(unix) { "link/a.png" } else { ".." };
        for name in ["../a.png", "/tmp/a.png", "C:\\a.png", "x/../../a.png", ".gitignore", "", through_link] {
            assert_eq!(workspace.output_path(name).unwrap_err().code, Code::NotPermitted, "{name}");
        }
    }

    #[test]
    fn a_new_file_never_replaces_an_old_one() {
        let project = tempfile::tempdir().unwrap();
        let workspace = Workspace::new(project.path(), project.path());
        let first = workspace.save_new("a.b", "txt", b"one").unwrap();
        let second = workspace.save_new("a.b", "txt", b"two").unwrap();
        assert_eq!(second.file_name().unwrap(), "a.b-2.txt");
        assert_eq!(fs::read(first).unwrap(), b"one");
    }

    #[test]
    fn the_file_system_root_is_no_workspace() {
        let home = tempfile::tempdir().unwrap();
        let workspace = Workspace::new(Path::new("/"), home.path());
        assert!(workspace.output_folder().unwrap().starts_with(dunce::canonicalize(home.path()).unwrap()));
    }

    #[test]
    fn output_follows_the_task() {
        let (project, task) = (tempfile::tempdir().unwrap(), Task::default());
        let workspace = || Workspace::new(project.path(), project.path()).for_agent(&task, &[], false);
        let base = workspace().output_folder().unwrap();
        assert_eq!(workspace().start_task(Some(" Q3 invoices/../x ")).unwrap(), base.join("Q3-invoices-x"));
        assert_eq!(workspace().save_new("a", "txt", b"").unwrap(), base.join("Q3-invoices-x/a.txt"));
        assert_eq!(workspace().output_path("b.png").unwrap(), base.join("Q3-invoices-x/b.png"));
        assert_eq!(workspace().output_path(".opencode/dev_browser/c.png").unwrap(), base.join("c.png"));
        assert_eq!(workspace().start_task(Some("..")).unwrap_err().code, Code::BadArgument);
        assert_eq!(workspace().start_task(None).unwrap(), base);
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, cases: 128, ..Default::default()
        })]

        #[test]
        fn a_name_from_a_page_makes_a_new_visible_file_in_the_folder(name in r"(\.\.|[./\\: \x00\n]|CON|é|\PC){0,150}") {
            let project = tempfile::tempdir().unwrap();
            let workspace = Workspace::new(project.path(), project.path());
            let save = || workspace.keep_as_new(workspace.draft().unwrap(), &name).unwrap();
            let (first, second) = (save(), save());
            assert_ne!(first, second);
            assert_eq!(first.parent().unwrap(), workspace.output_folder().unwrap());
            assert!(!first.file_name().unwrap().to_str().unwrap().starts_with('.'));
        }
    }
}
