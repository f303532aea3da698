//! Turning a run into a test.

use super::Definition;
use crate::page::Watchers;

pub const TOOLS: &[Definition] = &[];

pub const WATCHERS: Watchers = &[];
