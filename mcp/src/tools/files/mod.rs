//! Moving files and state in and out of the browser.

use super::Definition;

pub const TOOLS: &[Definition] = &[];
