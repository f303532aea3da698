//! Calls into the page script (`snapshot-js`), which lives in an isolated world of each document.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::frame_tree::Context;
use super::{Frame, FrameState};
use crate::assets::page_bundle;
use crate::cdp::{Evaluation, Ignored, RemoteObject, Response, Session};
use crate::error::{Code, Result, ToolError};

/// Processes of one version share the world, and with it the refs.
pub const WORLD: &str = concat!("dev-browser-mcp ", env!("CARGO_PKG_VERSION"));

/// The server's answer to a question that a method asked while it ran.
pub enum Answer {
    Json(Value),
    /// Object ids, which the method receives as an array of the objects themselves.
    Objects(Vec<String>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Step<T> {
    Value(T),
    Error {
        code: Code,
        message: String,
    },
    Ask {
        ticket: u64,
        question: Value,
    },
    /// The method belongs to an add-on that this document has not been given yet.
    Unknown {},
    /// The document is older than the session, so it has not been given the page script.
    Absent {},
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Script {
    Missing,
    /// Probably there, by way of [`preload`].
    Preloaded,
    Sent,
}

/// Sending the page script takes longer than reading most pages does, so Chrome keeps it for a tab's later documents.
/// Cross-site frames have sessions of their own and are seldom read, so they get it on first use.
pub(super) fn preload(session: &Session) {
    let params = json!({ "source": page_bundle!("isolated"), "worldName": WORLD });
    session.post("Page.addScriptToEvaluateOnNewDocument", params);
}

impl Frame {
    /// Runs a method of the page script to its end, answering its questions on the way.
    pub async fn call<T: DeserializeOwned>(&self, method: &str, args: impl Serialize) -> Result<T> {
        self.call_with(method, args, &[]).await
    }

    /// Like [`Self::call`], and the method also receives these remote objects.
    pub async fn call_with<T: DeserializeOwned>(
        &self,
        method: &str,
        args: impl Serialize,
        objects: &[String],
    ) -> Result<T> {
        self.call_addon("", method, args, objects).await
    }

    /// Calls a method of an add-on (`page_bundle!` of a file in `snapshot-js/src/addons`), loading it on first use.
    pub async fn call_addon<T: DeserializeOwned>(
        &self,
        addon: &str,
        method: &str,
        args: impl Serialize,
        objects: &[String],
    ) -> Result<T> {
        let mut addon = Some(addon).filter(|source| !source.is_empty());
        // As a string, since the way to Chrome drops nulls and sorts keys.
        let args = serde_json::to_string(&args).expect("arguments serialise");
        // The whole conversation is with one document: the next would take an answer for one of its own.
        let world = self.install_script().await?;
        let begin = || self.invoke(&world, "call", [json!(method), json!(args)], objects);
        let (mut reply, mut was_absent) = (begin().await?, false);
        loop {
            let step = serde_json::from_str(reply.value.as_str().unwrap_or_default()).map_err(|error| {
                Code::ScriptError.error(format!("The page script's {method} gave an unexpected answer: {error}."))
            })?;
            reply = match step {
                Step::Value(value) => return Ok(value),
                Step::Unknown {} => {
                    let source = addon.take().ok_or_else(|| {
                        Code::ScriptError.error(format!("The page script has no {method}. Reload the page."))
                    })?;
                    let params = json!({ "expression": source, "uniqueContextId": world.unique_id });
                    self.send::<Evaluation>("Runtime.evaluate", params).await?.into_result()?;
                    begin().await?
                }
                Step::Absent {} if was_absent => return Err(ToolError::document_gone()),
                Step::Absent {} => {
                    was_absent = true;
                    self.send_script(|script| script != Script::Sent)?;
                    begin().await?
                }
                Step::Error { code, message } => return Err(code.error(message)),
                Step::Ask { ticket, question } => match Box::pin(crate::snapshot::answer(self, question)).await? {
                    Answer::Json(value) => {
                        self.invoke(&world, "resume", [json!(ticket), json!(value.to_string())], &[]).await?
                    }
                    Answer::Objects(objects) => {
                        self.invoke(&world, "resume", [json!(ticket), json!("")], &objects).await?
                    }
                },
            };
        }
    }

    /// Starts a method now, ahead of whatever is sent next. It does nothing in a document without the page script.
    pub fn post(&self, method: &str, args: Value) {
        if let Ok((Some(world), session)) = self.read(|frame| (frame.our_world.clone(), frame.session.clone())) {
            let params = self.invocation(&world, "call", [json!(method), json!(args.to_string())], &[]);
            session.post("Runtime.callFunctionOn", params);
        }
    }

    /// Sends `entries/timers.ts` to the page's own world, once for each document.
    pub async fn install_probe(&self) -> Result<()> {
        let world = self.main_world().await?;
        let mut state = self.page.state.lock();
        let frame = state.frames.get_mut(&self.id).ok_or_else(ToolError::document_gone)?;
        if !std::mem::replace(&mut frame.has_probe, true) {
            let params = json!({
                "functionDeclaration": page_bundle!("timers"),
                "arguments": [{ "value": &*self.page.viewer }],
                "uniqueContextId": world.unique_id,
            });
            self.again_if_refused(frame.session.send("Runtime.callFunctionOn", params), |frame| {
                frame.has_probe = false
            });
        }
        Ok(())
    }

    /// Takes the object at this index of the page script's `held` list. Its id is good until the call ends.
    pub async fn held(&self, index: usize) -> Result<String> {
        self.object_group()?;
        self.invoke(&self.install_script().await?, "take", [json!(index)], &[]).await?.into_id()
    }

    async fn invoke<const N: usize>(
        &self,
        world: &Context,
        entry: &str,
        values: [Value; N],
        objects: &[String],
    ) -> Result<RemoteObject> {
        let params = self.invocation(world, entry, values, objects);
        let answer = self.send::<Evaluation>("Runtime.callFunctionOn", params).await?;
        if self.is_main() {
            self.page.state.lock().answered_at = Some(Instant::now());
        }
        answer.into_result()
    }

    pub(super) fn invocation<const N: usize>(
        &self,
        world: &Context,
        entry: &str,
        values: [Value; N],
        objects: &[String],
    ) -> Value {
        let values = std::iter::once(json!(entry)).chain(values).map(|value| json!({ "value": value }));
        let arguments: Vec<_> = values.chain(objects.iter().map(|id| json!({ "objectId": id }))).collect();
        json!({
            "functionDeclaration": page_bundle!("invoke"),
            "arguments": arguments,
            "uniqueContextId": world.unique_id,
            "objectGroup": &*self.page.viewer,
            "awaitPromise": true,
        })
    }

    /// Our world in the current document, with the page script in it or on its way there.
    pub async fn install_script(&self) -> Result<Context> {
        if self.read(|frame| frame.our_world.is_none())? {
            // Several parts of a reply want the world at once. One asks for it.
            let creation = self.read(|frame| frame.world_creation.clone())?;
            let _one_at_a_time = creation.lock().await;
            if self.read(|frame| frame.our_world.is_none())? {
                self.run("Page.createIsolatedWorld", json!({ "frameId": self.id, "worldName": WORLD })).await?;
            }
        }
        self.send_script(|script| script == Script::Missing)
    }

    fn send_script(&self, is_due: impl Fn(Script) -> bool) -> Result<Context> {
        let mut state = self.page.state.lock();
        let frame = state.frames.get_mut(&self.id).ok_or_else(ToolError::document_gone)?;
        let context = frame.our_world.clone().ok_or_else(ToolError::document_gone)?;
        if is_due(frame.script) {
            frame.script = Script::Sent;
            let params = json!({ "expression": page_bundle!("isolated"), "uniqueContextId": context.unique_id });
            self.again_if_refused(frame.session.send("Runtime.evaluate", params), |frame| {
                frame.script = Script::Missing
            });
        }
        Ok(context)
    }

    /// The user may yet allow the site.
    fn again_if_refused(&self, sent: Response<Ignored>, forget: fn(&mut FrameState)) {
        let this = self.clone();
        tokio::spawn(async move {
            if sent.await.is_err_and(|error| error.code == Code::SiteNotAllowed) {
                this.page.update(|state| state.frames.get_mut(&this.id).map(forget));
            }
        });
    }
}
