//! The envelope of a client's message. Bodies stay text until a handler needs them.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Fault;

pub type ClientId = u64;

/// A client's session. The upper half is the link's number, so an id never means two things in one relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SessionId(pub u128);

/// Where a message goes. The connection's own session has no id on the wire.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Address {
    pub client: ClientId,
    pub session: Option<SessionId>,
}

/// A request that is owed its one reply. Replying consumes it, and it cannot be copied.
#[derive(Debug)]
#[must_use]
pub struct Asker {
    pub address: Address,
    pub id: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Command<'a> {
    pub id: i64,
    #[serde(borrow)]
    pub method: Cow<'a, str>,
    pub session_id: Option<&'a str>,
    params: Option<&'a RawValue>,
}

impl<'a> Command<'a> {
    /// A failure carries the message's id, if it has one.
    pub fn parse(text: &'a str) -> Result<Self, (Option<i64>, Fault)> {
        let command: Self = serde_json::from_str(text).map_err(|error| match serde_json::from_str::<Value>(text) {
            Ok(message) => (message["id"].as_i64(), Fault::not_a_command(&error.to_string())),
            Err(error) => (None, Fault::not_json(&error)),
        })?;
        // The name goes upstream between quotes, unescaped.
        if command.method.len() > 200 || !command.method.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'.') {
            return Err((Some(command.id), Fault::not_a_command("a method is named Domain.method")));
        }
        if !command.params().starts_with('{') {
            return Err((Some(command.id), Fault::bad_parameters("params must be an object")));
        }
        Ok(command)
    }

    pub fn params(&self) -> &'a str {
        self.params.map_or("{}", RawValue::get)
    }
}

pub fn arguments<'a, T: Deserialize<'a>>(params: &'a str) -> Result<T, Fault> {
    serde_json::from_str(params).map_err(Fault::bad_parameters)
}

pub fn domain_of(method: &str) -> &str {
    method.split_once('.').map_or(method, |(domain, _)| domain)
}

impl SessionId {
    pub fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32).map(Self)
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032X}", self.0)
    }
}
