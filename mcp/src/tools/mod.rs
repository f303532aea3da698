//! The catalogue of tools.

mod arguments;
mod batch;
mod debugging;
mod definition;
mod evaluate;
mod files;
mod goto;
mod input;
mod pages;
mod person;
mod reading;
mod record;
pub mod reference;
pub mod schema;
mod screenshot;
mod site;
mod snapshot;
mod status;
mod url_pattern;
mod wait;

pub use self::definition::{About, Definition, Effect, Group, Invocation, PREFIX, PageUse, Runnable, Tool};
use crate::agent::Call;
use crate::error::{Code, Result, ToolError};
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
    Definition::of::<batch::Batch>(),
];

/// What follows each page on behalf of a tool.
pub const WATCHERS: &[Watchers] = &[debugging::WATCHERS, person::WATCHERS, record::WATCHERS];

/// What an agent should know of a page that it has just reached: a sign-in wall, actions on offer.
pub async fn remarks(call: &Call) -> Result<Vec<String>> {
    let (wall, actions, ()) = tokio::try_join!(reading::remark(call), site::remark(call), record::catch_up(call))?;
    Ok(wall.into_iter().chain(actions).collect())
}

/// The error for a wait that ran out on a sign-in wall, where the caller asked for one.
pub async fn blame_auth_wall(call: &Call, error: ToolError) -> ToolError {
    let is_suspect =
        call.fails_on_auth_wall && matches!(error.code, Code::Timeout | Code::NotFound) && call.page().is_ok();
    let check = async { if is_suspect { reading::remark(call).await } else { Ok(None) } };
    match tokio::time::timeout(std::time::Duration::from_secs(1), check).await {
        Ok(Err(wall)) if wall.code == Code::AuthRequired => wall,
        _ => error,
    }
}

pub fn all() -> impl Iterator<Item = &'static Definition> {
    [BROWSING, input::TOOLS, reading::TOOLS, debugging::TOOLS, files::TOOLS, person::TOOLS, site::TOOLS, record::TOOLS]
        .into_iter()
        .flatten()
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
