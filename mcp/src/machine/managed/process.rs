//! A browser's process, and the debugging pipe that loads the extension. The browser ends when that pipe closes.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::time::timeout;

use crate::machine::{blocking, os};

/// A first start on a slow disk takes many seconds.
const START_PATIENCE: Duration = Duration::from_secs(45);
const ANSWER_PATIENCE: Duration = Duration::from_secs(5);
const KEPT_STDERR_BYTES: usize = 1200;

pub struct Process {
    child: Child,
    commands: PipeWriter,
    replies: UnboundedReceiver<Value>,
    last_id: u32,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    /// Closes when stderr does.
    stderr_open: UnboundedReceiver<()>,
}

enum Unanswered {
    Ended,
    Silent,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let ((its_input, commands), (output, its_output)) = (io::pipe()?, io::pipe()?);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = os::spawn_with_pipe(command, its_input, its_output)?;
        let (sender, replies) = mpsc::unbounded_channel();
        thread::spawn(move || pass_replies(output, &sender));
        let (open, stderr_open) = mpsc::unbounded_channel();
        let stderr = Arc::<Mutex<_>>::default();
        let (source, kept) = (child.stderr.take().expect("stderr is piped"), stderr.clone());
        thread::spawn(move || (keep_tail(source, &kept), drop(open)));
        Ok(Self { child, commands, replies, last_id: 0, stderr, stderr_open })
    }

    /// The error completes "The browser …".
    pub async fn load_extension(&mut self, folder: &Path) -> Result<(), String> {
        match self.call("Extensions.loadUnpacked", json!({ "path": folder.to_string_lossy() }), START_PATIENCE).await {
            Ok(reply) => match reply["error"]["message"].as_str() {
                Some(refusal) => Err(format!(
                    "would not load the extension ({refusal}). Update it, or check that no policy forbids unpacked \
                     extensions."
                )),
                None => Ok(()),
            },
            Err(Unanswered::Silent) => Err(format!(
                "did not answer in {} s. Check that it is a Chromium browser, and that it waits for no prompt.",
                START_PATIENCE.as_secs()
            )),
            Err(Unanswered::Ended) => {
                let _ = timeout(Duration::from_millis(500), self.stderr_open.recv()).await;
                let tail = Vec::from(self.stderr.lock().expect("nothing panics under this lock").clone());
                let said = String::from_utf8_lossy(&tail);
                let remedy = match said.contains("DISPLAY") {
                    true => "Set DISPLAY to a screen that exists, or pass --headless",
                    false => "Check that it starts by hand, or set CHROME_PATH to another",
                };
                Err(format!("ended as it started. {remedy}.\n{}", said.trim()).trim_end().to_owned())
            }
        }
    }

    /// Asks the browser itself, since its process lingers a while after its last window has closed.
    pub async fn is_running(&mut self) -> bool {
        !matches!(self.call("Browser.getVersion", json!({}), ANSWER_PATIENCE).await, Err(Unanswered::Ended))
    }

    /// Lets the browser save its profile, and kills it if it will not end.
    pub async fn close(self) {
        let Self { mut child, commands, mut stderr_open, .. } = self;
        drop(commands);
        let _ = timeout(ANSWER_PATIENCE, stderr_open.recv()).await;
        let _ = blocking(move || child.kill().and_then(|()| child.wait())).await;
    }

    async fn call(&mut self, method: &str, params: Value, patience: Duration) -> Result<Value, Unanswered> {
        self.last_id += 1;
        let id = self.last_id;
        let message = format!("{}\0", json!({ "id": id, "method": method, "params": params }));
        self.commands.write_all(message.as_bytes()).map_err(|_| Unanswered::Ended)?;
        let reply = async {
            loop {
                let reply = self.replies.recv().await.ok_or(Unanswered::Ended)?;
                if reply["id"] == id {
                    return Ok(reply);
                }
            }
        };
        timeout(patience, reply).await.unwrap_or(Err(Unanswered::Silent))
    }
}

fn pass_replies(output: PipeReader, replies: &UnboundedSender<Value>) {
    let messages = BufReader::new(output).split(0).map_while(Result::ok);
    for reply in messages.filter_map(|bytes| serde_json::from_slice::<Value>(&bytes).ok()) {
        if reply.get("id").is_some() {
            let _ = replies.send(reply);
        }
    }
}

fn keep_tail(mut source: impl Read, kept: &Mutex<VecDeque<u8>>) {
    let mut chunk = [0; 4096];
    while let Ok(length @ 1..) = source.read(&mut chunk) {
        let mut kept = kept.lock().expect("nothing panics under this lock");
        kept.extend(&chunk[..length]);
        let surplus = kept.len().saturating_sub(KEPT_STDERR_BYTES);
        kept.drain(..surplus);
    }
}
