//! `dev-browser-mcp doctor`: follows the chain from port to tab, and stops at the first broken link.

mod preferences;
mod report;
mod trial;

use std::process::ExitCode;
use std::sync::{Arc, Weak};
use std::time::Duration;

use dev_browser_relay::client::{self, ConnectError, Probe};
use dev_browser_relay::{Hello, Key, MANAGED_PROFILE, PROTOCOL_VERSION, ProfileStatus, Status};
use report::Report;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};
use trial::Trial;

use super::print;
use crate::cdp::{Connection, Event, Ignored, Listener, Session};
use crate::error::{Code, Result};
use crate::machine::environment::RelayMode;
use crate::machine::relay::explain;
use crate::machine::release::VERSION;
use crate::machine::{Home, Settings, extension, managed};

/// The extension dials at least every two seconds.
const EXTENSION_PATIENCE: Duration = Duration::from_secs(5);
const TAB_PATIENCE: Duration = Duration::from_secs(15);
const RUN_SETUP: &str = "Run `dev-browser-mcp setup`.";

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(arguments: Arguments, settings: &Settings) -> ExitCode {
    let mut doctor = Doctor { settings, report: Report::new(), trial: None };
    doctor.examine().await;
    let Doctor { report, trial, .. } = doctor;
    if let Some(trial) = trial {
        trial.end().await;
    }
    print(if arguments.json { format!("{:#}", json!(report)) } else { report.to_string() });
    if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

struct Doctor<'a> {
    settings: &'a Settings,
    report: Report,
    trial: Option<Trial>,
}

impl Doctor<'_> {
    async fn examine(&mut self) -> Option<()> {
        let settings = self.settings;
        let read =
            || Ok((settings.environment.relay_mode()?, settings.hello("doctor", false)?, settings.home_untouched()?));
        let (mode, hello, home) = self.report.need("settings", settings.port().and_then(|_| read()))?;
        let is_managed = hello.profile.as_deref() == Some(MANAGED_PROFILE);
        let browser = if is_managed { "the managed browser" } else { "your own browser" };
        self.report.pass("settings", format!("Version {VERSION}, {browser}, home folder {}", home.path().display()));

        let key = home.existing_key().map_err(|error| error.code.error(format!("{} {RUN_SETUP}", error.message)));
        let key = self.report.need("key", key)?;
        if !is_managed {
            self.report.need("files", check_files(&home, key.as_ref()))?;
            self.report.pass("files", format!("The extension in {} is whole and paired.", home.extension().display()));
        }
        let running = self.running_relay(mode, key, &hello).await?;
        let connection = if is_managed {
            self.managed_browser(running, &home, &hello).await?
        } else {
            self.own_browser(running, &home, &hello).await?
        };
        let silent = || Code::Timeout.error("A new tab does not answer. Restart the browser.");
        let time = timeout(TAB_PATIENCE, round_trip(&connection)).await.unwrap_or_else(|_| Err(silent()));
        let time = self.report.need("tab", time)?;
        self.report.pass("tab", format!("A new tab answered in {time:.1?}, and was closed."));
        Some(())
    }

    /// The inner `None`: no relay runs, and none has to.
    async fn running_relay(
        &mut self,
        mode: RelayMode,
        key: Option<Key>,
        hello: &Hello,
    ) -> Option<Option<Arc<Connection>>> {
        let address = self.report.need("port", self.settings.relay_address(mode).await)?;
        let port = address.port();
        let status = match client::probe(address).await {
            Probe::Relay(status) => Ok(status),
            Probe::Stranger { description } => Err(ConnectError::Stranger { description }),
            Probe::Nothing if mode == RelayMode::Connect => {
                Err(ConnectError::Refused(std::io::ErrorKind::ConnectionRefused.into()))
            }
            Probe::Nothing => {
                self.report.pass("port", format!("Port {port} is free. A relay starts there when one is needed."));
                return Some(None);
            }
        };
        let Status { version, protocol, .. } =
            self.report.need("port", status.map_err(|error| explain(address, &error)))?;
        self.report.pass("port", format!("A relay answers on port {port}."));
        if protocol != PROTOCOL_VERSION {
            return self
                .report
                .fail("version", explain(address, &ConnectError::OtherProtocol { theirs: protocol }).message);
        }
        self.report.pass("version", format!("The relay is version {version}, with the same protocol."));
        // With no key in this home, any other shows whose relay it is not.
        let socket = client::connect(address, &key.unwrap_or_else(Key::generate), hello).await;
        let socket = self.report.need("pairing", socket.map_err(|error| explain(address, &error)))?;
        self.report.pass("pairing", "The relay holds this home's key.");
        Some(Some(Connection::open(socket)))
    }

    async fn own_browser(
        &mut self,
        running: Option<Arc<Connection>>,
        home: &Home,
        hello: &Hello,
    ) -> Option<Arc<Connection>> {
        let port = self.settings.port().ok()?;
        if !extension::pairing_in(&home.extension())?.ports.contains(&port) {
            return self.report.fail("extension", format!("The extension does not dial port {port} yet. {RUN_SETUP}"));
        }
        let connection = match running {
            Some(connection) => connection,
            None => self.join_trial(Trial::for_own(self.settings, home).await, hello).await?,
        };
        if let Err(refusal) = extension_connected(&connection).await {
            let folder = home.extension();
            return self.report.fail(
                "extension",
                format!("{} (The relay says: {})", preferences::explain_absence(&folder), refusal.message),
            );
        }
        let names = self.report.need("extension", connected_profiles(&connection).await)?;
        self.report
            .pass("extension", format!("It is loaded, enabled and connected, in these profiles: {}", names.join(", ")));
        Some(connection)
    }

    async fn managed_browser(
        &mut self,
        running: Option<Arc<Connection>>,
        home: &Home,
        hello: &Hello,
    ) -> Option<Arc<Connection>> {
        if let Some(connection) = running
            && connected_profiles(&connection).await.is_ok_and(|names| names.iter().any(|name| name == MANAGED_PROFILE))
        {
            self.report.pass("browser", "The managed browser runs, and its extension is connected.");
            return Some(connection);
        }
        let plan = managed::Options::from(self.settings).plan(home);
        let plan = self.report.need("browser", plan.map_err(|message| Code::NotFound.error(message)))?;
        let connection = self.join_trial(Trial::for_managed(self.settings).await, hello).await?;
        let options = managed::Options::from(&self.trial.as_ref()?.settings);
        self.report
            .need("browser", connection.send::<Ignored>("Relay.startManaged", json!({ "options": options })).await)?;
        self.report.pass("browser", format!("{} starts and loads the extension.", plan.program.display()));
        Some(connection)
    }

    async fn join_trial(&mut self, trial: Result<Trial>, hello: &Hello) -> Option<Arc<Connection>> {
        let settings = &self.trial.insert(self.report.need("relay", trial)?).settings;
        let connect = async {
            let address = settings.local_address()?;
            client::connect(address, &settings.home()?.key()?, hello).await.map_err(|error| explain(address, &error))
        };
        self.report.need("relay", connect.await).map(Connection::open)
    }
}

