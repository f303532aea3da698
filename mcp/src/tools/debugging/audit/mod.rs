//! `audit`: how fast and how accessible a page is.

mod trace;

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

pub use self::trace::Collector;
use self::trace::Recording;
use super::listing::indented;
use super::{Privacy, emulate};
use crate::action::{Destination, Visit, WaitUntil, navigate};
use crate::agent::{Call, Reply};
use crate::assets::page_bundle;
use crate::error::{Code, Result};
use crate::page::Frame;
use crate::text::{filled, plural, short_url};
use crate::tools::files::{named_output, timestamped};
use crate::tools::{About, Effect, Group, PageUse, Tool};

/// Late content and the shifts that it causes belong to the load, but some pages never fall quiet.
const AFTERMATH: Duration = Duration::from_secs(3);
const QUIET: Duration = Duration::from_millis(500);
const FRAME_PATIENCE: Duration = Duration::from_secs(10);
const IMPACTS: [&str; 4] = ["critical", "serious", "moderate", "minor"];

#[derive(Deserialize, JsonSchema)]
pub struct Audit {
    /// Run one of the two checks.
    only: Option<Check>,
    /// Reload the page while recording, and save a trace that DevTools opens. Otherwise the present load is judged.
    #[serde(default)]
    trace: bool,
    /// The trace's name in the output folder.
    output: Option<String>,
    /// How many elements to name for each accessibility rule. It is 5 if left out.
    limit: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Check {
    Performance,
    Accessibility,
}

#[derive(Deserialize)]
struct Violation {
    rule: String,
    impact: String,
    help: String,
    count: usize,
    elements: Vec<String>,
}

impl Tool for Audit {
    const ABOUT: About = About {
        name: "audit",
        group: Group::All,
        description: "Core Web Vitals with the elements and requests to blame, and accessibility violations with refs. \
trace reloads the page and saves a DevTools trace.",
        effect: Effect::Browses,
        page: PageUse::Existing,
        timeout_ms: Some(60_000),
        positional: &["only"],
    };

    fn effect(&self) -> Effect {
        if self.traces() { Effect::Browses } else { Effect::Reads }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        if !page.url().starts_with("http") {
            return Err(Code::NotFound.error("The page shows no site. Call goto first."));
        }
        let mut parts = Vec::new();
        let saved = if self.traces() { Some(self.trace(call).await?) } else { None };
        if self.only != Some(Check::Accessibility) {
            let lines: Vec<String> =
                page.main_frame().call_addon(page_bundle!("audit-vitals"), "vitals", (), &[]).await?;
            let privacy = Privacy::of(call).await?;
            parts.extend(lines.iter().map(|line| privacy.text(line)));
            parts.extend(emulate::summary(&page).map(|summary| format!("Now emulating {summary}.")));
        }
        parts.extend(saved);
        if self.only != Some(Check::Performance) {
            call.waiting_for("the accessibility rules");
            parts.extend(self.accessibility(page.frames()).await?);
        }
        Ok(Reply::text(parts.join("\n")).capped("Pass a smaller limit."))
    }
}

impl Audit {
    fn traces(&self) -> bool {
        self.trace || filled(&self.output).is_some()
    }

    async fn trace(&self, call: &Call) -> Result<String> {
        let page = call.page()?;
        let name = filled(&self.output).map_or_else(|| timestamped("trace"), str::to_owned);
        let path = named_output(call, &name, "json")?;
        let recording = Recording::start(&page).await?;
        if let Visit::Stayed(reason) | Visit::Blocked(reason) =
            navigate(call, &Destination::Reload, Some(WaitUntil::Load)).await?
        {
            return Err(
                Code::NavigationFailed.error(format!("The page was not reloaded, so there is no trace. {reason}"))
            );
        }
        call.waiting_for("the network to fall quiet");
        let fall_quiet = async {
            loop {
                let serial = page
                    .until(|state| state.requests.in_flight().next().is_none().then_some(state.requests.serial))
                    .await?;
                if timeout(QUIET, page.until(|state| (state.requests.serial != serial).then_some(()))).await.is_err() {
                    return Ok(());
                }
            }
        };
        timeout(AFTERMATH, fall_quiet).await.unwrap_or(Ok(()))?;
        recording.save(call, &path).await
    }

    async fn accessibility(&self, frames: Vec<Frame>) -> Result<Vec<String>> {
        let limit = self.limit.filter(|limit| *limit > 0).unwrap_or(5);
        let (mut all, mut gaps) = (Vec::<Violation>::new(), Vec::new());
        for frame in frames {
            let check = frame.call_addon::<Vec<Violation>>(
                page_bundle!("audit-accessibility"),
                "violations",
                json!({ "limit": limit }),
                &[],
            );
            let found = if frame.is_main() {
                Some(check.await?)
            } else {
                timeout(FRAME_PATIENCE, check).await.ok().and_then(Result::ok)
            };
            gaps.extend(
                found.is_none().then(|| format!("Gap: the frame at {} could not be checked.", short_url(&frame.url()))),
            );
            for violation in found.into_iter().flatten() {
                match all.iter_mut().find(|known| known.rule == violation.rule) {
                    Some(known) => {
                        known.count += violation.count;
                        known.elements.extend(violation.elements);
                    }
                    None => all.push(violation),
                }
            }
        }
        all.sort_by_key(|violation| IMPACTS.iter().position(|impact| *impact == violation.impact));
        let mut lines = vec![format!("Accessibility (axe-core): {} violated.", plural(all.len(), "rule"))];
        for Violation { rule, impact, help, count, elements } in all {
            lines.push(format!("{impact} {rule}, {}: {}", plural(count, "element"), indented(&help)));
            lines.extend(elements.iter().take(limit).map(|element| format!("  {element}")));
        }
        Ok(lines.into_iter().chain(gaps).collect())
    }
}
