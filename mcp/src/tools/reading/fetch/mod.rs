//! Loading a URL and reading it in one call, in a tab that nobody works in.

mod download;
mod long_texts;
mod rendering;
mod sign_in;
mod tabs;

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use self::tabs::Lease;
use super::content::{self, Format, Style};
use super::masking::masked;
use super::paging::Window;
use super::wall;
use crate::action::{Destination, Visit, WaitUntil, navigate};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::quoted;
use crate::tools::{About, Effect, Group, PageUse, Tool, site};

const MOST_ATTEMPTS: u32 = 3;
const LONGEST_WAIT_MS: u64 = 600_000;
/// For writing the page out, which is still done when loading has used up the timeout.
const READING_TIME: Duration = Duration::from_secs(15);
/// Chrome gives a hung page a moment to unload.
const CLOSING_TIME: Duration = Duration::from_secs(5);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Fetch {
    /// A URL, with or without its scheme.
    url: String,
    /// As for `read`.
    #[serde(default)]
    format: Format,
    /// The whole page, and not only its main content. Left out, it is true for all formats but Markdown.
    full: Option<bool>,
    /// An extra wait once the page looks finished, in milliseconds.
    wait_ms: Option<u64>,
    /// The most characters of content to return; 0 lifts the cap.
    max_chars: Option<usize>,
    /// Where to go on from, as a cut reply says. The page is not loaded again.
    offset: Option<usize>,
    /// Fail with AUTH_REQUIRED on a sign-in wall.
    // Here only to be listed: it reaches the tool by way of the call.
    #[serde(rename = "failOnAuthWall")]
    _fail_on_auth_wall: Option<bool>,
}

#[derive(Clone)]
struct Fetched {
    heading: String,
    text: String,
}

impl Tool for Fetch {
    const ABOUT: About = About {
        name: "fetch",
        group: Group::Default,
        description: "Load a URL in a spare tab, with the user's logins, and read it once rendered.",
        effect: Effect::Browses,
        page: PageUse::None,
        timeout_ms: Some(30_000),
        positional: &["url"],
    };

    fn check(&self) -> Result<()> {
        if self.wait_ms.is_some_and(|ms| ms > LONGEST_WAIT_MS) {
            return Err(Code::BadArgument.error(format!("waitMs must be from 0 to {LONGEST_WAIT_MS}.")));
        }
        self.url().map(drop)
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let (url, style) = (self.url()?, Style::new(self.format, self.full));
        let window = Window { offset: self.offset.unwrap_or(0), max_chars: self.max_chars };
        let browser = &call.agent.browser;
        if let Some(text) = long_texts::recall(browser, &url, style).filter(|_| window.offset > 0) {
            return window.show(None, &text).map(Reply::sized);
        }
        let mut lease = Lease::take(call, &url).await?;
        let Fetched { heading, text } = match self.fetch(call, &url, style, &mut lease).await {
            Err(error) if error.code == Code::Timeout => {
                call.allow(CLOSING_TIME);
                lease.discard().await;
                return Err(error);
            }
            fetched => fetched?,
        };
        let text = masked(call, text);
        let shown = window.show(Some(&heading), &text);
        long_texts::keep(browser, url, style, window.cuts(&text).then_some(text));
        shown.map(Reply::sized)
    }
}

impl Fetch {
    fn url(&self) -> Result<Url> {
        match Destination::parse(&self.url, "")? {
            Destination::Url(url) if url.has_host() => Ok(url),
            _ => Err(Code::BadArgument.error("fetch takes an http or https URL. To move a page, use goto.")),
        }
    }

    async fn fetch(&self, call: &Call, url: &Url, style: Style, lease: &mut Lease) -> Result<Fetched> {
        let (mut must_load, mut may_wait) = (true, call.progress.is_interactive && !call.fails_on_auth_wall);
        let mut may_ask = true;
        loop {
            if std::mem::take(&mut must_load) {
                match load(call, url).await? {
                    Visit::Arrived => {}
                    Visit::Stayed(reason) => return download::describe(call, reason).await,
                    Visit::Blocked(dialog) => return Err(Code::DialogOpen.error(dialog)),
                }
            }
            match self.read_when_rendered(call, url, style, lease, may_wait).await {
                Ok(Some(fetched)) => return Ok(fetched),
                Ok(None) => (must_load, may_wait) = (call.page()?.url() != url.as_str(), false),
                Err(error) if error.is_document_gone() && Instant::now() < call.patience() => {}
                // A redirect has led to another site.
                Err(error) if error.code == Code::SiteNotAllowed && std::mem::take(&mut may_ask) => {
                    crate::browser::consent::to_read_page(call).await?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// None if the person has signed in meanwhile, for which it waits if it `may_wait`.
    async fn read_when_rendered(
        &self,
        call: &Call,
        url: &Url,
        style: Style,
        lease: &mut Lease,
        may_wait: bool,
    ) -> Result<Option<Fetched>> {
        let page = call.page()?;
        let unfinished = rendering::finished(call, &page).await?;
        if let Some(extra) = self.wait_ms.map(Duration::from_millis) {
            call.allow(extra + READING_TIME);
            call.waiting_for("waitMs to pass");
            sleep(extra).await;
        }
        call.allow(READING_TIME);
        call.waiting_for("the page to be read");
        let main = page.main_frame();
        let actions = site::mention(call, "To use them, goto this URL and call site.");
        let reading = async { tokio::join!(wall::assess(&page, false), content::read(&main, style, None), actions) };
        let (verdict, content, actions) =
            timeout(READING_TIME, reading).await.map_err(|_| rendering::unresponsive(&page))?;
        let verdict = verdict?;
        if verdict.is_wall() {
            lease.keep();
            if may_wait {
                lease.leave_dialogs_to_the_person(true);
                let has_signed_in = sign_in::wait(call, &page, url).await?;
                lease.leave_dialogs_to_the_person(false);
                return if has_signed_in { Ok(None) } else { Err(verdict.error(call)) };
            }
        }
        let remark = verdict.remark(call)?;
        let content = match content {
            Err(error) if error.code == Code::SiteNotAllowed && verdict.is_wall() => return Err(verdict.error(call)),
            content => content?,
        };
        let refs = (style.format == Format::Forms).then(|| {
            lease.keep();
            format!("Use these refs with pageName {}.", quoted(&call.page_name(), 300))
        });
        let heading: Vec<_> =
            [Some(content.heading(&page)), remark, actions, unfinished, refs].into_iter().flatten().collect();
        Ok(Some(Fetched { heading: heading.join("\n"), text: content.into_text(style.format) }))
    }
}

async fn load(call: &Call, url: &Url) -> Result<Visit> {
    let page = call.page()?;
    let document = |url: &str| url.split('#').next().map(str::to_owned);
    // Chrome would only scroll, and what the tab shows may be old.
    let mut must_clear = url.fragment().is_some() && document(&page.url()) == document(url.as_str());
    let mut attempts = 1;
    loop {
        let visit = async {
            if must_clear {
                navigate(call, &Destination::parse("about:blank", "")?, Some(WaitUntil::Commit)).await?;
            }
            page.update(|state| drop(state.notices.take()));
            navigate(call, &Destination::Url(url.clone()), None).await
        };
        match visit.await {
            // The page of an earlier fetch can cancel the load with a navigation of its own.
            Err(error) if error.message.contains("net::ERR_ABORTED") && attempts < MOST_ATTEMPTS => {}
            // Its advice is for a tab that stays open.
            Err(error) if error.code == Code::Timeout => return Err(rendering::late(url.as_str())),
            visit => return visit,
        }
        must_clear = true;
        attempts += 1;
    }
}
