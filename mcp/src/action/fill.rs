//! Brings a field of any kind to a value, and says what it holds then.

use keyboard_types::NamedKey;
use serde::Deserialize;
use serde_json::{Value, json};

use super::typing::TextField;
use super::{Action, Attempt, Chord, Click, Element, Target, key_listeners};
use crate::error::{Code, Result};

const MAX_TEXT_BYTES: usize = 1 << 20;
const MOST_STEPS: usize = 1000;

#[derive(Deserialize)]
pub(super) struct Plan {
    id: Value,
    label: String,
    pub how: How,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum How {
    Text(TextField),
    Toggle {
        wanted: bool,
        is_done: bool,
    },
    /// A native control, which `key` takes the last step to its value.
    Set {
        key: Option<String>,
    },
    Pick {
        is_open: bool,
    },
    Stepper,
}

#[derive(Clone)]
pub(super) struct Field {
    pub element: Element,
    pub label: String,
    /// Known early where the page has been typed into before.
    pub keys_are_heard: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reading {
    shown: String,
    number: Option<f64>,
    is_checked: bool,
    is_set: bool,
}

impl Action<'_> {
    /// Says one line about the field. Returns whether it holds all of `text`.
    pub async fn fill(&self, target: &Target, text: &str, replace: bool) -> Result<bool> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(Code::TooLarge.error("The text is longer than 1 MiB. Type it in parts with clearFirst false."));
        }
        let (field, how) = self.plan(target, json!({ "text": text, "replace": replace })).await?;
        self.carry_out(&field, how, text, replace).await
    }

    /// What a click on a drop-down select or one of its options comes to.
    pub(super) async fn use_menu(&self, select: &Element, index: Option<usize>, label: &str) -> Result<()> {
        let Some(index) = index else {
            return Err(Code::NotActionable
                .error(format!("{label} opens a menu outside the page. Use type with the option's text.")));
        };
        let (field, how) = self.plan(&select.clone().into(), json!({ "text": "", "index": index })).await?;
        Box::pin(self.carry_out(&field, how, "", true)).await.map(drop)
    }

    pub(super) async fn plan(&self, target: &Target, filling: Value) -> Result<(Field, How)> {
        let plan = |element: Element| {
            let filling = filling.clone();
            async move {
                let (frame, planning) = (&element.frame, element.call("planFill", filling));
                self.watch(frame).await;
                // In this order, since a field may gain its listeners with the focus.
                let (plan, keys_are_heard) = tokio::join!(biased; planning, key_listeners::anywhere_again(frame));
                Ok(match plan? {
                    Attempt::Ready(Plan { id, label, how }) => {
                        Attempt::Ready((Field { element: element.sibling(id), label, keys_are_heard }, how))
                    }
                    Attempt::Wait(reason) => Attempt::Wait(reason),
                })
            }
        };
        target.when_ready(self.call, plan).await
    }

    async fn carry_out(&self, field: &Field, how: How, text: &str, replace: bool) -> Result<bool> {
        self.changed_something();
        self.say(format!("Filled {}, which could not be read back.", field.label));
        let filled = match how {
            How::Text(text_field) => self.type_text(field, text_field, text, replace).await,
            How::Toggle { wanted, is_done } => self.toggle(field, wanted, is_done).await.map(|()| true),
            How::Set { key } => self.set(field, key).await.map(|()| true),
            How::Pick { is_open } => self.pick(field, is_open, text).await.map(|()| true),
            How::Stepper => self.step_to(field, text.trim().parse().unwrap_or_default()).await,
        };
        filled.inspect_err(|_| self.retract())
    }

    /// None if the field, or the whole page, has gone.
    async fn read_back(&self, field: &Field, choice: Option<&Value>) -> Result<Option<Reading>> {
        self.settle().await?;
        let args = choice.map_or_else(|| json!({}), |choice| json!({ "choice": choice }));
        Ok(self.unless_leaving(&field.element.frame, field.element.call("readField", args)).await?.flatten())
    }

    async fn click_quietly(&self, element: Element) -> Result<()> {
        self.click(&element.into(), &Click::default()).await?;
        self.retract();
        Ok(())
    }

    async fn toggle(&self, field: &Field, wanted: bool, is_done: bool) -> Result<()> {
        let (label, state) = (&field.label, if wanted { "checked" } else { "unchecked" });
        if is_done {
            self.begin();
            self.amend(format!("{label} was {state} already."));
            return Ok(());
        }
        self.click_quietly(field.element.clone()).await?;
        match self.read_back(field, None).await? {
            Some(reading) if reading.is_checked != wanted => {
                return Err(Code::NotActionable
                    .error(format!("{label} was clicked but is not {state}. Take a snapshot to see why.")));
            }
            Some(_) => self.amend(format!("{label} is {state}.")),
            None => {}
        }
        Ok(())
    }

    async fn set(&self, field: &Field, key: Option<String>) -> Result<()> {
        let frame = &field.element.frame;
        self.begin();
        if let Some(key) = key {
            self.await_focus(frame).await?;
            self.press(&key.parse()?).await?;
        }
        self.unless_leaving(frame, frame.call::<()>("finishSetting", ())).await?;
        self.report(field, self.read_back(field, None).await?)
    }

    fn report(&self, field: &Field, reading: Option<Reading>) -> Result<()> {
        let Some(Reading { shown, is_set, .. }) = reading else { return Ok(()) };
        let line = format!("{} holds {shown}", field.label);
        if !is_set {
            return Err(Code::NotActionable.error(format!("{line}: the page did not keep the value given.")));
        }
        self.amend(line + ".");
        Ok(())
    }

    async fn pick(&self, field: &Field, is_open: bool, text: &str) -> Result<()> {
        if !is_open {
            self.click_quietly(field.element.clone()).await?;
            self.settle().await?;
        }
        let args = json!({ "text": text, "label": field.label, "exactly": false });
        let find = |widget: Element| {
            let args = args.clone();
            async move { widget.call("findChoice", args).await }
        };
        match Target::from(field.element.clone()).when_ready(self.call, find).await {
            Ok(choice) => self.choose(field, choice).await,
            Err(error) => {
                if !is_open {
                    self.press(&Chord::named(NamedKey::Escape)).await?;
                }
                Err(error)
            }
        }
    }

    pub(super) async fn choose(&self, field: &Field, choice: Value) -> Result<()> {
        self.click_quietly(field.element.sibling(choice.clone())).await?;
        self.report(field, self.read_back(field, Some(&choice)).await?)
    }

    /// Walks a custom slider with the arrow keys, until it is there or has passed the value or its end.
    async fn step_to(&self, field: &Field, wanted: f64) -> Result<bool> {
        self.begin();
        self.await_focus(&field.element.frame).await?;
        let read = || async {
            Ok(field.element.call::<Option<Reading>>("readField", json!({})).await?.and_then(|reading| reading.number))
        };
        let mut value = read().await?;
        let is_upward = value < Some(wanted);
        for _ in 0..MOST_STEPS {
            if value.is_none_or(|value| value == wanted || (value < wanted) != is_upward) {
                break;
            }
            self.press(&Chord::named(if is_upward { NamedKey::ArrowUp } else { NamedKey::ArrowDown })).await?;
            let mut next = read().await?;
            if next == value {
                self.settle().await?;
                next = read().await?;
            }
            if std::mem::replace(&mut value, next) == next {
                break;
            }
        }
        let Some(Reading { shown, number, .. }) = self.read_back(field, None).await? else { return Ok(true) };
        let is_exact = number == Some(wanted);
        self.amend(format!("{} holds {shown}{}.", field.label, if is_exact { "" } else { ", not the value given" }));
        Ok(is_exact)
    }
}
