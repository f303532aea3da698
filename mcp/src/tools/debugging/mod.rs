//! Debugging one's own app.

use super::Definition;
use crate::page::Watchers;

pub const TOOLS: &[Definition] = &[];

pub const WATCHERS: Watchers = &[];
