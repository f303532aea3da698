//! Lets the person pick an element with Chrome's own inspector, whose click the page neither sees nor can imitate.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::action::{Element, Target};
use crate::agent::{Call, Reply};
use crate::cdp::{Event, Session};
use crate::error::{Code, Result};
use crate::page::{Frame, Page, Watcher};
use crate::screenshot::{self, Format, Request, Subject};
use crate::text::quoted;

const ADDON: &str = crate::assets::page_bundle!("ask");
const PICTURE_TIME: Duration = Duration::from_secs(6);

pub enum Pointer {
    At(Node),
    Cancelled,
}

pub struct Node {
    session: Session,
    backend_id: i64,
}

#[derive(Default)]
enum Stage {
    #[default]
    Off,
    Waiting,
    Over(Pointer),
}

type Slot = Mutex<Stage>;

/// The inspector is on while this lasts.
pub struct Pointing(Arc<Page>);

impl Pointing {
    pub async fn start(page: &Arc<Page>) -> Result<Self> {
        *page.slot::<Slot>().lock() = Stage::Waiting;
        let pointing = Self(page.clone());
        page.sessions().iter().for_each(inspect_in);
        // Again, to learn of a refusal.
        page.run("Overlay.setInspectMode", inspect_mode("searchForNode")).await?;
        Ok(pointing)
    }

    pub async fn result(&self) -> Result<Pointer> {
        let slot = self.0.slot::<Slot>();
        self.0.until(|_| matches!(*slot.lock(), Stage::Over(_)).then_some(())).await?;
        match std::mem::take(&mut *slot.lock()) {
            Stage::Over(pointer) => Ok(pointer),
            _ => Ok(Pointer::Cancelled),
        }
    }
}

impl Drop for Pointing {
    fn drop(&mut self) {
        *self.0.slot::<Slot>().lock() = Stage::Off;
        for session in self.0.sessions() {
            session.post("Overlay.setInspectMode", inspect_mode("none"));
            session.post("Overlay.disable", json!({}));
            session.post("DOM.disable", json!({}));
        }
    }
}

fn inspect_in(session: &Session) {
    session.post("DOM.enable", json!({}));
    session.post("Overlay.enable", json!({}));
    session.post("Overlay.setInspectMode", inspect_mode("searchForNode"));
}

fn inspect_mode(mode: &str) -> Value {
    let blue = json!({ "r": 52, "g": 81, "b": 209, "a": 0.35 });
    json!({ "mode": mode, "highlightConfig": { "contentColor": blue, "paddingColor": blue, "borderColor": blue } })
}

pub struct Follower;

impl Watcher for Follower {
    fn session_started(&self, page: &Page, session: &Session) {
        if matches!(*page.slot::<Slot>().lock(), Stage::Waiting) {
            inspect_in(session);
        }
    }

    fn event(&self, page: &Page, session: &Session, event: &Event) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Inspected {
            backend_node_id: i64,
        }
        let pointer = match event.method {
            "Overlay.inspectNodeRequested" => match event.params() {
                Some(Inspected { backend_node_id }) => {
                    Pointer::At(Node { session: session.clone(), backend_id: backend_node_id })
                }
                None => return,
            },
            "Overlay.inspectModeCanceled" => Pointer::Cancelled,
            _ => return,
        };
        let slot = page.slot::<Slot>();
        page.update(|_| {
            let stage = &mut *slot.lock();
            if matches!(stage, Stage::Waiting) {
                *stage = Stage::Over(pointer);
            }
        });
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Picked {
    id: Value,
    description: String,
    selector: String,
    is_in_shadow: bool,
}

impl Node {
    /// Its ref, a selector and a picture.
    pub async fn show(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let (frame, Picked { id, description, selector, is_in_shadow }) = self.find_in(&page).await?;
        let scope = match (is_in_shadow, frame.is_main()) {
            (true, _) => " (unique within its shadow root)",
            (false, false) => " (unique within its frame)",
            (false, true) => "",
        };
        let text = format!("The user pointed at {description}\nSelector: {}{scope}", quoted(&selector, 2000));
        let picture = async {
            let subject = Subject::Area(screenshot::area_of(call, &Target::from(Element { frame, id })).await?);
            screenshot::take(&page, Request { subject, format: Format::Png, quality: 100, scale: None }).await
        };
        Ok(match tokio::time::timeout(PICTURE_TIME, picture).await {
            Ok(Ok(shot)) => Reply { images: vec![shot.inline], ..Reply::text(text) },
            Ok(Err(error)) => Reply::text(format!("{text}\nNo picture: {}", error.message)),
            Err(_) => Reply::text(text + "\nNo picture: it is no longer shown."),
        })
    }

    /// Frames of one process share a session, and only the node's own frame claims it.
    async fn find_in(&self, page: &Arc<Page>) -> Result<(Frame, Picked)> {
        let mut failure = Code::StaleRef.error("What the user pointed at has left the page. Call ask_user again.");
        for frame in page.frames().into_iter().filter(|frame| frame.session().is_ok_and(|own| own == self.session)) {
            let node = match frame.resolve_node(self.backend_id).await {
                Ok(node) => node,
                Err(error) => {
                    if error.code == Code::SiteNotAllowed {
                        failure = error;
                    }
                    continue;
                }
            };
            if let Some(picked) = frame.call_addon(ADDON, "pointedAt", (), &[node]).await? {
                return Ok((frame, picked));
            }
        }
        Err(failure)
    }
}
