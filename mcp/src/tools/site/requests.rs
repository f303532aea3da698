//! What a plugin's script can ask for. Each request passes the guards that a tool call would.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::markdown;
use super::script::Script;
use crate::action::{Action, Chord};
use crate::agent::{Call, Reply};
use crate::assets::page_bundle;
use crate::error::{Code, Result, ToolError};
use crate::page::Frame;
use crate::tools::{Effect, Invocation, PageUse};

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Request {
    Tool(ToolUse),
    Keys {
        keys: String,
    },
    InsertText {
        text: String,
    },
    /// The script is about to change the page by itself, as a paste does.
    Announce {
        what: String,
    },
    Sanitize {
        html: String,
    },
    ReadMarkdown(markdown::Source),
    WriteMarkdown(markdown::Export),
}

#[derive(Deserialize)]
pub struct ToolUse {
    tool: String,
    args: Map<String, Value>,
    element: Option<HeldElement>,
}

#[derive(Deserialize)]
struct HeldElement {
    index: usize,
    /// How many frames above the script's own it lies.
    height: usize,
}

pub struct Server<'a> {
    pub call: &'a Call,
    pub script: &'a Script,
    pub name: &'a str,
    /// What the manifest says that the action can do.
    pub effect: Effect,
    /// The last thing done that can have changed the site.
    pub last_input: Option<String>,
}

impl<'a> Server<'a> {
    pub fn new(call: &'a Call, script: &'a Script, name: &'a str, effect: Effect) -> Self {
        Self { call, script, name, effect, last_input: None }
    }

    pub async fn answer(&mut self, request: Request) -> Result<Value> {
        let workspace = self.call.agent.workspace.clone();
        match request {
            Request::Tool(tool_use) => Ok(self.use_tool(tool_use).await?.text.into()),
            Request::Keys { keys } => {
                let chords = keys.split_whitespace().map(str::parse).collect::<Result<Vec<Chord>>>()?;
                let action = self.keyboard("Pressed keys.").await?;
                for chord in &chords {
                    action.press(chord).await?;
                }
                Ok(Value::Null)
            }
            Request::InsertText { text } => {
                self.keyboard("Typed text.").await?.insert(&text).await.map(|()| Value::Null)
            }
            Request::Announce { what } => {
                self.permit(Effect::Acts)?;
                self.last_input = Some(what);
                Ok(Value::Null)
            }
            Request::Sanitize { html } => in_background(move || markdown::sanitize(&html)).await,
            Request::ReadMarkdown(source) => in_background(move || source.to_html(&workspace)).await,
            Request::WriteMarkdown(export) => in_background(move || export.write(&workspace)).await,
        }
    }

    /// Runs tools once the script has ended, so that they may leave its page. The reply is the last one's.
    pub async fn end_with(&mut self, uses: Vec<ToolUse>) -> Result<Reply> {
        let mut reply = Reply::text("Done.");
        for tool_use in uses {
            reply = self.use_tool(tool_use).await?;
        }
        Ok(reply)
    }

    fn permit(&self, needed: Effect) -> Result<()> {
        self.call.agent.options.permit(self.name, needed)?;
        if needed.min(Effect::Acts) > self.effect {
            let name = self.name;
            return Err(Code::NotPermitted
                .error(format!("{name} tried more than the effect in its manifest allows. Ask the user to mend it.")));
        }
        Ok(())
    }

    async fn keyboard(&mut self, what: &str) -> Result<Action<'a>> {
        self.permit(Effect::Acts)?;
        let action = Action::new(self.call)?;
        action.await_focus(&self.script.frame).await?;
        self.last_input = Some(what.to_owned());
        Ok(action)
    }

    async fn use_tool(&mut self, ToolUse { tool, mut args, element }: ToolUse) -> Result<Reply> {
        let definition = self.call.agent.options.find(&tool)?;
        let name = definition.about.name;
        if let Some(element) = element {
            args.insert("snapshotRef".into(), self.ref_of(element).await?.into());
        }
        let Invocation { tool, page_name, timeout: patience, .. } = definition.parse(args)?;
        // These would wait for the turn that this call holds, or reach a page whose turn it does not.
        if definition.about.page == PageUse::None || name == "site" || page_name.is_some() {
            return Err(
                Code::NotPermitted.error(format!("A plugin acts on its own page only, so it cannot use {name} so."))
            );
        }
        self.permit(tool.effect())?;
        self.call.wait_at_most(patience.unwrap_or(self.call.timeout));
        if tool.effect() < Effect::Acts {
            return tool.run(self.call).await;
        }
        let earlier = self.last_input.replace(format!("Began {name}."));
        let result = tool.run(self.call).await;
        match &result {
            Ok(reply) => self.last_input = Some(reply.text.clone()),
            Err(error) if error.lapse.is_none() => self.last_input = earlier,
            Err(_) => {}
        }
        result
    }

    async fn ref_of(&self, HeldElement { index, height }: HeldElement) -> Result<String> {
        let own = &self.script.frame;
        let node = own.describe_node(&self.script.call("take", json!(index)).await?.into_id()?).await?;
        let frame = std::iter::successors(Some(own.clone()), Frame::parent).nth(height);
        let frame = frame.ok_or_else(ToolError::document_gone)?;
        let element = frame.resolve_node(node.backend_node_id).await?;
        frame.call_addon(page_bundle!("site"), "refOfElement", (), &[element]).await
    }
}

async fn in_background(work: impl FnOnce() -> Result<String> + Send + 'static) -> Result<Value> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|error| Code::ScriptError.error(format!("The conversion failed: {error}.")))?.map(Value::from)
}
