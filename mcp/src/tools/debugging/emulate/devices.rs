//! The devices and networks that `emulate` knows by name.

use serde_json::{Value, json};

use crate::error::{Code, Result};
use crate::text::quoted;

#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Phone,
    Tablet,
    Android,
    Desktop,
}

#[derive(Clone, Copy)]
pub struct Device {
    pub name: &'static str,
    pub size: [u32; 2],
    pub scale: f64,
    pub system: System,
}

const fn device(name: &'static str, size: [u32; 2], scale: f64, system: System) -> Device {
    Device { name, size, scale, system }
}

/// A family's name alone, such as "iPhone", means its first entry.
const DEVICES: [Device; 14] = [
    device("iPhone 15", [393, 852], 3.0, System::Phone),
    device("iPhone 15 Pro Max", [430, 932], 3.0, System::Phone),
    device("iPhone 16", [393, 852], 3.0, System::Phone),
    device("iPhone 14", [390, 844], 3.0, System::Phone),
    device("iPhone 13", [390, 844], 3.0, System::Phone),
    device("iPhone 12", [390, 844], 3.0, System::Phone),
    device("iPhone SE", [375, 667], 2.0, System::Phone),
    device("Pixel 8", [412, 915], 2.625, System::Android),
    device("Pixel 7", [412, 915], 2.625, System::Android),
    device("Galaxy S24", [360, 780], 3.0, System::Android),
    device("iPad Air", [820, 1180], 2.0, System::Tablet),
    device("iPad Pro", [1024, 1366], 2.0, System::Tablet),
    device("Laptop", [1366, 768], 1.0, System::Desktop),
    device("Desktop", [1920, 1080], 1.0, System::Desktop),
];

#[derive(Clone, Copy)]
pub struct Connection {
    pub name: &'static str,
    latency_ms: f64,
    kilobits: [f64; 2],
}

const CONNECTIONS: [Connection; 4] = [
    Connection { name: "offline", latency_ms: 0.0, kilobits: [0.0, 0.0] },
    Connection { name: "3g", latency_ms: 2000.0, kilobits: [400.0, 400.0] },
    Connection { name: "slow-4g", latency_ms: 562.5, kilobits: [1440.0, 675.0] },
    Connection { name: "fast-4g", latency_ms: 165.0, kilobits: [8100.0, 1350.0] },
];

fn letters(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

fn unknown<T>(what: &str, given: &str, names: &[&str], more: &str) -> Result<T> {
    Err(Code::BadArgument.error(format!(
        "{} is no known {what}. Use one of {}{more}.",
        quoted(given, 60),
        names.join(", ")
    )))
}

impl Device {
    /// "landscape" at the end turns it.
    pub fn named(given: &str) -> Result<Self> {
        let letters_given = letters(given);
        let upright = letters_given.strip_suffix("landscape");
        let wanted = match upright.unwrap_or(&letters_given) {
            "mobile" | "phone" | "android" => "pixel",
            "tablet" => "ipad",
            other => other,
        };
        let is_named = |device: &&Device| {
            letters(device.name) == wanted
                || device.name.split(' ').next().is_some_and(|family| letters(family) == wanted)
        };
        let Some(mut device) = DEVICES.iter().find(is_named).copied() else {
            return unknown("device", given, &DEVICES.map(|device| device.name), ", or give viewport");
        };
        if upright.is_some() {
            device.size.sort_by(|a, b| b.cmp(a));
        }
        Ok(device)
    }

    /// Parameters of `Emulation.setUserAgentOverride`. `chrome` is the browser's major version.
    pub fn identity(&self, chrome: &str) -> Option<Value> {
        let safari = |system: &str, platform: &str| {
            let agent = format!(
                "Mozilla/5.0 ({system} OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1"
            );
            json!({ "userAgent": agent, "platform": platform })
        };
        match self.system {
            System::Desktop => None,
            System::Phone => Some(safari("iPhone; CPU iPhone", "iPhone")),
            System::Tablet => Some(safari("iPad; CPU", "iPad")),
            System::Android => Some(json!({
                "userAgent": format!("Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{chrome}.0.0.0 Mobile Safari/537.36"),
                "platform": "Linux armv81",
                "userAgentMetadata": {
                    "platform": "Android", "platformVersion": "14", "architecture": "", "model": self.name, "mobile": true,
                },
            })),
        }
    }
}

impl Connection {
    pub fn named(given: &str) -> Result<Self> {
        let letters_given = letters(given);
        // DevTools has renamed its presets.
        let wanted = match letters_given.as_str() {
            "slow3g" => "3g",
            "fast3g" => "slow4g",
            "4g" => "fast4g",
            other => other,
        };
        match CONNECTIONS.iter().find(|connection| letters(connection.name) == wanted) {
            Some(connection) => Ok(*connection),
            None => unknown("network", given, &CONNECTIONS.map(|connection| connection.name), ", default"),
        }
    }

    pub fn conditions(connection: Option<Self>) -> Value {
        let [down, up] = connection.map_or([-1.0; 2], |connection| connection.kilobits.map(|rate| rate * 125.0));
        json!({
            "offline": down == 0.0,
            "latency": connection.map_or(0.0, |connection| connection.latency_ms),
            "downloadThroughput": down,
            "uploadThroughput": up,
        })
    }
}
