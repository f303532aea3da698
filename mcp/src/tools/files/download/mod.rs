//! `download`: a file into the output folder, with the session's cookies.

mod answer;
mod by_click;
mod by_url;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tempfile::NamedTempFile;
use url::Url;

pub use self::by_click::DownloadWatcher;
use super::{ADDON, byte_size};
use crate::action::{Action, Attempt, Click, Destination, Element, Target};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::filled;
use crate::tools::{About, Effect, Group, PageUse, Tool};

#[derive(Deserialize, JsonSchema)]
pub struct Download {
    /// The file's URL, or a path on the page's site. Otherwise give a target to click.
    url: Option<String>,
    /// The file's name in the output folder. Left out, it is the site's, numbered if that is taken.
    output: Option<String>,
    #[serde(flatten)]
    target: Target,
}

/// A complete file that has no place yet.
struct Arrival {
    draft: NamedTempFile,
    /// As the site gave it.
    name: String,
    size: u64,
    remark: Option<&'static str>,
}

impl Tool for Download {
    const ABOUT: About = About {
        name: "download",
        group: Group::Default,
        description: "Save a file, with the user's cookies, from a url or by clicking a target.",
        effect: Effect::Acts,
        page: PageUse::Existing,
        timeout_ms: Some(15_000),
        positional: &["url"],
    };

    fn effect(&self) -> Effect {
        if self.target.is_given() { Effect::Acts } else { Effect::Browses }
    }

    fn needs_page(&self) -> bool {
        filled(&self.url).is_none_or(|url| web_address(url, "").is_err())
    }

    fn check(&self) -> Result<()> {
        match (filled(&self.url), self.target.is_given()) {
            (Some(url), false) if !is_in_page(url) => web_address(url, "http://any.site/").map(drop),
            (Some(_), false) | (None, true) => Ok(()),
            _ => Err(Code::BadArgument.error("Give either url, or a target to click (snapshotRef, selector or name).")),
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let workspace = &call.agent.workspace;
        let mut named = filled(&self.output).map(|name| workspace.output_path(name)).transpose()?;
        // Fail before the click if nothing can be written.
        drop(workspace.draft()?);
        let (arrivals, mut lines) = self.obtain(call).await?;
        for Arrival { draft, name, size, remark } in arrivals {
            let path = match named.take() {
                Some(path) => workspace.keep_at(draft, &path).map(|()| path)?,
                None => workspace.keep_as_new(draft, &name)?,
            };
            lines.push(format!("Saved {} to {}", byte_size(size), workspace.shown(&path)));
            lines.extend(remark.map(str::to_owned));
        }
        Ok(Reply::text(lines.join("\n")))
    }
}

impl Download {
    /// With what else there is to tell.
    async fn obtain(&self, call: &Call) -> Result<(Vec<Arrival>, Vec<String>)> {
        let page_url = call.page().map(|page| page.url()).unwrap_or_default();
        let (url, frame) = match filled(&self.url) {
            Some(url) => (url.to_owned(), call.page().ok().map(|page| page.main_frame())),
            None => {
                let look = |element: Element| async move {
                    let source =
                        element.frame.call_addon(ADDON, "sourceOf", json!({ "target": element.id }), &[]).await?;
                    Ok(Attempt::<(Option<Source>, _)>::Ready((source, element.frame)))
                };
                match self.target.when_ready(call, look).await? {
                    (Some(source), frame) if source.would_be_shown() => (source.url, Some(frame)),
                    _ => return self.click(call).await,
                }
            }
        };
        match frame.filter(|_| is_in_page(&url)) {
            Some(frame) => {
                let expected = by_click::Expected::on(&frame.page);
                call.commit();
                frame.call_addon::<()>(ADDON, "saveFromPage", json!({ "url": url }), &[]).await?;
                expected.collect(call, "The page could not read that URL.").await
            }
            None => Ok((vec![by_url::fetch(call, &web_address(&url, &page_url)?, &page_url).await?], Vec::new())),
        }
    }

    async fn click(&self, call: &Call) -> Result<(Vec<Arrival>, Vec<String>)> {
        let action = Action::new(call)?;
        let expected = by_click::Expected::on(&action.page);
        let spot = crate::action::Spot { target: self.target.clone(), ..Default::default() };
        let reply = action.perform(action.click(&spot, &Click::default())).await?;
        let (arrivals, problems) = expected.collect(call, &reply.text).await?;
        let is_news = |line: &&str| !line.starts_with("Download started") && *line != "Nothing changed.";
        Ok((arrivals, reply.text.lines().filter(is_news).map(str::to_owned).chain(problems).collect()))
    }
}

/// What a link leads to, or what an image or player shows.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Source {
    url: String,
    is_link: bool,
}

impl Source {
    /// Whether a click would display the file rather than save it.
    fn would_be_shown(&self) -> bool {
        let kind = Url::parse(&self.url).ok().and_then(|url| mime_guess::from_path(url.path()).first_raw());
        let shown = ["image/", "video/", "audio/", "text/plain", "text/xml", "application/pdf", "application/json"];
        !self.is_link || kind.is_some_and(|kind| shown.iter().any(|start| kind.starts_with(start)))
    }
}

/// Only the page can read such a URL.
fn is_in_page(url: &str) -> bool {
    url.starts_with("blob:") || url.starts_with("data:")
}

fn web_address(given: &str, current: &str) -> Result<Url> {
    match Destination::parse(given, current)? {
        Destination::Url(url) if url.has_host() => Ok(url),
        _ => Err(Code::BadArgument.error("url must be an http or https URL, or a path on the page's site.")),
    }
}
