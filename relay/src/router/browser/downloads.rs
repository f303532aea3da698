//! Downloads that start in agents' tabs. The extension reports no others, so the user's own are never touched.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Browser;
use super::requests::Pending;
use super::target_domain::check_context;
use crate::gate::Site;
use crate::gate::documents::text;
use crate::wire::link::{Call, TabId};
use crate::wire::{Address, Asker, ClientId, Code, Fault, FileJob};

/// One client's `Browser.setDownloadBehavior`. It holds for the tabs that this client drives.
#[derive(Clone)]
pub struct DownloadBehavior {
    action: Action,
    listener: Option<Address>,
}

#[derive(Clone)]
enum Action {
    Leave,
    Deny,
    Move { folder: PathBuf, name_by_guid: bool },
}

pub struct Download {
    tab: TabId,
    url: String,
    filename: String,
    /// The page that started it.
    page: Site,
    driver: Option<ClientId>,
}

impl Browser {
    pub(super) fn set_download_behavior(&mut self, address: Address, args: &Value) -> Result<Value, Fault> {
        check_context(args["browserContextId"].as_str())?;
        let folder = PathBuf::from(text(&args["downloadPath"]));
        let action = match text(&args["behavior"]) {
            "default" => Action::Leave,
            "deny" => Action::Deny,
            "allow" | "allowAndName" if !folder.is_absolute() => {
                return Err(Fault::bad_parameters("downloadPath must be an absolute path"));
            }
            behavior @ ("allow" | "allowAndName") => Action::Move { folder, name_by_guid: behavior == "allowAndName" },
            _ => return Err(Fault::bad_parameters("behavior must be deny, allow, allowAndName or default")),
        };
        let behavior = DownloadBehavior { action, listener: (args["eventsEnabled"] == true).then_some(address) };
        self.members.entry(address.client).and_modify(|member| member.downloads = Some(behavior));
        Ok(json!({}))
    }

    pub(super) fn cancel_download(&mut self, asker: Asker, args: &Value) {
        let (guid, client) = (text(&args["guid"]), asker.address.client);
        if self.downloads.get(guid).is_some_and(|download| download.driver == Some(client) || self.is_own(client)) {
            self.call(&Call::CancelDownload { guid }, Pending::of(asker));
        } else {
            self.out
                .fail(asker, &Code::NotFound.fault("No download item found for the given GUID. It may have ended."));
        }
    }

    pub(super) fn download_started(&mut self, id: TabId, guid: String, frame: &str, url: String, filename: String) {
        let Some(tab) = self.tabs.get(&id) else { return };
        let driver = tab.driver.map(|driver| driver.client);
        let download = Download { tab: id, url, filename, page: self.site_of(tab), driver };
        let describe = |browser: &Self, client| {
            let url = browser.members.get(&client).map(|member| member.gate.visible_url(&download.url));
            let filename = if browser.check_download(client, &download).is_ok() { &download.filename } else { "" };
            json!({ "frameId": frame, "guid": guid, "url": url, "suggestedFilename": filename })
        };
        self.tell_own(id, "Relay.downloadStarted", describe);
        let behavior = self.behavior_for(&download);
        if let Some(to) = behavior.as_ref().and_then(|behavior| behavior.listener) {
            self.out.event(to, "Browser.downloadWillBegin", &describe(self, to.client).to_string());
        }
        if behavior.is_some_and(|behavior| matches!(behavior.action, Action::Deny)) {
            self.call(&Call::CancelDownload { guid: &guid }, Pending::default());
        }
        self.downloads.insert(guid, download);
    }

    /// The end is left to [`Self::download_finished`], which knows the file.
    pub(super) fn download_progressed(&mut self, event: &Value) {
        let download = self.downloads.get(text(&event["guid"])).filter(|_| event["state"] == "inProgress");
        if let Some(to) = download.and_then(|download| self.behavior_for(download)?.listener) {
            self.out.event(to, "Browser.downloadProgress", &event.to_string());
        }
    }

    pub(super) fn download_finished(&mut self, guid: String, path: Option<String>, bytes: u64) {
        let Some(download) = self.downloads.remove(&guid) else { return };
        let may_have = download.driver.is_some_and(|driver| self.check_download(driver, &download).is_ok());
        match (self.behavior_for(&download).map(|behavior| behavior.action), path) {
            (Some(Action::Move { folder, name_by_guid }), Some(from)) if may_have => {
                let name = if name_by_guid { guid.clone() } else { download.filename.clone() };
                let pending = Pending::default().noting(move |browser, moved| {
                    let path = moved.ok().and_then(|path| serde_json::from_str(path).ok());
                    browser.report_end(&guid, &download, path, bytes);
                });
                self.start_job(FileJob::Deliver { from: from.into(), folder, name }, pending);
            }
            (_, path) => self.report_end(&guid, &download, path, bytes),
        }
    }

    fn report_end(&mut self, guid: &str, download: &Download, path: Option<String>, bytes: u64) {
        let state = |path: Option<&String>| if path.is_some() { "completed" } else { "canceled" };
        self.tell_own(download.tab, "Relay.downloadFinished", |browser, client| {
            match browser.check_download(client, download) {
                Ok(()) => json!({ "guid": guid, "state": state(path.as_ref()), "path": path }),
                Err(fault) => json!({ "guid": guid, "state": state(path.as_ref()), "refused": fault.message() }),
            }
        });
        if let Some(to) = self.behavior_for(download).and_then(|behavior| behavior.listener) {
            let path = path.as_ref().filter(|_| self.check_download(to.client, download).is_ok());
            let mut event = json!({ "guid": guid, "totalBytes": bytes, "receivedBytes": bytes, "state": state(path) });
            if let Some(path) = path {
                event["filePath"] = path.as_str().into();
            }
            self.out.event(to, "Browser.downloadProgress", &event.to_string());
        }
    }

    fn behavior_for(&self, download: &Download) -> Option<DownloadBehavior> {
        self.members.get(&download.driver?)?.downloads.clone()
    }

    /// A download carries the cookies of its site, which must therefore be allowed.
    fn check_download(&self, client: ClientId, download: &Download) -> Result<(), Fault> {
        let gate = &self.members.get(&client).ok_or_else(Fault::no_session)?.gate;
        gate.check(&Site::of(&download.url).or(&download.page))
    }
}
