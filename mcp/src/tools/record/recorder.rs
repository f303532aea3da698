//! Follows a page while it is recorded: its reports, navigations, dialogs and pictures.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use super::gif::Picture;
use super::steps::{self, Deed, Report, Step};
use crate::agent::Call;
use crate::assets::page_bundle;
use crate::cdp::{Event, Session};
use crate::error::{Code, Result};
use crate::page::{Frame, Page, WORLD, Watcher};

const MOST_STEPS: usize = 2000;
const MOST_PICTURES: usize = 200;
const PICTURE_PX: u32 = 960;
/// Chrome sends the next picture once this one is acknowledged.
const PICTURE_PAUSE: Duration = Duration::from_millis(30);
const FRAME_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub struct Recording {
    pub steps: Vec<Step>,
    pub pictures: Vec<Picture>,
    /// What happened and is not in the steps.
    pub gaps: BTreeSet<&'static str>,
}

#[derive(Default)]
struct Tape {
    is_running: bool,
    recording: Option<Recording>,
    latest_picture: Option<Arc<str>>,
    /// The page itself asked for the navigation that is under way.
    is_page_navigating: bool,
}

type Slot = Mutex<Tape>;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    name: String,
    payload: String,
    frame_id: String,
    url: String,
    result: bool,
    user_input: String,
    data: String,
    session_id: Value,
    frame: Value,
}

fn binding(page: &Page) -> String {
    format!("record_{}", page.viewer)
}

async fn call_in(frame: &Frame, method: &str, is_new_document: bool) -> Result<()> {
    let args = json!({ "binding": binding(&frame.page), "isNewDocument": is_new_document });
    frame.call_addon(page_bundle!("record"), method, args, &[]).await
}

/// Frames that are hung or not allowed go without.
async fn call_in_frames(page: &Page, method: &str, is_new_document: bool) {
    let frames = page.frames();
    join_all(
        frames.iter().map(|frame| timeout(FRAME_PATIENCE, call_in(frame, method, is_new_document))).collect::<Vec<_>>(),
    )
    .await;
}

pub async fn start(page: &Arc<Page>) -> Result<()> {
    page.main_frame().install_script().await?;
    let url = page.url();
    let steps = url.starts_with("http").then(|| Deed::Goto { url }.into()).into_iter().collect();
    *page.slot::<Slot>().lock() =
        Tape { is_running: true, recording: Some(Recording { steps, ..Recording::default() }), ..Tape::default() };
    page.sessions().iter().for_each(|session| Recorder.session_started(page, session));
    call_in_frames(page, "startRecording", false).await;
    Ok(())
}

/// Lets a navigation end only once its document is being recorded, since the next action follows at once.
pub async fn catch_up(call: &Call) -> Result<()> {
    let page = call.page()?;
    if page.slot::<Slot>().lock().is_running {
        call_in_frames(&page, "startRecording", true).await;
    }
    Ok(())
}

pub async fn stop(page: &Arc<Page>) -> Result<Recording> {
    let slot = page.slot::<Slot>();
    if slot.lock().is_running {
        call_in_frames(page, "stopRecording", false).await;
        page.run("Page.stopScreencast", json!({})).await?;
        page.sessions()
            .iter()
            .for_each(|session| session.post("Runtime.removeBinding", json!({ "name": binding(page) })));
        let last = page.send::<Params>("Page.captureScreenshot", json!({ "format": "jpeg" })).await;
        let mut tape = slot.lock();
        tape.is_running = false;
        tape.latest_picture = last.ok().map(|last| last.data.into());
        tape.keep_picture(None);
    }
    let recording = slot.lock().recording.clone();
    recording.ok_or_else(|| Code::NotFound.error("This page has no recording. Call record with start first."))
}

pub struct Recorder;

