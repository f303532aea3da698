//! A picture of the window, the whole page or one element.

use std::path::PathBuf;
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{About, Effect, Group, PageUse, Tool, yes};
use crate::action::Target;
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::screenshot::{self, Format, Labels, Request, Subject};
use crate::text::filled;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Screenshot {
    /// The whole page, not only the window.
    #[serde(default)]
    full_page: bool,
    /// Draw the refs of what is in the window.
    #[serde(default)]
    labels: bool,
    /// The image format. Left out, it follows `output`, or else is PNG.
    format: Option<Format>,
    /// JPEG quality, from 1 to 100. It is 80 if left out.
    quality: Option<u8>,
    /// Image pixels per CSS pixel, from 0.1 to 4. Left out, it is the screen's own.
    scale: Option<f64>,
    /// Save the image at full size under `.opencode/dev_browser/`.
    #[serde(default = "yes")]
    save_to_file: bool,
    /// The file's name in that folder.
    output: Option<String>,
    #[serde(flatten)]
    target: Target,
}

impl Tool for Screenshot {
    const ABOUT: About = About {
        name: "screenshot",
        group: Group::Core,
        description: "See the window, fullPage or a target as an image, also saved to a file. labels draws the refs. Prefer snapshot for text.",
        effect: Effect::Reads,
        page: PageUse::Existing,
        timeout_ms: None,
        positional: &[],
    };

    fn check(&self) -> Result<()> {
        let problem = if self.quality.is_some_and(|quality| !(1..=100).contains(&quality)) {
            "quality must be from 1 to 100."
        } else if self.scale.is_some_and(|scale| !(0.1..=4.0).contains(&scale)) {
            "scale must be from 0.1 to 4."
        } else if self.full_page && self.target.is_given() {
            "Give either fullPage or a target."
        } else if self.format.zip(self.named_format()).is_some_and(|(format, named)| format != named) {
            "The extension of output does not fit format. Leave one of them out."
        } else {
            return Ok(());
        };
        Err(Code::BadArgument.error(problem))
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let workspace = &call.agent.workspace;
        let format = self.format.or(self.named_format()).unwrap_or(if self.quality.is_some() {
            Format::Jpeg
        } else {
            Format::Png
        });
        let named = self.output().map(|name| workspace.output_path(name)).transpose()?;
        let named =
            named.map(
                |path| if self.named_format().is_some() { path } else { path.with_added_extension(format.extension()) },
            );
        let subject = match (self.target.is_given(), self.full_page) {
            (true, _) => Subject::Area(screenshot::area_of(call, &self.target).await?),
            (false, true) => Subject::FullPage,
            (false, false) => Subject::Window,
        };
        let page = call.page()?;
        let labels = if self.labels { Some(Labels::draw(&page).await?) } else { None };
        let shot = screenshot::take(
            &page,
            Request { subject, format, quality: self.quality.unwrap_or(80), scale: self.scale },
        )
        .await;
        if let Some(labels) = labels {
            labels.remove().await;
        }
        let shot = shot?;
        let path: Option<PathBuf> = match named {
            Some(path) => workspace.save(&path, &shot.file).map(|()| Some(path))?,
            None if self.save_to_file && !call.agent.is_remote => {
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
                Some(workspace.save_new(&format!("screenshot-{now}"), format.extension(), &shot.file)?)
            }
            None => None,
        };
        let saved = path.map(|path| format!("\nSaved to {}", workspace.shown(&path))).unwrap_or_default();
        Ok(Reply { text: shot.caption + &saved, images: vec![shot.inline], is_sized: true })
    }
}

impl Screenshot {
    fn output(&self) -> Option<&str> {
        filled(&self.output)
    }

    fn named_format(&self) -> Option<Format> {
        match self.output()?.rsplit_once('.')?.1.to_lowercase().as_str() {
            "png" => Some(Format::Png),
            "jpg" | "jpeg" => Some(Format::Jpeg),
            _ => None,
        }
    }
}
