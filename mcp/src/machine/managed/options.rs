//! What a client asks of the managed browser, and the program and folders that this comes to.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::brand::{BRANDS, Brand, program_at};
use crate::machine::environment::{DESKTOP_VARIABLES, Environment};
use crate::machine::settings::Browser;
use crate::machine::{Home, Settings, os};

const FLAGS: [&str; 9] = [
    // Branded Chrome ignores --load-extension, but loads an extension when asked over this pipe.
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    // The pipe alone would set navigator.webdriver, and sites would not let a person sign in.
    "--disable-blink-features=AutomationControlled",
    "--enable-features=WebMCP",
    "--silent-debugger-extension-api",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--disable-search-engine-choice-screen",
];

/// The relay may have been started from another shell, so the asker's environment comes along.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    browser: Option<Browser>,
    headless: bool,
    environment: Environment,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub program: PathBuf,
    pub profile: PathBuf,
    /// Holds the browser's copy of the extension.
    pub folder: PathBuf,
    pub headless: bool,
}

impl From<&Settings> for Options {
    fn from(settings: &Settings) -> Self {
        Self { browser: settings.browser, headless: settings.headless, environment: settings.environment.clone() }
    }
}

impl From<Options> for serde_json::Value {
    fn from(options: Options) -> Self {
        serde_json::json!(options)
    }
}

impl Options {
    /// Whether a browser that runs will do. One that differs only in having a window does.
    pub fn accepts(&self, running: &Plan) -> bool {
        Brand::named(self.browser).is_none_or(|brand| brand.browser == Brand::of(&running.program).browser)
            && self.environment.chrome_user_data_dir.as_ref().is_none_or(|profile| running.profile == *profile)
    }

    pub fn plan(&self, home: &Home) -> Result<Plan, String> {
        let program = self.program()?;
        // A snap may not read hidden folders, and the data folder is one.
        let snap = program.strip_prefix("/snap/bin").ok().zip(dirs::home_dir());
        let folder = snap.map_or_else(
            || home.managed(),
            |(name, user)| user.join("snap").join(name).join("common").join(env!("CARGO_PKG_NAME")),
        );
        let profile = match &self.environment.chrome_user_data_dir {
            Some(chosen) => PathBuf::from(chosen),
            None => folder.join(Brand::of(&program).word),
        };
        Ok(Plan { program, profile, folder, headless: self.headless || !self.environment.has_display() })
    }

    /// A brand that was asked for by name counts for more than a CHROME_PATH of another brand.
    fn program(&self) -> Result<PathBuf, String> {
        let search_path = self.environment.search_path.as_deref();
        let wanted = Brand::named(self.browser);
        let chosen = self.environment.chrome_path.as_deref().map(Path::new);
        match (chosen.filter(|path| wanted.is_none_or(|brand| brand.browser == Brand::of(path).browser)), wanted) {
            (Some(path), _) => program_at(path, search_path).ok_or_else(|| {
                format!(
                    "CHROME_PATH is {}, which is not a program. Set it to the browser's executable, or unset it.",
                    path.display()
                )
            }),
            (None, Some(Brand { name, site, .. })) => {
                wanted.and_then(|brand| brand.find(search_path)).ok_or_else(|| {
                    format!(
                        "{name} was not found. Get it from {site}, set CHROME_PATH to it, or use --browser managed."
                    )
                })
            }
            (None, None) => BRANDS.iter().find_map(|brand| brand.find(search_path)).ok_or_else(|| {
                let package = if cfg!(target_os = "linux") { " or your system's chromium package" } else { "" };
                format!(
                    "No Chrome, Chromium, Edge or Brave was found. Install Chrome from {}{package}, or set \
                     CHROME_PATH to one that you have.",
                    BRANDS[0].site
                )
            }),
        }
    }

    pub fn command(&self, plan: &Plan) -> Command {
        let desktop = &self.environment.desktop;
        let mut command = Command::new(&plan.program);
        for name in DESKTOP_VARIABLES {
            command.env_remove(name);
        }
        let mut profile = std::ffi::OsString::from("--user-data-dir=");
        profile.push(&plan.profile);
        command.envs(desktop).arg(profile).args(FLAGS);
        if plan.headless {
            command.args(["--headless", "--window-size=1280,900", "--screen-info={1920x1080}"]);
        } else if desktop.contains_key("WAYLAND_DISPLAY") && !desktop.contains_key("DISPLAY") {
            command.arg("--ozone-platform=wayland");
        }
        // Chrome refuses to start as root with its sandbox on.
        command.args(os::is_root().then_some("--no-sandbox")).arg("about:blank");
        command
    }
}
