//! The tools that send input.

mod dialog;
mod keyboard;
mod mouse;
mod scroll;

use super::{About, Definition, Effect, Group, PageUse};

pub const TOOLS: &[Definition] = &[
    Definition::of::<mouse::Click>(),
    Definition::of::<keyboard::Type>(),
    Definition::of::<keyboard::FillForm>(),
    Definition::of::<keyboard::Press>(),
    Definition::of::<mouse::Pointer>(),
    Definition::of::<scroll::Scroll>(),
    Definition::of::<dialog::Dialog>(),
];

/// What the input tools have in common.
pub const ACTION: About = About {
    name: "",
    group: Group::Default,
    description: "",
    effect: Effect::Acts,
    page: PageUse::Existing,
    timeout_ms: Some(5000),
    positional: &[],
};
