//! A recording's steps, built from what the page reports.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::agent::options::SECRET_PREFIX;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Locator {
    pub by: By,
    pub value: String,
    pub role: Option<String>,
    pub nth: Option<usize>,
    pub frames: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum By {
    Role,
    Label,
    Text,
    Css,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Click {
    pub target: Locator,
    pub button: String,
    pub modifiers: Vec<String>,
    /// In the window.
    pub at: [f64; 2],
    pub window_width: f64,
    /// In the element, where the place matters.
    pub offset: Option<[f64; 2]>,
    #[serde(default)]
    pub is_double: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Deed {
    Goto {
        url: String,
    },
    Click(Click),
    Drag {
        from: Locator,
        to: Locator,
    },
    /// A password has no text.
    Fill {
        target: Locator,
        text: Option<String>,
    },
    Select {
        target: Locator,
        labels: Vec<String>,
    },
    Check {
        target: Locator,
        checked: bool,
    },
    Upload {
        target: Locator,
        names: Vec<String>,
    },
    Press {
        target: Locator,
        key: String,
    },
}

/// What `addons/record.ts` sends.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Report {
    Appeared {
        texts: Vec<String>,
        frames: Vec<usize>,
    },
    /// The last press was the start of a drag.
    Dropped {
        on: Locator,
    },
    /// The last two clicks were one double click.
    Doubled,
    /// The last key was only typing.
    Undone,
    #[serde(untagged)]
    Deed(Deed),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub deed: Deed,
    /// The answers to the dialogs that it opened: accepted or not, and the text entered.
    pub answers: Vec<(bool, String)>,
    /// The URL path that it led to.
    pub path: Option<String>,
    /// Text that it brought up, with the frames that hold it.
    pub appeared: Vec<(Vec<usize>, String)>,
}

impl From<Deed> for Step {
    fn from(deed: Deed) -> Self {
        Self { deed, answers: Vec::new(), path: None, appeared: Vec::new() }
    }
}

pub fn take_in(steps: &mut Vec<Step>, report: Report) {
    match (report, &mut steps[..]) {
        (Report::Appeared { texts, frames }, [.., last]) => {
            last.appeared.extend(texts.into_iter().map(|text| (frames.clone(), text)))
        }
        (Report::Dropped { on }, [.., last]) => {
            if let Deed::Click(click) = &last.deed {
                last.deed = Deed::Drag { from: click.target.clone(), to: on };
            }
        }
        (
            Report::Doubled,
            [.., Step { deed: Deed::Click(first), appeared, .. }, Step { deed: Deed::Click(second), .. }],
        ) if first.at == second.at => {
            first.is_double = true;
            appeared.clear();
            steps.pop();
        }
        (Report::Undone, [.., Step { deed: Deed::Press { .. }, .. }]) => drop(steps.pop()),
        (
            Report::Deed(Deed::Fill { target, text }),
            [.., Step { deed: Deed::Fill { target: same, text: earlier }, appeared, .. }],
        ) if target == *same => {
            *earlier = text;
            appeared.clear();
        }
        (Report::Deed(deed), _) => steps.push(deed.into()),
        _ => {}
    }
}

/// The environment variable that stands for a password field's text.
pub fn secret_variable(field: &Locator) -> String {
    let words: Vec<_> =
        field.value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(4).collect();
    let name = if words.is_empty() { "PASSWORD".to_owned() } else { words.join("_").to_uppercase() };
    format!(
        "{SECRET_PREFIX}{name}{}",
        field.nth.filter(|nth| *nth > 0).map(|nth| format!("_{}", nth + 1)).unwrap_or_default()
    )
}

pub fn secret_variables(steps: &[Step]) -> Vec<String> {
    let mut names: Vec<_> = (steps.iter())
        .filter_map(|step| match &step.deed {
            Deed::Fill { target, text: None } => Some(secret_variable(target)),
            _ => None,
        })
        .collect();
    names.sort();
    names.dedup();
    names
}

/// The parts of a text that the next run will show too: all but times, dates and long numbers such as an order's. Prices stay.
pub fn lasting_parts(text: &str) -> Vec<&str> {
    static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
        let price = r"(?<price>[0-9]+[.,][0-9]{2}\b)";
        Regex::new(&format!(r"[0-9]+(?:[:/-][0-9]+)+|{price}|(?i-u:\b[0-9a-f]{{8}}[0-9a-f-]*\b)|[0-9]{{4,}}"))
            .expect("a valid pattern")
    });
    let mut parts = Vec::new();
    let mut start = 0;
    for passing in NUMBERS.captures_iter(text).filter(|found| found.name("price").is_none()) {
        parts.push(&text[start..passing.get_match().start()]);
        start = passing.get_match().end();
    }
    parts.push(&text[start..]);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_that_differ_between_runs_are_left_open() {
        assert_eq!(
            lasting_parts("Order 10432 of 3 teas, €1250.50, at 14:05"),
            ["Order ", " of 3 teas, €1250.50, at ", ""]
        );
    }
}
