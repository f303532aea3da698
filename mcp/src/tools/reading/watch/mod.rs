//! Named checkpoints of a page's text, to see later what has changed.

mod store;

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use similar::{ChangeTag, TextDiff};

use self::store::{Checkpoint, Store};
use super::content::{self, Format, Style};
use super::masking::masked;
use crate::agent::{Call, Reply};
use crate::error::{Code, Result};
use crate::text::{plural, quoted, short_url, shortened};
use crate::tools::{About, Effect, Group, PageUse, Tool};

const LONGEST_NAME: usize = 100;
const LONGEST_TEXT: usize = 4 << 20;
/// After this, the comparison is still right but no longer the shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Create,
    Compare,
    List,
    Delete,
}

#[derive(Deserialize, JsonSchema)]
pub struct Watch {
    /// `create` replaces a checkpoint of the same name. `compare` leaves it as it is.
    action: Action,
    /// The checkpoint's name.
    #[serde(default)]
    name: String,
}

impl Tool for Watch {
    const ABOUT: About = About {
        name: "watch",
        group: Group::All,
        description: "Keep a named checkpoint of the page's text, and later compare the page with it.",
        effect: Effect::Browses,
        page: PageUse::Existing,
        timeout_ms: None,
        positional: &["action", "name"],
    };

    fn effect(&self) -> Effect {
        if matches!(self.action, Action::Compare | Action::List) { Effect::Reads } else { Effect::Browses }
    }

    fn needs_page(&self) -> bool {
        matches!(self.action, Action::Create | Action::Compare)
    }

    fn check(&self) -> Result<()> {
        if self.action != Action::List && !(1..=LONGEST_NAME).contains(&self.name.trim().chars().count()) {
            return Err(
                Code::BadArgument.error(format!("Give the checkpoint a name of 1 to {LONGEST_NAME} characters."))
            );
        }
        Ok(())
    }

    async fn run(&self, call: &Call) -> Result<Reply> {
        let store = Store::of_profile(&call.agent.browser).await?;
        let (action, name) = (self.action, self.name.trim().to_owned());
        let now = if self.needs_page() { Some(take(call, &name).await?) } else { None };
        let wall = if self.needs_page() { super::remark(call).await? } else { None };
        let work = move || match now {
            Some(now) if action == Action::Create => create(&store, &now),
            Some(now) => Ok(compare(&store.load(&name)?, &now)),
            None if action == Action::List => Ok(list(&store)),
            None => store.delete(&name).map(|()| format!("Deleted checkpoint {}.", quoted(&name, LONGEST_NAME))),
        };
        let text = tokio::task::spawn_blocking(work).await.expect("the work does not panic")?;
        let text = wall.map(|line| line + "\n").unwrap_or_default() + &text;
        Ok(Reply::text(text).capped("Use read for the page as it is now."))
    }
}

async fn take(call: &Call, name: &str) -> Result<Checkpoint> {
    let page = call.page()?;
    let style = Style { format: Format::Text, is_whole: true, with_typed: false };
    let content = content::read(&page.main_frame(), style, None).await?;
    if content.text.len() > LONGEST_TEXT {
        return Err(Code::TooLarge.error("The page has more than the 4 MiB of text that a checkpoint holds."));
    }
    let storable = |text: String| without_queries(&masked(call, text));
    let lines: Vec<_> = content.text.lines().filter(|line| !line.trim().is_empty()).collect();
    Ok(Checkpoint {
        name: name.to_owned(),
        url: storable(page.url()),
        title: storable(content.title),
        created: jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
        text: storable(lines.join("\n") + "\n"),
    })
}

/// Queries, parameters in a fragment and the `user:password@` of a URL hold tokens and search terms.
fn without_queries(text: &str) -> String {
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(https?://)(?:[^\s/@]*@)?([^\s?#]*(?:#/[^\s?=]*(?:\s|$))?)(?:(#/[^\s?=]*)\?\S*|[?#]\S*)?|(/[^\s?]*)\?[^\s=]+=\S*")
            .expect("the pattern is valid")
    });
    URL.replace_all(text, "$1$2$3$4").into_owned()
}

fn create(store: &Store, now: &Checkpoint) -> Result<String> {
    let verb = if store.save(now)? { "Replaced" } else { "Created" };
    let lines = plural(now.text.lines().count(), "line");
    Ok(format!("{verb} checkpoint {}: {lines} of {}", quoted(&now.name, LONGEST_NAME), short_url(&now.url)))
}

fn list(store: &Store) -> String {
    let line = |checkpoint: Result<Checkpoint>| match checkpoint {
        Ok(Checkpoint { name, url, title, created, .. }) => {
            format!("{} {created} {} {}", quoted(&name, LONGEST_NAME), short_url(&url), quoted(&title, 100))
        }
        Err(error) => error.message,
    };
    let mut lines: Vec<_> = store.all().map(line).collect();
    lines.sort();
    if lines.is_empty() { "There are no checkpoints.".into() } else { lines.join("\n") }
}

fn compare(then: &Checkpoint, now: &Checkpoint) -> String {
    let since = format!("since checkpoint {} of {}", quoted(&then.name, LONGEST_NAME), then.created);
    let mut lines = Vec::new();
    if then.url != now.url {
        lines.push(format!("URL: {} → {}", short_url(&then.url), short_url(&now.url)));
    }
    if then.title != now.title {
        lines.push(format!("Title: {} → {}", quoted(&then.title, 200), quoted(&now.title, 200)));
    }
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&then.text, &now.text);
    let (mut added, mut removed) = (0, 0);
    for (index, group) in diff.grouped_ops(1).iter().enumerate() {
        lines.extend((index > 0).then(|| "…".to_owned()));
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let text = change.value().trim_end();
            added += usize::from(change.tag() == ChangeTag::Insert);
            removed += usize::from(change.tag() == ChangeTag::Delete);
            let is_context = change.tag() == ChangeTag::Equal;
            lines.push(format!("{} {}", change.tag(), shortened(text, if is_context { 100 } else { usize::MAX })));
        }
    }
    if lines.is_empty() {
        return format!("Unchanged {since}.");
    }
    format!("Changed {since}: {} added, {removed} removed.\n{}", plural(added, "line"), lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_lose_what_may_be_secret() {
        for (given, stored) in [
            ("https://a.test/p?token=1#x", "https://a.test/p"),
            ("https://a.test/#access_token=1", "https://a.test/"),
            ("https://a.test/#/inbox?q=1", "https://a.test/#/inbox"),
            ("https://a.test/#/inbox", "https://a.test/#/inbox"),
            ("see http://me:pw@a.test/x?k=v and /y?k=v. Why?", "see http://a.test/x and /y Why?"),
            ("yes/no? Maybe", "yes/no? Maybe"),
        ] {
            assert_eq!(without_queries(given), stored);
        }
    }
}
