//! A Cloudflare quick tunnel to the HTTP server.

use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStderr, Command};

use crate::error::{Code, Result, ToolError};
use crate::text::quoted;

const PATIENCE: Duration = Duration::from_secs(45);
const DOMAIN: &str = ".trycloudflare.com";

pub struct Tunnel {
    pub host: String,
    log: Lines<BufReader<ChildStderr>>,
    last_line: String,
    _process: Child,
}

impl Tunnel {
    pub async fn open(local_url: &str) -> Result<Self> {
        let mut command = Command::new("cloudflared");
        command
            .args(["tunnel", "--no-autoupdate", "--url", local_url])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut process = command.kill_on_drop(true).spawn().map_err(|error| {
            let remedy = "Install it from https://github.com/cloudflare/cloudflared/releases and put it on PATH.";
            Code::BadArgument.error(format!("--tunnel cannot run cloudflared: {error}. {remedy}"))
        })?;
        let log = BufReader::new(process.stderr.take().expect("stderr is piped")).lines();
        let mut tunnel = Self { host: String::new(), log, last_line: String::new(), _process: process };
        let find_host = async {
            while tunnel.read_line().await {
                if let Some(host) = public_host(&tunnel.last_line) {
                    return Some(host.to_owned());
                }
            }
            None
        };
        match tokio::time::timeout(PATIENCE, find_host).await {
            Ok(Some(host)) => Ok(Self { host, ..tunnel }),
            _ => Err(tunnel.failure("gave no address")),
        }
    }

    /// Reads the log, which cloudflared would otherwise block on, until the process ends.
    pub async fn closed(&mut self) -> ToolError {
        while self.read_line().await {}
        self.failure("has ended")
    }

    async fn read_line(&mut self) -> bool {
        self.log.next_line().await.ok().flatten().map(|line| self.last_line = line).is_some()
    }

    fn failure(&self, what: &str) -> ToolError {
        Code::RelayUnreachable.error(format!(
            "cloudflared {what}. It last said {}. Check the network and start again.",
            quoted(&self.last_line, 300)
        ))
    }
}

/// Its errors name the service's own API, which is in the same domain.
fn public_host(line: &str) -> Option<&str> {
    let hosts = line.split_whitespace().filter_map(|word| word.strip_prefix("https://"));
    hosts.map(|host| host.trim_end_matches('/')).find(|host| host.ends_with(DOMAIN) && !host.starts_with("api."))
}
