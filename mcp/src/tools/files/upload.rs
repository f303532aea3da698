//! `upload`: files into an input, a chooser or a drop zone.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{ADDON, byte_size};
use crate::action::{Action, Attempt, Click, Element, Purpose, Spot, Target};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::page::{Frame, Notice, Page};
use crate::text::quoted;
use crate::tools::{About, Effect, Group, PageUse, Tool};

const MOST_FILES: usize = 1000;
const MOST_NAMED: usize = 5;
/// Some pages ask their server before they open the chooser.
const CHOOSER_PATIENCE: Duration = Duration::from_millis(1500);
/// With file access off, the bytes travel through the extension.
const TRANSFER_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    /// Files in the workspace, the output folder or an `--uploads-dir`.
    paths: Vec<String>,
    #[serde(flatten)]
    target: Target,
}

/// See `Opening` in `files/inputs.ts`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Opening {
    Input(Value),
    Control {},
    Area {},
}

#[derive(Deserialize)]
struct Taken {
    label: String,
    warning: Option<String>,
}

impl Tool for Upload {
    const ABOUT: About = About {
        name: "upload",
        group: Group::Default,
        description: "Give workspace files to a target: a file input, a button that opens a chooser, or a drop zone.",
        effect: Effect::Acts,
        page: PageUse::Existing,
        timeout_ms: Some(5000),
        positional: &["paths"],
    };

    fn check(&self) -> Result<()> {
        match self.paths.len() {
            0 => Err(Code::BadArgument.error("paths is empty. Name at least one file.")),
            1..=MOST_FILES => Ok(()),
            _ => Err(Code::TooLarge.error(format!("One upload takes {MOST_FILES} files. Split it."))),
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let paths = self.paths.iter().map(|given| call.agent.workspace.upload_path(given)).collect::<Result<_>>()?;
        let only_input =
            Target { selector: Some("input[type=file i]".into()), nth: self.target.nth, ..Target::default() };
        let target = if self.target.is_given() { &self.target } else { &only_input };
        let action = Action::new(call)?;
        let uploader = Uploader { action: &action, paths };
        action.perform(uploader.upload(target)).await
    }
}

struct Uploader<'a> {
    action: &'a Action<'a>,
    paths: Vec<PathBuf>,
}

async fn ask<T: DeserializeOwned>(element: &Element, method: &str, mut args: Value) -> Result<T> {
    args["target"] = element.id.clone();
    element.frame.call_addon(ADDON, method, args, &[]).await
}

impl Uploader<'_> {
    async fn upload(&self, target: &Target) -> Result<()> {
        let classify = |element: Element| async move {
            Ok(match ask(&element, "opening", json!({})).await? {
                Attempt::Ready(opening) => Attempt::Ready((element, opening)),
                Attempt::Wait(reason) => Attempt::Wait(reason),
            })
        };
        let (element, opening) = target.when_ready(self.action.call, classify).await?;
        let is_area = match opening {
            Opening::Input(id) => {
                self.action.prepare(&element.frame).await?;
                return self.fill(&element.frame, element.sibling(id).object_id().await?).await;
            }
            Opening::Control {} => false,
            Opening::Area {} => true,
        };
        if is_area && self.drop_on(&element, false).await? {
            return Ok(());
        }
        self.action.click(&element.clone().into(), &Click::default()).await?;
        if let Some((frame, input)) = chooser(&self.action.page).await? {
            return self.fill(&frame, input).await;
        }
        let clicked = self.action.said().join(" ");
        // A handler on the whole document takes a drop anywhere, but most only keep the browser from opening the file.
        if !self.action.has_left() && self.drop_on(&element, is_area).await.unwrap_or(false) {
            return Ok(());
        }
        Err(Code::NotActionable.error(format!(
            "{clicked} It opened no file chooser and takes no drop, so nothing was uploaded. Take a snapshot: it may have opened a menu."
        )))
    }

    async fn fill(&self, frame: &Frame, input: String) -> Result<()> {
        let names: Vec<_> =
            self.paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
        let types: Vec<_> =
            self.paths.iter().map(|path| mime_guess::from_path(path).first_raw().unwrap_or_default()).collect();
        let args = json!({ "names": names, "types": types });
        let Taken { label, warning } =
            frame.call_addon(ADDON, "checkInput", args, std::slice::from_ref(&input)).await?;
        self.action.begin();
        self.action.say(format!("Gave {} to {label}.", self.listed()));
        warning.into_iter().for_each(|warning| self.action.say(warning));
        self.action.changed_something();
        self.set_files(frame, &input).await
    }

    async fn set_files(&self, frame: &Frame, input: &str) -> Result<()> {
        self.action.call.allow(TRANSFER_PATIENCE);
        self.action.call.waiting_for("the page to take the files");
        frame.run("DOM.setFileInputFiles", json!({ "files": self.paths, "objectId": input })).await
    }

    /// False if the element takes no files. Chrome lets only an extension with file access drag real ones.
    async fn drop_on(&self, element: &Element, anywhere: bool) -> Result<bool> {
        let label = self.action.aim(&Spot::from(element.clone()), Purpose::Drop, false).await?.label;
        let carrier = element.frame.held(element.frame.call_addon(ADDON, "holdCarrier", (), &[]).await?).await?;
        self.set_files(&element.frame, &carrier).await?;
        self.action.begin();
        self.action.say(format!("Dropped {} on {label}.", self.listed()));
        let args = json!({ "target": element.id, "anywhere": anywhere });
        let is_taken: bool = element.frame.call_addon(ADDON, "dropFiles", args, &[carrier]).await?;
        if !is_taken {
            self.action.retract();
        }
        Ok(is_taken)
    }

    fn listed(&self) -> String {
        let describe = |path: &PathBuf| {
            let size = path.metadata().map_or(0, |about| about.len());
            format!("{} ({})", quoted(&path.file_name().unwrap_or_default().to_string_lossy(), 200), byte_size(size))
        };
        let named: Vec<_> = self.paths.iter().take(MOST_NAMED).map(describe).collect();
        let more = self.paths.len() - named.len();
        named.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
    }
}

/// The input whose chooser the click opened.
async fn chooser(page: &Page) -> Result<Option<(Frame, String)>> {
    let opened = page.until(|state| {
        state.notices.iter().find_map(|notice| match notice {
            Notice::FileChooser { frame_id, backend_node_id } => Some((frame_id.clone(), *backend_node_id)),
            _ => None,
        })
    });
    let Ok(opened) = timeout(CHOOSER_PATIENCE, opened).await else { return Ok(None) };
    let (frame_id, node) = opened?;
    super::forget_notices(page, |notice| matches!(notice, Notice::FileChooser { .. }));
    let node = node.ok_or_else(|| {
        Code::NotActionable.error(
            "The page uses showOpenFilePicker, which only a person can answer. Try its drop zone, or ask the user.",
        )
    })?;
    let frame = page.frame(&frame_id);
    let input = frame.resolve_node(node).await?;
    Ok(Some((frame, input)))
}
