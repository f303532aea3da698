//! `emulate`: another screen, place, language or speed for one page.

mod devices;
mod location;
mod state;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::devices::{Connection, Device};
use self::state::{Command, Emulation};
use crate::agent::{Call, Reply};
use crate::cdp::Session;
use crate::error::{Code, Result, ToolError};
use crate::page::{Page, Watcher};
use crate::text::filled;
use crate::tools::{About, Effect, Group, PageUse, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Emulate {
    /// A phone, tablet or screen, such as `iPhone 15`, `Pixel 8 landscape`, `iPad` or `Laptop`.
    device: Option<String>,
    /// Width and height in CSS pixels, such as `1280x720`.
    viewport: Option<String>,
    /// Screen pixels per CSS pixel, from 0.5 to 5.
    scale: Option<f64>,
    /// The `User-Agent` text.
    user_agent: Option<String>,
    /// The preferred colour scheme.
    color_scheme: Option<ColorScheme>,
    /// Whether the user prefers reduced motion.
    reduced_motion: Option<bool>,
    /// A language tag, such as `de-DE`, for `Intl`, `navigator.language` and `Accept-Language`.
    locale: Option<String>,
    /// An IANA time zone, such as `Asia/Tokyo`.
    timezone: Option<String>,
    /// Latitude and longitude, such as `48.86,2.35`.
    location: Option<String>,
    /// `offline`, `3g`, `slow-4g` or `fast-4g`.
    network: Option<String>,
    /// How many times slower the processor is, from 1 to 20.
    cpu: Option<f64>,
    /// First end all earlier emulation. To end one text setting, give it the value `default`.
    #[serde(default)]
    reset: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ColorScheme {
    Light,
    Dark,
    Default,
}

#[derive(Default)]
struct Current(Mutex<Emulation>);

impl Tool for Emulate {
    const ABOUT: About = About {
        name: "emulate",
        group: Group::All,
        description: "Emulate a device (iPhone 15), viewport (1280x720), colorScheme, locale, timezone, location (lat,lon), \
network (offline, 3g, slow-4g, fast-4g) or slower cpu. Settings add up and last until reset.",
        effect: Effect::Browses,
        page: PageUse::Existing,
        timeout_ms: None,
        positional: &["device"],
    };

    fn check(&self) -> Result<()> {
        self.applied_to(Emulation::default()).map(drop)
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let current = page.slot::<Current>();
        let before = current.0.lock().clone();
        let mut after = self.applied_to(before.clone())?;
        if after.device.is_some() && after.chrome.is_empty() {
            let version: Value = page.relay("Browser.getVersion", json!({})).await?;
            after.chrome =
                version["product"].as_str().and_then(|name| name.split(['/', '.']).nth(1)).unwrap_or_default().into();
        }
        if let Some(name) = after.timezone.as_mut().filter(|_| filled(&self.timezone).is_some()) {
            let addon = crate::assets::page_bundle!("emulate");
            *name = page.main_frame().call_addon(addon, "timeZoneNamed", json!({ "name": name }), &[]).await?;
        }
        let commands: Vec<_> = after.commands_after(&before).collect();
        for command in &commands {
            if let Err(error) = page.run(command.method, command.params.clone()).await {
                let session = page.session()?;
                before.commands_after(&after).for_each(|undo| session.post(undo.method, undo.params));
                return Err(refusal(command, error));
            }
        }
        for session in page.sessions().iter().skip(1) {
            let shared = commands.iter().filter(|command| !command.is_for_page_only());
            shared.for_each(|command| session.post(command.method, command.params.clone()));
        }
        *current.0.lock() = after.clone();
        if after.location != before.location {
            location::change(&page, after.location).await;
        }
        // The page hears of a new size or scheme when it next draws.
        page.main_frame().call::<()>("painted", ()).await?;
        let mut text = after.summary().map_or("Nothing is emulated.".into(), |summary| format!("Emulating {summary}."));
        if commands.iter().any(|command| command.subject == "userAgent") && page.url().starts_with("http") {
            text += " Reload for the server to see the change.";
        }
        Ok(Reply::text(text))
    }
}

fn refusal(command: &Command, error: ToolError) -> ToolError {
    if error.code != Code::ScriptError {
        return error;
    }
    let is_shared = error.message.contains("already");
    let remedy = if is_shared {
        "Pages of one site can share it: reset it on the other page first."
    } else {
        "Give another value."
    };
    Code::BadArgument
        .error(format!("{} was not taken, and nothing changed. {} {remedy}", command.subject, error.message))
}

impl Emulate {
    fn applied_to(&self, earlier: Emulation) -> Result<Emulation> {
        let mut next = if self.reset { Emulation::default() } else { earlier };
        if filled(&self.device).is_some() {
            (next.viewport, next.scale) = (None, None);
        }
        set(&mut next.device, &self.device, Device::named)?;
        set(&mut next.viewport, &self.viewport, viewport)?;
        set(&mut next.user_agent, &self.user_agent, |agent| Ok(agent.to_owned()))?;
        set(&mut next.locale, &self.locale, locale)?;
        set(&mut next.timezone, &self.timezone, |zone| Ok(zone.replace(' ', "_")))?;
        set(&mut next.location, &self.location, position)?;
        set(&mut next.network, &self.network, Connection::named)?;
        next.scale = within(self.scale, 0.5..=5.0, "scale")?.or(next.scale);
        next.cpu = within(self.cpu, 1.0..=20.0, "cpu")?.or(next.cpu).filter(|rate| *rate > 1.0);
        next.reduced_motion = self.reduced_motion.unwrap_or(next.reduced_motion);
        next.color_scheme = match self.color_scheme {
            Some(ColorScheme::Light) => Some("light"),
            Some(ColorScheme::Dark) => Some("dark"),
            Some(ColorScheme::Default) => None,
            None => next.color_scheme,
        };
        Ok(next)
    }
}

fn set<T>(setting: &mut Option<T>, given: &Option<String>, parse: impl Fn(&str) -> Result<T>) -> Result<()> {
    match filled(given) {
        Some(word) if ["default", "none", "off", "online"].contains(&word.to_lowercase().as_str()) => *setting = None,
        Some(text) => *setting = Some(parse(text)?),
        None => {}
    }
    Ok(())
}

fn within(given: Option<f64>, range: std::ops::RangeInclusive<f64>, name: &str) -> Result<Option<f64>> {
    match given.filter(|number| *number != 0.0) {
        Some(number) if !range.contains(&number) => {
            Err(Code::BadArgument.error(format!("{name} must be from {} to {}.", range.start(), range.end())))
        }
        number => Ok(number),
    }
}

fn two<T: std::str::FromStr>(text: &str, separators: &[char]) -> Option<[T; 2]> {
    let numbers = text.split(separators).filter(|part| !part.is_empty()).map(|part| part.parse().ok());
    numbers.collect::<Option<Vec<T>>>()?.try_into().ok()
}

fn viewport(given: &str) -> Result<[u32; 2]> {
    let size = two(&given.replace("px", ""), &['x', 'X', '×', '*', ',', ' ']);
    size.filter(|size| size.iter().all(|side| (50..=10_000).contains(side)))
        .ok_or_else(|| Code::BadArgument.error("viewport must be like 1280x720, each side from 50 to 10000."))
}

fn position(given: &str) -> Result<[f64; 2]> {
    let position = two::<f64>(&given.replace('−', "-"), &[',', ' ', ';', '(', ')', '[', ']']);
    position.filter(|[latitude, longitude]| latitude.abs() <= 90.0 && longitude.abs() <= 180.0).ok_or_else(|| {
        Code::BadArgument.error("location must be a latitude (to ±90) and a longitude (to ±180), such as 48.86,2.35.")
    })
}

/// Takes the POSIX form too: `de_DE.UTF-8`.
fn locale(given: &str) -> Result<String> {
    let tag = given.split('.').next().unwrap_or_default().replace('_', "-");
    let is_subtag = |part: &str| (2..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if tag.split('-').all(is_subtag) && tag.find('-').unwrap_or(tag.len()) <= 3 {
        Ok(tag)
    } else {
        Err(Code::BadArgument.error("locale must be a language tag, such as de-DE or ja."))
    }
}

/// For a reply whose figures depend on it.
pub fn summary(page: &Page) -> Option<String> {
    page.slot::<Current>().0.lock().summary()
}

pub struct Keeper;

impl Watcher for Keeper {
    fn session_started(&self, page: &Page, session: &Session) {
        let emulation = page.slot::<Current>().0.lock().clone();
        if emulation.summary().is_none() {
            return;
        }
        let is_page = page.session().is_ok_and(|own| own == *session);
        let commands = emulation.commands_after(&Emulation::default());
        commands
            .filter(|command| is_page || !command.is_for_page_only())
            .for_each(|command| session.post(command.method, command.params));
        if let Some(position) = emulation.location {
            location::install(page, session, position);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_taken_as_people_type_them() {
        for given in ["390x844", "390 × 844", "390px, 844px"] {
            assert_eq!(viewport(given).unwrap(), [390, 844]);
        }
        assert_eq!(position("(48.86, −2.35)").unwrap(), [48.86, -2.35]);
        assert_eq!(locale("de_DE.UTF-8").unwrap(), "de-DE");
        assert_eq!(Device::named("iphone-se (landscape)").unwrap().size, [667, 375]);
        assert_eq!(Connection::named("Slow 3G").unwrap().name, "3g");
        assert!(viewport("390").is_err() && position("48,86 2,35").is_err() && position("NaN,0").is_err());
        assert!(locale("German").is_err() && Device::named("iPhone 3").is_err());
    }
}
