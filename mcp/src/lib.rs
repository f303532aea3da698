//! The MCP server, the command line and everything else that is a client of the relay.

mod assets;
pub mod error;
pub mod machine;
