//! The frame around every action: it notes how the page stood, runs the input, and words the reply.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::settle::Causes;
use super::{Rigging, arrival};
use crate::agent::{Call, Reply};
use crate::error::{Code, Lapse, Result, ToolError};
use crate::page::{Frame, Navigation, Notice, Page, State};
use crate::snapshot;
use crate::text::short_url;

/// How long the page's own handlers may take over one piece of input.
const INPUT_PATIENCE: Duration = Duration::from_secs(8);
const CLOSING_PATIENCE: Duration = Duration::from_secs(2);
const MOST_NOTICES: usize = 10;

pub struct Action<'a> {
    pub call: &'a Call,
    pub page: Arc<Page>,
    /// The main frame's document and URL before the first input.
    origin: Mutex<(String, String)>,
    lines: Mutex<Vec<String>>,
    pub(super) causes: Mutex<Causes>,
    pub(super) rigging: Mutex<Rigging>,
}

impl<'a> Action<'a> {
    pub fn new(call: &'a Call) -> Result<Self> {
        let page = call.page()?;
        Ok(Self {
            call,
            rigging: Mutex::new(Rigging::take_from(&page)),
            page,
            origin: Mutex::default(),
            lines: Mutex::default(),
            causes: Mutex::default(),
        })
    }

    /// Call before each piece of input. What the page does from the first on is put down to this action.
    pub fn begin(&self) {
        self.call.commit();
        self.call.allow(INPUT_PATIENCE);
        self.call.waiting_for("the page to handle the input");
        let mut causes = self.causes.lock();
        if !causes.has_begun() {
            let main = self.page.main_frame();
            *self.origin.lock() = (main.document_id(), main.url());
            self.page.update(|state| {
                state.notices.forget_background();
                state.requests.acting = true;
                state.requests.awaits_message = false;
            });
        }
        causes.note_input(self.page.read(|state| state.requests.serial));
    }

    pub fn hold_file_chooser(&self) {
        self.rigging.lock().hold_file_chooser(&self.page);
    }

    /// Adds a line to the reply. A line said before the input is sent survives a dialog that the input opens.
    pub fn say(&self, line: impl Into<String>) {
        self.lines.lock().push(line.into());
    }

    /// Replaces the last line, now that more is known.
    pub fn amend(&self, line: impl Into<String>) {
        self.retract();
        self.say(line);
    }

    pub fn retract(&self) {
        self.lines.lock().pop();
    }

    pub fn said(&self) -> Vec<String> {
        self.lines.lock().clone()
    }

    /// Whether the main frame has left the document that the action began in, or is about to.
    pub(super) fn is_leaving(&self, state: &State) -> bool {
        let origin = &self.origin.lock().0;
        state.frames.main().is_some_and(|main| {
            main.navigation != Navigation::None || (!origin.is_empty() && main.loader_id != *origin)
        })
    }

    pub fn has_left(&self) -> bool {
        self.causes.lock().has_begun() && self.page.read(|state| self.is_leaving(state))
    }

    /// Gets a frame ready for input that has no target to do so.
    pub async fn prepare(&self, frame: &Frame) -> Result<()> {
        self.watch(frame).await;
        frame.call("beginAction", json!({ "viewer": &*self.page.viewer })).await
    }

    /// None if the frame's document goes, or starts to: Chrome then holds commands back until the next one is there.
    pub async fn unless_leaving<T>(&self, frame: &Frame, step: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let is_held = |state: &State| {
            let has_started =
                |id: &str| state.frames.get(id).is_none_or(|frame| frame.navigation == Navigation::Started);
            (has_started(&frame.id) || has_started(&self.page.target_id)).then_some(())
        };
        let origin = self.origin.lock().0.clone();
        let has_left = || !origin.is_empty() && self.page.main_frame().document_id() != origin;
        if has_left() {
            return Ok(None);
        }
        tokio::select! {
            biased;
            result = step => match result {
                Err(error) if error.is_document_gone() || (error.lapse.is_none() && has_left()) => Ok(None),
                result => result.map(Some),
            },
            held = self.page.until(is_held) => held.map(|()| None),
        }
    }

    /// Runs `input`, waits for its consequences and reports them.
    pub async fn perform(&self, input: impl Future<Output = Result<()>>) -> Result<Reply> {
        let run = async {
            input.await?;
            self.outcome().await
        };
        let opened = self.page.until(|state| state.dialog.clone().filter(|_| self.call.is_committed()));
        let outcome = tokio::select! {
            biased;
            outcome = run => outcome,
            Ok(dialog) = opened => Ok(Some(dialog.announcement())),
        };
        let outcome = match outcome {
            Err(error) if self.call.is_committed() && self.comes_of_closing(&error).await => {
                Some("The page closed.".to_owned())
            }
            outcome => outcome?,
        };
        let notices = self.notices();
        let nothing = (outcome.is_none() && notices.is_empty() && !self.causes.lock().is_self_evident)
            .then(|| "Nothing changed.".to_owned());
        let lines: Vec<_> = self.said().into_iter().chain(notices).chain(outcome).chain(nothing).collect();
        Ok(Reply::text(lines.join("\n")))
    }

