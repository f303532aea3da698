//! The browser profiles that are paired with this computer.

use dev_browser_relay::{MANAGED_PROFILE, ProfileStatus};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::extension;
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::quoted;
use crate::tools::{About, Effect, Group, PageUse, Tool};

#[derive(Deserialize, JsonSchema)]
pub struct Profile {
    /// What to do. `proxy` is about the profile in use; only the user can change it, in the extension's options.
    #[serde(default)]
    action: Action,
    /// The profile to use, rename or forget. Only one that is not connected can be forgotten.
    name: Option<String>,
    /// Its new name.
    to: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    #[default]
    List,
    Use,
    Rename,
    Forget,
    Proxy,
}

impl Tool for Profile {
    const ABOUT: About = About {
        name: "profile",
        group: Group::All,
        description: "List, use, rename or forget browser profiles, or see this one's proxy and exit address.",
        effect: Effect::Acts,
        page: PageUse::None,
        timeout_ms: None,
        positional: &["action", "name", "to"],
    };

    fn effect(&self) -> Effect {
        match self.action {
            Action::List | Action::Proxy => Effect::Reads,
            Action::Use => Effect::Browses,
            Action::Rename | Action::Forget => Effect::Acts,
        }
    }

    fn check(&self) -> Result<()> {
        let is_given = |text: &Option<String>| text.as_deref().is_some_and(|text| !text.trim().is_empty());
        let problem = match (self.action, is_given(&self.name), is_given(&self.to)) {
            (Action::List | Action::Proxy, false, false) | (Action::Use | Action::Forget, true, false) => return Ok(()),
            (Action::Rename, true, true) => return Ok(()),
            (Action::List | Action::Proxy, ..) => "list and proxy take no name. To choose a profile, give action use.",
            (Action::Use | Action::Forget, ..) => "use and forget take a name, and no to.",
            (Action::Rename, ..) => "rename takes a name, and the new one as to.",
        };
        Err(Code::BadArgument.error(problem))
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let browser = &call.agent.browser;
        let name = self.name.as_deref().unwrap_or_default().trim();
        call.waiting_for("the relay");
        match self.action {
            Action::List => {}
            Action::Proxy => return Ok(Reply::json(&extension::proxy(call).await?)),
            Action::Use => switch(call, name).await?,
            Action::Rename | Action::Forget => {
                let is_rename = self.action == Action::Rename;
                let method = if is_rename { "Relay.renameProfile" } else { "Relay.forgetProfile" };
                let to = self.to.as_deref().unwrap_or_default().trim();
                browser.connection().await?;
                call.commit();
                browser.ask_relay::<Value>(method, json!({ "name": name, "to": to })).await?;
                if is_rename && browser.chosen_profile().is_some_and(|own| own.to_lowercase() == name.to_lowercase()) {
                    browser.use_profile(to).await;
                }
            }
        }
        let wanted = browser.chosen_profile().or(browser.settings().profile);
        let wanted = if browser.settings().uses_managed()? { Some(MANAGED_PROFILE.to_owned()) } else { wanted };
        let profiles = paired(call).await?;
        let in_use = profiles.iter().find(|profile| wanted.as_ref().map_or(profile.default, |name| is(profile, name)));
        Ok(Reply::json(&json!({ "inUse": in_use.map(|profile| &profile.name), "profiles": profiles })))
    }
}

fn is(profile: &ProfileStatus, name: &str) -> bool {
    profile.name.to_lowercase() == name.trim().to_lowercase()
}

async fn paired(call: &Call) -> Result<Vec<ProfileStatus>> {
    #[derive(Deserialize)]
    struct Status {
        profiles: Vec<ProfileStatus>,
    }
    Ok(call.agent.browser.ask_relay::<Status>("Relay.status", json!({})).await?.profiles)
}

async fn switch(call: &Call, name: &str) -> Result<()> {
    let (browser, settings) = (&call.agent.browser, call.agent.browser.settings());
    if browser.is_resident {
        return Err(Code::BadArgument.error("On the command line, give --profile NAME with each command."));
    }
    if settings.profile.is_some() || settings.uses_managed()? {
        return Err(Code::NotPermitted.error("This server was started for one profile. Ask the user to change that."));
    }
    let own: Vec<_> = paired(call).await?.into_iter().filter(|profile| profile.name != MANAGED_PROFILE).collect();
    let Some(profile) = own.iter().find(|profile| is(profile, name)) else {
        let names: Vec<_> = own.iter().map(|profile| profile.name.as_str()).collect();
        let message = format!("The user has no profile {}. Choose one of: {}.", quoted(name, 100), names.join(", "));
        return Err(Code::NotFound.error(message));
    };
    if !profile.connected {
        let message = format!("Profile {} is not connected. Ask the user to open it.", quoted(name, 100));
        return Err(Code::ExtensionDisconnected.error(message));
    }
    browser.use_profile(&profile.name).await;
    *call.agent.memory.selected_page.lock() = None;
    Ok(())
}
