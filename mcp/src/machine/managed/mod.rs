//! The managed browser: one that the relay's process starts, with a lasting profile and its own copy of the extension.

pub mod brand;
mod options;
mod process;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use dev_browser_relay::Key;
pub use options::Options;
use options::Plan;
use process::Process;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

use super::{Home, blocking, extension, os, stored};

/// The browser of a relay that has just ended may still be saving the profile.
const PROFILE_PATIENCE: Duration = Duration::from_secs(5);

pub struct ManagedBrowser {
    home: Home,
    key: Key,
    port: u16,
    build: String,
    running: Mutex<Option<(Plan, Process)>>,
}

impl ManagedBrowser {
    pub fn new(home: Home, key: Key, port: u16, build: String) -> Self {
        Self { home, key, port, build, running: Mutex::default() }
    }

    /// Starts the browser unless it runs. The start goes on when its caller gives up, so that none is left half done.
    pub async fn ensure(self: Arc<Self>, options: Options) -> Result<(), String> {
        let task = tokio::spawn(async move {
            let mut running = self.running.lock().await;
            if let Some((plan, process)) = running.as_mut()
                && process.is_running().await
            {
                return options.accepts(plan).then_some(()).ok_or_else(|| another_runs(plan));
            }
            if let Some((_, ended)) = running.take() {
                ended.close().await;
            }
            *running = Some(self.clone().start(options).await?);
            Ok(())
        });
        task.await.map_err(|error| error.to_string())?
    }

    pub async fn close(&self) {
        if let Some((_, process)) = self.running.lock().await.take() {
            process.close().await;
        }
    }

    async fn start(self: Arc<Self>, options: Options) -> Result<(Plan, Process), String> {
        let (plan, folder, command) = blocking(move || {
            let plan = options.plan(&self.home)?;
            // Per port, since a browser must dial only the relay that started it.
            let folder = plan.folder.join(format!("extension-{}", self.port));
            os::create_private_folder(&plan.profile)
                .map_err(|error| stored::cannot("make the browser's profile", &plan.profile, &error))
                .and_then(|()| extension::write_managed(&folder, &self.key, self.port, &self.build))
                .map_err(|error| error.message)?;
            let command = options.command(&plan);
            Ok::<_, String>((plan, folder, command))
        })
        .await?;
        profile_free(&plan.profile).await?;
        let program = plan.program.display();
        let mut process = blocking(|| Process::spawn(command))
            .await
            .map_err(|error| format!("Cannot run {program}: {error}. Set CHROME_PATH to a browser that runs."))?;
        if let Err(cause) = process.load_extension(&folder).await {
            process.close().await;
            return Err(format!("The browser {program} {cause}"));
        }
        tracing::info!(%program, headless = plan.headless, "the managed browser runs");
        Ok((plan, process))
    }
}

/// A second Chrome on one profile would only open a window in the first. No event tells when a stranger's process ends.
async fn profile_free(profile: &Path) -> Result<(), String> {
    let deadline = Instant::now() + PROFILE_PATIENCE;
    while os::is_profile_in_use(profile) {
        if Instant::now() > deadline {
            return Err(format!(
                "Another browser is using the profile {}. Close it, or set CHROME_USER_DATA_DIR to another folder.",
                profile.display()
            ));
        }
        sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}

fn another_runs(plan: &Plan) -> String {
    format!(
        "The managed browser already runs as {} with the profile {}, which is not what was asked for. Close it (or \
         run `dev-browser-mcp relay --stop`), or set PORT to a free port for a second one.",
        plan.program.display(),
        plan.profile.display()
    )
}
