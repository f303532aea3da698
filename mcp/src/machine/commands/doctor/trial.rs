//! A relay for the length of the checks. Its home is a temporary folder, so the real one stays as it is.

use std::future::pending;
use std::net::TcpListener;
use std::sync::Arc;
use std::{fs, io};

use tempfile::TempDir;

use crate::error::{Code, Result};
use crate::machine::managed::ManagedBrowser;
use crate::machine::relay::{Kind, Relay};
use crate::machine::settings::LOOPBACK;
use crate::machine::{Home, Settings};

/// What a relay needs to know the user's extension and the names of their profiles.
const BORROWED_FILES: [&str; 2] = ["key.json", "profiles.json"];

pub struct Trial {
    pub settings: Settings,
    managed: Arc<ManagedBrowser>,
    _home: TempDir,
}

impl Trial {
    /// On the real port with the real key, for the user's Chrome to find.
    pub async fn for_own(settings: &Settings, home: &Home) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(failed)?;
        for name in BORROWED_FILES.into_iter().filter(|name| home.path().join(name).exists()) {
            fs::copy(home.path().join(name), folder.path().join(name)).map_err(failed)?;
        }
        Self::start(settings.clone(), folder).await
    }

    /// On a spare port, for a browser with a throwaway profile and no window.
    pub async fn for_managed(settings: &Settings) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(failed)?;
        let spare = TcpListener::bind((LOOPBACK, 0)).and_then(|listener| listener.local_addr()).map_err(failed)?;
        let mut settings = settings.clone();
        settings.headless = true;
        settings.environment.port = Some(spare.port().to_string());
        settings.environment.chrome_user_data_dir = Some(folder.path().join("profile").into());
        Self::start(settings, folder).await
    }

    async fn start(mut settings: Settings, home: TempDir) -> Result<Self> {
        settings.environment.home = Some(home.path().into());
        settings.environment.host = None;
        let relay = Relay::open_alone(&settings, Kind::Embedded, "Run this again").await?;
        let managed = relay.managed().clone();
        tokio::spawn(relay.serve(Arc::new(|_| Box::pin(async {})), pending()));
        Ok(Self { settings, managed, _home: home })
    }

    pub async fn end(self) {
        self.managed.close().await;
    }
}

fn failed(error: io::Error) -> crate::error::ToolError {
    Code::RelayUnreachable.error(format!("Cannot start a relay for the checks: {error}. Check the temporary folder."))
}
