//! A CDP client: one connection to the relay, with flat sessions on it.

mod connection;
mod message;
mod remote;

pub use connection::{Connection, Listener, Response, Session};
pub use message::{Event, Ignored, parse};
pub use remote::{Evaluation, ExceptionDetails, RemoteObject};
