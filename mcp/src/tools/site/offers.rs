//! Which plugins fit a page, where in it, and which tools the page has of its own.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use super::library::{Broken, Library, Plugin};
use super::manifest::{ActionSpec, Rule};
use super::webmcp::{self, PageTool};
use crate::assets::page_bundle;
use crate::cdp::Evaluation;
use crate::error::{Code, Result, ToolError};
use crate::page::{Frame, Page};
use crate::text::{quoted, shortened};

/// A hung frame, such as an advert, must not hold up the others.
const FRAME_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// One question to the main frame, which also looks into its same-origin frames. Other frames count by their URL.
    Glance,
    /// Every frame, with its open shadow roots.
    Thorough,
}

pub struct Offers {
    pub plugins: Vec<Offer>,
    pub page_tools: Vec<PageTool>,
    pub broken: Vec<Broken>,
    /// The plugins that are installed but do not fit.
    unfit: Vec<Arc<Plugin>>,
}

pub struct Offer {
    pub plugin: Arc<Plugin>,
    /// Never empty.
    pub places: Vec<Place>,
}

pub struct Place {
    pub frame: Frame,
    /// The selector that matched, and which of its matches in the frame this is.
    pub element: Option<(String, usize)>,
    pub label: String,
    pub is_url_match: bool,
}

pub enum Choice<'a> {
    Plugin(&'a Offer),
    Action(&'a Offer, &'a ActionSpec),
    PageTools,
    PageTool(&'a PageTool),
}

/// What `site-probe.ts` saw in one frame.
#[derive(Default, Deserialize)]
struct Seen {
    /// For each plugin, the labels of the elements that match; none if its selector is invalid.
    matches: Vec<Option<Vec<String>>>,
    tools: Vec<webmcp::Described>,
}

fn rules_for<'a>(plugin: &'a Plugin, url: &'a str) -> impl Iterator<Item = &'a Rule> {
    plugin.manifest.rules.iter().filter(move |rule| rule.fits(url))
}

fn selector_for(plugin: &Plugin, url: &str) -> String {
    rules_for(plugin, url).filter_map(|rule| rule.selector.as_deref()).collect::<Vec<_>>().join(", ")
}

/// A frame that its parent wrote, as editors do, goes by the parent's URL.
fn url_of(frame: &Frame) -> String {
    let mut urls = std::iter::successors(Some(frame.clone()), Frame::parent).map(|frame| frame.url());
    urls.find(|url| !url.is_empty() && !url.starts_with("about:")).unwrap_or_default()
}

async fn probe(frame: &Frame, library: &Library, depth: Depth) -> Result<Seen> {
    let url = url_of(frame);
    let selectors: Vec<_> = library.plugins.iter().map(|plugin| selector_for(plugin, &url)).collect();
    let params = json!({
        "functionDeclaration": page_bundle!("site-probe"),
        "arguments": [{ "value": selectors }, { "value": depth == Depth::Thorough }],
        "uniqueContextId": frame.install_script().await?.unique_id,
        "awaitPromise": true,
    });
    let seen = frame.send::<Evaluation>("Runtime.callFunctionOn", params).await?.into_result()?;
    Ok(serde_json::from_str(seen.value.as_str().unwrap_or_default()).unwrap_or_default())
}

impl Offers {
    pub async fn on(page: &Arc<Page>, library: &Library, depth: Depth) -> Result<Self> {
        let look = async |frame: Frame| {
            let seen = match depth {
                _ if frame.is_main() => Some(probe(&frame, library, depth).await?),
                Depth::Glance => Some(Seen::default()),
                Depth::Thorough => {
                    timeout(FRAME_PATIENCE, probe(&frame, library, depth)).await.ok().and_then(Result::ok)
                }
            };
            Ok::<_, ToolError>(seen.map(|seen| (frame, seen)))
        };
        let frames: Vec<_> = try_join_all(page.frames().into_iter().map(look)).await?.into_iter().flatten().collect();
        let mut offers =
            Self { plugins: Vec::new(), page_tools: Vec::new(), broken: library.broken.clone(), unfit: Vec::new() };
        for (index, plugin) in library.plugins.iter().cloned().enumerate() {
            match places(&plugin, index, &frames) {
                Some(places) if places.is_empty() => offers.unfit.push(plugin),
                Some(places) => offers.plugins.push(Offer { plugin, places }),
                None => {
                    let problem = "its selector is not valid CSS".into();
                    offers.broken.push(Broken { name: plugin.name.clone(), problem });
                }
            }
        }
        for (frame, seen) in frames {
            for described in seen.tools {
                offers.page_tools.push(PageTool::new(frame.clone(), described, &offers.page_tools));
            }
        }
        Ok(offers)
    }

    /// Takes `plugin.action`, an action's bare name, or a plugin's. Only `NOT_FOUND` may pass with time.
    pub fn choose(&self, wanted: &str) -> Result<Choice<'_>> {
        let (group, name) = wanted.split_once('.').unwrap_or((wanted, ""));
        if let Some(offer) = self.plugins.iter().find(|offer| offer.plugin.name == group) {
            let actions = &offer.plugin.manifest.actions;
            return match actions.iter().find(|action| action.name == name) {
                Some(action) => Ok(Choice::Action(offer, action)),
                None if name.is_empty() => Ok(Choice::Plugin(offer)),
                None => {
                    let names: Vec<_> = actions.iter().map(|action| action.name.as_str()).collect();
                    Err(Code::BadArgument.error(format!(
                        "{group} has no action {}. It has {}.",
                        quoted(name, 80),
                        names.join(", ")
                    )))
                }
            };
        }
        if wanted == webmcp::NAME && !self.page_tools.is_empty() {
            return Ok(Choice::PageTools);
        }
        if let Some(broken) = self.broken.iter().find(|broken| broken.name == group) {
            return Err(broken.error());
        }
        // A page must not be able to stand in for a plugin that is installed, by taking the name of its action.
        let is_taken = self.unfit.iter().any(|plugin| plugin.name == group);
        let actions = self.plugins.iter().flat_map(|offer| {
            let named = offer.plugin.manifest.actions.iter().filter(|action| action.name == wanted);
            named.map(move |action| (format!("{}.{wanted}", offer.plugin.name), Choice::Action(offer, action)))
        });
        let tools = self.page_tools.iter().filter(|tool| !is_taken && tool.answers_to(wanted));
        let (names, mut found): (Vec<_>, Vec<_>) =
            actions.chain(tools.map(|tool| (tool.full_name(), Choice::PageTool(tool)))).unzip();
        match found.pop() {
            Some(choice) if found.is_empty() => Ok(choice),
            Some(_) => {
                Err(Code::Ambiguous.error(format!("Several actions have that name. Use {}.", names.join(" or "))))
            }
            None if is_taken => Err(Code::NotFound.error(format!(
                "The {group} plugin does not fit this page. Call site without an action to see what does."
            ))),
            None => Err(Code::NotFound.error(format!(
                "This page has no action {}. Call site without an action to list them.",
                quoted(wanted, 80)
            ))),
        }
    }
}

