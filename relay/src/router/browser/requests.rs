//! Every request that is in flight upstream, and what happens when it is answered.

use std::time::Duration;

use super::Browser;
use super::state::TargetKey;
use crate::MAX_MESSAGE_BYTES;
use crate::wire::link::{Call, TabCommand};
use crate::wire::{Asker, ClientId, Code, Fault, FileJob, Output};

const MAX_REQUESTS_IN_FLIGHT: usize = 100_000;
const MAX_BYTES_IN_FLIGHT: usize = 2 * MAX_MESSAGE_BYTES;

type Finish = Box<dyn FnOnce(&mut Browser, Asker, &str) + Send>;
type Note = Box<dyn FnOnce(&mut Browser, Result<&str, &Fault>) + Send>;

#[derive(Default)]
pub struct Pending {
    target: Option<TargetKey>,
    asker: Option<Asker>,
    finish: Option<Finish>,
    note: Option<Note>,
    is_setup: bool,
    is_judged: bool,
    outlives_crash: bool,
    bytes: usize,
}

impl Pending {
    /// The answer goes to `asker` as it comes.
    pub fn of(asker: Asker) -> Self {
        Self { asker: Some(asker), ..Self::default() }
    }

    /// On success, `finish` replies in its place.
    pub fn then(self, finish: impl FnOnce(&mut Browser, Asker, &str) + Send + 'static) -> Self {
        Self { finish: Some(Box::new(finish)), ..self }
    }

    /// Bookkeeping that runs before the reply, whatever the outcome, and also if the client has left.
    pub fn noting(self, note: impl FnOnce(&mut Browser, Result<&str, &Fault>) + Send + 'static) -> Self {
        Self { note: Some(Box::new(note)), ..self }
    }

    /// Chrome queues such a command while the renderer is crashed or shows a dialog. The client is then told
    /// at once that it is accepted, or it would never get as far as navigating or answering.
    pub fn setup(self) -> Self {
        Self { is_setup: true, ..self }
    }

    /// The result is withheld if the page has gone to a site that is not allowed meanwhile.
    pub fn judged(self, is_judged: bool) -> Self {
        Self { is_judged, ..self }
    }

    /// Chrome answers it with or without a renderer.
    pub fn outliving_crash(self, outlives_crash: bool) -> Self {
        Self { outlives_crash, ..self }
    }

    /// It counts with so many bytes against its client's limit.
    pub fn weighing(self, bytes: usize) -> Self {
        Self { bytes, ..self }
    }

    /// It fails when that target goes.
    pub fn bound_to(self, target: TargetKey) -> Self {
        Self { target: Some(target), ..self }
    }

    pub fn is_of(&self, client: ClientId) -> bool {
        self.asker.as_ref().is_some_and(|asker| asker.address.client == client)
    }

    pub fn is_for(&self, target: TargetKey) -> bool {
        self.target == Some(target)
    }
}

impl Browser {
    pub(super) fn check_room(&self, client: ClientId, bytes: usize) -> Result<(), Fault> {
        match self.members.get(&client) {
            Some(member)
                if member.requests_in_flight >= MAX_REQUESTS_IN_FLIGHT
                    || member.bytes_in_flight + bytes > MAX_BYTES_IN_FLIGHT =>
            {
                Err(Code::TooLarge.fault(format!(
                    "A client may have {MAX_REQUESTS_IN_FLIGHT} commands or {} MiB in flight. Wait for replies first.",
                    MAX_BYTES_IN_FLIGHT >> 20
                )))
            }
            _ => Ok(()),
        }
    }

    /// Sends a CDP command to a target.
    pub(super) fn send(&mut self, key: TargetKey, method: &str, params: &str, pending: Pending) {
        let is_setup = pending.is_setup;
        let id = self.register(pending.bound_to(key).weighing(params.len()));
        let Some(target) = self.targets.get(&key) else { return self.settle(id, Err(Fault::no_session())) };
        let session_id = target.child.as_ref().map(|child| child.chrome_session.as_str());
        self.out.push(Output::ToLink(self.link, TabCommand { tab: target.tab, session_id, method, params }.text(id)));
        if is_setup && self.is_blocked(key) {
            self.accept_early(id);
        }
    }

    /// Sends a command whose outcome is of no interest.
    pub(super) fn tell(&mut self, target: TargetKey, method: &str, params: &str) {
        self.send(target, method, params, Pending::default());
    }

    pub(super) fn call(&mut self, call: &Call, pending: Pending) {
        let id = self.register(pending);
        self.out.push(Output::ToLink(self.link, call.text(id)));
    }

