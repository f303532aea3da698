//! Input on a page with closed frames. Chrome routes it by position or by focus, so each press is traced first.
//!
//! Such a tab's input goes one event at a time, because a key can move the focus for the next.

use std::collections::VecDeque;

use serde_json::Value;

use super::Browser;
use super::closed_frames::Verdict;
use super::requests::Pending;
use super::state::{Caller, TargetKey};
use crate::gate::documents::text;
use crate::wire::link::TabId;
use crate::wire::{Asker, ClientId, Fault, arguments};

#[derive(Default)]
pub struct Lane {
    waiting: VecDeque<Turn>,
    is_busy: bool,
    /// Presses that have passed and are owed their release, wherever that falls.
    buttons_down: usize,
    keys_down: usize,
}

struct Turn {
    /// Its number among the pending requests.
    id: u64,
    client: ClientId,
    key: TargetKey,
    aim: Aim,
}

#[derive(PartialEq)]
enum Aim {
    /// Moving and scrolling commit to nothing.
    Harmless,
    Points(Vec<[f64; 2]>),
    Focus,
}

impl Lane {
    fn aim_of(&mut self, method: &str, event: &Value) -> Aim {
        let point = |at: &Value| ["x", "y"].map(|axis| at[axis].as_f64().unwrap_or_default());
        let here = || Aim::Points(vec![point(event)]);
        let press = |down: &mut usize, aim| {
            *down += 1;
            aim
        };
        let release = |down: &mut usize, aim| {
            if std::mem::replace(down, down.saturating_sub(1)) > 0 { Aim::Harmless } else { aim }
        };
        match (method.trim_start_matches("Input."), text(&event["type"])) {
            ("dispatchKeyEvent", "keyUp") => release(&mut self.keys_down, Aim::Focus),
            ("dispatchKeyEvent", _) => press(&mut self.keys_down, Aim::Focus),
            ("dispatchMouseEvent" | "emulateTouchFromMouseEvent", kind) => match kind {
                "mouseMoved" | "mouseWheel" => Aim::Harmless,
                "mouseReleased" => release(&mut self.buttons_down, here()),
                _ => press(&mut self.buttons_down, here()),
            },
            ("dispatchTouchEvent", _) => {
                Aim::Points(event["touchPoints"].as_array().into_iter().flatten().take(16).map(point).collect())
            }
            ("dispatchDragEvent", "dragEnter" | "dragOver" | "dragCancel") | ("cancelDragging", _) => Aim::Harmless,
            _ if event.get("x").is_some() && method != "Input.insertText" && !method.starts_with("Input.ime") => here(),
            _ => Aim::Focus,
        }
    }
}

impl Browser {
    pub(super) fn send_input(&mut self, asker: Asker, caller: Caller, key: TargetKey, method: &str, params: &str) {
        let Some(tab) = self.tab_of(key) else { return self.out.fail(asker, &Fault::no_session()) };
        let (id, is_busy) = (tab.info.tab, tab.input.is_busy);
        let is_plain = !is_busy && tab.root.is_none_or(|root| self.closed_frames(caller.client, root).is_empty());
        let aim =
            self.lane(id).filter(|_| !is_plain).map(|lane| lane.aim_of(method, &arguments(params).unwrap_or_default()));
        let Some(aim) = aim.filter(|aim| is_busy || *aim != Aim::Harmless) else {
            return self.send(key, method, params, Pending::of(asker));
        };
        let (method, text) = (method.to_owned(), params.to_owned());
        let pending = Pending::of(asker).bound_to(key).weighing(params.len()).then(move |browser, asker, _| {
            // The page may have gone to another site meanwhile.
            match browser.check_passage(caller, key, &method, &text) {
                Ok(()) => browser.send(
                    key,
                    &method,
                    &text,
                    Pending::of(asker).noting(move |browser, _| browser.next_input(id)),
                ),
                Err(fault) => {
                    browser.out.fail(asker, &fault);
                    browser.clear_lane(id, &fault);
                }
            }
        });
        let turn = Turn { id: self.register(pending), client: caller.client, key, aim };
        self.tabs.entry(id).and_modify(|tab| tab.input.waiting.push_back(turn));
        if !is_busy {
            self.next_input(id);
        }
    }

    fn lane(&mut self, tab: TabId) -> Option<&mut Lane> {
        self.tabs.get_mut(&tab).map(|tab| &mut tab.input)
    }

    fn next_input(&mut self, tab: TabId) {
        let Turn { id, client, key, aim } = loop {
            let Some(lane) = self.lane(tab) else { return };
            let turn = lane.waiting.pop_front();
            lane.is_busy = turn.is_some();
            match turn {
                None => return,
                Some(turn) if self.is_awaited(turn.id) => break turn,
                Some(_) => {}
            }
        };
        let done: Verdict = Box::new(move |browser, verdict| match verdict {
            Ok(()) if browser.is_awaited(id) => browser.settle(id, Ok("{}")),
            Ok(()) => browser.next_input(tab),
            Err(fault) => {
                browser.settle(id, Err(fault.clone()));
                browser.clear_lane(tab, &fault);
            }
        });
        match (aim, self.tabs.get(&tab).and_then(|tab| tab.root)) {
            (Aim::Points(points), _) => self.check_points(client, key, points, done),
            (Aim::Focus, Some(root)) => self.check_focus(client, root, done),
            _ => done(self, Ok(())),
        }
    }

    fn check_points(&mut self, client: ClientId, key: TargetKey, mut points: Vec<[f64; 2]>, done: Verdict) {
        let Some(point) = points.pop() else { return done(self, Ok(())) };
        let go_on: Verdict = Box::new(move |browser, verdict| match verdict {
            Ok(()) => browser.check_points(client, key, points, done),
            refused => done(browser, refused),
        });
        self.check_point(client, key, point, go_on);
    }

    /// What followed a refused event was meant to build on it.
    fn clear_lane(&mut self, tab: TabId, fault: &Fault) {
        for turn in self.lane(tab).map(std::mem::take).unwrap_or_default().waiting {
            self.settle(turn.id, Err(fault.clone()));
        }
    }
}
