//! What the user is asked in the extension's popup.

use super::covers;
use crate::wire::link::{Policy, RawClients, Request, RequestKind};
use crate::wire::{Code, Fault};

const POPUP: &str = "the dev-browser-mcp extension's popup";

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    /// A host.
    Site(String),
    RawClients,
    App(String),
}

impl Question {
    pub fn request<'a>(&'a self, app: &'a str) -> Request<'a> {
        match self {
            Self::Site(host) => Request { kind: RequestKind::Site, site: Some(host), app },
            Self::RawClients => Request { kind: RequestKind::Raw, site: None, app },
            Self::App(app) => Request { kind: RequestKind::App, site: None, app },
        }
    }

    pub fn is_answered_by(&self, policy: &Policy) -> bool {
        match self {
            Self::Site(host) => covers(&policy.allowed, host) || covers(&policy.denied, host),
            Self::RawClients => policy.raw_clients != RawClients::Unasked,
            Self::App(app) => {
                !policy.approve_apps || policy.approved_apps.contains(app) || policy.blocked_apps.contains(app)
            }
        }
    }

    /// For a caller that cannot wait any longer. The question stays in the popup.
    pub fn unanswered(&self) -> Fault {
        match self {
            Self::Site(host) => Code::SiteNotAllowed.fault(format!(
                "{host} is not an allowed site yet. Ask the user to allow it in {POPUP}, then try again. \
                 --allow-domain {host} allows it in advance."
            )),
            Self::RawClients => Code::SiteNotAllowed.fault(format!(
                "The user has not approved CDP scripts yet. Ask them to press Approve in {POPUP}, then try again."
            )),
            Self::App(app) => Code::NotPermitted.fault(format!(
                "The user has not approved the app {app:?} yet. Ask them to press Approve in {POPUP}, then try again."
            )),
        }
    }
}