    pub(super) fn start_job(&mut self, job: FileJob, pending: Pending) {
        let id = self.register(pending);
        self.out.push(Output::Files(self.link, id, job));
    }

    pub(super) fn after(&mut self, time: Duration, work: impl FnOnce(&mut Self) + Send + 'static) {
        let id = self.register(Pending::default().noting(|browser, _| work(browser)));
        self.out.push(Output::Timer(self.link, id, time));
    }

    /// Keeps a client's command until the returned number is settled. With a success it is run anew.
    pub(super) fn set_aside(&mut self, pending: Pending, method: &str, params: &str) -> u64 {
        let (method, text) = (method.to_owned(), params.to_owned());
        let pending = pending.then(move |browser, asker, _| browser.command(asker, &method, &text));
        self.register(pending.weighing(params.len()))
    }

    pub fn settle(&mut self, id: u64, mut outcome: Result<&str, Fault>) {
        let Some(mut pending) = self.pending.remove(&id) else { return };
        if let Some(note) = pending.note.take() {
            note(self, outcome.as_ref().copied());
        }
        let Some(asker) = pending.asker else { return };
        self.uncount(&asker, pending.bytes);
        if pending.is_judged
            && !matches!(outcome, Ok("{}") | Err(_))
            && let Some(target) = pending.target.and_then(|key| self.targets.get(&key))
            && let Some(member) = self.members.get(&asker.address.client)
        {
            outcome = member.gate.check(&target.documents.site).and(outcome);
        }
        self.conclude(asker, pending.finish, outcome);
    }

    pub(super) fn fail_requests(&mut self, is_lost: impl Fn(&Pending) -> bool, fault: &Fault) {
        for id in self.requests_where(is_lost) {
            self.settle(id, Err(fault.clone()));
        }
    }

    /// The renderer has crashed: what it had yet to answer, it never will.
    pub(super) fn fail_work_of(&mut self, target: TargetKey, fault: &Fault) {
        self.fail_requests(
            |pending| pending.is_for(target) && pending.asker.is_some() && !pending.outlives_crash,
            fault,
        );
    }

    pub(super) fn accept_setup_of(&mut self, target: TargetKey) {
        for id in self.requests_where(|pending| pending.is_for(target) && pending.is_setup) {
            self.accept_early(id);
        }
    }

    pub(super) fn drop_requests_of(&mut self, client: ClientId) {
        self.pending.retain(|_, pending| {
            pending.asker.take_if(|asker| asker.address.client == client);
            pending.asker.is_some() || pending.note.is_some()
        });
    }

    fn is_blocked(&self, key: TargetKey) -> bool {
        self.targets.get(&key).is_some_and(|target| target.crashed)
            || self.tab_of(key).is_some_and(|tab| tab.dialog.is_some())
    }

    fn accept_early(&mut self, id: u64) {
        let Some(pending) = self.pending.get_mut(&id) else { return };
        let (Some(asker), finish, bytes) = (pending.asker.take(), pending.finish.take(), pending.bytes) else { return };
        self.uncount(&asker, bytes);
        self.conclude(asker, finish, Ok("{}"));
    }

    fn conclude(&mut self, asker: Asker, finish: Option<Finish>, outcome: Result<&str, Fault>) {
        match (outcome, finish) {
            (Ok(result), Some(finish)) => finish(self, asker, result),
            (Ok(result), None) => self.out.reply(asker, result),
            (Err(fault), _) => self.out.fail(asker, &fault),
        }
    }

    pub(super) fn is_awaited(&self, id: u64) -> bool {
        self.pending.get(&id).is_some_and(|pending| pending.asker.is_some())
    }

    pub(super) fn register(&mut self, pending: Pending) -> u64 {
        let id = self.next_number();
        if let Some(member) = pending.asker.as_ref().and_then(|asker| self.members.get_mut(&asker.address.client)) {
            member.requests_in_flight += 1;
            member.bytes_in_flight += pending.bytes;
        }
        if pending.asker.is_some() || pending.note.is_some() {
            self.pending.insert(id, pending);
        }
        id
    }

    fn uncount(&mut self, asker: &Asker, bytes: usize) {
        if let Some(member) = self.members.get_mut(&asker.address.client) {
            member.requests_in_flight -= 1;
            member.bytes_in_flight -= bytes;
        }
    }

    fn requests_where(&self, matches: impl Fn(&Pending) -> bool) -> Vec<u64> {
        self.pending.iter().filter(|(_, pending)| matches(pending)).map(|(id, _)| *id).collect()
    }
}
