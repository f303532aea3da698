//! The frames of a page: where each lives, how far it has loaded, and its script contexts.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;

use super::script::{Script, WORLD};
use crate::cdp::{Event, Session};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Milestone {
    #[default]
    Committed,
    ContentLoaded,
    Loaded,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Navigation {
    #[default]
    None,
    /// The page asked for one. It may yet be cancelled without a word.
    Requested,
    /// The browser is fetching the next document, and holds back commands for this one.
    Started,
}

#[derive(Clone, Debug)]
pub struct Context {
    pub id: i64,
    /// Unlike `id`, never used again by the next renderer process.
    pub unique_id: String,
}

pub struct FrameState {
    pub parent: Option<String>,
    pub session: Session,
    pub url: String,
    /// Names the current document. Empty until Chrome has told us of one.
    pub loader_id: String,
    pub is_error_page: bool,
    pub milestone: Milestone,
    pub navigation: Navigation,
    pub(super) main_world: Option<Context>,
    pub(super) our_world: Option<Context>,
    pub(super) script: Script,
    has_fresh_world: bool,
    /// Whether the timer probe is in `main_world`.
    pub(super) has_probe: bool,
    pub(super) world_creation: Arc<tokio::sync::Mutex<()>>,
    /// The object ids of `document` and `window` in `main_world`.
    pub(super) globals: [Option<String>; 2],
    /// Its parent's page script, and where that holds its element.
    pub(super) holder: Option<(String, usize)>,
    order: u64,
}

#[derive(Default)]
pub struct FrameTree {
    main_id: String,
    frames: HashMap<String, FrameState>,
    added: u64,
    /// Whether the frames that existed before we attached are known.
    pub is_known: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Described {
    pub id: String,
    parent_id: Option<String>,
    pub loader_id: String,
    url: String,
    #[serde(default)]
    url_fragment: String,
    unreachable_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Branch {
    frame: Described,
    #[serde(default)]
    child_frames: Vec<Branch>,
}

/// The members that the small `Page` events share between them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct FrameEvent {
    frame_id: String,
    parent_frame_id: Option<String>,
    loader_id: String,
    name: String,
    url: String,
    reason: String,
    disposition: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreatedContext {
    id: i64,
    unique_id: String,
    name: String,
    aux_data: Option<ContextOwner>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct ContextOwner {
    frame_id: String,
    is_default: bool,
}

impl FrameTree {
    pub(super) fn new(main_id: &str, session: &Session) -> Self {
        let mut tree = Self { main_id: main_id.to_owned(), ..Self::default() };
        tree.place(main_id, session);
        tree
    }

    pub fn main(&self) -> Option<&FrameState> {
        self.get(&self.main_id)
    }

    pub fn get(&self, id: &str) -> Option<&FrameState> {
        self.frames.get(id)
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut FrameState> {
        self.frames.get_mut(id)
    }

    pub(super) fn find(&self, is_wanted: impl Fn(&FrameState) -> bool) -> Option<String> {
        self.frames.iter().find(|(_, frame)| is_wanted(frame)).map(|(id, _)| id.clone())
    }

    pub(super) fn ids(&self) -> Vec<String> {
        let mut frames: Vec<_> = self.frames.iter().collect();
        frames.sort_by_key(|(_, frame)| frame.order);
        frames.into_iter().map(|(id, _)| id.clone()).collect()
    }

    /// The frame, added or moved to `session` if need be.
    pub(super) fn place(&mut self, id: &str, session: &Session) -> &mut FrameState {
        self.added += 1;
        let frame = self.frames.entry(id.to_owned()).or_insert_with(|| FrameState {
            parent: None,
            session: session.clone(),
            url: String::new(),
            loader_id: String::new(),
            is_error_page: false,
            milestone: Milestone::Committed,
            navigation: Navigation::None,
            main_world: None,
            our_world: None,
            script: Script::Missing,
            has_fresh_world: false,
            has_probe: false,
            world_creation: Arc::default(),
            globals: Default::default(),
            holder: None,
            order: self.added,
        });
        if frame.session != *session {
            frame.session = session.clone();
            frame.forget_contexts();
        }
        frame
    }

    /// Takes in a `Page.getFrameTree` answer, without undoing what newer events have said.
    pub(super) fn adopt(&mut self, root: Branch, session: &Session) {
        let mut branches = vec![root];
        while let Some(Branch { frame, child_frames }) = branches.pop() {
            if self.get(&frame.id).is_none_or(|known| known.session == *session && known.url.is_empty()) {
                self.place(&frame.id, session).describe(frame);
            }
            branches.extend(child_frames.into_iter().rev());
        }
    }

    pub(super) fn commit(&mut self, described: Described, session: &Session, is_restored: bool) {
        if !is_restored {
            self.remove_children(&described.id);
        }
        let frame = self.place(&described.id, session);
        frame.navigation = Navigation::None;
        // A page from the back-forward cache is complete, and says nothing more.
        frame.milestone = if is_restored { Milestone::Loaded } else { Milestone::Committed };
        frame.describe(described);
    }

    fn remove_children(&mut self, id: &str) {
        let mut parents = vec![id.to_owned()];
        while let Some(parent) = parents.pop() {
            parents.extend(self.frames.extract_if(|_, frame| frame.parent.as_ref() == Some(&parent)).map(|(id, _)| id));
        }
    }

    /// A cross-site frame's session ends when the frame goes, or when it moves back to its parent's process.
    pub(super) fn forget_session(&mut self, session: &Session) {
        self.frames.retain(|_, frame| frame.session != *session);
    }

    pub(super) fn follow_page(&mut self, event: &Event, session: &Session) -> Option<()> {
        let FrameEvent { frame_id, parent_frame_id, loader_id, name, url, reason, disposition } = event.params()?;
        match event.method {
            "Page.frameAttached" => self.place(&frame_id, session).parent = parent_frame_id,
            "Page.frameDetached" if reason != "swap" => {
                self.remove_children(&frame_id);
                self.frames.remove(&frame_id);
            }
            "Page.frameRequestedNavigation" if disposition == "currentTab" => {
                self.get_mut(&frame_id)?.navigation = Navigation::Requested
            }
            "Page.frameStartedNavigating" => self.get_mut(&frame_id)?.navigation = Navigation::Started,
            "Page.navigatedWithinDocument" => {
                let frame = self.get_mut(&frame_id)?;
                frame.url = url;
                frame.navigation = Navigation::None;
            }
            "Page.frameStoppedLoading" => {
                let frame = self.get_mut(&frame_id)?;
                frame.milestone = Milestone::Loaded;
                if frame.navigation == Navigation::Started {
                    frame.navigation = Navigation::None;
                }
            }
            "Page.lifecycleEvent" => {
                let frame = self
                    .get_mut(&frame_id)
                    .filter(|frame| frame.loader_id.is_empty() || frame.loader_id == loader_id)?;
                frame.milestone = frame.milestone.max(match name.as_str() {
                    "DOMContentLoaded" => Milestone::ContentLoaded,
                    "load" => Milestone::Loaded,
                    _ => Milestone::Committed,
                });
            }
            _ => {}
        }
        None
    }

    pub(super) fn follow_runtime(&mut self, event: &Event, session: &Session) -> Option<()> {
        #[derive(Deserialize)]
        struct Created {
            context: CreatedContext,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Destroyed {
            execution_context_unique_id: String,
        }
        match event.method {
            "Runtime.executionContextCreated" => {
                let CreatedContext { id, unique_id, name, aux_data } = event.params::<Created>()?.context;
                let owner = aux_data.filter(|owner| !owner.frame_id.is_empty())?;
                if owner.is_default {
                    let frame = self.place(&owner.frame_id, session);
                    frame.main_world = Some(Context { id, unique_id });
                    frame.has_probe = false;
                    frame.globals = Default::default();
                } else if name == WORLD {
                    let is_preloaded = self.main().is_some_and(|main| main.session == *session);
                    let frame = self.place(&owner.frame_id, session);
                    frame.our_world = Some(Context { id, unique_id });
                    frame.has_fresh_world = true;
                    frame.script = if is_preloaded { Script::Preloaded } else { Script::Missing };
                }
            }
            "Runtime.executionContextDestroyed" => {
                let gone = event.params::<Destroyed>()?.execution_context_unique_id;
                for frame in self.frames.values_mut() {
                    frame.main_world.take_if(|context| context.unique_id == gone);
                    frame.our_world.take_if(|context| context.unique_id == gone);
                }
            }
            "Runtime.executionContextsCleared" => {
                self.frames
                    .values_mut()
                    .filter(|frame| frame.session == *session)
                    .for_each(FrameState::forget_contexts);
            }
            _ => {}
        }
        None
    }
}

impl FrameState {
    /// True once for each new world of ours.
    pub(super) fn take_fresh_world(&mut self) -> bool {
        std::mem::take(&mut self.has_fresh_world)
    }

    fn describe(&mut self, described: Described) {
        self.parent = described.parent_id.or(self.parent.take());
        self.loader_id = described.loader_id;
        self.is_error_page = described.unreachable_url.is_some();
        self.url = described.unreachable_url.unwrap_or(described.url + &described.url_fragment);
    }

    fn forget_contexts(&mut self) {
        self.main_world = None;
        self.our_world = None;
    }
}
