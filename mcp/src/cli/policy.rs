//! `--policy FILE`: the guards as JSON. It adds to the flags, and never lifts one.

use std::path::Path;

use dev_browser_relay::SitePattern;
use serde::Deserialize;

use crate::agent::{Options, options};
use crate::error::{Code, Result};
use crate::machine::Settings;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Policy {
    #[serde(alias = "allowDomain", alias = "allow-domain")]
    allow_domains: Vec<String>,
    #[serde(alias = "no-site-grants")]
    no_site_grants: bool,
    #[serde(alias = "read-only")]
    read_only: bool,
    #[serde(alias = "no-eval")]
    no_eval: bool,
    redact: bool,
    #[serde(alias = "redactPattern", alias = "redact-pattern")]
    redact_patterns: Vec<String>,
    #[serde(alias = "enable-cookie-values")]
    enable_cookie_values: bool,
    #[serde(alias = "uploads-dir")]
    uploads_dir: Option<String>,
    #[serde(alias = "fail-on-auth-wall")]
    fail_on_auth_wall: bool,
}

pub fn apply(path: &Path, settings: &mut Settings, options: &mut Options) -> Result<()> {
    merge(path, settings, options).map_err(|problem| {
        Code::BadArgument.error(format!("The policy file {} cannot be used: {problem}", path.display()))
    })
}

fn merge(path: &Path, settings: &mut Settings, options: &mut Options) -> Result<(), String> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{error}. It must be a UTF-8 JSON file."))?;
    let policy: Policy = jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default())
        .map_err(|error| error.to_string())?;
    for site in policy.allow_domains {
        settings.allow_domain.push(site.parse::<SitePattern>().map_err(|error| error.to_string())?);
    }
    for pattern in policy.redact_patterns {
        options.redact_pattern.push(options::pattern(&pattern)?);
    }
    if let Some(given) = policy.uploads_dir {
        let base = path.parent().unwrap_or(path);
        options
            .uploads_dir
            .push(options::folder_from(base, &given).map_err(|problem| format!("uploadsDir {given:?}: {problem}"))?);
    }
    settings.no_site_grants |= policy.no_site_grants;
    options.read_only |= policy.read_only;
    options.no_eval |= policy.no_eval;
    options.redact |= policy.redact;
    options.enable_cookie_values |= policy.enable_cookie_values;
    options.fail_on_auth_wall |= policy.fail_on_auth_wall;
    Ok(())
}
