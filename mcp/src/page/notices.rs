//! What happened around a page and belongs in a reply: new tabs, downloads, errors.

use std::collections::VecDeque;

use crate::text::{quoted, short_url};

const KEPT: usize = 50;

#[derive(Clone, Debug)]
pub enum Notice {
    /// The page asked for a new tab or a download, which Chrome has yet to report.
    Expected,
    NewTab {
        name: String,
        url: String,
    },
    Download {
        guid: String,
        file_name: String,
    },
    DownloadEnded {
        guid: String,
        path: Option<String>,
    },
    FileChooser {
        frame_id: String,
        backend_node_id: Option<i64>,
    },
    DialogAnswered(String),
    Uncaught(String),
    FailedRequest {
        serial: u64,
        is_routine: bool,
        line: String,
    },
}

impl Notice {
    /// Whether a later reply must still tell of it, should no action have been there to do so.
    pub fn is_lasting(&self) -> bool {
        matches!(self, Self::NewTab { .. } | Self::Download { .. } | Self::DialogAnswered(_))
    }

    pub fn line(&self) -> Option<String> {
        Some(match self {
            Self::Expected | Self::DownloadEnded { .. } => return None,
            Self::NewTab { name, url } => format!("New tab: pageName {} at {}", quoted(name, 200), short_url(url)),
            Self::Download { file_name, .. } => format!("Download started: {}", quoted(file_name, 200)),
            Self::FileChooser { .. } => "A file chooser was held back. Use upload on this target.".into(),
            Self::DialogAnswered(line) => line.clone(),
            Self::Uncaught(error) => format!("Uncaught error: {}", quoted(error, 300)),
            Self::FailedRequest { line, .. } => format!("Failed request: {line}"),
        })
    }
}

/// The notices that no reply has told of yet.
#[derive(Default)]
pub struct Notices(VecDeque<Notice>);

impl Notices {
    pub fn push(&mut self, notice: Notice) {
        if self.0.len() == KEPT {
            let least_important = self.0.iter().position(|notice| !notice.is_lasting());
            self.0.remove(least_important.unwrap_or(0));
        }
        self.0.push_back(notice);
    }

    /// Chrome's word of a download and the extension's come in either order.
    pub fn expect_download(&mut self) {
        if !self.iter().any(|notice| matches!(notice, Notice::Download { .. })) {
            self.push(Notice::Expected);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Notice> {
        self.0.iter()
    }

    /// Forgets what the page did on its own, before an action.
    pub fn forget_background(&mut self) {
        self.0.retain(Notice::is_lasting);
    }

    pub fn take(&mut self) -> VecDeque<Notice> {
        std::mem::take(&mut self.0)
    }

    /// Whether a new tab or download was asked for and has not shown up since.
    pub fn is_expecting(&self) -> bool {
        let mut latest_first = self.0.iter().rev();
        let latest = latest_first
            .find(|notice| matches!(notice, Notice::Expected | Notice::NewTab { .. } | Notice::Download { .. }));
        matches!(latest, Some(Notice::Expected))
    }
}
