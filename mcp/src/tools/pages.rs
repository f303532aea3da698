//! Opening, listing, forgetting and closing named pages.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{About, Effect, Group, PageUse, Tool};
use crate::agent::{Call, Reply};
use crate::cdp::Ignored;
use crate::error::Result;
use crate::text::{quoted, short_url, shortened};

#[derive(Deserialize, JsonSchema)]
pub struct PagesList {}

impl Tool for PagesList {
    const ABOUT: About = About {
        name: "pages_list",
        group: Group::Core,
        description: "List the named pages, popups and tabs that the user shared.",
        effect: Effect::Reads,
        page: PageUse::None,
        timeout_ms: None,
        positional: &[],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        #[derive(Deserialize)]
        struct Listed {
            pages: Vec<Entry>,
        }
        #[derive(Deserialize)]
        struct Entry {
            name: String,
            url: String,
            title: String,
            kind: String,
        }
        let Listed { pages } = call.agent.browser.send("Relay.listPages", json!({})).await?;
        let brief = |Entry { name, url, title, kind }| {
            let mut page = json!({ "name": name, "url": short_url(&url), "title": shortened(&title, 200) });
            if kind != "named" {
                page["kind"] = kind.into();
            }
            page
        };
        Ok(Reply::json(&json!({ "pages": pages.into_iter().map(brief).collect::<Value>() })))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct PageOpen {
    /// The page's name. Without one, this project's default page.
    name: Option<String>,
}

impl Tool for PageOpen {
    const ABOUT: About = About {
        name: "page_open",
        group: Group::Core,
        description: "Select a named page for later calls, opening a tab if it is new. pageName picks a page for one call.",
        effect: Effect::Browses,
        page: PageUse::None,
        timeout_ms: None,
        positional: &["name"],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        let agent = &call.agent;
        let name = match &self.name {
            Some(name) => name.clone(),
            None => agent.default_page_name().await?,
        };
        let tab = agent.browser.tab(&name, true).await?;
        agent.browser.page(&tab.name, false).await?;
        *agent.memory.selected_page.lock() = Some(tab.name.clone());
        Ok(Reply::json(&tab))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct PageDeleteMapping {
    /// The name to forget.
    name: String,
}

impl Tool for PageDeleteMapping {
    const ABOUT: About = About {
        name: "page_delete_mapping",
        group: Group::Core,
        description: "Forget a page's name. Its tab stays open.",
        effect: Effect::Browses,
        page: PageUse::None,
        timeout_ms: None,
        positional: &["name"],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        let browser = &call.agent.browser;
        let _turn = browser.turn(&self.name).await;
        let answer: Value = browser.send("Relay.forgetPage", json!({ "name": self.name })).await?;
        browser.forget(&self.name);
        Ok(Reply::json(&answer))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct PageClose {}

impl Tool for PageClose {
    const ABOUT: About = About {
        name: "page_close",
        group: Group::Default,
        description: "Close a page's tab.",
        effect: Effect::Acts,
        page: PageUse::Unblockable,
        timeout_ms: None,
        positional: &["pageName"],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        let (page, name) = (call.page()?, call.page_name());
        call.commit();
        page.relay::<Ignored>("Target.closeTarget", json!({ "targetId": page.target_id })).await?;
        // The session ends with the tab.
        let _ = page.until(|_| None::<()>).await;
        call.agent.browser.forget(&name);
        Ok(Reply::text(format!("Closed page {}.", quoted(&name, 200))))
    }
}
