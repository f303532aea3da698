//! `scroll`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ACTION;
use crate::action::{Action, Element, Point, Purpose, Spot, Target};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::quoted;
use crate::tools::{About, Effect, Tool};

#[derive(Deserialize, JsonSchema)]
pub struct Scroll {
    /// Pixels to the right; negative for left.
    dx: Option<f64>,
    /// Pixels down; negative for up.
    dy: Option<f64>,
    /// A position: `top`, `bottom`, `left`, `right`, a percentage such as `50%`, or pixels from the top.
    to: Option<String>,
    #[serde(flatten)]
    target: Target,
}

#[derive(Serialize)]
struct Position {
    horizontally: bool,
    pixels: Option<f64>,
    share: Option<f64>,
}

#[derive(Deserialize)]
struct Scrolled {
    scroller: Value,
    horizontally: bool,
    moved: bool,
}

impl Tool for Scroll {
    const ABOUT: About = About {
        name: "scroll",
        description: "Scroll by dx,dy or to top, bottom, N% or N px: the page, or the scroller around a target. A target alone is scrolled into view.",
        effect: Effect::Browses,
        positional: &["to"],
        ..ACTION
    };

    fn check(&self) -> Result<()> {
        match (self.position()?, self.amount()) {
            (Some(_), Some(_)) => Err(Code::BadArgument.error("Give either to, or dx and dy.")),
            (None, None) if !self.target.is_given() => Err(Code::BadArgument.error("Give dy, dx, to or a target.")),
            _ => Ok(()),
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let action = Action::new(call)?;
        let input = async {
            let element = self.target.locate_if_given(call).await?;
            action
                .prepare(&element.as_ref().map_or_else(|| action.page.main_frame(), |element| element.frame.clone()))
                .await?;
            match element {
                Some(element) if self.position()?.is_none() && self.amount().is_none() => {
                    action.begin();
                    action.say(format!("Scrolled to {}.", element.call::<String>("reveal", json!({})).await?));
                    action.painted();
                    action.changed_something();
                    Ok(())
                }
                element => self.shift(&action, element).await,
            }
        };
        action.perform(input).await
    }
}

impl Scroll {
    fn amount(&self) -> Option<Point> {
        Some(Point { x: self.dx.unwrap_or(0.0), y: self.dy.unwrap_or(0.0) }).filter(|by| *by != Point::default())
    }

    fn position(&self) -> Result<Option<Position>> {
        let Some(to) = self.to.as_deref().map(|to| to.trim().to_lowercase()).filter(|to| !to.is_empty()) else {
            return Ok(None);
        };
        let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
        let share = match to.as_str() {
            "top" | "left" | "start" => Some(0.0),
            "bottom" | "right" | "end" => Some(1.0),
            _ => to.strip_suffix('%').and_then(number).map(|percent| percent / 100.0),
        };
        let pixels = number(to.trim_end_matches("px"));
        if share.or(pixels).is_none() {
            return Err(Code::BadArgument
                .error(format!("{} is not a position. Give top, bottom, left, right, 50% or 1200.", quoted(&to, 40))));
        }
        Ok(Some(Position { horizontally: to == "left" || to == "right", pixels, share }))
    }

    async fn shift(&self, action: &Action<'_>, element: Option<Element>) -> Result<()> {
        let frame = element.as_ref().map_or_else(|| action.page.main_frame(), |element| element.frame.clone());
        let by = self.amount().unwrap_or_default();
        let args = json!({ "target": element.as_ref().map(|element| &element.id), "dx": by.x, "dy": by.y, "to": self.position()? });
        action.begin();
        let Some(Scrolled { scroller, horizontally, moved }) = frame.call("scroll", args).await? else {
            return self.turn_wheel(action, element).await;
        };
        action.painted();
        // An endless list grows once its end is in view.
        action.settle().await?;
        let position =
            frame.call::<String>("scrollPosition", json!({ "scroller": scroller, "horizontally": horizontally }));
        let position =
            action.unless_leaving(&frame, position).await.ok().flatten().map(|position| format!(" {position}."));
        action.say(format!("{}{}", if moved { "Scrolled." } else { "Did not move." }, position.unwrap_or_default()));
        action.changed_something();
        Ok(())
    }

    /// Maps, canvases and frames scroll by the wheel alone.
    async fn turn_wheel(&self, action: &Action<'_>, element: Option<Element>) -> Result<()> {
        let Some(by) = self.amount() else {
            action.say("Nothing there has a scroll position: it all fits. For a map or canvas, give dx or dy.");
            return Ok(());
        };
        let spot = match element {
            Some(element) => Spot::from(element),
            None => {
                let [width, height]: [f64; 2] = action.page.main_frame().call("windowSize", ()).await?;
                Spot { x: Some((width / 2.0).round()), y: Some((height / 2.0).round()), ..Spot::default() }
            }
        };
        let aim = action.aim(&spot, Purpose::Hover, false).await?;
        action.say(format!("Nothing there has a scroll bar. Turned the wheel over {}.", aim.label));
        action.wheel(aim.point, by).await
    }
}
