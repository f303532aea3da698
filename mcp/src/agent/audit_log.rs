//! One line for each call, in the home folder: what was done where, and never with what.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use serde::Serialize;
use serde_json::{Map, Value};
use url::Url;

use super::{Agent, Reply};
use crate::action::Destination;
use crate::error::Result;
use crate::tools;

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 5 << 20;

/// Written when it is dropped, so that a cancelled call is there too.
pub(super) struct Record<'a> {
    agent: &'a Agent,
    begun: Instant,
    line: Line<'a>,
}

#[derive(Serialize)]
struct Line<'a> {
    version: u32,
    time: String,
    app: &'a str,
    tool: &'static str,
    /// The host alone: a path or a query may hold what was typed.
    site: Option<String>,
    verdict: String,
    ms: u128,
    bytes: usize,
}

fn host_of(url: &Url) -> Option<String> {
    url.host_str().map(str::to_owned)
}

impl<'a> Record<'a> {
    pub fn begin(agent: &'a Agent, name: &str, arguments: &Map<String, Value>) -> Self {
        let tool = tools::find(name).map_or("unknown", |tool| tool.about.name);
        // In other tools, `url` is a filter.
        let url =
            arguments.get("url").and_then(Value::as_str).filter(|_| matches!(tool, "goto" | "fetch" | "download"));
        let site = match url.map(|url| Destination::parse(url, "")) {
            Some(Ok(Destination::Url(url))) => host_of(&url),
            _ => None,
        };
        let time = format!("{:.3}", jiff::Timestamp::now());
        let line = Line {
            version: FORMAT,
            time,
            app: &agent.browser.app,
            tool,
            site,
            verdict: "cancelled".into(),
            ms: 0,
            bytes: 0,
        };
        Self { agent, begun: Instant::now(), line }
    }

    pub fn took_place_at(&mut self, url: Option<String>) {
        self.line.site = self.line.site.take().or_else(|| host_of(&url?.parse().ok()?));
    }

    pub fn end(&mut self, result: &Result<Reply>) {
        (self.line.verdict, self.line.bytes) = match result {
            Ok(reply) => {
                ("ok".into(), reply.text.len() + reply.images.iter().map(|image| image.base64.len()).sum::<usize>())
            }
            Err(error) => (error.code.to_string(), error.message.len()),
        };
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        self.line.ms = self.begun.elapsed().as_millis();
        if let Err(error) = append(&self.agent.home, &self.line) {
            tracing::warn!(%error, "cannot write the audit log");
        }
    }
}

/// Opened anew each time and written in one piece, since many servers share the file.
fn append(home: &Path, line: &Line) -> io::Result<()> {
    let path = home.join("audit.jsonl");
    if fs::metadata(&path).is_ok_and(|file| file.len() > MAX_BYTES) {
        fs::rename(&path, home.join("audit.1.jsonl"))?;
    }
    let mut line = serde_json::to_vec(line)?;
    line.push(b'\n');
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)?.write_all(&line)
}
