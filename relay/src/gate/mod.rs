//! The site gate: which sites one client may reach, applied to its commands, their replies and its events.

pub mod commands;
pub mod documents;
pub mod events;
pub mod frames;
pub mod network;
pub mod pattern;
mod question;
mod site;

use std::sync::Arc;

pub use question::Question;
pub use site::Site;
use url::Url;

use crate::wire::link::{Policy, RawClients, ScriptSites};
use crate::wire::{Code, Fault};
use crate::{Hello, SitePattern};

#[derive(Clone, Debug)]
pub struct Gate {
    hello: Hello,
    own: bool,
    /// The browser has none of the user's logins, so nobody is asked about sites.
    is_separate: bool,
    relay_port: u16,
    policy: Arc<Policy>,
    is_open: bool,
    admission: Admission,
}

/// Whether the user lets this client in at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Admission {
    Admitted,
    Unasked,
    CutOff,
}

#[derive(PartialEq)]
enum Verdict {
    Allowed,
    Unasked,
    RawUnapproved,
    Denied,
    Unlisted,
    LocalToRemote,
    RelayPort,
    Private,
}

fn covers(patterns: &[SitePattern], host: &str) -> bool {
    patterns.iter().any(|site| site.matches(host))
}

impl Gate {
    pub fn new(hello: Hello, own: bool, is_separate: bool, relay_port: u16) -> Self {
        let (policy, admission) = (Arc::default(), Admission::Admitted);
        let mut gate = Self { hello, own, is_separate, relay_port, policy, is_open: false, admission };
        gate.follow(&Arc::default());
        gate
    }

    /// Takes on the user's latest decisions.
    pub fn follow(&mut self, policy: &Arc<Policy>) {
        self.policy = policy.clone();
        let (is_approved, is_cut_off) = match self.own {
            true => (policy.approved_apps.contains(&self.hello.app), policy.blocked_apps.contains(&self.hello.app)),
            false => (policy.raw_clients == RawClients::Approved, policy.raw_clients == RawClients::Denied),
        };
        self.admission = match () {
            () if is_cut_off => Admission::CutOff,
            () if policy.approve_apps && !is_approved => Admission::Unasked,
            () => Admission::Admitted,
        };
        self.is_open = self.reaches_everything() && policy.denied.is_empty() && !self.hello.is_remote;
    }

    pub fn app(&self) -> &str {
        &self.hello.app
    }

    pub fn admission(&self) -> Admission {
        self.admission
    }

