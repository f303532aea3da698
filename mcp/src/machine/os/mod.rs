//! What differs between operating systems. Both files offer the same functions.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[allow(unsafe_code)]
mod this;

pub use this::*;
