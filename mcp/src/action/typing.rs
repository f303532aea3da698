//! Types text: in one piece where the field takes it plainly, key by key where it has rules of its own.

use std::time::Duration;

use keyboard_types::NamedKey;
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::fill::{Field, How};
use super::{Action, Attempt, Chord, Element, key_listeners, pause};
use crate::error::{Code, Result};
use crate::page::Frame;

/// Longer text goes in one piece even where keys are listened to, as a paste would.
const MOST_KEYS: usize = 300;
const FOCUS_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextField {
    is_rich: bool,
    is_secret: bool,
    before: String,
    /// The text is longer than the field takes, so it may be meant to run on into the next box.
    overflows: bool,
    /// It is a combobox, whose value may have to be picked from its list.
    suggests: bool,
    /// Looking for any key listener at all costs less than pressing keys would.
    is_quick_to_survey: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Typed {
    r#match: Match,
    is_empty: bool,
    line: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Match {
    Exact,
    Formatted,
    Padded,
    Different,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Focus {
    frame: Option<usize>,
    pub label: Option<String>,
    #[serde(default)]
    pub is_secret: bool,
}

impl Action<'_> {
    pub(super) async fn type_text(&self, field: &Field, state: TextField, text: &str, replace: bool) -> Result<bool> {
        if state.is_secret {
            self.call.agent.memory.secrets.remember(text);
        }
        let text = &text.replace("\r\n", "\n");
        let kept = if replace { "" } else { &state.before };
        let expected = format!("{kept}{text}");
        let can_use_keys = text.chars().count() <= MOST_KEYS;
        self.await_focus(&field.element.frame).await?;
        self.begin();
        if replace && !state.before.is_empty() && (state.is_rich || text.is_empty()) {
            self.clear(field).await?;
        }
        let was_plain = if state.is_rich && text.contains('\n') {
            self.type_lines(field, text).await.map(|()| false)?
        } else if state.overflows && can_use_keys {
            self.type_by_key(field, text, replace).await.map(|()| false)?
        } else {
            self.type_swiftly(field, &state, kept, text, replace).await?
        };
        let mut typed = self.read_typed(field, &expected).await?;
        if was_plain && replace && can_use_keys && typed.as_ref().is_some_and(|typed| typed.r#match >= Match::Padded) {
            // A mask that took the first key plainly may still want the others one at a time.
            self.call.restart_clock();
            if let (field, How::Text(_)) =
                self.plan(&field.element.clone().into(), json!({ "text": text, "replace": true })).await?
            {
                self.clear(&field).await?;
                self.type_by_key(&field, text, true).await?;
                typed = self.read_typed(&field, &expected).await?;
            }
        }
        let Some(typed) = typed else { return Ok(true) };
        if typed.r#match == Match::Different && typed.is_empty {
            return Err(Code::NotActionable.error(format!("{} Check what kind of value it takes.", typed.line)));
        }
        self.amend(typed.line);
        if state.suggests && !text.is_empty() {
            let find = field.element.call("findChoice", json!({ "text": text, "label": "", "exactly": true }));
            if let Ok(Some(Attempt::Ready(choice))) = self.unless_leaving(&field.element.frame, find).await {
                self.call.restart_clock();
                self.choose(field, choice).await?;
            }
        }
        Ok(typed.r#match != Match::Different)
    }

    /// By keys, so that an editor's or a mask's own model follows.
    async fn clear(&self, field: &Field) -> Result<()> {
        for chord in [Chord::select_all(), Chord::named(NamedKey::Backspace)] {
            self.press(&chord).await?;
            field.element.call::<bool>("afterKey", json!({ "replace": false })).await?;
        }
        Ok(())
    }

    /// Sends no more keys than anyone listens to: for most, the first and the last are enough. Returns whether it took
    /// that short way.
    async fn type_swiftly(
        &self,
        field: &Field,
        state: &TextField,
        kept: &str,
        text: &str,
        replace: bool,
    ) -> Result<bool> {
        let mut characters = text.chars();
        let Some(first) = characters.next() else { return Ok(false) };
        let frame = &field.element.frame;
        let is_heard = match (state.is_quick_to_survey, field.keys_are_heard) {
            (true, Some(is_heard)) => is_heard,
            (true, None) => key_listeners::anywhere(frame).await,
            (false, _) => {
                key_listeners::forget(frame);
                true
            }
        };
        if !is_heard {
            return self.insert(text).await.map(|()| true);
        }
        let first_key = async {
            self.type_one(first).await?;
            let check = frame.call::<bool>("tookPlainly", json!({ "expected": format!("{kept}{first}") }));
            self.unless_leaving(frame, check).await
        };
        let (took_plainly, listens) = tokio::join!(first_key, key_listeners::on_focused_field(frame));
        let Some(took_plainly) = took_plainly? else { return Ok(false) };
        // An editor listens to every key for its shortcuts, not for the text.
        let wants_keys = !took_plainly || (listens.unwrap_or(false) && !state.is_rich);
        if wants_keys && text.chars().count() <= MOST_KEYS {
            return self.type_by_key(field, characters.as_str(), replace).await.map(|()| false);
        }
        if let Some(last) = characters.next_back() {
            let middle = (!characters.as_str().is_empty()).then(|| self.insert(characters.as_str()));
            let last = self.type_one(last);
            if let Some(middle) = middle {
                middle.await?;
            }
            last.await?;
        }
        Ok(true)
    }

    /// Editors each make something else of an inserted line feed, but agree on the key.
    async fn type_lines(&self, field: &Field, text: &str) -> Result<()> {
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.press(&Chord::line_break()).await?;
                field.element.call::<bool>("afterKey", json!({ "replace": false })).await?;
            }
            if !line.is_empty() {
                self.insert(line).await?;
                field.element.call::<bool>("afterKey", json!({ "replace": false })).await?;
            }
        }
        Ok(())
    }

    async fn type_by_key(&self, field: &Field, text: &str, replace: bool) -> Result<()> {
        let frame = &field.element.frame;
        for character in text.chars() {
            // Once no field has the focus, letters would be taken for the page's shortcuts.
            if self.unless_leaving(frame, frame.call("afterKey", json!({ "replace": replace }))).await? != Some(true) {
                break;
            }
            self.type_one(character).await?;
        }
        Ok(())
    }

    fn type_one(&self, character: char) -> impl Future<Output = Result<()>> + use<> {
        use futures_util::future::Either;
        match Chord::typing(character) {
            Some(key) => Either::Left(self.press(&key)),
            None => Either::Right(self.insert(&character.to_string())),
        }
    }

    async fn read_typed(&self, field: &Field, expected: &str) -> Result<Option<Typed>> {
        let Element { frame, id } = &field.element;
        let args = json!({ "target": id, "expected": expected });
        // Read at once in the hope that there is nothing to wait for.
        let read = || self.unless_leaving(frame, self.check(frame, "readTyped", args.clone()));
        let early = read().await?;
        self.settle().await?;
        Ok(if self.has_waited() { read().await? } else { early }.flatten())
    }

    /// The frame that keys go to, and what has the focus in it.
    pub async fn focus(&self) -> Result<(Frame, Focus)> {
        let mut frame = self.page.main_frame();
        loop {
            let focus: Focus = frame.call("whereIsFocus", ()).await?;
            match focus.frame {
                Some(held) if let Some(child) = frame.child_frame(held).await? => frame = child,
                _ => return Ok((frame, focus)),
            }
        }
    }

    /// The browser learns late that the focus has moved to another process, and would send keys to the old one.
    pub async fn await_focus(&self, frame: &Frame) -> Result<()> {
        let patience = Instant::now() + FOCUS_PATIENCE;
        while !frame.is_main() && self.focus().await?.0 != *frame {
            if !pause(&self.page.main_frame(), patience).await? {
                return Err(
                    Code::NotActionable.error("The field's frame does not take the focus. Click the field first.")
                );
            }
        }
        Ok(())
    }
}
