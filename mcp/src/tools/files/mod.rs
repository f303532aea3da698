//! Moving files and state in and out of the browser.

mod download;
mod pdf;
mod storage;
mod stream;
mod task;
mod upload;

use std::path::PathBuf;
use std::time::SystemTime;

pub use self::download::DownloadWatcher;
pub use self::stream::Stream;
use super::Definition;
use crate::agent::Call;
use crate::error::Result;
use crate::page::{Notice, Page};

const ADDON: &str = crate::assets::page_bundle!("files");

pub const TOOLS: &[Definition] = &[
    Definition::of::<upload::Upload>(),
    Definition::of::<download::Download>(),
    Definition::of::<pdf::Pdf>(),
    Definition::of::<storage::Storage>(),
    Definition::of::<task::Task>(),
];

/// Where a file that the agent named goes, with the extension added if it is missing.
pub fn named_output(call: &Call, name: &str, extension: &str) -> Result<PathBuf> {
    let path = call.agent.workspace.output_path(name)?;
    let has_it = path.extension().is_some_and(|given| given.eq_ignore_ascii_case(extension));
    Ok(if has_it { path } else { path.with_added_extension(extension) })
}

pub fn timestamped(stem: &str) -> String {
    format!("{stem}-{}", SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis())
}

pub fn byte_size(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// For notices that the tool has dealt with itself.
fn forget_notices(page: &Page, is_dealt_with: impl Fn(&Notice) -> bool) {
    page.update(|state| {
        let others = state.notices.take().into_iter().filter(|notice| !is_dealt_with(notice));
        others.for_each(|notice| state.notices.push(notice));
    });
}
