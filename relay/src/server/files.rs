//! The relay's disk work, kept off the thread that routes.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::task::spawn_blocking;

use crate::router::Profiles;
use crate::wire::{Code, Fault, FileJob};

const PROFILES_FILE: &str = "profiles.json";
/// For all files of one upload whose bytes travel through the extension.
const MAX_UPLOAD_BYTES: u64 = 128 << 20;
/// Each piece is one command to the page.
const UPLOAD_PIECE_BYTES: usize = 3 << 20;

pub async fn load_profiles(home: &Path) -> io::Result<Profiles> {
    let path = home.join(PROFILES_FILE);
    let parsed = match tokio::fs::read(&path).await {
        Ok(stored) => Profiles::parse(&stored),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Profiles::default()),
        Err(error) => Err(error.to_string()),
    };
    // Starting afresh could make another profile the default without anyone noticing.
    parsed.map_err(|cause| {
        io::Error::other(format!("cannot read {}: {cause}. Delete it to name the profiles anew", path.display()))
    })
}

pub async fn save_profiles(home: PathBuf, stored: String) {
    let written = spawn_blocking(move || -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&home)?;
        file.write_all(stored.as_bytes())?;
        file.as_file().sync_all()?;
        Ok(file.persist(home.join(PROFILES_FILE)).map(drop)?)
    });
    if let Ok(Err(error)) = written.await {
        tracing::error!(%error, "cannot save {PROFILES_FILE}");
    }
}

/// Answers with JSON text.
pub async fn run(job: FileJob, home: PathBuf) -> Result<String, Fault> {
    let done = spawn_blocking(move || {
        let result = match job {
            FileJob::Upload { paths, load, may_read_home } => upload(&paths, load, (!may_read_home).then_some(&home))?,
            FileJob::Deliver { from, folder, name } => {
                json!(deliver(&from, &folder, &name).map_err(|error| unusable(&folder, &error))?.to_string_lossy())
            }
        };
        Ok(result.to_string())
    });
    done.await.map_err(|error| Code::OutcomeUnknown.fault(error.to_string()))?
}

fn upload(paths: &[PathBuf], load: bool, closed_folder: Option<&PathBuf>) -> Result<Value, Fault> {
    let closed_folder = closed_folder.and_then(|folder| folder.canonicalize().ok());
    let (mut files, mut total) = (Vec::new(), 0);
    for path in paths {
        let real = path.canonicalize().map_err(|error| unusable(path, &error))?;
        if closed_folder.as_ref().is_some_and(|closed| real.starts_with(closed) || closed.starts_with(&real)) {
            return Err(
                Code::NotPermitted.fault("DEV_BROWSER_HOME holds the key, and is never uploaded. Choose another file.")
            );
        }
        if !load {
            continue;
        }
        let metadata = real.metadata().map_err(|error| unusable(path, &error))?;
        total += metadata.len();
        let remedy = "Turn on \"Allow access to file URLs\" for the extension to upload it.";
        if !metadata.is_file() {
            return Err(Code::BadArgument.fault(format!("{} is not a plain file. {remedy}", path.display())));
        }
        if total > MAX_UPLOAD_BYTES {
            return Err(Code::TooLarge.fault(format!("The upload is over {} MiB. {remedy}", MAX_UPLOAD_BYTES >> 20)));
        }
        let bytes = fs::read(&real).map_err(|error| unusable(path, &error))?;
        let modified =
            metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        files.push(json!({
            "name": path.file_name().unwrap_or_default().to_string_lossy(),
            "type": mime_guess::from_path(path).first_raw().unwrap_or_default(),
            "lastModified": modified.as_millis() as u64,
            "pieces": bytes.chunks(UPLOAD_PIECE_BYTES).map(|piece| BASE64_STANDARD.encode(piece)).collect::<Value>(),
        }));
    }
    Ok(files.into())
}

/// The page chose `name`, so it neither leaves the folder nor replaces a file.
fn deliver(from: &Path, folder: &Path, name: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    if from.parent().is_some_and(|parent| parent == folder) && from.ends_with(name) {
        return Ok(from.to_owned());
    }
    let name = Path::new(Path::new(name).file_name().unwrap_or("download".as_ref()));
    let mut to = folder.join(name);
    for number in 1.. {
        match fs::File::create_new(&to) {
            Ok(_) => break,
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            Err(_) => {
                let extension =
                    name.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
                to = folder.join(format!("{} ({number}){extension}", name.file_stem().unwrap_or_default().display()));
            }
        }
    }
    // Renaming fails between file systems.
    fs::rename(from, &to).or_else(|_| fs::copy(from, &to).and_then(|_| fs::remove_file(from)))?;
    Ok(to)
}

fn unusable(path: &Path, error: &io::Error) -> Fault {
    Code::NotFound
        .fault(format!("Cannot use {}: {error}. Give an absolute path on the relay's machine.", path.display()))
}
