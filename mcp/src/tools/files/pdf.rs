//! `pdf`: the page as Chrome would print it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Stream, byte_size, named_output, timestamped};
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::filled;
use crate::tools::{About, Effect, Group, PageUse, Tool, yes};

#[derive(Deserialize, JsonSchema)]
pub struct Pdf {
    /// The file's name in the output folder.
    output: Option<String>,
    /// The paper. Left out, it is what the page's CSS asks for, or else A4.
    paper: Option<Paper>,
    /// Turn the paper.
    #[serde(default)]
    landscape: bool,
    /// Print background colours and images.
    #[serde(default = "yes")]
    background: bool,
    /// Which pages, such as `1-3,5`.
    pages: Option<String>,
    /// From 0.1 to 2.
    scale: Option<f64>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Paper {
    A3,
    #[default]
    A4,
    A5,
    Letter,
    Legal,
    Tabloid,
}

impl Paper {
    fn inches(self) -> [f64; 2] {
        match self {
            Self::A3 => [11.69, 16.54],
            Self::A4 => [8.27, 11.69],
            Self::A5 => [5.83, 8.27],
            Self::Letter => [8.5, 11.0],
            Self::Legal => [8.5, 14.0],
            Self::Tabloid => [11.0, 17.0],
        }
    }
}

impl Tool for Pdf {
    const ABOUT: About = About {
        name: "pdf",
        group: Group::All,
        description: "Print the page to a PDF file. For a PDF that a site offers, use download.",
        effect: Effect::Reads,
        page: PageUse::Existing,
        timeout_ms: Some(60_000),
        positional: &["output"],
    };

    fn check(&self) -> Result<()> {
        match self.scale {
            Some(scale) if !(0.1..=2.0).contains(&scale) => {
                Err(Code::BadArgument.error("scale must be from 0.1 to 2."))
            }
            _ => Ok(()),
        }
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        #[derive(Deserialize)]
        struct Printed {
            stream: String,
        }
        let (page, workspace) = (call.page()?, &call.agent.workspace);
        let named = filled(&self.output).map(|name| named_output(call, name, "pdf")).transpose()?;
        let [width, height] = self.paper.unwrap_or_default().inches();
        let params = json!({
            "transferMode": "ReturnAsStream",
            "paperWidth": width,
            "paperHeight": height,
            "preferCSSPageSize": self.paper.is_none() && !self.landscape,
            "landscape": self.landscape,
            "printBackground": self.background,
            "pageRanges": filled(&self.pages).unwrap_or_default().replace('–', "-"),
            "scale": self.scale.unwrap_or(1.0),
        });
        call.waiting_for("the page to print");
        let printing = crate::screenshot::without_closed_frames(&page, page.send("Page.printToPDF", params));
        let Printed { stream } = printing.await.map_err(|error| {
            let remedy = "pages must be like 1-3,5, and name pages that the document has.";
            if error.message.contains("Page range") { Code::BadArgument.error(remedy) } else { error }
        })?;
        let (draft, size) = Stream::new(page.session()?, stream).into_draft(call).await?;
        let path = match named {
            Some(path) => workspace.keep_at(draft, &path).map(|()| path)?,
            None => workspace.keep_as_new(draft, &(timestamped("page") + ".pdf"))?,
        };
        Ok(Reply::text(format!("Saved {} to {}", byte_size(size), workspace.shown(&path))))
    }
}
