//! The catalogue of tools.

mod arguments;
mod definition;
mod evaluate;
mod goto;
mod input;
mod pages;
pub mod reference;
pub mod schema;
mod screenshot;
mod snapshot;
mod status;
mod wait;

pub use self::definition::{About, Definition, Effect, Group, Invocation, PREFIX, PageUse, Runnable, Tool};
use crate::page::Watchers;

const BROWSING: &[Definition] = &[
    Definition::of::<status::RelayStatus>(),
    Definition::of::<status::EnsureExtensionConnected>(),
    Definition::of::<pages::PagesList>(),
    Definition::of::<pages::PageOpen>(),
    Definition::of::<pages::PageDeleteMapping>(),
    Definition::of::<pages::PageClose>(),
    Definition::of::<goto::Goto>(),
    Definition::of::<snapshot::Snapshot>(),
    Definition::of::<screenshot::Screenshot>(),
    Definition::of::<wait::WaitForSelector>(),
    Definition::of::<evaluate::Evaluate>(),
];

/// What follows each page on behalf of a tool.
pub const WATCHERS: Watchers = &[];

pub fn all() -> impl Iterator<Item = &'static Definition> {
    [BROWSING, input::TOOLS].into_iter().flatten()
}

pub fn names() -> Vec<&'static str> {
    all().map(|tool| tool.about.name).collect()
}

/// Takes the name with or without its prefix, in snake or kebab case.
pub fn find(name: &str) -> Option<&'static Definition> {
    let name = name.strip_prefix(PREFIX).unwrap_or(name).replace('-', "_");
    all().find(|tool| tool.about.name == name)
}

/// The default of a flag that is on unless turned off.
pub fn yes() -> bool {
    true
}
