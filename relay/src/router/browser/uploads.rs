//! `DOM.setFileInputFiles`, which Chrome refuses to an extension that has no access to file URLs.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Browser;
use super::requests::Pending;
use super::state::TargetKey;
use crate::wire::link::Call;
use crate::wire::{Asker, Fault, FileJob, arguments};

#[derive(Deserialize)]
struct Upload {
    files: Vec<PathBuf>,
    /// `nodeId`, `backendNodeId` or `objectId`.
    #[serde(flatten)]
    node: Value,
}

impl Browser {
    pub(super) fn upload(&mut self, asker: Asker, key: TargetKey, params: &str) {
        or_fail!(self, asker, arguments(params), |Upload { files, node }| {
            // Given no files, Chrome does nothing, though clients mean "clear".
            let load = !self.about.file_access || files.is_empty();
            let job = FileJob::Upload { paths: files, load, may_read_home: self.is_own(asker.address.client) };
            let params = params.to_owned();
            let pending = Pending::of(asker).bound_to(key).judged(true).then(move |browser, asker, files| {
                if load {
                    browser.hand_over(asker, key, &node, files);
                } else {
                    browser.send(key, "DOM.setFileInputFiles", &params, Pending::of(asker));
                }
            });
            self.start_job(job, pending);
        });
    }

    /// The extension builds the files inside the page.
    fn hand_over(&mut self, asker: Asker, key: TargetKey, node: &Value, files: &str) {
        let Some(target) = self.targets.get(&key) else { return self.out.fail(asker, &Fault::no_session()) };
        let (tab, session) = (target.tab, target.child.as_ref().map(|child| child.chrome_session.clone()));
        or_fail!(self, asker, arguments::<&RawValue>(files), |files| {
            self.call(
                &Call::SetFiles { tab, session_id: session.as_deref(), node, files },
                Pending::of(asker).bound_to(key),
            );
        });
    }
}
