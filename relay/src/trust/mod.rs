//! Who gets in, and which sites they reach.

pub mod key;
pub mod site;