    /// The lines said so far tell of a change, so the reply needs no "Nothing changed".
    pub fn changed_something(&self) {
        self.causes.lock().is_self_evident = true;
    }

    /// The page has been drawn since the last input, so it needs no further frame to react in.
    pub fn painted(&self) {
        self.causes.lock().has_painted = true;
    }

    async fn comes_of_closing(&self, error: &ToolError) -> bool {
        if error.lapse != Some(Lapse::Link) {
            if error.code != Code::PageClosed {
                return false;
            }
            // A command that was cut off can fail before the session ends. A crash has the same code.
            let _ = timeout(CLOSING_PATIENCE, self.page.until(|state| state.crashed.then_some(()))).await;
        }
        let name = self.call.page_name();
        let found = self
            .call
            .agent
            .browser
            .ask_relay::<Value>("Relay.openPage", json!({ "name": name, "create": false }))
            .await;
        found.is_err_and(|error| matches!(error.code, Code::PageClosed | Code::NotFound))
    }

    async fn outcome(&self) -> Result<Option<String>> {
        self.settle().await?;
        let mut lines = Vec::new();
        loop {
            if self.has_left() {
                let origin = self.origin.lock().0.clone();
                if let Some(arrived) = arrival::after_action(self.call, &self.page, &origin).await? {
                    return Ok(Some(arrived));
                }
            }
            let frame = self.causes.lock().last_frame().filter(|frame| frame.read(|_| ()).is_ok());
            let frame = frame.unwrap_or_else(|| self.page.main_frame());
            if let Some(changes) = self.unless_leaving(&frame, self.changes(&frame)).await? {
                lines.extend(changes);
                if lines.is_empty() && self.has_left() {
                    continue;
                }
                break;
            }
            if !self.has_left() && !self.causes.lock().forget_frame(&frame) {
                break;
            }
        }
        let url = self.page.main_frame().read(|main| main.url.clone())?;
        if url != self.origin.lock().1 {
            lines.insert(0, format!("Now at {}", short_url(&url)));
            let remarks = self.unless_leaving(&self.page.main_frame(), crate::tools::remarks(self.call)).await?;
            lines.splice(1..1, remarks.unwrap_or_default());
        }
        lines.extend(self.unfinished());
        Ok((!lines.is_empty()).then(|| lines.join("\n")))
    }

    async fn changes(&self, frame: &Frame) -> Result<Option<String>> {
        let look = || async {
            let glimpse = self.causes.lock().take_glimpse(frame);
            let first = match glimpse {
                Some(changes) => changes,
                None => frame.call("endAction", json!({ "viewer": &*self.page.viewer })).await?,
            };
            snapshot::changes(&self.page, frame, first).await
        };
        let changes = look().await?;
        if changes.is_some() || self.causes.lock().has_painted {
            return Ok(changes);
        }
        // Before it says that nothing changed, the page gets a frame for the tasks that no probe can see.
        frame.call::<()>("nextTurn", ()).await?;
        self.settle_again().await?;
        look().await
    }

    fn notices(&self) -> Vec<String> {
        let causes = self.causes.lock();
        let is_ours = |notice: &Notice| match notice {
            Notice::FailedRequest { serial, is_routine, .. } => causes.includes(*serial, *is_routine),
            _ => true,
        };
        notice_lines(&self.page, is_ours)
    }
}

/// Takes the page's notices and words those that `is_wanted` picks.
pub(super) fn notice_lines(page: &Page, is_wanted: impl Fn(&Notice) -> bool) -> Vec<String> {
    let notices = page.update(|state| state.notices.take());
    let mut lines: Vec<_> = notices.iter().filter(|notice| is_wanted(notice)).filter_map(Notice::line).collect();
    lines.dedup();
    if lines.len() > MOST_NOTICES {
        let more = lines.split_off(MOST_NOTICES).len();
        lines.push(format!("And {more} more; see console and network."));
    }
    lines
}

impl Drop for Action<'_> {
    fn drop(&mut self) {
        self.page.update(|state| state.requests.acting = false);
        std::mem::take(self.rigging.get_mut()).leave_on(&self.page);
    }
}
