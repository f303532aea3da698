//! Long output that Chrome hands over piece by piece.

use std::io::Write;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::json;
use tempfile::NamedTempFile;

use super::byte_size;
use crate::agent::Call;
use crate::cdp::Session;
use crate::error::{Code, Result};

const PIECE_BYTES: usize = 512 << 10;
/// A call lives as long as its pieces keep coming.
const PIECE_PATIENCE: Duration = Duration::from_secs(60);

pub struct Stream {
    session: Session,
    handle: String,
    has_ended: bool,
}

impl Stream {
    pub fn new(session: Session, handle: String) -> Self {
        Self { session, handle, has_ended: false }
    }

    pub async fn next(&mut self, call: &Call) -> Result<Option<Vec<u8>>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Piece {
            data: String,
            #[serde(default)]
            base64_encoded: bool,
            eof: bool,
        }
        if self.has_ended {
            return Ok(None);
        }
        call.allow(PIECE_PATIENCE);
        let piece: Piece = self.session.send("IO.read", json!({ "handle": self.handle, "size": PIECE_BYTES })).await?;
        self.has_ended = piece.eof;
        if !piece.base64_encoded {
            return Ok(Some(piece.data.into_bytes()));
        }
        let bytes = BASE64_STANDARD.decode(piece.data);
        bytes.map(Some).map_err(|error| Code::ScriptError.error(format!("Chrome sent unreadable data: {error}.")))
    }

    /// With its size.
    pub async fn into_draft(mut self, call: &Call) -> Result<(NamedTempFile, u64)> {
        let workspace = &call.agent.workspace;
        let (mut draft, mut size) = (workspace.draft()?, 0);
        let unwritable = workspace.unwritable(&workspace.output_folder()?);
        while let Some(piece) = self.next(call).await? {
            draft.write_all(&piece).map_err(&unwritable)?;
            size += piece.len() as u64;
            call.waiting_for(format!("the rest of the file, after {}", byte_size(size)));
        }
        Ok((draft, size))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.session.post("IO.close", json!({ "handle": self.handle }));
    }
}
