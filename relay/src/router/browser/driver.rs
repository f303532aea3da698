//! A tab's driver, and the dialogs that only it and own clients hear of.

use serde_json::Value;

use super::Browser;
use super::requests::Pending;
use super::state::{Driver, Subscription, TargetKey};
use crate::wire::{Asker, ClientId, Code, Fault, SessionId, arguments};

const NAVIGATIONS: [&str; 4] =
    ["Page.navigate", "Page.navigateToHistoryEntry", "Page.reload", "Page.setDocumentContent"];
/// A client that is merely attached sends none of these.
const LOOKS: [&str; 5] = [
    "Runtime.evaluate",
    "Runtime.callFunctionOn",
    "Page.captureScreenshot",
    "Page.getLayoutMetrics",
    "Page.printToPDF",
];

impl Browser {
    pub(super) fn drives(&self, client: ClientId, key: TargetKey) -> bool {
        self.tab_of(key).and_then(|tab| tab.driver).is_some_and(|driver| driver.client == client)
    }

    /// Makes `client` the driver if `method` is one that a driver sends.
    pub(super) fn take_wheel(&mut self, client: ClientId, key: TargetKey, method: &str) {
        let firm = NAVIGATIONS.contains(&method) || (method.starts_with("Input.") && !method.starts_with("Input.set"));
        let is_vacant = || self.tab_of(key).is_some_and(|tab| tab.driver.is_none_or(|driver| !driver.firm));
        if firm || (LOOKS.contains(&method) && is_vacant()) {
            self.set_driver(key, Driver { client, firm });
        }
    }

    pub(super) fn set_driver(&mut self, key: TargetKey, driver: Driver) {
        let Some(tab) = self.targets.get(&key).and_then(|target| self.tabs.get_mut(&target.tab)) else { return };
        let before = tab.driver.replace(driver);
        let Some(root) = tab.root.filter(|_| before.is_none_or(|before| before.client != driver.client)) else {
            return;
        };
        self.family(root).into_iter().for_each(|target| self.apply_settings(target));
        if driver.firm && !self.is_own(driver.client) {
            let theirs = self.sessions_on(root).filter(|(_, session)| session.address.client == driver.client);
            theirs.map(|(id, _)| id).collect::<Vec<_>>().into_iter().for_each(|id| self.show_dialog_to(id));
        }
    }

    pub(super) fn stop_driving(&mut self, client: ClientId) {
        for tab in self.tabs.values_mut() {
            tab.driver.take_if(|driver| driver.client == client);
        }
    }

    pub(super) fn dialog_opened(&mut self, key: TargetKey, params: &str) {
        let Some(tab) = self.targets.get(&key).and_then(|target| self.tabs.get_mut(&target.tab)) else { return };
        tab.dialog = Some(params.to_owned());
        let Some(root) = tab.root else { return };
        for id in self.sessions_on(root).map(|(id, _)| id).collect::<Vec<_>>() {
            self.show_dialog_to(id);
        }
        self.family(root).into_iter().for_each(|target| self.accept_setup_of(target));
    }

    /// An idle Playwright dismisses every dialog that it hears of, so it must not hear of another's.
    pub(super) fn show_dialog_to(&mut self, id: SessionId) {
        let Some((session, key)) = self.sessions.get(&id).and_then(|session| Some((session, session.target?))) else {
            return;
        };
        let listens = session.wants.domains.get("Page") == Some(&Subscription::Enabled);
        let dialog = self.tab_of(key).filter(|tab| tab.root == Some(key)).and_then(|tab| tab.dialog.clone());
        if let Some(dialog) = dialog.filter(|_| listens && self.may_answer(session.address.client, key)) {
            self.deliver(id, key, "Page.javascriptDialogOpening", &dialog);
        }
    }

    pub(super) fn answer_dialog(&mut self, asker: Asker, key: TargetKey, params: &str) {
        let verdict = self.check_answer(asker.address.client, key, params);
        or_fail!(self, asker, verdict, |()| self.send(key, "Page.handleJavaScriptDialog", params, Pending::of(asker)));
    }

    fn may_answer(&self, client: ClientId, key: TargetKey) -> bool {
        self.is_own(client) || self.drives(client, key)
    }

    fn check_answer(&self, client: ClientId, key: TargetKey, params: &str) -> Result<(), Fault> {
        let Some(tab) = self.tab_of(key) else { return Ok(()) };
        let (Some(dialog), Some(member)) = (&tab.dialog, self.members.get(&client)) else { return Ok(()) };
        if !self.may_answer(client, key) && tab.driver.is_some() {
            return Err(
                Code::NotPermitted.fault("This dialog belongs to the client that drives the tab. Leave it to them.")
            );
        }
        // On a site that is not allowed a dialog can be got rid of, but nothing can be agreed to.
        let (dialog, answer): (Value, Value) = (arguments(dialog)?, arguments(params)?);
        if answer["accept"] == true && (dialog["type"] == "confirm" || dialog["type"] == "prompt") {
            let asking = crate::gate::Site::of(dialog["url"].as_str().unwrap_or_default()).or(&self.site_of(tab));
            member.gate.check(&asking)?;
        }
        Ok(())
    }
}
