//! Running an agent's code in the page's own world.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout_at;

use super::{About, Effect, Group, PageUse, Tool};
use crate::action::Target;
use crate::agent::{Call, Reply};
use crate::assets::page_bundle;
use crate::cdp::{Evaluation, RemoteObject};
use crate::error::{Code, Result};
use crate::page::Frame;
use crate::text::shortened;

/// After a timeout, a page that is silent this long is still running the code.
const STILL_RUNNING: Duration = Duration::from_millis(300);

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
        let (frame, arguments) = match self.target.locate_if_given(call).await? {
            Some(element) => {
                // The element is the page script's view of the node; the code needs the page's own.
                let node = element.frame.describe_node(&element.object_id().await?).await?;
                let own =
                    element.frame.resolve_node_in(node.backend_node_id, &element.frame.main_world().await?).await?;
                (element.frame, json!([{ "objectId": own }]))
            }
            None => (page.main_frame(), json!([])),
        };
        frame.main_world().await?;
        call.commit();
        let Ok(text) =
            timeout_at(call.patience(), async { to_text(&frame, self.execute(&frame, arguments).await?).await }).await
        else {
            let fate = if page.interrupt_if_hung(STILL_RUNNING).await? { "was stopped" } else { "may still finish" };
            return Err(Code::Timeout.error(format!(
                "The code gave no result in {} ms and {fate}. Pass a larger timeoutMs if it needs one.",
                call.timeout.as_millis()
            )));
        };
        Ok(match self.max_chars {
            None => Reply::text(text?).capped("Return less, or pass maxChars 0."),
            Some(0) => Reply::sized(text?),
            Some(max) => Reply::sized(shortened(&text?, max)),
        })
    }
}

impl Evaluate {
    /// Tries the code as an expression, then as statements. Nothing has run when the first fails to compile.
    async fn execute(&self, frame: &Frame, arguments: Value) -> Result<RemoteObject> {
        let code = self.code.trim().trim_start_matches('\u{feff}');
        let expression = code.trim_end_matches([';', ' ', '\n']);
        let parameter = if self.target.is_given() { "element" } else { "" };
        let mut outcome =
            frame.try_in_main_world(&format!("async ({parameter}) => (\n{expression}\n)"), &arguments).await?;
        if outcome.is_compile_error() && !self.target.is_given() {
            // As in the console, the last statement gives the value. The block keeps declarations from the page.
            let context = frame.main_world().await?.unique_id;
            let params = json!({ "expression": format!("{{{code}\n}}"), "uniqueContextId": context, "replMode": true, "objectGroup": frame.object_group()? });
            outcome = frame.send("Runtime.evaluate", params).await?;
        }
        if outcome.is_compile_error() {
            outcome = frame.try_in_main_world(&format!("async ({parameter}) => {{{code}\n}}"), &arguments).await?;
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