    /// Every web site is allowed, so nothing that a page sends needs a look.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    fn may_leave_loopback(&self) -> bool {
        self.own || self.is_separate || self.policy.raw_clients == RawClients::Approved
    }

    /// The sites of the flags and of the user's grants, before any denial.
    fn patterns(&self) -> impl Iterator<Item = &SitePattern> {
        let granted = if self.hello.no_site_grants { &[][..] } else { &self.policy.allowed };
        self.hello.allow_domains.iter().chain(granted)
    }

    fn reaches_everything(&self) -> bool {
        (self.is_separate && !self.hello.no_site_grants)
            || (self.may_leave_loopback() && self.patterns().any(SitePattern::is_everything))
    }

    fn verdict(&self, site: &Site) -> Verdict {
        let Site::Web { host, port, loopback } = site else {
            return if *site == Site::Blank { Verdict::Allowed } else { Verdict::Private };
        };
        let Hello { allow_domains: listed, no_site_grants: listed_only, is_remote, .. } = &self.hello;
        match () {
            () if *port == self.relay_port && site.is_this_machine() => Verdict::RelayPort,
            () if covers(&self.policy.denied, host) => Verdict::Denied,
            () if *is_remote && site.is_this_machine() => {
                let is_named = listed.iter().any(|site| !site.is_everything() && site.matches(host));
                if is_named { Verdict::Allowed } else { Verdict::LocalToRemote }
            }
            () if *listed_only && !covers(listed, host) => Verdict::Unlisted,
            () if *loopback || self.is_separate => Verdict::Allowed,
            () if !self.may_leave_loopback() => Verdict::RawUnapproved,
            () if self.patterns().any(|site| site.matches(host)) => Verdict::Allowed,
            () => Verdict::Unasked,
        }
    }

    pub fn allows(&self, site: &Site) -> bool {
        self.verdict(site) == Verdict::Allowed
    }

    pub fn allows_url(&self, url: &str) -> bool {
        self.allows(&Site::of(url))
    }

    /// What the user has yet to answer before this client is served at all, or else reaches `site`.
    pub fn question(&self, site: &Site) -> Option<Question> {
        match (self.admission, self.verdict(site), site) {
            (Admission::CutOff, ..) => None,
            (Admission::Unasked, ..) if self.own => Some(Question::App(self.hello.app.clone())),
            (Admission::Unasked, ..) | (_, Verdict::RawUnapproved, _) => Some(Question::RawClients),
            (_, Verdict::Unasked, Site::Web { host, .. }) => {
                Some(Question::Site(host.trim_end_matches('.').to_owned()))
            }
            _ => None,
        }
    }

    /// Whether an allowed site gets a cookie of this domain. `.example.com` goes to `app.example.com` too.
    pub fn shares_cookie(&self, domain: &str) -> bool {
        let site = Site::of_host(domain);
        match self.verdict(&site) {
            Verdict::Allowed => true,
            Verdict::Unasked | Verdict::Unlisted => domain.strip_prefix('.').is_some_and(|parent| {
                self.patterns().filter_map(|site| site.host_under(parent)).any(|host| self.allows(&Site::of_host(host)))
            }),
            _ => false,
        }
    }

    pub fn check(&self, site: &Site) -> Result<(), Fault> {
        let name = match site {
            Site::Web { host: name, .. } | Site::Private(name) => name,
            Site::Blank => return Ok(()),
        };
        let message = match self.verdict(site) {
            Verdict::Allowed => return Ok(()),
            Verdict::Private if name == "invalid" => {
                return Err(Code::BadArgument.fault("Cannot navigate to invalid URL. Give a full http or https URL."));
            }
            Verdict::Private => {
                let message = format!("{name}: pages are closed to agents. Use an http or https URL.");
                return Err(Code::NotPermitted.fault(message));
            }
            Verdict::RelayPort => format!("Port {} is the relay's own. Go to another address.", self.relay_port),
            Verdict::Denied => format!(
                "The user denied access to {name}. Go on without it; only they can change that, in the extension's popup."
            ),
            Verdict::LocalToRemote => format!(
                "{name} is the user's own machine, which is closed to remote callers. Ask the user to start \
                 dev-browser-mcp with --allow-domain {name}."
            ),
            Verdict::Unlisted => format!(
                "{name} is not an allowed site. Ask the user to start dev-browser-mcp with --allow-domain {name}."
            ),
            Verdict::Unasked | Verdict::RawUnapproved => {
                format!(
                    "{name} is not an allowed site yet. Going there, or reading a page that is there, asks the user."
                )
            }
        };
        Err(Code::SiteNotAllowed.fault(message))
    }

    /// `None` if a script may run anywhere.
    pub fn script_sites(&self) -> Option<ScriptSites> {
        let patterns = match self.reaches_everything() {
            true => vec![SitePattern::EVERYTHING],
            false => {
                let is_reached = |site: &&SitePattern| self.may_leave_loopback() || site.is_loopback();
                self.patterns().filter(is_reached).cloned().collect()
            }
        };
        let loopback = !self.hello.no_site_grants && !self.hello.is_remote;
        (!self.is_open).then(|| ScriptSites { loopback, patterns, denied: self.policy.denied.clone() })
    }

    /// The URL as this client may see it: with no query, fragment or credentials unless its site is allowed.
    pub fn visible_url(&self, url: &str) -> String {
        match Url::parse(url) {
            _ if self.allows_url(url) => url.to_owned(),
            Ok(url) if url.origin().is_tuple() => format!("{}{}", url.origin().ascii_serialization(), url.path()),
            Ok(url) => format!("{}:", url.scheme()),
            Err(_) => String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn gate(own: bool, is_separate: bool, hello: Value, policy: Value) -> Gate {
        let mut gate = Gate::new(serde_json::from_value(hello).unwrap(), own, is_separate, 9);
        gate.follow(&Arc::new(serde_json::from_value(policy).unwrap()));
        gate
    }

    #[test]
    fn loopback_and_listed_sites_pass_and_no_others() {
        let gate = gate(true, false, json!({ "allowDomains": ["app.example.com"] }), json!({}));
        for url in ["http://a.localhost:3/", "http://127.8.0.1", "http://[::1]/", "blob:https://APP.example.com/1", ""]
        {
            assert!(gate.allows_url(url), "{url}");
        }
        for url in [
            "http://localhost:9/",
            "http://localhost.evil.test/",
            "http://localhost@evil.test/",
            "https://example.com/",
            "blob:https://evil.test/1",
            "view-source:http://localhost/",
            "filesystem:https://evil.test/temporary/a",
            "about:settings",
            "file:///etc/hosts",
        ] {
            assert!(!gate.allows_url(url), "{url}");
        }
        assert!(gate.shares_cookie(".example.com") && !gate.shares_cookie("example.com"));
        assert_eq!(gate.visible_url("https://me:pw@evil.test/a?code=1#b"), "https://evil.test/a");
    }

    #[test]
    fn listed_only_beats_loopback_and_the_managed_browser() {
        let gate =
            gate(true, true, json!({ "allowDomains": ["a.test"], "noSiteGrants": true }), json!({ "allowed": ["*"] }));
        assert!(gate.allows_url("http://a.test") && !gate.allows_url("http://localhost") && !gate.is_open());
        assert_eq!(gate.question(&Site::of_host("b.test")), None);
    }

    #[test]
    fn a_denial_beats_flags_and_grants() {
        let gate =
            gate(true, false, json!({ "allowDomains": ["*"] }), json!({ "allowed": ["a.test"], "denied": ["a.test"] }));
        assert!(gate.allows_url("http://b.test") && !gate.allows_url("http://A.test./") && !gate.is_open());
        assert!(gate.question(&Site::of_host("a.test")).is_none() && !gate.shares_cookie(".a.test"));
    }

    #[test]
    fn raw_clients_stay_on_loopback_until_they_are_approved() {
        let hello = json!({ "allowDomains": ["app.a.test"] });
        let new = gate(false, false, hello.clone(), json!({ "allowed": ["*"] }));
        assert!(new.allows_url("http://localhost") && !new.is_open() && !new.shares_cookie(".a.test"));
        assert!(new.script_sites().unwrap().patterns.is_empty());
        assert_eq!(new.question(&Site::of_host("app.a.test")), Some(Question::RawClients));
        let approved = gate(false, false, hello, json!({ "rawClients": "approved" }));
        assert!(approved.allows_url("http://app.a.test"));
        assert_eq!(approved.question(&Site::of_host("b.test")), Some(Question::Site("b.test".into())));
    }

    #[test]
    fn a_remote_caller_reaches_this_machine_only_by_name() {
        let hello = json!({ "allowDomains": ["*", "app.localhost"], "isRemote": true });
        let gate = gate(true, true, hello, json!({ "allowed": ["localhost"] }));
        assert!(gate.allows_url("http://a.test") && gate.allows_url("http://app.localhost") && !gate.is_open());
        for host in ["localhost", "127.1", "0.0.0.0", "[::1]", "[::]", "[::ffff:127.0.0.1]"] {
            assert!(!gate.allows(&Site::of_host(host)) && gate.question(&Site::of_host(host)).is_none(), "{host}");
        }
    }
}
