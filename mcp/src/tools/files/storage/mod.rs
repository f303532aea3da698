//! `storage`: the cookies, local storage and session storage of the page's site.

mod cookies;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use self::cookies::Jar;
use super::ADDON;
use crate::agent::{Call, Reply};
use crate::error::{Code, Result, ToolError};
use crate::text::{filled, plural, quoted};
use crate::tools::debugging::Privacy;
use crate::tools::{About, Effect, Group, PageUse, Tool};

const BRIEF_CHARS: usize = 200;
const FULL_CHARS: usize = 8000;
const MOST_LISTED: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Storage {
    /// What to do. Left out, it is `set` with a `value`, and else `get`.
    action: Option<Verb>,
    /// Where. `get` without it covers all three.
    area: Option<Area>,
    /// The cookie's name or the item's key. `get` without it lists all, with long values cut short.
    name: Option<String>,
    /// The value to set.
    value: Option<String>,
    /// How many entries of a list to pass over, or with `name`, how many characters of the value.
    #[serde(default)]
    offset: usize,
    /// For a cookie: a domain whose subdomains get it too.
    domain: Option<String>,
    /// For a cookie: its path. It is `/` if left out.
    path: Option<String>,
    /// For a cookie: its life in seconds. Left out, it ends with the browser's session.
    max_age: Option<u64>,
    /// For a cookie: hide it from scripts.
    #[serde(default)]
    http_only: bool,
    /// For a cookie: send it over HTTPS only. Left out, it follows the page.
    secure: Option<bool>,
    /// For a cookie: its `SameSite` policy.
    same_site: Option<SameSite>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verb {
    Get,
    Set,
    Delete,
    Clear,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Area {
    Cookies,
    Local,
    Session,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
enum SameSite {
    Strict,
    Lax,
    None,
}

impl Tool for Storage {
    const ABOUT: About = About {
        name: "storage",
        group: Group::All,
        description: "Get, set, delete or clear the cookies, local storage or session storage of the page's site.",
        effect: Effect::Acts,
        page: PageUse::Existing,
        timeout_ms: None,
        positional: &["action", "area", "name", "value"],
    };

    fn effect(&self) -> Effect {
        if self.verb() == Verb::Get { Effect::Reads } else { Effect::Acts }
    }

    fn check(&self) -> Result<()> {
        let problem = match self.verb() {
            Verb::Get => return Ok(()),
            _ if self.area.is_none() => "Give area: cookies, local or session.",
            Verb::Set | Verb::Delete if self.name().is_none() => "Give the name to set or delete.",
            Verb::Set if self.value.is_none() => "Give the value to set.",
            Verb::Clear if self.name().is_some() => "clear removes everything in the area. For one name, use delete.",
            _ => return Ok(()),
        };
        Err(Code::BadArgument.error(problem))
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let url = Url::parse(&page.url()).ok().filter(|url| url.scheme().starts_with("http"));
        let jar = Jar {
            page: &page,
            url: url.ok_or_else(|| Code::NotFound.error("The page shows no site. Call goto first."))?,
        };
        let (verb, name) = (self.verb(), self.name());
        let Some(area) = self.area.filter(|_| verb != Verb::Get) else {
            return self.get(call, &jar).await.map(|text| Reply::text(text).capped("Give area, name or offset."));
        };
        call.commit();
        Ok(Reply::text(match (area, verb, name) {
            (Area::Cookies, Verb::Set, Some(name)) => {
                format!("Set {}", jar.set(name, self).await?.line(call.agent.options.enable_cookie_values, BRIEF_CHARS))
            }
            (Area::Cookies, ..) => jar.delete(name).await?,
            _ => {
                let args = json!({ "area": area, "action": verb, "name": name, "value": self.value });
                match (page.main_frame().call_addon(ADDON, "changeStorage", args, &[]).await?, verb, name) {
                    (_, Verb::Set, Some(name)) => format!("Set {}.", quoted(name, 200)),
                    (0, _, Some(name)) => return Err(missing(name)),
                    (count, ..) => format!("Deleted {}.", plural(count, "item")),
                }
            }
        }))
    }
}

impl Storage {
    fn verb(&self) -> Verb {
        self.action.unwrap_or(if filled(&self.value).is_some() { Verb::Set } else { Verb::Get })
    }

    fn name(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| !name.is_empty())
    }

    async fn get(&self, call: &Call, jar: &Jar<'_>) -> Result<String> {
        let privacy = Privacy::of(call).await?;
        let mut lines = Vec::new();
        for area in [Area::Cookies, Area::Local, Area::Session] {
            if self.area.is_some_and(|only| only != area) {
                continue;
            }
            let entries = self.entries(area, jar, &privacy).await?;
            let title = match area {
                Area::Cookies if privacy.shows_credentials || entries.is_empty() => "Cookies",
                Area::Cookies => "Cookies (the user can show values with --enable-cookie-values)",
                Area::Local => "Local storage",
                Area::Session => "Session storage",
            };
            let start = if self.name().is_some() { 0 } else { self.offset };
            if self.name().is_none() || !entries.is_empty() {
                lines.push(format!("{title}: {}", entries.len()));
            }
            lines.extend(entries.iter().skip(start).take(MOST_LISTED).map(|entry| format!("- {entry}")));
            let next = start.saturating_add(MOST_LISTED);
            lines.extend((next < entries.len()).then(|| format!("Pass offset {next} for more.")));
        }
        match self.name() {
            Some(name) if lines.is_empty() => Err(missing(name)),
            _ => Ok(lines.join("\n")),
        }
    }

    async fn entries(&self, area: Area, jar: &Jar<'_>, privacy: &Privacy) -> Result<Vec<String>> {
        let (start, longest) = if self.name().is_some() { (self.offset, FULL_CHARS) } else { (0, BRIEF_CHARS) };
        if area == Area::Cookies {
            let cookies =
                jar.all().await?.into_iter().filter(|cookie| self.name().is_none_or(|name| name == cookie.name));
            return Ok(cookies.map(|cookie| cookie.line(privacy.shows_credentials, longest)).collect());
        }
        let args = json!({ "area": area, "name": self.name() });
        let items: Vec<(String, String, usize)> =
            jar.page.main_frame().call_addon(ADDON, "readStorage", args, &[]).await?;
        let line = |(key, value, length): (String, String, usize)| {
            let part: String = privacy.value(&key, &value).chars().skip(start).collect();
            let more = match self.name() {
                _ if part.chars().count() <= longest => String::new(),
                Some(_) => format!(" (pass offset {} for more)", start + longest),
                None => format!(" ({length} characters)"),
            };
            format!("{} = {}{more}", quoted(&key, 200), quoted(&part, longest))
        };
        Ok(items.into_iter().map(line).collect())
    }
}

fn missing(name: &str) -> ToolError {
    Code::NotFound.error(format!("Nothing is stored as {}. Call storage without name for a list.", quoted(name, 200)))
}
