//! The messages on both sides of the router: CDP with clients, and the link with the extension.

mod cdp;
mod fault;
pub mod link;
mod outbox;

pub use cdp::{Address, Asker, ClientId, Command, SessionId, arguments, domain_of};
pub use fault::{Code, Fault};
pub use outbox::{FileJob, Outbox, Output};
