//! The router against a model of the extension, under any interleaving of clients and of what Chrome does.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Caller, Profiles, Router};
use crate::wire::link::Introduction;
use crate::wire::{ClientId, Output};

const SEATS: usize = 3;

/// What a client can leave on a tab, with the command that takes it away.
const TRACES: [(&str, &str, &str); 6] = [
    ("Runtime.enable", "{}", "Runtime.disable"),
    ("Network.enable", "{}", "Network.disable"),
    ("Fetch.enable", "{}", "Fetch.disable"),
    ("Runtime.addBinding", r#"{"name":"b"}"#, "Runtime.removeBinding"),
    ("Page.addScriptToEvaluateOnNewDocument", r#"{"source":"1"}"#, "Page.removeScriptToEvaluateOnNewDocument"),
    ("Emulation.setDeviceMetricsOverride", r#"{"width":1}"#, "Emulation.clearDeviceMetricsOverride"),
];
const AUTO_ATTACH: &str = r#"{"autoAttach":true,"flatten":true,"waitForDebuggerOnStart":true}"#;

#[derive(Clone, Debug)]
enum Step {
    Reconnect(usize),
    /// A seat, what to do, and which of its sessions or of the tabs to do it to.
    Ask(usize, usize, usize),
    Answer(usize),
    /// What Chrome does, and to which tab.
    Happen(usize, usize),
    Relink,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => (0..SEATS).prop_map(Step::Reconnect),
        40 => (0..SEATS, 0..22usize, 0..8usize).prop_map(|(seat, what, which)| Step::Ask(seat, what, which)),
        20 => (1..8usize).prop_map(Step::Answer),
        10 => (0..12usize, 0..4usize).prop_map(|(what, which)| Step::Happen(what, which)),
        1 => Just(Step::Relink),
    ]
}

#[derive(Default)]
struct Client {
    /// By id, with the mark that Chrome's answer must carry if it is an evaluation.
    unanswered: BTreeMap<i64, Option<i64>>,
    sessions: Vec<String>,
    ever_attached: BTreeSet<String>,
    last_tick: i64,
}

/// The extension and Chrome, which answer in order and stamp what they send with a rising tick.
#[derive(Default)]
struct Upstream {
    inbox: VecDeque<Value>,
    tabs: Vec<i64>,
    /// By attached tab: what has been set up on its page, or is paused there.
    traces: BTreeMap<i64, BTreeSet<String>>,
    frames: Vec<(i64, String)>,
    tick: i64,
}

struct World {
    router: Router,
    link: u64,
    seats: [ClientId; SEATS],
    clients: BTreeMap<ClientId, Client>,
    upstream: Upstream,
    last_number: i64,
}

impl World {
    fn new() -> Self {
        let router = Router::new(String::new(), ([127, 0, 0, 1], 1).into(), Profiles::default());
        let mut world = Self {
            router,
            link: 0,
            seats: [0; SEATS],
            clients: BTreeMap::new(),
            upstream: Upstream::default(),
            last_number: 0,
        };
        world.take(&Step::Relink);
        (0..SEATS).for_each(|seat| world.take(&Step::Reconnect(seat)));
        world
    }

    fn take(&mut self, step: &Step) {
        match *step {
            Step::Reconnect(seat) => {
                self.disconnect(self.seats[seat]);
                self.seats[seat] = self.connect(seat == 0);
            }
            Step::Ask(seat, what, which) => self.ask(self.seats[seat], what, which),
            Step::Answer(count) => (0..count).for_each(|_| self.answer()),
            Step::Happen(what, which) => self.happen(what, which),
            Step::Relink => {
                self.router.link_disconnected(self.link);
                self.deliver();
                assert!(self.clients.values().all(|client| client.unanswered.is_empty() && client.sessions.is_empty()));
                self.link = self.number() as u64;
                self.upstream = Upstream { tick: self.upstream.tick, ..Upstream::default() };
                self.router
                    .link_connected(self.link, Introduction { profile_id: "p".into(), ..Default::default() })
                    .unwrap();
            }
        }
        self.deliver();
    }

    fn number(&mut self) -> i64 {
        self.last_number += 1;
        self.last_number
    }

    fn connect(&mut self, own: bool) -> ClientId {
        let id = self.number() as u64;
        self.clients.insert(id, Client::default());
        self.router.client_connected(id, Caller { own, ..Caller::default() });
        id
    }

    fn disconnect(&mut self, id: ClientId) {
        self.clients.remove(&id);
        self.router.client_disconnected(id);
    }

    fn ask(&mut self, id: ClientId, what: usize, which: usize) {
        let mark = self.number();
        let Some(client) = self.clients.get(&id) else { return };
        let session = pick(&client.sessions, which).cloned();
        let target =
            json!({ "targetId": format!("T{}", pick(&self.upstream.tabs, which).unwrap_or(&0)), "flatten": true });
        let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        let (method, params, session) = match what {
            0..6 => (TRACES[what].0, parsed(TRACES[what].1), session),
            6..9 => (TRACES[what - 6].2, json!({}), session),
            9 => ("Target.createTarget", json!({ "url": "about:blank" }), None),
            10 => ("Relay.openPage", json!({ "name": format!("page {}", which % 2), "create": true }), None),
            11 | 12 => ("Target.attachToTarget", target, None),
            13 => ("Target.detachFromTarget", json!({ "sessionId": session }), None),
            14 => ("Target.setAutoAttach", parsed(AUTO_ATTACH), session.filter(|_| which > 1)),
            15 => ("Input.insertText", json!({}), session),
            16 => ("Page.enable", json!({}), session),
            _ => ("Runtime.evaluate", json!({ "mark": mark }), session),
        };
        self.send(id, method, &params, session);
    }

    fn send(&mut self, id: ClientId, method: &str, params: &Value, session: Option<String>) {
        let client = self.clients.get_mut(&id).unwrap();
        // The lowest free id, so that clients' ids collide all the time.
        let request = (1..1000).find(|request| !client.unanswered.contains_key(request)).unwrap();
        client.unanswered.insert(request, params["mark"].as_i64());
        let message = json!({ "id": request, "method": method, "params": params, "sessionId": session });
        self.router.client_message(id, &message.to_string());
    }

    fn answer(&mut self) {
        let Some(request) = self.upstream.inbox.pop_front() else { return };
        let (call, tick) = (&request["call"]["params"], self.tick());
        let tab = call["tab"].as_i64().or(request["tab"].as_i64()).unwrap_or(tick);
        let mut result = json!({ "tick": tick, "mark": request["params"]["mark"] });
        match request["call"]["method"].as_str() {
            Some("open") => {
                self.upstream.tabs.push(tab);
                result = json!({
                    "tab": tab, "targetId": format!("T{tab}"), "windowId": 1, "url": "about:blank", "title": "",
                    "kind": "named", "name": call["name"], "refCeiling": 1,
                });
            }
            Some("attach") if self.upstream.tabs.contains(&tab) => {
                self.upstream.traces.insert(tab, BTreeSet::new());
                call["setup"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .rev()
                    .for_each(|command| self.upstream.inbox.push_front(command.clone()));
            }
            Some("attach") => return self.emit(json!({ "id": request["id"], "error": { "message": "gone" } })),
            Some("release") => self.upstream.detach(tab),
            Some(_) => {}
            None => self.upstream.run(tab, &request, &mut result),
        }
        self.emit(json!({ "id": request["id"], "result": result }));
    }

    fn happen(&mut self, what: usize, which: usize) {
        let Some(tab) = pick(&self.upstream.tabs, which).copied() else { return };
        let tick = self.tick();
        if what == 0 {
            self.upstream.tabs.retain(|other| *other != tab);
            self.upstream.detach(tab);
            return self.emit(json!({ "notice": { "kind": "tabGone", "tab": tab } }));
        }
        let Some(traces) = self.upstream.traces.get_mut(&tab) else { return };
        let (method, params) = match what {
            1 if self.upstream.inbox.is_empty() => {
                self.upstream.detach(tab);
                return self.emit(json!({ "notice": { "kind": "detached", "tab": tab } }));
            }
            2 | 3 => {
                self.upstream.frames.push((tab, format!("S{tick}")));
                traces.insert(format!("waiting S{tick}"));
                let info = json!({ "targetId": format!("F{tick}"), "type": "iframe", "url": "" });
                (
                    "Target.attachedToTarget",
                    json!({ "sessionId": format!("S{tick}"), "targetInfo": info, "waitingForDebugger": true }),
                )
            }
            4 => {
                let Some((_, frame)) = self.upstream.frames.extract_if(.., |(owner, _)| *owner == tab).next() else {
                    return;
                };
                traces.remove(&format!("waiting {frame}"));
                ("Target.detachedFromTarget", json!({ "sessionId": frame }))
            }
            5 | 6 if traces.contains("Fetch.enable") => {
                traces.insert(format!("paused {tick}"));
                (
                    "Fetch.requestPaused",
                    json!({ "requestId": tick.to_string(), "request": { "url": "http://localhost/" } }),
                )
            }
            7 => ("Page.javascriptDialogOpening", json!({})),
            8 => ("Page.javascriptDialogClosed", json!({})),
            _ => ("Network.loadingFinished", json!({ "tick": tick })),
        };
        self.emit(json!({ "tab": tab, "method": method, "params": params }));
    }

    fn tick(&mut self) -> i64 {
        self.upstream.tick += 1;
        self.upstream.tick
    }

    fn emit(&mut self, item: Value) {
        self.router.link_message(self.link, &json!([item]).to_string()).unwrap();
        self.deliver();
    }

    fn deliver(&mut self) {
        for output in self.router.outputs().collect::<Vec<_>>() {
            match output {
                Output::ToLink(_, text) => self.upstream.inbox.push_back(serde_json::from_str(&text).unwrap()),
                Output::ToClient(id, text) => self.clients.get_mut(&id).map_or((), |client| client.receive(&text)),
                Output::CloseClient(id, _) if self.clients.contains_key(&id) => self.disconnect(id),
                _ => {}
            }
        }
    }

    fn settle(&mut self) {
        self.deliver();
        while !self.upstream.inbox.is_empty() {
            self.answer();
        }
    }
}

impl Upstream {
    fn detach(&mut self, tab: i64) {
        self.traces.remove(&tab);
        self.frames.retain(|(owner, _)| *owner != tab);
    }

    fn run(&mut self, tab: i64, request: &Value, result: &mut Value) {
        let Some(traces) = self.traces.get_mut(&tab) else { return };
        let (method, params) = (request["method"].as_str().unwrap(), &request["params"]);
        match (method, request["sessionId"].as_str()) {
            ("Runtime.runIfWaitingForDebugger", Some(frame)) => _ = traces.remove(&format!("waiting {frame}")),
            (_, Some(_)) => {}
            ("Fetch.continueRequest", _) => {
                traces.remove(&format!("paused {}", params["requestId"].as_str().unwrap()));
            }
            ("Page.addScriptToEvaluateOnNewDocument", _) => {
                result["identifier"] = self.tick.into();
                traces.insert(format!("script {}", self.tick));
            }
            ("Page.removeScriptToEvaluateOnNewDocument", _) => {
                traces.remove(&format!("script {}", params["identifier"]));
            }
            _ => {
                traces.extend(TRACES.iter().filter(|trace| trace.0 == method).map(|trace| trace.0.to_owned()));
                traces.retain(|left| !TRACES.iter().any(|trace| trace.2 == method && trace.0 == left));
                traces.retain(|left| method != "Fetch.disable" || !left.starts_with("paused"));
            }
        }
    }
}

impl Client {
    fn receive(&mut self, text: &str) {
        let message: Value = serde_json::from_str(text).unwrap();
        if let Some(tick) = message["result"]["tick"].as_i64().or(message["params"]["tick"].as_i64()) {
            assert!(tick >= self.last_tick, "out of Chrome's order: {text}");
            self.last_tick = tick;
        }
        if let Some(id) = message["id"].as_i64() {
            let mark = self.unanswered.remove(&id).expect("a reply that this client is not owed");
            assert!(
                message["error"].is_object() || message["result"]["mark"].as_i64() == mark,
                "another's reply: {text}"
            );
            return;
        }
        let is_live = |session: &str| self.sessions.iter().any(|live| live == session);
        assert!(message["sessionId"].as_str().is_none_or(is_live), "an event outside its session: {text}");
        let session = message["params"]["sessionId"].as_str().unwrap_or_default().to_owned();
        if message["method"] == "Target.attachedToTarget" {
            assert!(self.ever_attached.insert(session.clone()), "a session id was used twice");
            self.sessions.push(session);
        } else if message["method"] == "Target.detachedFromTarget" {
            assert!(is_live(&session), "a session ended twice");
            self.sessions.retain(|live| *live != session);
        }
    }
}

fn pick<T>(items: &[T], which: usize) -> Option<&T> {
    items.get(which.checked_rem(items.len())?)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_request_gets_its_one_reply_in_order_and_nothing_is_left(steps in prop::collection::vec(step(), 20..250)) {
        let mut world = World::new();
        steps.iter().for_each(|step| world.take(step));
        world.settle();
        prop_assert!(world.clients.values().all(|client| client.unanswered.is_empty()));

        // A bystander keeps the tabs attached, so what the others leave must be undone piece by piece.
        let bystander = world.connect(false);
        world.send(bystander, "Target.setAutoAttach", &serde_json::from_str(AUTO_ATTACH).unwrap(), None);
        (0..SEATS).for_each(|seat| world.ask(world.seats[seat], steps.len() % TRACES.len(), seat));
        world.seats.into_iter().for_each(|client| world.disconnect(client));
        world.settle();
        prop_assert_eq!(world.upstream.traces.len(), world.upstream.tabs.len());
        prop_assert!(world.upstream.traces.values().all(BTreeSet::is_empty), "left behind: {:?}", world.upstream.traces);

        world.disconnect(bystander);
        world.settle();
        prop_assert!(world.upstream.traces.is_empty());
        prop_assert_eq!(world.router.browsers[&world.link].held(), 0);
    }
}

#[test]
fn a_lifecycle_event_that_crosses_the_request_for_them_is_heard_once() {
    let mut world = World::new();
    let client = world.seats[0];
    for what in [10, 11, 16] {
        world.ask(client, what, 0);
        world.settle();
    }
    let session = world.clients[&client].sessions.first().cloned();
    world.send(client, "Page.setLifecycleEventsEnabled", &json!({ "enabled": true }), session);
    world.deliver();
    let params = json!({ "frameId": "F", "loaderId": "L", "name": "load" });
    let load = json!({ "tab": world.upstream.tabs[0], "method": "Page.lifecycleEvent", "params": params });
    world.router.link_message(world.link, &json!([load, load]).to_string()).unwrap();
    assert_eq!(world.router.outputs().filter(|output| matches!(output, Output::ToClient(..))).count(), 1);
}
