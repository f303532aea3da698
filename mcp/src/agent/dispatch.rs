//! The one path by which any tool runs: guards, the page's queue, the deadline, retries and the size cap.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::time::sleep;

use super::audit_log::Record;
use super::{Agent, Call, Progress, Reply, Secrets};
use crate::action::Rigging;
use crate::browser::consent;
use crate::error::{Code, Lapse, Result, ToolError};
use crate::page::{DialogAnswer, Page};
use crate::redact::{self, redacted};
use crate::text::quoted;
use crate::tools::{self, Definition, Effect, Invocation, PageUse, Runnable};

/// How long a page may ignore a trivial command before a call without a timeout gives up on it.
const UNRESPONSIVE: Duration = Duration::from_secs(5);
const MAX_ATTEMPTS: u32 = 6;
const RETRY_PAUSE: Duration = Duration::from_millis(20);

impl Agent {
    /// Dropping the future cancels the call.
    pub async fn call(
        self: &Arc<Self>,
        name: &str,
        arguments: Map<String, Value>,
        progress: Progress,
    ) -> Result<Reply> {
        let mut record = Record::begin(self, name, &arguments);
        let guarded = async {
            let result = self.run(name, arguments, progress, &mut record).await;
            result.map_err(|error| {
                let message = redacted(self.memory.secrets.mask(error.message));
                error.code.error(Reply::text(message).capped("").text)
            })
        };
        let result = redact::scope(self.redactions.clone(), guarded).await;
        record.end(&result);
        result
    }

    async fn run(
        self: &Arc<Self>,
        name: &str,
        arguments: Map<String, Value>,
        progress: Progress,
        record: &mut Record<'_>,
    ) -> Result<Reply> {
        let definition = self.options.find(name)?;
        let Invocation { tool, page_name, timeout, fail_on_auth_wall } = definition.parse(arguments)?;
        self.options.permit(definition.about.name, tool.effect())?;
        let page_name = page_name.or_else(|| self.memory.selected_page.lock().clone());
        let call =
            Call::new(self.clone(), progress, timeout, fail_on_auth_wall.unwrap_or(self.options.fail_on_auth_wall));
        let result = tokio::select! {
            biased;
            result = in_turn(definition, &*tool, &call, page_name) => result,
            () = call.expired() => Err(timed_out(&call)),
        };
        record.took_place_at(call.first_url());
        // The page knows the passwords that the person typed, and those that it filled in itself.
        let of_page = call.page().map(|page| page.slot::<Secrets>()).unwrap_or_default();
        let reply = match result {
            Ok(reply) => reply,
            Err(error) => {
                let error = tools::blame_auth_wall(&call, error).await;
                return Err(ToolError { message: of_page.mask(error.message), ..error });
            }
        };
        // Code that reads a password field asks for just that.
        let text = if tool.effect() == Effect::RunsCode {
            reply.text
        } else {
            self.memory.secrets.mask(of_page.mask(reply.text))
        };
        Ok(Reply { text: redacted(text), ..reply }.capped("Ask for less."))
    }
}

async fn in_turn(
    definition: &Definition,
    tool: &dyn Runnable,
    call: &Call,
    page_name: Option<String>,
) -> Result<Reply> {
    let agent = &call.agent;
    let usage = definition.about.page;
    if usage == PageUse::None || !tool.needs_page() {
        return with_retries(call, || tool.run(call)).await;
    }
    call.waiting_for("the browser");
    let name = match page_name {
        Some(name) => name,
        None => with_retries(call, || agent.default_page_name()).await?,
    };
    call.waiting_for("earlier calls on this page");
    let turn = if usage == PageUse::JumpsQueue { None } else { Some(agent.browser.turn(&name).await) };
    let _turn = turn.filter(|_| usage != PageUse::Observes);
    with_retries(call, || async {
        call.waiting_for("the browser");
        let (page, is_undecided) = agent.browser.page_and_standing(&name, usage == PageUse::Creates).await?;
        call.bind(&name, page.clone());
        if is_undecided && matches!(usage, PageUse::Existing | PageUse::Observes) {
            consent::to_read_page(call).await?;
        }
        call.waiting_for("the page to answer");
        page.update(|state| state.is_worked_in |= tool.effect() != Effect::Reads);
        if tool.effect() != Effect::Acts {
            drop(Rigging::take_from(&page));
        }
        if agent.options.find("dialog").is_err() {
            // Nothing could ever answer a dialog, and the page would stay blocked.
            page.update(|state| _ = state.standing_answer.get_or_insert(DialogAnswer { accept: false, text: None }));
        }
        match usage {
            PageUse::JumpsQueue | PageUse::Unblockable | PageUse::Creates => tool.run(call).await,
            _ => while_unblocked(tool, call, &page).await,
        }
    })
    .await
}

async fn while_unblocked(tool: &dyn Runnable, call: &Call, page: &Page) -> Result<Reply> {
    let name = quoted(&call.page_name(), 200);
    let blocker = |state: &crate::page::State| match &state.dialog {
        Some(dialog) => Some(dialog.error()),
        None => state
            .crashed
            .then(|| Code::PageClosed.error(format!("Page {name} has crashed. Call goto to load it again."))),
    };
    if let Some(error) = page.read(blocker) {
        return Err(error);
    }
    let hang = (!call.has_timeout).then(|| page.answers_within(UNRESPONSIVE));
    let hung = async {
        if let Some(answers) = hang
            && !answers.await
        {
            return;
        }
        std::future::pending().await
    };
    let run = async {
        page.until(|state| state.frames.is_known.then_some(())).await?;
        tool.run(call).await
    };
    // The tool comes first: an action reports the dialog that it caused as its result.
    tokio::select! {
        biased;
        result = run => result,
        Ok(error) = page.until(blocker) => Err(error),
        () = hung => Err(Code::Timeout.error(format!("Page {name} does not respond: it is busy or still loading. Try again, or call goto to revive it."))),
    }
}

/// Runs again when something went away before the call had any effect.
async fn with_retries<T, F: Future<Output = Result<T>>>(call: &Call, mut attempt: impl FnMut() -> F) -> Result<T> {
    let mut attempts = 1;
    loop {
        match attempt().await {
            Err(ToolError { lapse: Some(lapse), code, .. })
                if call.is_committed() && code != Code::ExtensionDisconnected =>
            {
                let what = if lapse == Lapse::Link { "The link to the page was lost" } else { "The page navigated" };
                return Err(outcome_unknown(what));
            }
            Err(error) if error.lapse.is_some() && !call.is_committed() && attempts < MAX_ATTEMPTS => {
                sleep(RETRY_PAUSE * attempts).await;
                attempts += 1;
            }
            result => return result,
        }
    }
}

fn timed_out(call: &Call) -> ToolError {
    let page =
        Some(call.page_name()).filter(|name| !name.is_empty()).map(|name| format!(" on page {}", quoted(&name, 200)));
    let what = format!("Time ran out{} while waiting for {}", page.unwrap_or_default(), call.progress.step());
    if call.is_committed() {
        outcome_unknown(&what)
    } else {
        Code::Timeout.error(format!("{what}. If the page is hung, goto revives it."))
    }
}

fn outcome_unknown(what: &str) -> ToolError {
    Code::OutcomeUnknown
        .error(format!("{what}, and the action may have taken effect. Look at the page before you repeat it."))
}
