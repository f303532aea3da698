//! Debugging one's own app.

mod audit;
mod buffer;
mod console;
mod coverage;
mod emulate;
mod listing;
mod network;
mod privacy;
mod route;

pub(super) use self::privacy::{MASK, Privacy};
use super::Definition;
use crate::page::Watchers;

pub const TOOLS: &[Definition] = &[
    Definition::of::<console::Console>(),
    Definition::of::<network::Network>(),
    Definition::of::<emulate::Emulate>(),
    Definition::of::<route::Route>(),
    Definition::of::<audit::Audit>(),
];

pub const WATCHERS: Watchers = &[
    &coverage::Surveyor,
    &privacy::PasswordListener,
    &console::Recorder,
    &network::Recorder,
    &emulate::Keeper,
    &route::Router,
    &audit::Collector,
    &super::files::DownloadWatcher,
];