/// None if the plugin's selector is invalid. Elements come before frames that fit by their URL alone.
fn places(plugin: &Plugin, index: usize, frames: &[(Frame, Seen)]) -> Option<Vec<Place>> {
    let (mut elements, mut by_url) = (Vec::new(), Vec::new());
    for (frame, seen) in frames {
        let url = url_of(frame);
        let is_url_match = rules_for(plugin, &url).any(Rule::names_urls);
        let place = |element, label| Place { frame: frame.clone(), element, label, is_url_match };
        let labels = seen.matches.get(index).cloned().unwrap_or(Some(Vec::new()))?;
        let selector = selector_for(plugin, &url);
        elements.extend(labels.into_iter().enumerate().map(|(nth, label)| place(Some((selector.clone(), nth)), label)));
        if by_url.is_empty() && rules_for(plugin, &url).any(|rule| rule.selector.is_none()) {
            by_url.push(place(None, String::new()));
        }
    }
    if !plugin.manifest.each {
        elements.truncate(1);
    }
    Some(if elements.is_empty() { by_url } else { elements })
}

impl Offer {
    pub fn place(&self, nth: Option<u64>) -> Result<&Place> {
        let (name, count) = (&self.plugin.name, self.places.len());
        match nth {
            None if count > 1 => Err(Code::Ambiguous
                .error(format!("{name} fits {count} parts of this page. Add nth to args.\n{}", self.place_lines()))),
            _ => self.places.get(nth.unwrap_or(0) as usize).ok_or_else(|| {
                Code::NotFound.error(format!("nth must be below {count}, counted from 0.\n{}", self.place_lines()))
            }),
        }
    }

    pub fn place_lines(&self) -> String {
        let lines =
            self.places.iter().enumerate().map(|(nth, place)| format!("nth={nth}: {}", quoted(&place.label, 60)));
        lines.take(20).collect::<Vec<_>>().join("\n")
    }
}

impl Broken {
    pub fn line(&self) -> String {
        format!("Plugin {} is broken: {}.", quoted(&self.name, 64), shortened(&self.problem, 400).trim_end_matches('.'))
    }

    pub fn error(&self) -> ToolError {
        Code::ScriptError.error(format!("{} Ask the user to mend it, and use the other tools meanwhile.", self.line()))
    }
}
