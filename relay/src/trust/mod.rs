//! Who gets in.

pub mod door;
pub mod key;
pub mod peer;
