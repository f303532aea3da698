//! What a page is made to believe, and the commands that make it so.

use serde_json::{Value, json};

use super::devices::{Connection, Device, System};
use crate::text::quoted;

#[derive(Clone, Default)]
pub struct Emulation {
    pub device: Option<Device>,
    pub viewport: Option<[u32; 2]>,
    pub scale: Option<f64>,
    pub user_agent: Option<String>,
    pub color_scheme: Option<&'static str>,
    pub reduced_motion: bool,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub location: Option<[f64; 2]>,
    pub network: Option<Connection>,
    pub cpu: Option<f64>,
    /// The browser's major version.
    pub chrome: String,
}

#[derive(PartialEq)]
pub struct Command {
    /// The argument that it serves.
    pub subject: &'static str,
    pub method: &'static str,
    pub params: Value,
}

impl Command {
    /// Frames and workers take their size and input from the page.
    pub fn is_for_page_only(&self) -> bool {
        self.subject == "viewport"
    }
}

impl Emulation {
    pub fn commands_after(&self, earlier: &Self) -> impl Iterator<Item = Command> + use<> {
        let pairs = self.commands().into_iter().zip(earlier.commands());
        pairs.filter_map(|(now, before)| (now != before).then_some(now))
    }

    fn size(&self) -> Option<[u32; 2]> {
        self.viewport.or(self.device.map(|device| device.size))
    }

    fn commands(&self) -> [Command; 8] {
        let command = |subject, method, params| Command { subject, method, params };
        let is_mobile = self.device.is_some_and(|device| device.system != System::Desktop);
        let metrics = match (self.size(), self.scale.or(self.device.map(|device| device.scale))) {
            (None, None) => command("viewport", "Emulation.clearDeviceMetricsOverride", json!({})),
            // A zero leaves that measure as it is.
            (size, scale) => {
                let [width, height] = size.unwrap_or_default();
                let scale = scale.unwrap_or(0.0);
                let params =
                    json!({ "width": width, "height": height, "deviceScaleFactor": scale, "mobile": is_mobile });
                command("viewport", "Emulation.setDeviceMetricsOverride", params)
            }
        };
        let features = json!([
            { "name": "prefers-color-scheme", "value": self.color_scheme.unwrap_or_default() },
            { "name": "prefers-reduced-motion", "value": if self.reduced_motion { "reduce" } else { "" } },
        ]);
        let of_device = || self.device?.identity(&self.chrome);
        let mut identity = match &self.user_agent {
            Some(agent) => json!({ "userAgent": agent }),
            None => of_device().unwrap_or_else(|| json!({ "userAgent": "" })),
        };
        if let Some(locale) = &self.locale {
            let language = locale.split_once('-').map(|(language, _)| format!(",{language}")).unwrap_or_default();
            identity["acceptLanguage"] = format!("{locale}{language}").into();
        }
        // Those that Chrome may refuse come first.
        [
            command(
                "timezone",
                "Emulation.setTimezoneOverride",
                json!({ "timezoneId": self.timezone.as_deref().unwrap_or_default() }),
            ),
            command(
                "locale",
                "Emulation.setLocaleOverride",
                json!({ "locale": self.locale.as_deref().unwrap_or_default() }),
            ),
            command("userAgent", "Emulation.setUserAgentOverride", identity),
            metrics,
            command(
                "viewport",
                "Emulation.setTouchEmulationEnabled",
                json!({ "enabled": is_mobile, "maxTouchPoints": 5 }),
            ),
            command("colorScheme", "Emulation.setEmulatedMedia", json!({ "features": features })),
            command("network", "Network.emulateNetworkConditions", Connection::conditions(self.network)),
            command("cpu", "Emulation.setCPUThrottlingRate", json!({ "rate": self.cpu.unwrap_or(1.0) })),
        ]
    }

    /// None when nothing is emulated.
    pub fn summary(&self) -> Option<String> {
        let parts = [
            self.device.map(|device| device.name.to_owned()),
            self.size().map(|[width, height]| format!("viewport {width}x{height}")),
            self.scale.map(|scale| format!("scale {scale}")),
            self.user_agent.as_ref().map(|agent| format!("userAgent {}", quoted(agent, 100))),
            self.color_scheme.map(|scheme| format!("colorScheme {scheme}")),
            self.reduced_motion.then(|| "reducedMotion".to_owned()),
            self.locale.as_ref().map(|locale| format!("locale {locale}")),
            self.timezone.as_ref().map(|zone| format!("timezone {zone}")),
            self.location.map(|[latitude, longitude]| format!("location {latitude},{longitude}")),
            self.network.map(|connection| format!("network {}", connection.name)),
            self.cpu.map(|rate| format!("cpu {rate}× slower")),
        ];
        parts.into_iter().flatten().reduce(|all, part| all + ", " + &part)
    }
}
