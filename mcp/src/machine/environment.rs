//! The environment of the process that the user ran. Values are checked when used, so that the server always starts.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Code, Result};

pub const HOME: &str = "DEV_BROWSER_HOME";
const DEFAULT_PORT: u16 = 9222;

/// What a Linux program needs to show a window and to reach the keyring.
pub const DESKTOP_VARIABLES: [&str; 5] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelayMode {
    Auto,
    Start,
    Connect,
}

/// Paths are absolute, since they travel to a process with another working folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Environment {
    pub host: Option<String>,
    pub port: Option<String>,
    pub relay_mode: Option<String>,
    pub home: Option<OsString>,
    pub chrome_path: Option<OsString>,
    pub chrome_user_data_dir: Option<OsString>,
    pub search_path: Option<OsString>,
    pub desktop: BTreeMap<String, String>,
}

impl Environment {
    pub fn capture() -> Self {
        let text = |name| variable(name).map(|value| value.to_string_lossy().into_owned());
        let is_bare_name = |value: &OsString| Path::new(value).parent() == Some(Path::new(""));
        Self {
            host: text("HOST"),
            port: text("PORT"),
            relay_mode: text("RELAY_MODE"),
            home: variable(HOME).map(absolute),
            chrome_path: variable("CHROME_PATH")
                .map(|value| if is_bare_name(&value) { value } else { absolute(value) }),
            chrome_user_data_dir: variable("CHROME_USER_DATA_DIR").map(absolute),
            search_path: env::var_os("PATH"),
            desktop: DESKTOP_VARIABLES.into_iter().filter_map(|name| Some((name.to_owned(), text(name)?))).collect(),
        }
    }

    pub fn port(&self) -> Result<u16> {
        let Some(text) = &self.port else { return Ok(DEFAULT_PORT) };
        text.parse().ok().filter(|port| *port != 0).ok_or_else(|| {
            Code::BadArgument
                .error(format!("PORT is {text:?}. Set it to a number from 1 to 65535, or unset it for {DEFAULT_PORT}."))
        })
    }

    pub fn relay_mode(&self) -> Result<RelayMode> {
        let text = self.relay_mode.as_deref().unwrap_or("auto");
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(RelayMode::Auto),
            "start" => Ok(RelayMode::Start),
            "connect" => Ok(RelayMode::Connect),
            _ => Err(Code::BadArgument.error(format!("RELAY_MODE is {text:?}. Set it to auto, start or connect."))),
        }
    }

    pub fn has_display(&self) -> bool {
        cfg!(any(windows, target_os = "macos"))
            || self.desktop.contains_key("DISPLAY")
            || self.desktop.contains_key("WAYLAND_DISPLAY")
    }
}

fn variable(name: &str) -> Option<OsString> {
    let value = env::var_os(name)?;
    Some(value.to_str().map(|text| unquoted(text).into()).unwrap_or(value)).filter(|value| !value.is_empty())
}

/// No shell stands between a client's configuration and us, so its quotes and spaces arrive too.
fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text).trim()
}

/// For the same reason, so does a name for the user's home.
pub fn absolute(value: OsString) -> OsString {
    let typed = PathBuf::from(value);
    let in_home = ["~", "$HOME", "${HOME}", "%USERPROFILE%"].into_iter().find_map(|name| typed.strip_prefix(name).ok());
    let expanded = in_home.and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or(typed);
    path::absolute(&expanded).unwrap_or(expanded).components().collect::<PathBuf>().into()
}
