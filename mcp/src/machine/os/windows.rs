use std::fs::{self, OpenOptions};
use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

const HANDLE_FLAG_INHERIT: u32 = 0x1;
const DETACHED_PROCESS: u32 = 0x8;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const CREATE_BREAKAWAY_FROM_JOB: u32 = 0x100_0000;
const ERROR_SHARING_VIOLATION: i32 = 32;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
}

fn set_inherited(handle: &impl AsRawHandle, inherited: bool) -> io::Result<()> {
    // SAFETY: the handle is open while it is borrowed, and only a flag on it changes.
    let done = unsafe { SetHandleInformation(handle.as_raw_handle(), HANDLE_FLAG_INHERIT, inherited.into()) };
    if done == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// A child gets every inheritable handle, whatever its own stdio is. A process with no console has none to keep.
fn keep_stdio_from_children() {
    let _ =
        (set_inherited(&io::stdin(), false), set_inherited(&io::stdout(), false), set_inherited(&io::stderr(), false));
}

pub fn is_root() -> bool {
    false
}

/// A folder inherits its parent's access list, and that of the user's data folder is private.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn private_file() -> OpenOptions {
    OpenOptions::new()
}

pub fn claim_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Starts `command` without a console, and outside this process's job where the job allows that.
pub fn spawn_detached(mut command: Command) -> io::Result<Child> {
    keep_stdio_from_children();
    let flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    command.creation_flags(flags | CREATE_BREAKAWAY_FROM_JOB).spawn().or_else(|_| command.creation_flags(flags).spawn())
}

/// The starter reads one line and closes its end, so nobody waits on this pipe.
pub fn release_stdout() {}

/// Starts Chrome with its ends of the debugging pipe, which it finds by their handles' numbers.
pub fn spawn_with_pipe(mut command: Command, input: PipeReader, output: PipeWriter) -> io::Result<Child> {
    keep_stdio_from_children();
    set_inherited(&input, true)?;
    set_inherited(&output, true)?;
    let (reads, writes) = (input.as_raw_handle().addr(), output.as_raw_handle().addr());
    command
        .arg(format!("--remote-debugging-io-pipes={reads},{writes}"))
        .creation_flags(CREATE_NEW_PROCESS_GROUP)
        .spawn()
}

/// Chrome holds this file open, and lets nobody else write to it.
pub fn is_profile_in_use(profile: &Path) -> bool {
    let opened = OpenOptions::new().write(true).open(profile.join("lockfile"));
    opened.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}

pub async fn asked_to_end() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
