//! Acting as a person would: find the target, wait until it can be used, send trusted input, and report what came of it.

mod address;
mod answer;
mod arrival;
mod click;
mod drag;
mod fill;
mod glimpse;
mod key_listeners;
mod keys;
mod navigate;
mod perform;
mod pointer;
mod revival;
mod rigging;
mod settle;
mod target;
mod typing;

pub use address::Destination;
pub use arrival::WaitUntil;
pub use click::Click;
pub use keys::{Chord, Modifier};
pub use navigate::{Visit, navigate};
pub use perform::Action;
pub use pointer::{Aim, Button, Point, Purpose, Spot};
pub use rigging::Rigging;
pub use target::{Attempt, Element, Found, Query, Target, pause};
