//! Bundles the extension and the page scripts into `OUT_DIR`, leaving the source tree untouched.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const SOURCES: [&str; 4] = ["extension", "snapshot-js/src", "scripts/bundle.mjs", "package-lock.json"];

fn main() -> Result {
    let repository = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for source in SOURCES {
        println!("cargo::rerun-if-changed=../{source}");
    }
    let tools = out.join("npm");
    install_packages(&repository, &tools)?;
    fs::copy(repository.join("scripts/bundle.mjs"), tools.join("bundle.mjs"))?;
    run(Command::new("node").arg(tools.join("bundle.mjs")).arg(&repository).arg(&out))?;
    list_extension_files(&out)
}

fn install_packages(repository: &Path, tools: &Path) -> Result {
    let lockfile = fs::read(repository.join("package-lock.json"))?;
    let installed = tools.join("installed.json");
    if fs::read(&installed).is_ok_and(|previous| previous == lockfile) {
        return Ok(());
    }
    fs::create_dir_all(tools)?;
    for manifest in ["package.json", "package-lock.json", ".npmrc"] {
        fs::copy(repository.join(manifest), tools.join(manifest))?;
    }
    run(Command::new(NPM).args(["ci", "--omit=dev", "--ignore-scripts"]).current_dir(tools))?;
    Ok(fs::write(installed, lockfile)?)
}

/// Writes a `&[(name, bytes)]` expression for `assets.rs`. The extension's folder is flat.
fn list_extension_files(out: &Path) -> Result {
    let mut paths = fs::read_dir(out.join("extension"))?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut list = String::new();
    for path in paths {
        write!(list, "({:?}, include_bytes!({path:?})),", path.file_name().unwrap_or_default())?;
    }
    Ok(fs::write(out.join("extension_files.rs"), format!("&[{list}]"))?)
}

fn run(command: &mut Command) -> Result {
    let program = command.get_program().display().to_string();
    let status = command
        .status()
        .map_err(|error| format!("cannot run {program} ({error}). Building needs Node.js 20 or later on PATH."))?;
    if status.success() { Ok(()) } else { Err(format!("{program} failed: {status}").into()) }
}
