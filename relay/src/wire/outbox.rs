//! Everything that the router wants done, in order.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::link::LinkId;
use super::{Address, Asker, ClientId, Fault};
use crate::CdpUrl;

#[derive(Debug)]
pub enum Output {
    ToClient(ClientId, String),
    CloseClient(ClientId, String),
    ToLink(LinkId, String),
    /// Disk work, whose outcome comes back under this request number.
    Files(LinkId, u64, FileJob),
    /// The same, for a wait.
    Timer(LinkId, u64, Duration),
    StartManaged(Asker, Value),
    ConnectEndpoint(Asker, CdpUrl),
    SaveProfiles(String),
}

#[derive(Debug)]
pub enum FileJob {
    /// Checks the files of an upload, and with `load` gives their names, types and bytes.
    Upload { paths: Vec<PathBuf>, load: bool, may_read_home: bool },
    /// Moves a finished download to where a client asked for it, and gives the new path.
    Deliver { from: PathBuf, folder: PathBuf, name: String },
}

#[derive(Default)]
pub struct Outbox(pub Vec<Output>);

impl Outbox {
    pub fn push(&mut self, output: Output) {
        self.0.push(output);
    }

    pub fn reply(&mut self, asker: Asker, result: &str) {
        self.send(asker.address, format_args!(r#""id":{},"result""#, asker.id), result);
    }

    pub fn fail(&mut self, asker: Asker, fault: &Fault) {
        self.send(asker.address, format_args!(r#""id":{},"error""#, asker.id), &fault.0);
    }

    pub fn answer(&mut self, asker: Asker, outcome: Result<Value, Fault>) {
        match outcome {
            Ok(result) => self.reply(asker, &result.to_string()),
            Err(fault) => self.fail(asker, &fault),
        }
    }

    /// For a message so broken that it has no id.
    pub fn complain(&mut self, client: ClientId, fault: &Fault) {
        self.send(Address { client, session: None }, format_args!(r#""error""#), &fault.0);
    }

    pub fn event(&mut self, to: Address, method: &str, params: &str) {
        self.send(to, format_args!(r#""method":"{method}","params""#), params);
    }

    fn send(&mut self, to: Address, head: std::fmt::Arguments, body: &str) {
        let mut text = String::with_capacity(body.len() + 128);
        let _ = match to.session {
            Some(session) => write!(text, r#"{{{head}:{body},"sessionId":"{session}"}}"#),
            None => write!(text, "{{{head}:{body}}}"),
        };
        self.push(Output::ToClient(to.client, text));
    }
}
