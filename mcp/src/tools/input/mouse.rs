//! `click` and `pointer`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ACTION;
use crate::action::{self, Action, Button, Modifier, Point, Spot};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::tools::{About, Effect, Group, Tool};

const MOST_POINTS: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Click {
    #[serde(flatten)]
    spot: Spot,
    /// The mouse button.
    #[serde(default)]
    button: Button,
    /// 2 for a double click, 3 for a triple one.
    click_count: Option<u8>,
    /// Keys to hold.
    #[serde(default)]
    modifiers: Vec<Modifier>,
}

impl Tool for Click {
    const ABOUT: About = About {
        name: "click",
        group: Group::Core,
        description: "Click a target (snapshotRef, CSS selector, or visible name) or x,y. Replies with what changed.",
        positional: &["snapshotRef"],
        ..ACTION
    };

    fn check(&self) -> Result<()> {
        if self.click_count.is_none_or(|count| (1..=3).contains(&count)) {
            Ok(())
        } else {
            Err(Code::BadArgument.error("clickCount must be 1, 2 or 3."))
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let click = action::Click {
            button: self.button,
            repeats: self.click_count.unwrap_or(1) - 1,
            modifiers: &self.modifiers,
        };
        let action = Action::new(call)?;
        action.perform(action.click(&self.spot, &click)).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Pointer {
    /// What to do. Left out, it follows from `to` or `path`, or else is `hover`.
    action: Option<Gesture>,
    #[serde(flatten)]
    spot: Spot,
    /// Where a drag ends: a target, or `x` and `y`.
    to: Option<Spot>,
    /// The `[x, y]` points to draw through, from the target's top left corner or else the window's.
    #[serde(default)]
    path: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Gesture {
    Hover,
    Drag,
    Draw,
}

impl Pointer {
    fn gesture(&self) -> Gesture {
        self.action.unwrap_or(match (&self.to, self.path.is_empty()) {
            (Some(_), _) => Gesture::Drag,
            (None, false) => Gesture::Draw,
            (None, true) => Gesture::Hover,
        })
    }
}

impl Tool for Pointer {
    const ABOUT: About = About {
        name: "pointer",
        description: "Hover over a target, drag it to another, or draw a path of [x,y] points within it.",
        positional: &["action", "snapshotRef"],
        ..ACTION
    };

    fn effect(&self) -> Effect {
        if self.gesture() == Gesture::Hover { Effect::Browses } else { Effect::Acts }
    }

    fn check(&self) -> Result<()> {
        match self.gesture() {
            Gesture::Drag if self.to.is_none() => {
                Err(Code::BadArgument.error("A drag needs to: a target, or x and y."))
            }
            Gesture::Draw if self.path.len() < 2 => {
                Err(Code::BadArgument.error("A path needs at least two [x, y] points."))
            }
            Gesture::Draw if self.path.len() > MOST_POINTS => {
                Err(Code::TooLarge.error(format!("A path has at most {MOST_POINTS} points. Draw it in parts.")))
            }
            _ => Ok(()),
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let action = Action::new(call)?;
        let path: Vec<_> = self.path.iter().map(|&[x, y]| Point { x, y }).collect();
        let input = async {
            match (self.gesture(), &self.to) {
                (Gesture::Drag, Some(to)) => action.drag(&self.spot, to).await,
                (Gesture::Draw, _) => action.draw(&self.spot, &path).await,
                _ => action.hover(&self.spot).await,
            }
        };
        action.perform(input).await
    }
}
