//! The tools that involve the person whose browser it is.

mod ask_user;
mod extension;
mod pointing;
mod profile;

use super::Definition;
use crate::page::Watchers;

pub const TOOLS: &[Definition] = &[Definition::of::<ask_user::AskUser>(), Definition::of::<profile::Profile>()];

pub const WATCHERS: Watchers = &[&pointing::Follower];
