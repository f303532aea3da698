//! The folder that an agent works in, and the one place where tools write files.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::error::{Code, Result, ToolError};
use crate::text::shortened;

#[derive(Clone)]
pub struct Workspace {
    /// None where the folder is `/`, the user's home or a parent of it, which are too wide to be a project.
    root: Option<PathBuf>,
    spare_output: PathBuf,
    page_name: String,
}

impl Workspace {
    pub fn new(folder: &Path, dev_browser_home: &Path) -> Self {
        let folder = dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let user_home = dirs::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let is_too_wide = folder.parent().is_none() || user_home.is_some_and(|home| home.starts_with(&folder));
        let project = folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&folder);
        Self {
            page_name: page_name(project),
            spare_output: dev_browser_home.join("output"),
            root: (!is_too_wide).then_some(folder),
        }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub fn page_name(&self) -> &str {
        &self.page_name
    }

    /// Created on first use, and kept out of git: it holds pictures of logged-in pages.
    pub fn output_folder(&self) -> Result<PathBuf> {
        let in_project = self.root.as_ref().map(|root| (root, root.join(".opencode").join("dev_browser")));
        let folder = match in_project {
            Some((root, folder)) if stays_inside(&folder, root) => folder,
            _ => self.spare_output.clone(),
        };
        fs::create_dir_all(&folder).map_err(unwritable(&folder))?;
        if let Ok(mut ignore) = fs::File::create_new(folder.join(".gitignore")) {
            ignore.write_all(b"*\n").map_err(unwritable(&folder))?;
        }
        dunce::canonicalize(&folder).map_err(unwritable(&folder))
    }

    /// Where a file that the agent named goes. Nothing but a path inside the output folder is accepted.
    pub fn output_path(&self, name: &str) -> Result<PathBuf> {
        let folder = self.output_folder()?;
        let given = Path::new(name.trim());
        let from_root = self.root.as_deref().unwrap_or(&folder).join(given);
        let relative = from_root.strip_prefix(&folder).unwrap_or(given);
        let parts: Vec<_> = relative.components().filter(|part| *part != Component::CurDir).collect();
        let is_plain = |part: &Component| match part {
            Component::Normal(part) => {
                part.to_str().is_some_and(|part| !part.starts_with('.') && !part.contains([':', '\\']))
            }
            _ => false,
        };
        let path = folder.join(parts.iter().collect::<PathBuf>());
        if parts.is_empty() || !parts.iter().all(is_plain) || !stays_inside(&path, &folder) {
            let (name, folder) = (shortened(name, 200), folder.display());
            return Err(
                Code::NotPermitted.error(format!("{name:?} is not a file inside {folder}. Give a plain file name."))
            );
        }
        Ok(path)
    }

    /// Replaces the file at a path from [`Self::output_path`] atomically.
    pub fn save(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let folder = path.parent().unwrap_or(path);
        let write = || {
            fs::create_dir_all(folder)?;
            draft(folder, bytes)?.persist(path).map(drop).map_err(io::Error::from)
        };
        write().map_err(unwritable(path))
    }

    /// Saves as `stem.extension`, or `stem-2.extension` and so on if that exists.
    pub fn save_new(&self, stem: &str, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
        let folder = self.output_folder()?;
        let mut file = draft(&folder, bytes).map_err(unwritable(&folder))?;
        let mut path = folder.join(stem).with_added_extension(extension);
        for copy in 2.. {
            match file.persist_noclobber(&path) {
                Ok(_) => break,
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
                Err(failed) => return Err(unwritable(&path)(failed.error)),
            }
            path = folder.join(format!("{stem}-{copy}")).with_added_extension(extension);
        }
        Ok(path)
    }
}

fn draft(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// Whether `path` is under `folder` once the links in its existing part are followed.
fn stays_inside(path: &Path, folder: &Path) -> bool {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
    existing.and_then(|existing| dunce::canonicalize(existing).ok()).is_some_and(|real| real.starts_with(folder))
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> ToolError {
    move |error| {
        Code::NotPermitted
            .error(format!("Cannot write {}: {error}. Check the folder's permissions and free space.", path.display()))
    }
}

fn page_name(project: &Path) -> String {
    let folder = project.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<_> = folder.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = if words.is_empty() { "workspace".into() } else { words.join("-").chars().take(40).collect() };
    format!("oc-{slug}-{}", hex::encode(&Sha256::digest(project.as_os_str().as_encoded_bytes())[..4]))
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
}
