//! The flags and variables that say which relay and which browser to use.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use dev_browser_relay::{CdpUrl, Hello, MANAGED_PROFILE, SitePattern};
use serde::{Deserialize, Serialize};

use super::environment::{Environment, HOME, RelayMode};
use super::home::Home;
use crate::error::{Code, Result};

/// Where the extension dials, and so where a relay always listens.
pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
pub enum Browser {
    Own,
    Managed,
    Chrome,
    Chromium,
    Edge,
    Brave,
}

#[derive(Clone, Debug, PartialEq, Eq, Args, Serialize, Deserialize)]
#[command(next_help_heading = "Browser and sites")]
pub struct Settings {
    /// Your own Chrome, or a managed one with its own profile; a brand means managed [default: own after `setup`]
    #[arg(long, global = true, ignore_case = true)]
    pub browser: Option<Browser>,

    /// Run the managed browser without a window
    #[arg(long, global = true)]
    pub headless: bool,

    /// Which connected Chrome profile to use [default: the one paired first]
    #[arg(long, global = true, value_name = "NAME")]
    pub profile: Option<String>,

    /// Use the browser at this CDP endpoint (http or ws) in place of your own or the managed one
    #[arg(long, global = true, value_name = "URL", conflicts_with_all = ["browser", "profile"])]
    pub cdp_url: Option<CdpUrl>,

    /// Honour a HOST that is not loopback; callers from elsewhere need the token in the home folder
    #[arg(long, global = true)]
    pub allow_remote: bool,

    /// Allow a site without asking, such as example.com or *.example.com; may be repeated
    #[arg(long, global = true, value_name = "GLOB", value_delimiter = ',')]
    pub allow_domain: Vec<SitePattern>,

    /// Allow only the sites of --allow-domain, not even loopback, and never ask
    #[arg(long, global = true)]
    pub no_site_grants: bool,

    /// The server's callers are on other machines.
    #[arg(skip)]
    pub is_remote: bool,

    #[arg(skip = Environment::capture())]
    pub(super) environment: Environment,
}

impl Settings {
    /// The home folder, made if it is missing.
    pub fn home(&self) -> Result<Home> {
        Home::create(self.home_path()?)
    }

    /// The home folder as it is, for a caller that changes nothing.
    pub(super) fn home_untouched(&self) -> Result<Home> {
        self.home_path().map(Home::at)
    }

    fn home_path(&self) -> Result<PathBuf> {
        let chosen = self.environment.home.as_ref().map(PathBuf::from);
        chosen.or_else(|| Some(dirs::data_local_dir()?.join(env!("CARGO_PKG_NAME")))).ok_or_else(|| {
            Code::BadArgument.error(format!("This user has no data folder. Set {HOME} to a folder of your own."))
        })
    }

    pub fn port(&self) -> Result<u16> {
        self.environment.port()
    }

    pub(super) fn local_address(&self) -> Result<SocketAddr> {
        Ok(SocketAddr::new(LOOPBACK, self.port()?))
    }

    /// Where our own clients dial. Only `connect` can mean a relay on another machine.
    pub(super) async fn relay_address(&self, mode: RelayMode) -> Result<SocketAddr> {
        let host = if mode == RelayMode::Connect { self.host().await? } else { LOOPBACK };
        let is_elsewhere = !host.is_loopback() && !host.is_unspecified();
        Ok(SocketAddr::new(if is_elsewhere { host } else { LOOPBACK }, self.port()?))
    }

    /// The address that HOST names, where it counts. tcsh and conda set HOST to the machine's name or the compiler's
    /// target, so without `--allow-remote` anything but a loopback address is ignored, and is never looked up.
    pub(super) async fn host(&self) -> Result<IpAddr> {
        let Some(host) = &self.environment.host else { return Ok(LOOPBACK) };
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if address.is_loopback() || self.allow_remote => Ok(address),
            Err(_) if self.allow_remote && !host.eq_ignore_ascii_case("localhost") => {
                let found = tokio::net::lookup_host((host.as_str(), 0)).await.into_iter().flatten();
                found.map(|address| address.ip()).min_by_key(IpAddr::is_ipv6).ok_or_else(|| {
                    Code::BadArgument.error(format!(
                        "HOST is {host:?}, which has no address. Set it to an IP address, or drop --allow-remote."
                    ))
                })
            }
            _ => Ok(LOOPBACK),
        }
    }

    /// Whether tools use the managed browser. Running `setup` changes the answer.
    pub fn uses_managed(&self) -> Result<bool> {
        if self.cdp_url.is_some() {
            return Ok(false);
        }
        let names_own_profile = self.profile.as_deref().map(|name| name.trim() != MANAGED_PROFILE);
        match (self.browser.map(|browser| browser == Browser::Own), names_own_profile) {
            (Some(own), Some(other)) if own != other => Err(Code::BadArgument.error(format!(
                "--browser and --profile name different browsers: the managed one has the single profile \
                 {MANAGED_PROFILE:?}. Drop one of the two."
            ))),
            (Some(own), _) | (None, Some(own)) => Ok(!own),
            (None, None) => Ok(!self.home_untouched()?.is_set_up()),
        }
    }

    pub(super) fn hello(&self, app: &str, resident: bool) -> Result<Hello> {
        let profile = if self.uses_managed()? { Some(MANAGED_PROFILE) } else { self.profile.as_deref().map(str::trim) };
        let profile = self.cdp_url.as_ref().map(CdpUrl::profile).or(profile.map(str::to_owned));
        Ok(Hello { app: app.to_owned(), profile, resident, ..self.reach() })
    }

    /// The part of a greeting that says which sites are meant.
    pub(super) fn reach(&self) -> Hello {
        Hello {
            allow_domains: self.allow_domain.clone(),
            no_site_grants: self.no_site_grants,
            is_remote: self.is_remote,
            ..Hello::default()
        }
    }
}
