//! The tools that involve the person whose browser it is.

use super::Definition;

pub const TOOLS: &[Definition] = &[];