fn check_files(home: &Home, key: Option<&Key>) -> Result<()> {
    let folder = home.extension();
    let fault = match extension::pairing_in(&folder) {
        None => "has no paired extension".to_owned(),
        Some(pairing) if Some(&pairing.key) != key => "is paired with another key".to_owned(),
        Some(pairing) if extension::is_newer(&pairing.build) => return Ok(()),
        Some(pairing) if pairing.build != extension::build() => format!("holds another build ({})", pairing.build),
        Some(_) => match extension::differing_files(&folder).as_slice() {
            [] => return Ok(()),
            names => format!("has missing or changed files ({})", names.join(", ")),
        },
    };
    Err(Code::ExtensionDisconnected.error(format!("{} {fault}. {RUN_SETUP}", folder.display())))
}

/// The relay sends no event for this, so it is asked until it has a browser for this client.
async fn extension_connected(connection: &Connection) -> Result<()> {
    let deadline = Instant::now() + EXTENSION_PATIENCE;
    loop {
        match connection.send::<Ignored>("Relay.listPages", json!({})).await {
            Err(_) if Instant::now() < deadline => sleep(Duration::from_millis(50)).await,
            answer => return answer.map(drop),
        }
    }
}

async fn connected_profiles(connection: &Connection) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Answer {
        profiles: Vec<ProfileStatus>,
    }
    let Answer { profiles } = connection.send("Relay.status", json!({})).await?;
    Ok(profiles.into_iter().filter(|profile| profile.connected).map(|profile| profile.name).collect())
}

struct Deaf;

impl Listener for Deaf {
    fn event(self: Arc<Self>, _: &Session, _: &Event) {}
    fn ended(self: Arc<Self>, _: &Session) {}
}

/// The time that a new tab takes to evaluate a number.
async fn round_trip(connection: &Arc<Connection>) -> Result<Duration> {
    let tab: Value =
        connection.send("Target.createTarget", json!({ "url": "about:blank", "background": true })).await?;
    let evaluated = async {
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        let attached: Value = connection.send("Target.attachToTarget", attach).await?;
        let session = connection.session(attached["sessionId"].as_str().unwrap_or_default(), Weak::<Deaf>::new());
        let began = Instant::now();
        let answer: Value = session.send("Runtime.evaluate", json!({ "expression": "42" })).await?;
        let wrong =
            || Code::ScriptError.error(format!("A new tab answered {answer} in place of 42. Restart the browser."));
        (answer["result"]["value"] == 42).then(|| began.elapsed()).ok_or_else(wrong)
    };
    let time = evaluated.await;
    let closed = connection.send::<Ignored>("Target.closeTarget", json!({ "targetId": tab["targetId"] })).await;
    time.and_then(|time| closed.map(|_| time))
}
