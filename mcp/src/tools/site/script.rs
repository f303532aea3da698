//! Runs a plugin's action. Its script lives in a world of its own, apart from the page's scripts and from ours, and
//! each step of it ends with the result or with a request to us.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::time::{Instant, timeout_at};

use super::library::{Broken, Plugin, SCRIPT};
use super::manifest::ActionSpec;
use super::offers::{Offer, Place};
use super::requests::{Request, Server, ToolUse};
use crate::agent::{Call, Reply};
use crate::assets::page_bundle;
use crate::cdp::{Evaluation, ExceptionDetails, RemoteObject};
use crate::error::{Code, Result, ToolError};
use crate::page::Frame;
use crate::text::shortened;
use crate::tools::Effect;

/// Lets a script that waits until the deadline give its own, better error.
const GRACE: Duration = Duration::from_millis(700);

/// One run of `site-host.ts`.
pub struct Script {
    pub frame: Frame,
    object_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Step {
    Text(String),
    EndWith(Vec<ToolUse>),
    /// The script's own verdict, from `page.fail`.
    Refusal(ToolError),
    Error(ToolError),
    Request {
        request: Request,
        progress: String,
    },
    /// This document has not been given this version of the script.
    Unloaded {},
    Unloadable(String),
}

impl Script {
    async fn open(frame: &Frame, plugin: &Plugin) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct World {
            execution_context_id: i64,
        }
        let document = frame.document_id();
        let name = format!("dev-browser-mcp {} plugin {}", env!("CARGO_PKG_VERSION"), plugin.name);
        let world: World =
            frame.send("Page.createIsolatedWorld", json!({ "frameId": frame.id, "worldName": name })).await?;
        let params = json!({
            "expression": page_bundle!("site-host"),
            "contextId": world.execution_context_id,
            "objectGroup": frame.object_group()?,
        });
        let object_id = frame.send::<Evaluation>("Runtime.evaluate", params).await?.into_result()?.into_id()?;
        // The next document may use the same number for another context.
        if frame.document_id() != document {
            return Err(ToolError::document_gone());
        }
        Ok(Self { frame: frame.clone(), object_id })
    }

    pub async fn call(&self, member: &str, argument: Value) -> Result<RemoteObject> {
        let params = json!({
            "objectId": self.object_id,
            "functionDeclaration": page_bundle!("call-member"),
            "arguments": [{ "value": member }, { "value": argument.to_string() }],
            "awaitPromise": true,
        });
        self.frame.send::<Evaluation>("Runtime.callFunctionOn", params).await?.into_result()
    }

    async fn step(&self, member: &str, argument: Value) -> Result<Step> {
        serde_json::from_str(self.call(member, argument).await?.value.as_str().unwrap_or_default())
            .map_err(|error| Code::ScriptError.error(format!("The plugin asked for something unknown: {error}.")))
    }

    /// Only the compiler knows the line of a syntax error.
    async fn locate(&self, source: &str, problem: String) -> String {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Compiled {
            exception_details: Located,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Located {
            line_number: u64,
            #[serde(flatten)]
            details: ExceptionDetails,
        }
        let params = json!({ "expression": source, "sourceURL": SCRIPT, "persistScript": false });
        match self.frame.send("Runtime.compileScript", params).await {
            Ok(Compiled { exception_details: at }) => {
                format!("{SCRIPT}, line {}: {}", at.line_number + 1, at.details.describe())
            }
            Err(_) => format!("{SCRIPT}: {problem}"),
        }
    }
}

pub async fn run(call: &Call, offer: &Offer, action: &ActionSpec, args: Map<String, Value>) -> Result<Reply> {
    let plugin = &*offer.plugin;
    let name = format!("{}.{}", plugin.name, action.name);
    call.agent.options.permit(&name, action.effect)?;
    let args = action.conform(args).map_err(|problem| Code::BadArgument.error(format!("{name}: {problem}.")))?;
    let place = offer.place(args.get("nth").filter(|_| plugin.manifest.each).and_then(Value::as_u64))?;
    place.frame.page.update(|state| state.is_worked_in |= action.effect != Effect::Reads);
    // The tools that a script uses extend the call's clock, so the action as a whole needs one of its own.
    let deadline = call.patience();
    let script = Script::open(&place.frame, plugin).await?;
    let mut run = Run { server: Server::new(call, &script, &name, action.effect), progress: String::new() };
    let start = start_of(place, action, args, deadline);
    let error = match timeout_at(deadline + GRACE, run.drive(plugin, start)).await {
        Ok(Ok(reply)) => return Ok(reply),
        Ok(Err(error)) => error,
        Err(_) => Code::Timeout.error(format!("{name} did not finish in time. If the page is hung, goto revives it.")),
    };
    Err(run.account_for(error))
}

fn start_of(place: &Place, action: &ActionSpec, args: Map<String, Value>, deadline: Instant) -> Value {
    json!({
        "action": action.name,
        "args": args,
        "element": place.element,
        "isUrlMatch": place.is_url_match,
        "ms": deadline.saturating_duration_since(Instant::now()).as_millis(),
    })
}

struct Run<'a> {
    server: Server<'a>,
    /// How far the script said it had come.
    progress: String,
}

impl Run<'_> {
    async fn drive(&mut self, plugin: &Plugin, mut start: Value) -> Result<Reply> {
        let (call, script) = (self.server.call, self.server.script);
        let broken = |problem| Broken { name: plugin.name.clone(), problem }.error();
        let source = plugin.script().map_err(broken)?;
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        start["version"] = hasher.finish().to_string().into();
        call.waiting_for(self.server.name);
        // A script can change the page without asking us, so it is never run twice.
        if self.server.effect > Effect::Reads {
            call.commit();
        }
        let mut step = script.step("start", start.clone()).await?;
        loop {
            step = match step {
                Step::Text(text) => return Ok(Reply::text(text)),
                Step::EndWith(uses) => return self.server.end_with(uses).await,
                Step::Refusal(error) => {
                    self.server.last_input = None;
                    return Err(error);
                }
                Step::Error(error) => return Err(error),
                Step::Unloadable(problem) => return Err(broken(script.locate(&source, problem).await)),
                Step::Unloaded {} => {
                    start["source"] = source.as_ref().into();
                    script.step("start", start.clone()).await?
                }
                Step::Request { request, progress } => {
                    self.progress = progress;
                    let answer = match self.server.answer(request).await {
                        Ok(value) => json!({ "value": value }),
                        Err(error) if error.lapse.is_some() => return Err(error),
                        Err(error) => json!({ "error": error }),
                    };
                    if let Some(dialog) = script.frame.page.read(|state| state.dialog.clone()) {
                        return Err(dialog.error());
                    }
                    call.waiting_for(self.server.name);
                    script.step("resume", answer).await?
                }
            };
        }
    }

    /// An action that was cut short after it had sent input says so, and how far it got.
    fn account_for(&self, error: ToolError) -> ToolError {
        let Some(last) = &self.server.last_input else { return error };
        let name = self.server.name;
        let how_far = if self.progress.is_empty() { last } else { &self.progress };
        let cause = match error.code {
            _ if error.is_document_gone() => "the page navigated, which ends a plugin's script",
            Code::OutcomeUnknown => return error,
            _ => error.message.trim_end_matches('.'),
        };
        Code::OutcomeUnknown.error(format!(
            "{name} stopped partway: {cause}. Look at the page before you repeat it. So far: {}",
            shortened(how_far, 2000)
        ))
    }
}