impl Watcher for Recorder {
    fn session_started(&self, page: &Page, session: &Session) {
        if !page.slot::<Slot>().lock().is_running {
            return;
        }
        session.post("Runtime.addBinding", json!({ "name": binding(page), "executionContextName": WORLD }));
        if page.session().is_ok_and(|main| main == *session) {
            session.post(
                "Page.startScreencast",
                json!({ "format": "jpeg", "quality": 85, "maxWidth": PICTURE_PX, "maxHeight": PICTURE_PX }),
            );
        }
    }

    fn event(&self, page: &Page, session: &Session, event: &Event) {
        if event.method.starts_with("Network.") {
            return;
        }
        let slot = page.slot::<Slot>();
        let mut tape = slot.lock();
        if tape.is_running {
            tape.follow(page, session, event);
        }
    }
}

impl Tape {
    fn follow(&mut self, page: &Page, session: &Session, event: &Event) -> Option<()> {
        let params = || event.params::<Params>();
        match event.method {
            "Runtime.bindingCalled" => {
                let report = params().filter(|call| call.name == binding(page))?.payload;
                self.take_in(serde_json::from_str(&report).ok()?)?;
            }
            "Page.screencastFrame" => {
                let (Params { data, session_id, .. }, session) = (params()?, session.clone());
                self.latest_picture = Some(data.into());
                tokio::spawn(async move {
                    tokio::time::sleep(PICTURE_PAUSE).await;
                    session.post("Page.screencastFrameAck", json!({ "sessionId": session_id }));
                });
            }
            "Page.frameRequestedNavigation" => self.is_page_navigating |= params()?.frame_id == page.target_id,
            "Page.frameNavigated" => {
                let frame = page.frame(params()?.frame["id"].as_str()?);
                if frame.is_main() {
                    self.arrive(frame.url());
                }
                tokio::spawn(async move { call_in(&frame, "startRecording", true).await });
            }
            "Page.navigatedWithinDocument" => {
                let url = params().filter(|moved| moved.frame_id == page.target_id)?.url;
                self.last_step()?.path = path_of(&url);
            }
            "Page.javascriptDialogClosed" => {
                let Params { result, user_input, .. } = params()?;
                self.last_step()?.answers.push((result, user_input));
            }
            "Relay.popupOpened" => {
                _ = self.recording.as_mut()?.gaps.insert("What was done in new tabs is not recorded.")
            }
            _ => {}
        }
        None
    }

    fn last_step(&mut self) -> Option<&mut Step> {
        self.recording.as_mut()?.steps.last_mut()
    }

    fn arrive(&mut self, url: String) -> Option<()> {
        if !std::mem::take(&mut self.is_page_navigating) {
            return self.take_in(Report::Deed(Deed::Goto { url }));
        }
        // What showed on the way out, such as "Saving", is gone before a test could look.
        let step = self.last_step()?;
        step.appeared.clear();
        step.path = path_of(&url);
        None
    }

    fn take_in(&mut self, report: Report) -> Option<()> {
        let recording = self.recording.as_mut()?;
        let count = recording.steps.len();
        if count >= MOST_STEPS {
            recording.gaps.insert("The recording was full, so its end is missing.");
            return None;
        }
        let click = match &report {
            Report::Deed(Deed::Click(click)) if click.target.frames.is_empty() => {
                Some(click.at.map(|at| at / click.window_width))
            }
            _ => None,
        };
        steps::take_in(&mut recording.steps, report);
        if recording.steps.len() > count {
            self.keep_picture(click);
        }
        Some(())
    }

    fn keep_picture(&mut self, click: Option<[f64; 2]>) -> Option<()> {
        let (recording, jpeg) = (self.recording.as_mut()?, self.latest_picture.clone()?);
        if recording.pictures.len() == MOST_PICTURES {
            recording.gaps.insert("A GIF shows the last 200 steps.");
            recording.pictures.remove(0);
        }
        recording.pictures.push(Picture { jpeg, click });
        None
    }
}

fn path_of(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    Some(
        url.fragment()
            .map_or_else(|| url.path().to_owned(), |route| format!("#{}", route.split('?').next().unwrap_or(route))),
    )
}
