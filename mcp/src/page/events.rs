//! Asks Chrome for a page's events, and applies each to the page's state.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::frame_tree::{Branch, Described};
use super::{Dialog, FrameState, Global, Navigation, Notice, Page, State};
use crate::cdp::{Event, ExceptionDetails, Listener, Session};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Child {
    session_id: String,
    target_info: ChildTarget,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChildTarget {
    #[serde(rename = "type")]
    kind: String,
    target_id: String,
    parent_frame_id: Option<String>,
}

/// The members of the events that become notices.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Happening {
    name: String,
    url: String,
    guid: String,
    suggested_filename: String,
    state: String,
    path: Option<String>,
    frame_id: String,
    backend_node_id: Option<i64>,
    exception_details: Option<ExceptionDetails>,
    data: Option<Value>,
    result: bool,
}

impl Page {
    pub(super) fn start_session(&self, session: &Session, has_frames: bool) {
        if has_frames {
            session.post("Page.enable", json!({}));
            self.load_frame_tree(session);
            session.post("Page.setLifecycleEventsEnabled", json!({ "enabled": true }));
        }
        session.post("Runtime.enable", json!({}));
        session.post("Network.enable", json!({}));
        let filter = json!([{ "type": "iframe" }, { "type": "worker" }]);
        let auto_attach =
            json!({ "autoAttach": true, "flatten": true, "waitForDebuggerOnStart": true, "filter": filter });
        session.post("Target.setAutoAttach", auto_attach);
        self.watchers.iter().copied().flatten().for_each(|watcher| watcher.session_started(self, session));
    }

    fn load_frame_tree(&self, session: &Session) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Tree {
            frame_tree: Branch,
        }
        let answer = session.send::<Tree>("Page.getFrameTree", json!({}));
        let (page, session) = (self.this.clone(), session.clone());
        tokio::spawn(async move {
            let tree = answer.await;
            let Some(page) = page.upgrade() else { return };
            page.update(|state| {
                if let Ok(Tree { frame_tree }) = tree {
                    state.frames.adopt(frame_tree, &session);
                }
                state.frames.is_known |= state.session.as_ref() == Some(&session);
            });
        });
    }

    fn adopt_child(&self, parent: &Session, Child { session_id, target_info }: Child) {
        let session = parent.connection().session(&session_id, self.listener());
        let is_frame = target_info.kind == "iframe";
        self.update(|state| {
            state.children.push(session.clone());
            if is_frame {
                let frame = state.frames.place(&target_info.target_id, &session);
                frame.parent = target_info.parent_frame_id.or(frame.parent.take());
                frame.url.clear();
                frame.navigation = Navigation::None;
            }
        });
        self.start_session(&session, is_frame);
        session.post("Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn commit(&self, session: &Session, event: &Event) {
        #[derive(Deserialize)]
        struct Navigated {
            frame: Described,
            #[serde(default, rename = "type")]
            kind: String,
        }
        let Some(Navigated { frame, kind }) = event.params() else { return };
        let is_main = frame.id == self.target_id;
        let is_restored = kind == "BackForwardCacheRestore";
        self.update(|state| {
            state.requests.forget_document(&frame.id, &frame.loader_id, is_main);
            state.frames.commit(frame, session, is_restored);
            state.crashed &= !is_main;
        });
        if is_restored {
            self.load_frame_tree(session);
        }
    }

    /// Early, so that the script sees password fields before anyone reveals them, and the first look takes fewer trips.
    fn context_created(&self) {
        let main = self.main_frame();
        if self.update(|state| state.frames.get_mut(&main.id).is_some_and(FrameState::take_fresh_world)) {
            main.post("start", Value::Null);
            tokio::spawn(async move { main.global(Global::Document).await });
        }
    }
}

impl Listener for Page {
    fn event(self: Arc<Self>, session: &Session, event: &Event) {
        match event.method {
            "Target.attachedToTarget" => event.params().into_iter().for_each(|child| self.adopt_child(session, child)),
            "Page.frameNavigated" => self.commit(session, event),
            _ => self.update(|state| _ = state.follow(session, event, &self.target_id)),
        }
        if event.method == "Runtime.executionContextCreated" {
            self.context_created();
        }
        self.watchers.iter().copied().flatten().for_each(|watcher| watcher.event(&self, session, event));
    }

    fn ended(self: Arc<Self>, session: &Session) {
        self.update(|state| {
            if state.session.as_ref() == Some(session) {
                let (standing_answer, notices) = (state.standing_answer.take(), std::mem::take(&mut state.notices));
                *state = State { standing_answer, notices, is_worked_in: state.is_worked_in, ..State::default() };
            } else {
                state.children.retain(|child| child != session);
                state.frames.forget_session(session);
            }
        });
    }
}

impl State {
    fn follow(&mut self, session: &Session, event: &Event, main_frame_id: &str) -> Option<()> {
        let happening = || event.params::<Happening>();
        match event.method {
            "Page.javascriptDialogOpening" => self.open_dialog(session, event.params()?),
            "Page.javascriptDialogClosed" => {
                let stays = !happening()?.result && self.dialog.take().is_none_or(|dialog| dialog.is_leave_page());
                self.dialog = None;
                self.frames.get_mut(main_frame_id).filter(|_| stays)?.navigation = Navigation::None;
            }
            "Inspector.targetCrashed" => self.crashed |= self.session.as_ref() == Some(session),
            "Input.dragIntercepted" => self.drag = happening()?.data,
            "Page.windowOpen" => self.notices.push(Notice::Expected),
            "Page.fileChooserOpened" => {
                let Happening { frame_id, backend_node_id, .. } = happening()?;
                self.notices.push(Notice::FileChooser { frame_id, backend_node_id });
            }
            "Relay.popupOpened" => {
                let Happening { name, url, .. } = happening()?;
                self.notices.push(Notice::NewTab { name, url });
            }
            "Relay.downloadStarted" => {
                let Happening { guid, suggested_filename, .. } = happening()?;
                self.notices.push(Notice::Download { guid, file_name: suggested_filename });
            }
            "Relay.downloadFinished" => {
                let Happening { guid, path, state, .. } = happening()?;
                self.notices.push(Notice::DownloadEnded { guid, path: path.filter(|_| state == "completed") });
            }
            "Runtime.exceptionThrown" => {
                let error = happening()?.exception_details?.describe();
                self.notices.push(Notice::Uncaught(error.lines().next().unwrap_or_default().to_owned()));
            }
            "Page.downloadWillBegin" => {
                self.notices.expect_download();
                self.frames.get_mut(&happening()?.frame_id)?.navigation = Navigation::None;
            }
            method if method.starts_with("Network.") => self.notices.push(self.requests.follow(event, main_frame_id)?),
            method if method.starts_with("Runtime.executionContext") => self.frames.follow_runtime(event, session)?,
            method if method.starts_with("Page.") => self.frames.follow_page(event, session)?,
            _ => {}
        }
        None
    }

    fn open_dialog(&mut self, session: &Session, dialog: Dialog) {
        match &self.standing_answer {
            Some(answer) => {
                session.post("Page.handleJavaScriptDialog", answer.params(&dialog));
                self.notices.push(Notice::DialogAnswered(format!("{} dialog: {dialog}", answer.verb())));
            }
            None => self.dialog = Some(dialog),
        }
    }
}
