//! The lines that hold a text, with enough around them to act on.

use std::sync::LazyLock;

use regex::Regex;

use super::lines::{Line, offsets, parents, subtree};

/// How many of the lines under a match come with it.
const MOST_BELOW: usize = 12;

static MARKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\[ref=e\d+\]|[\[\]"\\\s]"#).expect("a valid pattern"));

/// The text as a person reads it, so that a search runs across links and ignores case and spacing.
fn bare(text: &str) -> String {
    MARKUP.replace_all(text, "").to_lowercase().replace(['‘', '’'], "'")
}

pub fn matching(lines: &[Line], text: &str) -> Vec<Line> {
    let wanted = bare(text);
    let holds = |line: &Line| line.text.contains(text) || (!wanted.is_empty() && bare(&line.text).contains(&wanted));
    let (parents, offsets) = (parents(lines), offsets(lines));
    let mut shown = vec![false; lines.len()];
    let mut headings = vec![false; lines.len()];
    for index in (0..lines.len()).filter(|&index| holds(&lines[index])) {
        let nearby = &lines[index..lines.len().min(index + MOST_BELOW + 1)];
        let end = index + subtree(nearby, 0).end;
        shown[index..end].fill(true);
        // A caption is of little use without the control that follows it.
        if !lines[index].has_ref() && lines.get(end).is_some_and(|next| next.has_ref() && next.is_essential()) {
            shown[end] = true;
        }
        headings[index] = lines[index].heading_level().is_some();
        for ancestor in std::iter::successors(parents[index], |&line| parents[line]) {
            shown[ancestor] = true;
            // A table's first row names its columns.
            shown[ancestor + 1] |= lines[ancestor].is_table();
        }
    }
    let keep = |index: usize| {
        let place = if headings[index] { format!(" @{}", offsets[index]) } else { String::new() };
        Line { text: lines[index].text.clone() + &place, on_screen: false }
    };
    (0..lines.len()).filter(|&index| shown[index]).map(keep).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::lines::parse;

    fn found(page: &str, text: &str) -> String {
        matching(&parse(page), text).into_iter().map(|line| line.text).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn a_row_comes_with_its_table_and_header() {
        let page = "- Intro\n- table:\n  - Name | Age\n  - Ada | 36\n  - Grace | 85";
        assert_eq!(found(page, "GRACE"), "- table:\n  - Name | Age\n  - Grace | 85");
    }

    #[test]
    fn a_phrase_is_found_across_a_link() {
        let page = "- Made by [Ada][ref=e1] today\n- Other";
        assert_eq!(found(page, "by ada\u{a0} today"), "- Made by [Ada][ref=e1] today");
        assert_eq!(found(page, "[ref=e1]"), "- Made by [Ada][ref=e1] today");
    }
}
