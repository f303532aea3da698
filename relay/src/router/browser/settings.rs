//! Emulation and the like. Each session's wishes are kept, and the tab has those of its driver.

use super::Browser;
use super::requests::Pending;
use super::state::{Caller, Driver, TargetKey};
use crate::wire::Asker;

pub struct Setting {
    method: &'static str,
    undo: Undo,
}

enum Undo {
    /// The same method, with these parameters.
    With(&'static str),
    /// Another method, with none.
    By(&'static str),
}

const fn with(method: &'static str, params: &'static str) -> Setting {
    Setting { method, undo: Undo::With(params) }
}

const fn by(method: &'static str, undo: &'static str) -> Setting {
    Setting { method, undo: Undo::By(undo) }
}

const OFF: &str = r#"{"enabled":false}"#;
const NO_THROTTLING: &str = r#"{"offline":false,"latency":0,"downloadThroughput":-1,"uploadThroughput":-1}"#;

static SETTINGS: [Setting; 33] = [
    by("DeviceOrientation.setDeviceOrientationOverride", "DeviceOrientation.clearDeviceOrientationOverride"),
    by("Emulation.setDeviceMetricsOverride", "Emulation.clearDeviceMetricsOverride"),
    by("Emulation.setDevicePostureOverride", "Emulation.clearDevicePostureOverride"),
    by("Emulation.setGeolocationOverride", "Emulation.clearGeolocationOverride"),
    by("Emulation.setIdleOverride", "Emulation.clearIdleOverride"),
    by("Emulation.setPageScaleFactor", "Emulation.resetPageScaleFactor"),
    with("Emulation.setAutoDarkModeOverride", "{}"),
    with("Emulation.setAutomationOverride", OFF),
    with("Emulation.setCPUThrottlingRate", r#"{"rate":1}"#),
    with("Emulation.setDefaultBackgroundColorOverride", "{}"),
    with("Emulation.setDisabledImageTypes", r#"{"imageTypes":[]}"#),
    with("Emulation.setDocumentCookieDisabled", r#"{"disabled":false}"#),
    with("Emulation.setEmitTouchEventsForMouse", OFF),
    with("Emulation.setEmulatedMedia", "{}"),
    with("Emulation.setEmulatedVisionDeficiency", r#"{"type":"none"}"#),
    with("Emulation.setLocaleOverride", "{}"),
    with("Emulation.setSafeAreaInsetsOverride", r#"{"insets":{}}"#),
    with("Emulation.setScriptExecutionDisabled", r#"{"value":false}"#),
    with("Emulation.setScrollbarsHidden", r#"{"hidden":false}"#),
    with("Emulation.setTimezoneOverride", r#"{"timezoneId":""}"#),
    with("Emulation.setTouchEmulationEnabled", OFF),
    with("Emulation.setUserAgentOverride", r#"{"userAgent":""}"#),
    with("Input.setIgnoreInputEvents", r#"{"ignore":false}"#),
    with("Input.setInterceptDrags", OFF),
    with("Network.emulateNetworkConditions", NO_THROTTLING),
    with("Network.emulateNetworkConditionsByRule", r#"{"offline":false,"matchedNetworkConditions":[]}"#),
    with("Network.overrideNetworkState", NO_THROTTLING),
    with("Network.setBlockedURLs", r#"{"urls":[]}"#),
    with("Network.setBypassServiceWorker", r#"{"bypass":false}"#),
    with("Network.setCacheDisabled", r#"{"cacheDisabled":false}"#),
    with("Network.setExtraHTTPHeaders", r#"{"headers":{}}"#),
    with("Page.setBypassCSP", OFF),
    with("Page.setInterceptFileChooserDialog", OFF),
];

/// The setting that `method` sets or clears.
pub fn find(method: &str) -> Option<&'static Setting> {
    let method = if method == "Network.setUserAgentOverride" { "Emulation.setUserAgentOverride" } else { method };
    SETTINGS.iter().find(|setting| setting.method == method || setting.is_cleared_by(method))
}

impl Setting {
    fn is_cleared_by(&self, method: &str) -> bool {
        matches!(self.undo, Undo::By(undo) if undo == method)
    }
}

impl Browser {
    pub(super) fn change_setting(
        &mut self,
        asker: Asker,
        caller: Caller,
        key: TargetKey,
        setting: &'static Setting,
        method: &str,
        params: &str,
    ) {
        // Stock clients emulate on every page as they attach. An own client does only when it is told to.
        if self.is_own(caller.client) && method.starts_with("Emulation.") {
            self.set_driver(key, Driver { client: caller.client, firm: true });
        }
        let value = (!setting.is_cleared_by(method)).then(|| params.to_owned());
        let before = self.record_setting(caller, key, setting, value);
        if !self.drives(caller.client, key) {
            return self.out.reply(asker, "{}");
        }
        let pending = Pending::of(asker).setup().noting(move |browser, outcome| {
            if outcome.is_err() {
                browser.record_setting(caller, key, setting, before);
            }
        });
        self.send(key, method, params, pending);
    }

    /// Returns the session's earlier value.
    fn record_setting(
        &mut self,
        caller: Caller,
        key: TargetKey,
        setting: &Setting,
        value: Option<String>,
    ) -> Option<String> {
        let put = |settings: &mut std::collections::BTreeMap<_, _>| match value.clone() {
            Some(value) => settings.insert(setting.method, value),
            None => settings.remove(setting.method),
        };
        if self.drives(caller.client, key) {
            put(&mut self.targets.get_mut(&key)?.settings);
        }
        put(&mut self.wants(caller.session)?.settings)
    }

    /// Brings Chrome in line after the driver has changed or a session has left.
    pub(super) fn apply_settings(&mut self, key: TargetKey) {
        let drivers = self.sessions_on(key).filter(|(_, session)| self.drives(session.address.client, key));
        let wanted = drivers.flat_map(|(_, session)| session.wants.settings.clone()).collect();
        let Some(target) = self.targets.get_mut(&key) else { return };
        let applied = std::mem::replace(&mut target.settings, wanted);
        let wanted = target.settings.clone();
        for setting in SETTINGS.iter().filter(|setting| applied.get(setting.method) != wanted.get(setting.method)) {
            match (wanted.get(setting.method), &setting.undo) {
                (Some(params), _) => self.tell(key, setting.method, params),
                (None, Undo::With(params)) => self.tell(key, setting.method, params),
                (None, Undo::By(method)) => self.tell(key, method, "{}"),
            }
        }
    }
}
