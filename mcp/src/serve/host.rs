//! The tool host in the relay's process. It keeps pages and buffers alive from one subcommand to the next.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use dev_browser_relay::Socket;
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::agent::{Agent, Memory, Options, Progress};
use crate::browser::Browser;
use crate::error::{Code, Result};
use crate::machine::{CommandServer, Launcher, Settings};
use crate::tools::WATCHERS;

pub const APP: &str = "Command line";
const PROGRESS_INTERVAL: Duration = Duration::from_millis(400);

/// One subcommand, with everything that its own process knows and the host's does not.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub tool: String,
    pub arguments: Map<String, Value>,
    pub folder: PathBuf,
    pub settings: Settings,
    pub options: Options,
    pub is_interactive: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Update {
    Waiting(String),
    Done(Result<String>),
}

#[derive(Default)]
struct Host {
    folders: Mutex<HashMap<PathBuf, Folder>>,
}

#[derive(Default)]
struct Folder {
    memory: Arc<Memory>,
    /// By profile and allowed sites, since flags such as `--allow-domain` bind only the commands that were given them.
    browsers: HashMap<String, Arc<Browser>>,
}

pub fn command_server() -> CommandServer {
    let host = Arc::new(Host::default());
    Arc::new(move |socket| Box::pin(host.clone().serve(socket)))
}

impl Host {
    async fn serve(self: Arc<Self>, socket: Socket) {
        let (sink, mut stream) = socket.split();
        let Some(Ok(Message::Text(request))) = stream.next().await else { return };
        let sink = tokio::sync::Mutex::new(sink);
        let send = async |update: Update| {
            let text = serde_json::to_string(&update).expect("updates serialise");
            sink.lock().await.send(Message::text(text)).await
        };
        let run = async {
            let request: Request = serde_json::from_str(&request).map_err(|error| {
                Code::BadArgument.error(format!(
                    "The running relay is of another version ({error}). Close its clients and try again."
                ))
            })?;
            let (agent, progress) = (self.agent(&request)?, Progress::interactive(request.is_interactive));
            let call = agent.call(&request.tool, request.arguments, progress.clone());
            let reply =
                super::with_heartbeat(call, &progress, PROGRESS_INTERVAL, |step| send(Update::Waiting(step))).await?;
            Ok(reply.text)
        };
        // The command says nothing more, so anything on the socket means that it was interrupted.
        tokio::select! {
            result = run => drop(send(Update::Done(result)).await),
            _ = stream.next() => {}
        }
    }

    fn agent(&self, request: &Request) -> Result<Arc<Agent>> {
        let settings = &request.settings;
        let mut folders = self.folders.lock();
        let folder = folders.entry(request.folder.clone()).or_default();
        let access = json!([
            settings.uses_managed()?,
            settings.profile,
            settings.cdp_url,
            settings.allow_domain,
            settings.no_site_grants
        ]);
        let launcher = Launcher::new(settings.clone(), command_server());
        let browser = (folder.browsers.entry(access.to_string()))
            .or_insert_with(|| Browser::new(launcher.clone(), APP, true, WATCHERS))
            .clone();
        browser.set_launcher(launcher);
        Agent::new(browser, request.options.clone(), &request.folder, folder.memory.clone(), false)
    }
}
