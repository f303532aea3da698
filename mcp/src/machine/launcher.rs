//! Gets a connection to the relay, starting one where `RELAY_MODE` allows.

use std::future::pending;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use dev_browser_relay::client::{self, ConnectError, Probe};
use dev_browser_relay::{Hello, Key, Socket};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use super::environment::RelayMode;
use super::home::Home;
use super::relay::{self, CommandServer, Kind, Record, Relay, explain};
use super::release::Release;
use super::settings::Settings;
use super::{blocking, managed};
use crate::error::{Code, Result};

/// How long `auto` goes on when it loses the race for the port and the winner does not answer.
const PATIENCE: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(5);

#[derive(Clone)]
pub struct Launcher {
    settings: Arc<Settings>,
    commands: CommandServer,
    /// The relay in this process.
    embedded: Arc<Mutex<Option<JoinHandle<()>>>>,
    release: Release,
}

impl Launcher {
    pub fn new(settings: Settings, commands: CommandServer) -> Self {
        Self { settings: Arc::new(settings), commands, embedded: Arc::default(), release: Release::current() }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn with_profile(&self, name: String) -> Self {
        let settings = Settings { profile: Some(name), ..self.settings().clone() };
        Self { settings: Arc::new(settings), ..self.clone() }
    }

    /// Gets a relay going in the background, so that the extension has connected by the first call.
    pub fn warm_up(&self) {
        let launcher = self.clone();
        tokio::spawn(async move {
            if let Err(error) = launcher.ensure_relay().await {
                tracing::warn!("{error}");
            }
        });
    }

    /// A proven connection to `/cdp`. A `resident` caller lives in the relay's process, and so starts none.
    pub async fn connect(&self, app: &str, resident: bool) -> Result<Socket> {
        let mode = self.settings.environment.relay_mode()?;
        let hello = self.settings.hello(app, resident)?;
        let dialler = self.dialler(Some(hello), mode).await?;
        match mode {
            _ if resident => dialler.dial_running().await,
            RelayMode::Connect => dialler.dial_running().await,
            RelayMode::Auto => self.dial_or_detach(&dialler).await,
            RelayMode::Start => {
                self.embed().await?;
                dialler.dial_running().await
            }
        }
    }

    /// A proven connection to the tool host. Under `start` a subcommand uses a relay that runs already, since only
    /// that one remembers the commands before; else it runs its own for as long as it takes, and leaves nothing behind.
    pub async fn connect_commands(&self) -> Result<Socket> {
        let mode = self.settings.environment.relay_mode()?;
        let dialler = self.dialler(None, mode).await?;
        match mode {
            RelayMode::Connect => dialler.dial_running().await,
            RelayMode::Auto => self.dial_or_detach(&dialler).await,
            RelayMode::Start => match dialler.dial().await {
                Err(ConnectError::Refused(_)) => {
                    self.embed().await?;
                    dialler.dial_running().await
                }
                other => other.map_err(|error| explain(dialler.address, &error)),
            },
        }
    }

    /// The command that has the relay start or reach the browser, unless that is the user's own.
    pub fn browser_request(&self) -> Result<Option<(&'static str, Value)>> {
        if let Some(url) = &self.settings.cdp_url {
            return Ok(Some(("Relay.connectEndpoint", json!({ "url": url }))));
        }
        let options = || Value::from(managed::Options::from(&*self.settings));
        Ok(self.settings.uses_managed()?.then(|| ("Relay.startManaged", json!({ "options": options() }))))
    }

    async fn ensure_relay(&self) -> Result<()> {
        match self.settings.environment.relay_mode()? {
            RelayMode::Connect => Ok(()),
            RelayMode::Start => self.embed().await,
            RelayMode::Auto => {
                let dialler = self.dialler(None, RelayMode::Auto).await?;
                self.retire_older(&dialler).await;
                match client::probe(dialler.address).await {
                    Probe::Relay(_) => Ok(()),
                    Probe::Nothing => relay::start_detached(&self.settings, &dialler.home).await,
                    Probe::Stranger { description } => {
                        Err(explain(dialler.address, &ConnectError::Stranger { description }))
                    }
                }
            }
        }
    }

    async fn dialler(&self, hello: Option<Hello>, mode: RelayMode) -> Result<Dialler> {
        let address = self.settings.relay_address(mode).await?;
        let settings = self.settings.clone();
        blocking(move || {
            let home = settings.home()?;
            Ok(Dialler { address, key: home.key()?, record: Record::read(&home, address.port()), home, hello })
        })
        .await
    }

    async fn dial_or_detach(&self, dialler: &Dialler) -> Result<Socket> {
        self.retire_older(dialler).await;
        let (deadline, mut pause) = (Instant::now() + PATIENCE, Duration::ZERO);
        loop {
            match dialler.dial().await {
                Err(ConnectError::Refused(_)) if Instant::now() < deadline => {
                    if !pause.is_zero() {
                        sleep(pause).await;
                    }
                    pause = FIRST_PAUSE.max(pause * 2);
                    relay::start_detached(&self.settings, &dialler.home).await?;
                }
                Err(ConnectError::Refused(error)) => {
                    return Err(Code::RelayUnreachable.error(format!(
                        "No relay could be started on port {} ({error}). See {}, or set PORT to another port.",
                        dialler.address.port(),
                        dialler.home.log_file().display()
                    )));
                }
                other => return other.map_err(|error| explain(dialler.address, &error)),
            }
        }
    }

    /// A relay that has clients stays, and so does one that somebody runs on purpose.
    async fn retire_older(&self, dialler: &Dialler) {
        if let Some(record) = &dialler.record
            && record.kind == Kind::Detached
            && record.release.is_older_than(&self.release)
            && let Ok(true) = client::ask_to_retire(dialler.address, &dialler.key).await
        {
            tracing::info!("replacing the idle relay of an older build ({})", record.release.version);
        }
    }

    async fn embed(&self) -> Result<()> {
        let mut embedded = self.embedded.lock().await;
        if embedded.as_ref().is_some_and(|task| !task.is_finished()) {
            return Ok(());
        }
        let remedy = "RELAY_MODE=start needs the port for itself: unset it to share that relay";
        let relay = Relay::open_alone(&self.settings, Kind::Embedded, remedy).await?;
        let serving = relay.serve(self.commands.clone(), pending());
        *embedded = Some(tokio::spawn(async {
            if let Err(error) = serving.await {
                tracing::error!("{error}");
            }
        }));
        Ok(())
    }
}

struct Dialler {
    address: SocketAddr,
    home: Home,
    key: Key,
    record: Option<Record>,
    /// `None` dials the tool host.
    hello: Option<Hello>,
}

impl Dialler {
    async fn dial(&self) -> Result<Socket, ConnectError> {
        match &self.hello {
            Some(hello) => client::connect(self.address, &self.key, hello).await,
            None => client::connect_commands(self.address, &self.key).await,
        }
    }

    async fn dial_running(&self) -> Result<Socket> {
        self.dial().await.map_err(|error| explain(self.address, &error))
    }
}
