//! Turns a target into a point of the window, through any frames, and moves the mouse.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Action, Attempt, Element, Target};
use crate::error::{Code, Result};
use crate::page::Frame;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

/// See `Purpose` in `aim.ts`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Press,
    Hover,
    Drop,
}

/// A target, or a position.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct Spot {
    #[serde(flatten)]
    pub target: Target,
    /// Instead of a target: CSS pixels from the left of the window.
    pub x: Option<f64>,
    /// Instead of a target: CSS pixels from the top of the window.
    pub y: Option<f64>,
}

impl From<Element> for Spot {
    fn from(element: Element) -> Self {
        Self { target: element.into(), x: None, y: None }
    }
}

pub struct Aim {
    pub label: String,
    /// In the main frame's window.
    pub point: Point,
    /// How far the point lies from the element's top left corner.
    pub inset: [f64; 2],
    /// None for a bare position.
    pub element: Option<Element>,
    /// The document that the element is in.
    pub document: String,
    /// Set for a drop-down select, whose menu is not part of the page.
    pub menu: Option<Menu>,
}

#[derive(Deserialize)]
pub struct Menu {
    /// The option aimed at, if not the select itself.
    pub index: Option<usize>,
}

#[derive(Deserialize)]
struct Aimed {
    label: String,
    id: Value,
    #[serde(flatten)]
    point: Point,
    #[serde(default)]
    inset: [f64; 2],
    menu: Option<Menu>,
}

pub(super) fn mouse_event(kind: &str, at: Point, button: Option<Button>) -> Value {
    let held = match button.filter(|_| kind != "mouseReleased") {
        None => 0,
        Some(Button::Left) => 1,
        Some(Button::Right) => 2,
        Some(Button::Middle) => 4,
    };
    let mut event =
        json!({ "type": kind, "x": at.x, "y": at.y, "buttons": held, "force": if held == 0 { 0.0 } else { 0.5 } });
    if let Some(button) = button {
        event["button"] = json!(button);
        event["clickCount"] = u8::from(kind != "mouseMoved").into();
    }
    event
}

impl Action<'_> {
    pub async fn aim(&self, spot: &Spot, purpose: Purpose, careful: bool) -> Result<Aim> {
        match (spot.x, spot.y, spot.target.is_given()) {
            // Models send zeros for the position that they do not mean.
            (None, None, _) | (Some(0.0), Some(0.0), true) => {
                spot.target.when_ready(self.call, |element| self.aim_at(element, purpose, careful)).await
            }
            (Some(x), Some(y), false) => {
                let main = self.page.main_frame();
                let args = json!({ "x": x, "y": y, "viewer": &*self.page.viewer });
                self.watch(&main).await;
                Ok(Aim {
                    label: main.call("aimAtPoint", args).await?,
                    point: Point { x, y },
                    inset: [0.0; 2],
                    element: None,
                    document: String::new(),
                    menu: None,
                })
            }
            _ => Err(Code::BadArgument.error("Give either a target, or both x and y.")),
        }
    }

    async fn aim_at(&self, element: Element, purpose: Purpose, careful: bool) -> Result<Attempt<Aim>> {
        self.watch(&element.frame).await;
        let aiming = element.call("aim", json!({ "purpose": purpose, "careful": careful }));
        let Aimed { label, id, point, inset, menu } = match aiming.await? {
            Attempt::Ready(aimed) => aimed,
            Attempt::Wait(reason) => return Ok(Attempt::Wait(reason)),
        };
        let point = match menu {
            Some(_) => Attempt::Ready(point),
            None => through_frames(&element.frame, point, &label, purpose, careful).await?,
        };
        Ok(match point {
            Attempt::Ready(point) => Attempt::Ready(Aim {
                label,
                point,
                inset,
                element: Some(element.sibling(id)),
                document: element.frame.document_id(),
                menu,
            }),
            Attempt::Wait(reason) => Attempt::Wait(reason),
        })
    }

    pub fn mouse(&self, events: Vec<Value>) -> impl Future<Output = Result<()>> + use<> {
        self.send_input("Input.dispatchMouseEvent", events)
    }

    pub async fn hover(&self, spot: &Spot) -> Result<()> {
        let aim = self.aim(spot, Purpose::Hover, false).await?;
        self.say(format!("Hovering over {}.", aim.label));
        self.mouse(vec![mouse_event("mouseMoved", aim.point, None)]).await
    }

    pub async fn wheel(&self, at: Point, by: Point) -> Result<()> {
        let wheel = json!({ "type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": by.x, "deltaY": by.y });
        self.mouse(vec![mouse_event("mouseMoved", at, None), wheel]).await?;
        self.page.main_frame().call("painted", ()).await
    }
}

async fn through_frames(
    frame: &Frame,
    mut point: Point,
    label: &str,
    purpose: Purpose,
    careful: bool,
) -> Result<Attempt<Point>> {
    let mut frame = frame.clone();
    while let Some((parent, owner)) = frame.owner().await? {
        let args = json!({ "x": point.x, "y": point.y, "label": label, "purpose": purpose, "careful": careful });
        point = match parent.call_with("aimThroughFrame", args, &[owner]).await? {
            Attempt::Ready(point) => point,
            waiting => return Ok(waiting),
        };
        frame = parent;
    }
    Ok(Attempt::Ready(point))
}
