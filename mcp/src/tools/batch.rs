//! Several calls in one.

use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{About, Effect, Group, PageUse, Tool};
use crate::agent::options::SECRET_PREFIX;
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::quoted;

const MOST_OPS: usize = 200;
const MOST_PARALLEL: usize = 32;
const MOST_IMAGES: usize = 8;
/// The standard cap, less room for each result's heading and its note of a cut.
const SHARED_BYTES: usize = 38_000;
const SHARED_LINES: usize = 1400;
const OVERHEAD_BYTES: usize = 110;
/// Each operation has a deadline of its own.
const NO_DEADLINE: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    /// The operations: each a `tool`, with or without its prefix, and its `args`. `textFromEnv` names a
    /// `DEV_BROWSER_SECRET_…` variable that holds its `text`.
    ops: Vec<Operation>,
    /// `serial` stops at the first failure. In `parallel`, each operation on a page gives its `pageName`.
    mode: Option<Mode>,
    /// The most characters to return, shared fairly; 0 lifts the cap.
    max_chars: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Operation {
    tool: String,
    #[serde(default)]
    args: Map<String, Value>,
    text_from_env: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Serial,
    Parallel,
}

impl Operation {
    fn about(&self) -> Option<&'static About> {
        super::find(&self.tool).map(|tool| &tool.about)
    }

    fn lacks_page(&self) -> bool {
        self.about().is_some_and(|about| about.page != PageUse::None)
            && self.args.get("pageName").is_none_or(Value::is_null)
    }

    fn run<'a>(&'a self, call: &'a Call, page_name: Option<&str>) -> BoxFuture<'a, Result<Reply>> {
        let mut args = self.args.clone();
        if let Some(name) = page_name.filter(|_| self.lacks_page()) {
            args.insert("pageName".into(), name.into());
        }
        if let Some(secret) = self.text_from_env.as_ref().and_then(|name| call.agent.options.secrets.get(name)) {
            call.agent.memory.secrets.remember(secret);
            args.insert("text".into(), secret.as_str().into());
        }
        Box::pin(call.agent.call(&self.tool, args, call.progress.clone()))
    }
}

impl Tool for Batch {
    const ABOUT: About = About {
        name: "batch",
        group: Group::Default,
        description: "Run several tools in one call: serial stops at the first error; parallel needs a pageName in each page operation.",
        effect: Effect::RunsCode,
        page: PageUse::None,
        timeout_ms: None,
        positional: &["ops"],
    };

    /// Each operation meets the guards itself.
    fn effect(&self) -> Effect {
        Effect::Browses
    }

    fn check(&self) -> Result<()> {
        let is_parallel = self.mode == Some(Mode::Parallel);
        let most = if is_parallel { MOST_PARALLEL } else { MOST_OPS };
        if self.ops.len() > most {
            return Err(Code::TooLarge.error(format!("This batch may have {most} operations. Split it.")));
        }
        let problem = if self.ops.is_empty() {
            "ops is empty. Give a list of {tool, args}.".to_owned()
        } else if self.ops.iter().any(|op| op.about().is_some_and(|about| about.name == Self::ABOUT.name)) {
            "A batch cannot hold another. Put its operations in this one.".to_owned()
        } else if let Some(index) = self.ops.iter().position(Operation::lacks_page).filter(|_| is_parallel) {
            format!("Operation {} has no pageName, which a parallel batch needs. Nothing was run.", index + 1)
        } else {
            return Ok(());
        };
        Err(Code::BadArgument.error(problem))
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let mut wanted = self.ops.iter().filter_map(|op| op.text_from_env.as_ref()).filter(|name| !name.is_empty());
        if let Some(name) = wanted.find(|name| !call.agent.options.secrets.contains_key(*name)) {
            let name = quoted(name, 100);
            return Err(Code::BadArgument
                .error(format!("{name} is not among the {SECRET_PREFIX}… variables. Set it; nothing was run.")));
        }
        call.commit();
        call.allow(NO_DEADLINE);
        let results = match self.mode {
            Some(Mode::Parallel) => join_all(self.ops.iter().map(|op| op.run(call, None)).collect::<Vec<_>>()).await,
            _ => self.in_order(call).await,
        };
        self.report(results)
    }
}

impl Batch {
    /// Keeps to the page that was selected when it arrived, whatever other calls select meanwhile.
    async fn in_order(&self, call: &Call) -> Vec<Result<Reply>> {
        let selected = || call.agent.memory.selected_page.lock().clone();
        let mut page_name = selected();
        let mut results = Vec::new();
        for op in &self.ops {
            if page_name.is_none() && op.lacks_page() {
                page_name = call.agent.default_page_name().await.ok();
            }
            results.push(op.run(call, page_name.as_deref()).await);
            if results.last().is_some_and(Result::is_err) {
                break;
            }
            if op.about().is_some_and(|about| about.name == "page_open") {
                page_name = selected();
            }
        }
        results
    }

    fn report(&self, mut results: Vec<Result<Reply>>) -> Result<Reply> {
        let mut images: Vec<_> =
            results.iter_mut().flatten().flat_map(|reply| std::mem::take(&mut reply.images)).collect();
        let failure = results.iter().enumerate().find_map(|(index, result)| Some((index, result.as_ref().err()?.code)));
        let texts: Vec<_> = results
            .into_iter()
            .map(|result| result.map_or_else(|error| error.to_string(), |reply| reply.text))
            .collect();
        let (bytes, lines) = match self.max_chars {
            Some(0) => (usize::MAX, usize::MAX),
            Some(max) => (fair_share(texts.iter().map(String::len), max), usize::MAX),
            None => (
                fair_share(texts.iter().map(String::len), SHARED_BYTES - OVERHEAD_BYTES * texts.len()),
                fair_share(texts.iter().map(|text| text.lines().count()), SHARED_LINES - 2 * texts.len()),
            ),
        };
        let section = |(index, (op, text)): (usize, (&Operation, String))| {
            let text = Reply::text(text).cut_at(bytes, lines, "Call it alone for more.").text;
            format!("## {} {}\n{text}", index + 1, op.about().map_or("?", |about| about.name))
        };
        let ran = texts.len();
        let mut sections: Vec<_> = self.ops.iter().zip(texts).enumerate().map(section).collect();
        sections
            .extend(self.ops.iter().enumerate().skip(ran).map(|(index, op)| section((index, (op, "Not run.".into())))));
        if images.len() > MOST_IMAGES {
            images.drain(..images.len() - MOST_IMAGES);
            sections.push(format!("Only the last {MOST_IMAGES} images are shown."));
        }
        let text = sections.join("\n");
        match failure {
            Some((index, code)) => Err(code.error(format!(
                "Operation {} of {} failed. Do not repeat those that succeeded.\n{text}",
                index + 1,
                self.ops.len()
            ))),
            None => Ok(Reply { text, images, is_sized: true }),
        }
    }
}

/// The largest size that any one item may keep, if what small items leave unused goes to the large ones.
fn fair_share(sizes: impl Iterator<Item = usize>, mut budget: usize) -> usize {
    let mut sizes: Vec<_> = sizes.collect();
    sizes.sort_unstable();
    for (index, size) in sizes.iter().enumerate() {
        let share = budget / (sizes.len() - index);
        if *size > share {
            return share;
        }
        budget -= size;
    }
    usize::MAX
}
