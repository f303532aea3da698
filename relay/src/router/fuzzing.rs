//! The router under any text from clients and from the extension; `fuzz/` drives it.

use std::collections::{HashMap, VecDeque};

use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Caller, Profiles, Router};
use crate::wire::link::{Introduction, Policy, RawClients, TabInfo};
use crate::wire::{ClientId, Output};

const LINK: u64 = 1;

/// Each line is one message, and its first letter the sender: `r` a raw client, `o` an own one, `e` the extension, and
/// `a` the extension giving this result for the oldest open request. `$S` is the client's latest session.
///
/// Panics if anything goes out that is not JSON, or a client gets more replies than it sent messages.
/// Returns the number of replies.
pub fn exchange(script: &str) -> usize {
    let mut router = Router::new(String::new(), ([127, 0, 0, 1], 1).into(), Profiles::default());
    let tab = TabInfo { tab: 1, target_id: "T".into(), url: "http://localhost/".into(), ..TabInfo::default() };
    let policy = Policy { raw_clients: RawClients::Approved, ..Policy::default() };
    let introduction = Introduction { profile_id: "p".into(), tabs: vec![tab], policy, ..Introduction::default() };
    router.link_connected(LINK, introduction).expect("the first link is taken");
    let [raw, own] = [b'r', b'o'].map(ClientId::from);
    router.client_connected(raw, Caller::default());
    router.client_connected(own, Caller { own: true, ..Caller::default() });

    let (mut open, mut replies) = (VecDeque::new(), 0);
    let mut owed: HashMap<ClientId, usize> = HashMap::new();
    let mut sessions: HashMap<ClientId, String> = HashMap::new();
    for (sender, text) in script.lines().filter_map(|line| line.split_at_checked(1)) {
        match sender {
            "e" => drop(router.link_message(LINK, &format!("[{text}]"))),
            "a" if let Some(id) = open.pop_front() => {
                drop(router.link_message(LINK, &format!(r#"[{{"id":{id},"result":{text}}}]"#)))
            }
            _ => {
                let client = if sender == "o" { own } else { raw };
                *owed.entry(client).or_default() += 1;
                router.client_message(client, &text.replace("$S", sessions.entry(client).or_default()));
            }
        }
        for output in router.outputs() {
            match output {
                Output::ToLink(_, text) => open.extend(parsed(&text)["id"].as_u64()),
                Output::ToClient(client, text) => {
                    let message = parsed(&text);
                    if message.get("id").is_some() {
                        let owed = owed.entry(client).or_default();
                        *owed = owed.checked_sub(1).expect("a reply that was not owed");
                        replies += 1;
                    }
                    sessions.extend(message["result"]["sessionId"].as_str().map(|id| (client, id.to_owned())));
                }
                _ => {}
            }
        }
    }
    // Leaving undoes all that a client has set up.
    [raw, own].into_iter().for_each(|client| router.client_disconnected(client));
    router.link_disconnected(LINK);
    replies
}

/// Null for JSON that a `Value` cannot hold, such as half a surrogate pair.
fn parsed(text: &str) -> Value {
    assert!(serde_json::from_str::<IgnoredAny>(text).is_ok(), "not JSON: {text}");
    serde_json::from_str(text).unwrap_or_default()
}

#[test]
fn the_seeds_are_answered() {
    for seed in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fuzz/seeds/messages")).unwrap() {
        let path = seed.unwrap().path();
        assert!(exchange(&std::fs::read_to_string(&path).unwrap()) > 0, "{path:?}");
    }
}
