//! A click that the page has confirmed.

use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::pointer::{Aim, mouse_event};
use super::{Action, Button, Modifier, Point, Purpose, Spot};
use crate::error::{Code, Result};
use crate::page::Frame;

#[derive(Default)]
pub struct Click<'a> {
    pub button: Button,
    /// Clicks after the first: 1 makes a double click.
    pub repeats: u8,
    pub modifiers: &'a [Modifier],
}

/// What `guard.ts` saw of a press.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Hit,
    Missed,
    Unseen,
}

impl Click<'_> {
    fn events(&self, at: Point) -> Vec<Value> {
        let mut events = vec![mouse_event("mouseMoved", at, None)];
        for count in 1..=self.repeats + 1 {
            for kind in ["mousePressed", "mouseReleased"] {
                let mut event = mouse_event(kind, at, Some(self.button));
                event["clickCount"] = count.into();
                events.push(event);
            }
        }
        events.iter_mut().for_each(|event| event["modifiers"] = Modifier::bits(self.modifiers).into());
        events
    }

    fn verb(&self) -> &'static str {
        match (self.button, self.repeats) {
            (Button::Right, _) => "Right-clicked",
            (Button::Middle, _) => "Middle-clicked",
            (Button::Left, 1) => "Double-clicked",
            (Button::Left, _) => "Clicked",
        }
    }
}

impl Action<'_> {
    /// Says what it clicked.
    pub async fn click(&self, spot: &Spot, click: &Click<'_>) -> Result<()> {
        self.hold_file_chooser();
        let mut careful = false;
        loop {
            let aim = self.aim(spot, Purpose::Press, careful).await?;
            if let (Some(menu), Some(select)) = (&aim.menu, &aim.element) {
                return self.use_menu(select, menu.index, &aim.label).await;
            }
            self.say(format!("{} {}.", click.verb(), aim.label));
            self.mouse(click.events(aim.point)).await?;
            if self.confirm_press(&aim).await? {
                return self.settle().await;
            }
            self.retract();
            careful = true;
        }
    }

    /// False if the press missed and was swallowed, and there is time to try again.
    pub(super) async fn confirm_press(&self, aim: &Aim) -> Result<bool> {
        let Some(element) = &aim.element else { return Ok(true) };
        let frames: Vec<_> = std::iter::successors(Some(element.frame.clone()), Frame::parent).collect();
        let document = element.frame.document_id();
        let verdicts = try_join_all(frames.iter().map(|frame| self.check::<Verdict>(frame, "pressVerdict", json!({}))));
        // Only a press that got through can have sent the page elsewhere.
        let Some(verdicts) = self.unless_leaving(&element.frame, verdicts).await? else { return Ok(true) };
        let label = &aim.label;
        if verdicts[0] == Verdict::Hit || document != aim.document {
            Ok(true)
        } else if !verdicts.contains(&Verdict::Missed) {
            Err(Code::OutcomeUnknown.error(format!(
                "The page did not confirm the press on {label}. Look at the page before you repeat it."
            )))
        } else if Instant::now() >= self.call.patience() {
            Err(Code::NotActionable
                .error(format!("{label} keeps moving or being covered, so nothing was clicked. Try press with Enter.")))
        } else {
            Ok(false)
        }
    }
}
