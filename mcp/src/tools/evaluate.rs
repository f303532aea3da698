//! Running an agent's code in the page's own world.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::{About, Effect, Group, PageUse, Tool};
use crate::action::Target;
use crate::agent::{Call, Reply};
use crate::assets::page_bundle;
use crate::cdp::{Evaluation, RemoteObject};
use crate::error::{Code, Result, ToolError};
use crate::page::Frame;
use crate::redact::redacted;
use crate::text::shortened;

/// How long Chrome gets to say that it has stopped the code.
const STOPPING: Duration = Duration::from_millis(200);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evaluate {
    /// An expression, a function body or a function. It may use `await`.
    code: String,
    /// The most characters to return; 0 lifts the cap.
    max_chars: Option<usize>,
    #[serde(flatten)]
    target: Target,
}

impl Tool for Evaluate {
    const ABOUT: About = About {
        name: "evaluate",
        group: Group::Core,
        description: "Run JavaScript (an expression or function body; awaited) in the page and get JSON. A target is passed as `element`.",
        effect: Effect::RunsCode,
        page: PageUse::Existing,
        timeout_ms: Some(30_000),
        positional: &["code"],
    };

    fn check(&self) -> Result<()> {
        if self.code.trim().is_empty() {
            Err(Code::BadArgument.error("code is empty. Give an expression, such as document.title."))
        } else {
            Ok(())
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let (frame, element) = match self.target.locate_if_given(call).await? {
            Some(element) => {
                // The element is the page script's view of the node; the code needs the page's own.
                let node = element.frame.describe_node(&element.object_id().await?).await?;
                let own =
                    element.frame.resolve_node_in(node.backend_node_id, &element.frame.main_world().await?).await?;
                (element.frame, Some(own))
            }
            None => (page.main_frame(), None),
        };
        frame.main_world().await?;
        call.commit();
        let run = async { to_text(&frame, self.execute(&frame, element.as_deref(), call.patience()).await?).await };
        let text = match timeout_at(call.patience() + STOPPING, run).await {
            Ok(Err(error)) if error.message.starts_with("Chrome refused") && Instant::now() >= call.patience() => {
                Err(timed_out(call, "was stopped"))
            }
            Ok(text) => text,
            Err(_) => Err(timed_out(call, "may still be running; goto ends it")),
        };
        Ok(match self.max_chars {
            None => Reply::text(redacted(text?)).capped("Return less, or pass maxChars 0."),
            Some(0) => Reply::sized(text?),
            Some(max) => Reply::sized(shortened(&text?, max)),
        })
    }
}

fn timed_out(call: &Call, fate: &str) -> ToolError {
    let waited = call.timeout.as_millis();
    Code::Timeout
        .error(format!("The code gave no result in {waited} ms and {fate}. Pass a larger timeoutMs if it needs one."))
}

impl Evaluate {
    /// Tries the code as an expression, then as statements. Nothing has run when an attempt fails to compile.
    async fn execute(&self, frame: &Frame, element: Option<&str>, patience: Instant) -> Result<RemoteObject> {
        let code = self.code.trim().trim_start_matches('\u{feff}');
        let expression = code.trim_end_matches([';', ' ', '\n']);
        let arguments: Value = element.iter().map(|id| json!({ "objectId": id })).collect();
        // Of Chrome's two ways to run code, only this one stops an endless loop.
        let evaluate = async |source: String, as_console: bool| {
            let params = json!({
                "expression": source,
                "uniqueContextId": frame.main_world().await?.unique_id,
                "objectGroup": &*frame.page.viewer,
                "replMode": as_console,
                "awaitPromise": true,
                "timeout": patience.saturating_duration_since(Instant::now()).as_millis() + 1,
            });
            let outcome = frame.send::<Evaluation>("Runtime.evaluate", params).await?;
            if outcome.result.object_id.is_some() {
                frame.object_group()?;
            }
            Ok::<_, ToolError>(outcome)
        };
        let as_function = async |body: String| match element {
            Some(_) => frame.try_in_main_world(&format!("async (element) => {body}"), &arguments).await,
            None => evaluate(format!("(async () => {body})()"), false).await,
        };
        let block = format!("{{{code}\n}}");
        let mut outcome = as_function(format!("({expression}\n)")).await?;
        if outcome.is_compile_error() && element.is_none() {
            // The last statement gives the value. The block keeps declarations from the page.
            outcome = evaluate(block.clone(), true).await?;
        }
        if outcome.is_compile_error() {
            outcome = as_function(block).await?;
        }
        let value = outcome.into_result()?;
        match (&value.object_id, value.subtype.as_deref()) {
            (Some(_), _) if value.kind == "function" && value.description.as_deref() == Some(expression) => {
                frame.call_in_main_world(expression, arguments).await
            }
            (Some(id), Some("promise")) => {
                frame.send::<Evaluation>("Runtime.awaitPromise", json!({ "promiseObjectId": id })).await?.into_result()
            }
            _ => Ok(value),
        }
    }
}

async fn to_text(frame: &Frame, value: RemoteObject) -> Result<String> {
    let Some(id) = value.object_id.filter(|_| value.kind == "object") else {
        return Ok(match value.kind.as_str() {
            "undefined" => value.kind,
            "function" | "symbol" => json!(value.description).to_string(),
            // Chrome's own spelling, since a number loses its type on the way here.
            _ => value.unserializable_value.or(value.description).unwrap_or_else(|| value.value.to_string()),
        });
    };
    if let Ok(RemoteObject { value: Value::String(text), .. }) =
        frame.call_in_main_world(page_bundle!("to-json"), json!([{ "objectId": id }])).await
    {
        return Ok(text);
    }
    // The page has replaced the built-ins that the serialiser needs. Chrome's own sorts keys, but needs none.
    let params = json!({ "objectId": id, "functionDeclaration": page_bundle!("itself"), "returnByValue": true });
    Ok(frame.send::<Evaluation>("Runtime.callFunctionOn", params).await?.into_result()?.value.to_string())
}
