//! Which files an agent may hand to a page.

use std::path::{Path, PathBuf};

use super::{Workspace, resolved};
use crate::error::{Code, Result};
use crate::text::shortened;

impl Workspace {
    /// The real path of an existing file in the workspace, the output folder or an `--uploads-dir`.
    pub fn upload_path(&self, given: &str) -> Result<PathBuf> {
        let refuse = |code: Code, why: &str| Err(code.error(format!("{:?} {why}", shortened(given, 300))));
        if self.is_remote {
            return refuse(Code::NotPermitted, "is refused: a remote client gets no file of the user's computer.");
        }
        let given_path = as_path(given);
        let task_folder = self.task_folder();
        let starts = self.root.iter().chain(&self.upload_folders).chain([&task_folder]);
        let candidates: Vec<_> = starts.map(|start| start.join(&given_path)).collect();
        let path = resolved(candidates.iter().find(|path| path.exists()).unwrap_or(&candidates[0]));

        // The home folder holds our keys, wherever it lies.
        let output = self.output_base();
        let is_private = path.starts_with(&self.home) && !path.starts_with(&output);
        let allowed = self.root.iter().chain(&self.upload_folders).chain([&output]);
        let inner: Vec<_> = allowed.filter_map(|folder| path.strip_prefix(folder).ok()).collect();
        let is_visible = |inner: &&Path| inner.iter().all(|part| !part.as_encoded_bytes().starts_with(b"."));
        if is_private {
            refuse(Code::NotPermitted, "is in DEV_BROWSER_HOME, which is never uploaded.")
        } else if inner.is_empty() {
            let why = "is outside the workspace, or links out of it. Ask the user to copy it there, or to name its folder with --uploads-dir.";
            refuse(Code::NotPermitted, why)
        } else if !inner.iter().any(is_visible) {
            refuse(
                Code::NotPermitted,
                "is hidden or in a hidden folder (a name starts with a dot), so it is not uploaded.",
            )
        } else if !path.exists() {
            refuse(Code::NotFound, &format!("does not exist. It was looked for at {}.", path.display()))
        } else if !path.is_file() {
            refuse(Code::BadArgument, "is not a plain file. For a folder, name each file in it.")
        } else {
            Ok(path)
        }
    }
}

/// Takes a path as people paste one: in quotes, from `~`, or as a `file:` URL.
fn as_path(given: &str) -> PathBuf {
    let given = given.trim();
    let given = ['"', '\''].iter().find_map(|quote| given.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(given);
    let in_home = || Some(dirs::home_dir()?.join(given.strip_prefix("~/")?));
    let from_url = || url::Url::parse(given).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok();
    in_home().or_else(from_url).unwrap_or_else(|| given.into())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::super::Task;
    use super::*;

    #[test]
    fn only_visible_files_in_allowed_folders_are_uploaded() {
        let temporary = tempfile::tempdir().unwrap();
        let top = resolved(temporary.path());
        for file in ["app/a b.txt", "app/.env", "app/.git/config", "app/home/key", "extra/b.txt", "app2/c.txt"] {
            fs::create_dir_all(top.join(file).parent().unwrap()).unwrap();
            fs::write(top.join(file), file).unwrap();
        }
        let local = Workspace::new(&top.join("app"), &top.join("app/home"));
        let workspace = local.clone().for_agent(&Task::default(), &[top.join("extra")], false);
        let saved = workspace.save_new("shot", "png", b"").unwrap();
        let url = url::Url::from_file_path(top.join("app/a b.txt")).unwrap();
        for given in ["a b.txt", " \"./a b.txt\" ", url.as_str()] {
            assert_eq!(workspace.upload_path(given).unwrap(), top.join("app/a b.txt"), "{given}");
        }
        for given in ["b.txt", "../extra/b.txt"] {
            assert_eq!(workspace.upload_path(given).unwrap(), top.join("extra/b.txt"), "{given}");
        }
        for given in ["shot.png", ".opencode/dev_browser/shot.png"] {
            assert_eq!(workspace.upload_path(given).unwrap(), saved, "{given}");
        }
        let code = |given| workspace.upload_path(given).unwrap_err().code;
        for given in [".env", ".git/config", "home/key", "../app2/c.txt", "../app2/none.txt", "none/../../app2/c.txt"] {
            assert_eq!(code(given), Code::NotPermitted, "{given}");
        }
        #[cfg(unix)]
        for (link, target) in [("out.txt", "app2/c.txt"), ("env.txt", "app/.env")] {
            std::os::unix::fs::symlink(top.join(target), top.join("app").join(link)).unwrap();
            assert_eq!(code(link), Code::NotPermitted, "{link}");
        }
        assert_eq!((code("none.txt"), code("")), (Code::NotFound, Code::BadArgument));
        let remote = local.for_agent(&Task::default(), &[], true);
        assert_eq!(remote.upload_path("a b.txt").unwrap_err().code, Code::NotPermitted);
    }
}
