//! The MCP server, the command line and everything else that is a client of the relay.

pub mod action;
pub mod agent;
mod assets;
pub mod browser;
pub mod cdp;
pub mod cli;
pub mod error;
pub mod machine;
pub mod page;
pub mod redact;
pub mod screenshot;
pub mod serve;
pub mod snapshot;
pub mod text;
pub mod tools;
