//! What the last relay on a port wrote down about itself. It may have ended since.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::machine::release::Release;
use crate::machine::{Home, stored};

const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// `dev-browser-mcp relay`.
    Foreground,
    /// Started by `RELAY_MODE=auto`.
    Detached,
    /// Started by `RELAY_MODE=start`.
    Embedded,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub pid: u32,
    pub kind: Kind,
    pub release: Release,
}

impl Record {
    pub fn read(home: &Home, port: u16) -> Option<Self> {
        stored::read(&home.relay_record(port), FORMAT).ok().flatten()
    }

    pub(super) fn write(home: &Home, port: u16, kind: Kind) -> Result<()> {
        let record = Self { pid: std::process::id(), kind, release: Release::current() };
        stored::write(&home.relay_record(port), FORMAT, &record)
    }
}
