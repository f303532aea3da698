use std::fs::{self, DirBuilder, OpenOptions, Permissions};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use tokio::signal::unix::{SignalKind, signal};

fn user() -> u32 {
    // SAFETY: takes no argument and cannot fail.
    unsafe { libc::geteuid() }
}

pub fn is_root() -> bool {
    user() == 0
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Makes sure that no other user can swap what is in the folder. An empty one becomes private; one that is in use
/// for other things keeps its permissions, since all that we put there is private by itself.
pub fn claim_folder(path: &Path) -> io::Result<()> {
    let folder = path.metadata()?;
    if folder.uid() != user() {
        Err(io::Error::other("it belongs to another user"))
    } else if folder.mode() & 0o077 != 0 && fs::read_dir(path)?.next().is_none() {
        fs::set_permissions(path, Permissions::from_mode(0o700))
    } else if path.metadata()?.mode() & 0o002 != 0 {
        Err(io::Error::other("every user may write to it"))
    } else {
        Ok(())
    }
}

/// Starts `command` in a session of its own, with none of this process's descriptors but those it was given.
pub fn spawn_detached(mut command: Command) -> io::Result<Child> {
    let names = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> = names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: `fcntl` and `setsid` are async-signal-safe, and nothing here allocates.
    unsafe {
        command.pre_exec(move || {
            for descriptor in open.iter().filter(|descriptor| **descriptor > libc::STDERR_FILENO) {
                libc::fcntl(*descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            checked(libc::setsid()).map(drop)
        });
    }
    command.spawn()
}

/// Closes stdout by making it another name for stderr.
pub fn release_stdout() {
    // SAFETY: both descriptors stay open for the life of the process.
    unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) };
}

/// Starts Chrome with its ends of the debugging pipe, which it expects as descriptors 3 and 4.
pub fn spawn_with_pipe(mut command: Command, input: PipeReader, output: PipeWriter) -> io::Result<Child> {
    let ends = [input.as_raw_fd(), output.as_raw_fd()];
    // In a group of its own, Ctrl-C does not hit its helper processes before it has saved the profile.
    command.process_group(0);
    // SAFETY: `fcntl` and `dup2` are async-signal-safe, and both ends stay open until `spawn` has returned.
    unsafe {
        command.pre_exec(move || {
            // Either end may itself be 3 or 4, so both move out of the way first.
            let [input, output] = ends.map(|end| libc::fcntl(end, libc::F_DUPFD_CLOEXEC, 5));
            checked(libc::dup2(input, 3))?;
            checked(libc::dup2(output, 4)).map(drop)
        });
    }
    command.spawn()
}

/// Chrome's lock on a profile is a link to `HOSTNAME-PID`, which a crash leaves behind.
pub fn is_profile_in_use(profile: &Path) -> bool {
    let holder = fs::read_link(profile.join("SingletonLock")).ok();
    let pid = holder.and_then(|holder| holder.to_str()?.rsplit('-').next()?.parse::<i32>().ok());
    // SAFETY: signal 0 only asks whether the process exists.
    let lives = pid.is_some_and(|pid| pid > 0 && unsafe { libc::kill(pid, 0) } == 0);
    // The id may since have gone to another program, which would not answer on the lock's socket.
    lives && std::os::unix::net::UnixStream::connect(resolved(&profile.join("SingletonSocket"))).is_ok()
}

/// A socket's path is limited in length, which is why Chrome links to a short one.
fn resolved(link: &Path) -> std::path::PathBuf {
    fs::read_link(link).unwrap_or_default()
}

pub async fn asked_to_end() {
    let (Ok(mut interrupt), Ok(mut terminate)) = (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    else {
        return std::future::pending().await;
    };
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
}

fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
