//! Moves with the button held: drags of both kinds, and drawn paths.

use serde_json::{Value, json};

use super::pointer::{Aim, mouse_event};
use super::{Action, Button, Point, Purpose, Spot};
use crate::cdp::Session;
use crate::error::{Code, Result};

/// Libraries start a drag after a few pixels, and look for the drop zone on each move.
const STEPS: u8 = 8;
const LIFT_PX: f64 = 12.0;

/// The left button, down. It comes up whatever becomes of the call.
struct Held {
    session: Session,
    at: Point,
    /// Set once Chrome has handed over an HTML5 drag, which then goes on by drag events.
    drag: Option<Value>,
    is_down: bool,
}

impl Held {
    fn drag_event(&self, kind: &str) -> Value {
        json!({ "type": kind, "x": self.at.x, "y": self.at.y, "data": self.drag })
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        match (self.is_down, &self.drag) {
            (true, Some(_)) => self.session.post("Input.dispatchDragEvent", self.drag_event("dragCancel")),
            (true, None) => {
                self.session.post("Input.dispatchMouseEvent", mouse_event("mouseReleased", self.at, Some(Button::Left)))
            }
            (false, _) => {}
        }
        self.session.post("Input.setInterceptDrags", json!({ "enabled": false }));
    }
}

impl Action<'_> {
    pub async fn drag(&self, from: &Spot, to: &Spot) -> Result<()> {
        // Nothing is picked up for a destination that is not there.
        let destination = self.aim(to, Purpose::Drop, false).await?;
        let (source, mut held) = self.grab(from).await?;
        self.say(format!("Dragged {} to {}.", source.label, destination.label));
        let towards = |start: f64, end: f64| start + (end - start).clamp(-LIFT_PX, LIFT_PX);
        let lifted =
            Point { x: towards(source.point.x, destination.point.x), y: towards(source.point.y, destination.point.y) };
        self.glide(&mut held, lifted, 2).await?;
        // Picking up can shift the page, and so can the scrolling that shows the source.
        let to = destination.element.map_or_else(|| to.clone(), Spot::from);
        let end = match self.aim(&to, Purpose::Drop, false).await {
            Err(error) if error.code == Code::StaleRef => destination.point,
            aim => aim?.point,
        };
        self.glide(&mut held, end, STEPS).await?;
        self.glide(&mut held, end, 1).await?;
        self.release(held).await
    }

    /// With a target, the points are relative to its top left corner.
    pub async fn draw(&self, canvas: &Spot, path: &[Point]) -> Result<()> {
        let corner = if canvas.target.is_given() {
            let Aim { point, inset: [left, top], .. } = self.aim(canvas, Purpose::Hover, false).await?;
            Point { x: point.x - left, y: point.y - top }
        } else {
            Point::default()
        };
        let points: Vec<_> = path.iter().map(|point| Point { x: corner.x + point.x, y: corner.y + point.y }).collect();
        let [width, height]: [f64; 2] = self.page.main_frame().call("windowSize", ()).await?;
        if let Some(index) =
            points.iter().position(|point| !(0.0..width).contains(&point.x) || !(0.0..height).contains(&point.y))
        {
            return Err(Code::BadArgument
                .error(format!("Point {index} of the path is outside the {width}×{height} window. Scroll first.")));
        }
        let (start, mut held) =
            self.grab(&Spot { x: Some(points[0].x), y: Some(points[0].y), ..Spot::default() }).await?;
        self.say(format!("Drew a path of {} points, from {}.", points.len(), start.label));
        self.changed_something();
        for point in &points[1..] {
            self.glide(&mut held, *point, 1).await?;
        }
        self.release(held).await
    }

    async fn grab(&self, spot: &Spot) -> Result<(Aim, Held)> {
        let mut careful = false;
        loop {
            let aim = self.aim(spot, Purpose::Press, careful).await?;
            if aim.menu.is_some() {
                return Err(Code::NotActionable
                    .error(format!("{} cannot be dragged. Use type to choose an option.", aim.label)));
            }
            let held = Held { session: self.page.session()?, at: aim.point, drag: None, is_down: true };
            self.page.update(|state| state.drag = None);
            held.session.post("Input.setInterceptDrags", json!({ "enabled": true }));
            self.mouse(vec![
                mouse_event("mouseMoved", aim.point, None),
                mouse_event("mousePressed", aim.point, Some(Button::Left)),
            ])
            .await?;
            if self.confirm_press(&aim).await? {
                return Ok((aim, held));
            }
            careful = true;
        }
    }

    /// Each move is awaited, since Chrome merges those that it gets together.
    async fn glide(&self, held: &mut Held, to: Point, steps: u8) -> Result<()> {
        let from = held.at;
        for step in 1..=steps {
            let share = f64::from(step) / f64::from(steps);
            held.at = Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
            if held.drag.is_none() {
                self.mouse(vec![mouse_event("mouseMoved", held.at, Some(Button::Left))]).await?;
                held.drag = self.page.update(|state| state.drag.take());
                if held.drag.is_some() {
                    self.send_input("Input.dispatchDragEvent", vec![held.drag_event("dragEnter")]).await?;
                }
            } else {
                self.send_input("Input.dispatchDragEvent", vec![held.drag_event("dragOver")]).await?;
            }
        }
        Ok(())
    }

    async fn release(&self, mut held: Held) -> Result<()> {
        held.is_down = false;
        match held.drag {
            Some(_) => self.send_input("Input.dispatchDragEvent", vec![held.drag_event("drop")]).await,
            None => self.mouse(vec![mouse_event("mouseReleased", held.at, Some(Button::Left))]).await,
        }
    }
}
