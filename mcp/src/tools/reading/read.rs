//! The page's content, for reading rather than acting.

use schemars::JsonSchema;
use serde::Deserialize;

use super::content::{self, Format, Style};
use super::masking::masked;
use super::paging::Window;
use crate::action::Target;
use crate::agent::{Call, Reply};
use crate::error::Result;
use crate::tools::{About, Effect, Group, PageUse, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Read {
    /// `html` is cleaned, and `raw` is the HTML as it is. `forms` gives each field with its ref.
    #[serde(default)]
    format: Format,
    /// The whole page, and not only its main content. Left out, it is true for all formats but Markdown.
    full: Option<bool>,
    /// The most characters of content to return; 0 lifts the cap.
    max_chars: Option<usize>,
    /// Where to go on from, as a cut reply says.
    offset: Option<usize>,
    #[serde(flatten)]
    root: Target,
}

impl Tool for Read {
    const ABOUT: About = About {
        name: "read",
        group: Group::Default,
        description: "Read the page's main content (full: all of it) or a target, as Markdown by default.",
        effect: Effect::Reads,
        page: PageUse::Existing,
        timeout_ms: None,
        positional: &["format"],
    };

    async fn run(&self, call: &Call) -> Result<Reply> {
        let page = call.page()?;
        let root = self.root.locate_if_given(call).await?;
        let content = match &root {
            Some(root) => content::read(&root.frame, Style::new(self.format, Some(true)), Some(&root.id)).await?,
            None => content::read(&page.main_frame(), Style::new(self.format, self.full), None).await?,
        };
        let heading = root.is_none().then(|| content.heading(&page));
        let text = masked(call, content.into_text(self.format));
        let window = Window { offset: self.offset.unwrap_or(0), max_chars: self.max_chars };
        window.show(heading.as_deref(), &text).map(Reply::sized)
    }
}
