//! The link between the relay and one browser profile; `extension/src/link/protocol.ts` is its other half.
//!
//! Each WebSocket message is a JSON array. An item with `tab` is plain CDP for that tab; one without is a
//! [`Call`] or a [`Notice`]. The router knows the browser only through these, so any peer that speaks them
//! can stand in the extension's place.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::SitePattern;

pub type LinkId = u64;
pub type TabId = i64;

/// What the extension says once it has proved the key: all that outlives a relay.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Introduction {
    pub profile_id: String,
    pub brand: String,
    pub managed: bool,
    pub product: String,
    pub user_agent: String,
    pub file_access: bool,
    pub stopped: bool,
    pub tabs: Vec<TabInfo>,
    pub closed_names: Vec<String>,
    #[serde(default)]
    pub policy: Policy,
}

/// What the user has decided in the extension.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Policy {
    #[serde(deserialize_with = "valid_sites")]
    pub allowed: Vec<SitePattern>,
    #[serde(deserialize_with = "valid_sites")]
    pub denied: Vec<SitePattern>,
    pub raw_clients: RawClients,
    pub approve_apps: bool,
    pub approved_apps: Vec<String>,
    pub blocked_apps: Vec<String>,
}

/// One odd host must not cost the user all their other decisions.
fn valid_sites<'de, D: serde::Deserializer<'de>>(list: D) -> Result<Vec<SitePattern>, D::Error> {
    Ok(Vec::<String>::deserialize(list)?.iter().filter_map(|site| site.parse().ok()).collect())
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RawClients {
    #[default]
    Unasked,
    Approved,
    Denied,
}

/// One connected client.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct App<'a> {
    pub name: &'a str,
    pub raw: bool,
}

/// A question that waits for the user.
#[derive(Serialize)]
pub struct Request<'a> {
    pub kind: RequestKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<&'a str>,
    pub app: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum RequestKind {
    Site,
    Raw,
    App,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TabInfo {
    pub tab: TabId,
    pub target_id: String,
    pub window_id: i64,
    pub url: String,
    pub title: String,
    pub kind: TabKind,
    pub name: Option<String>,
    pub opener: Option<TabId>,
    /// No ref at or above this number has been handed out.
    pub ref_ceiling: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TabKind {
    #[default]
    Named,
    Popup,
    Shared,
}

#[derive(Serialize)]
#[serde(tag = "method", content = "params", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Call<'a> {
    /// Answers with a [`TabInfo`].
    Open {
        url: &'a str,
        name: Option<&'a str>,
        new_window: bool,
        ref_ceiling: u64,
    },
    /// Takes a tab off a page that cannot be debugged. Answers with its [`TabInfo`].
    Revive {
        tab: TabId,
    },
    /// `setup` runs before any command that is waiting for the tab.
    Attach {
        tab: TabId,
        setup: &'a RawValue,
    },
    Release {
        tab: TabId,
    },
    Close {
        tab: TabId,
    },
    Activate {
        tab: TabId,
    },
    Name {
        tab: TabId,
        name: &'a str,
    },
    Forget {
        name: &'a str,
    },
    LeaseRefs {
        tab: TabId,
        ref_ceiling: u64,
    },
    /// A command that needs a tab to run in but concerns the whole profile.
    InAnyTab {
        method: &'a str,
        params: &'a Value,
    },
    /// Applies `bounds`, then `contents`, and answers with the window's bounds.
    Window {
        window_id: i64,
        bounds: &'a Value,
        contents: &'a Value,
    },
    SetFiles {
        tab: TabId,
        session_id: Option<&'a str>,
        node: &'a Value,
        files: &'a RawValue,
    },
    CancelDownload {
        guid: &'a str,
    },
    /// `problem` says why a [`Notice::Rename`] was refused.
    Welcome {
        profile: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        problem: Option<&'a str>,
    },
    /// All that the popup shows of this relay, whenever any of it changes.
    Overview {
        apps: Vec<App<'a>>,
        requests: Vec<Request<'a>>,
    },
    /// A request of an own client, which only the extension understands.
    Own {
        #[serde(skip_serializing_if = "Option::is_none")]
        tab: Option<TabId>,
        app: &'a str,
        request: &'a Value,
    },
}

#[derive(Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Notice {
    /// A tab is new to agents, or has changed.
    Tab {
        info: TabInfo,
    },
    TabGone {
        tab: TabId,
    },
    /// Chrome ended the debugging of a tab that is still there. With no `error`, attaching again may work.
    Detached {
        tab: TabId,
        error: Option<Value>,
    },
    Stopped {
        stopped: bool,
    },
    Policy {
        policy: Policy,
    },
    /// The user wants this name for the profile.
    Rename {
        name: String,
    },
    DownloadStarted {
        tab: TabId,
        guid: String,
        frame_id: String,
        url: String,
        suggested_filename: String,
    },
    /// `path` is absent if the download was cancelled or failed.
    DownloadFinished {
        guid: String,
        path: Option<String>,
        bytes: u64,
    },
}

/// One item from the extension: a reply, a tab's event or a notice.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item<'a> {
    pub id: Option<u64>,
    pub tab: Option<TabId>,
    pub session_id: Option<&'a str>,
    pub method: Option<&'a str>,
    pub params: Option<&'a RawValue>,
    pub result: Option<&'a RawValue>,
    pub error: Option<&'a RawValue>,
    pub notice: Option<&'a RawValue>,
}

/// The sites on which a script may run.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ScriptSites {
    pub loopback: bool,
    pub patterns: Vec<SitePattern>,
    pub denied: Vec<SitePattern>,
}

/// A CDP command for a tab, or for one of its frames or workers.
pub struct TabCommand<'a> {
    pub tab: TabId,
    pub session_id: Option<&'a str>,
    pub method: &'a str,
    pub params: &'a str,
}

impl TabCommand<'_> {
    pub fn text(&self, id: u64) -> String {
        let Self { tab, session_id, method, params } = self;
        let mut text = String::with_capacity(params.len() + 160);
        let _ = write!(text, r#"{{"id":{id},"tab":{tab},"method":"{method}","params":{params}"#);
        if let Some(session_id) = session_id {
            let _ = write!(text, r#","sessionId":"{session_id}""#);
        }
        text + "}"
    }
}

impl Call<'_> {
    pub fn text(&self, id: u64) -> String {
        #[derive(Serialize)]
        struct Numbered<'a> {
            id: u64,
            call: &'a Call<'a>,
        }
        serde_json::to_string(&Numbered { id, call: self }).expect("a call is plain data")
    }
}
