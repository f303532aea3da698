//! The lines of an outline. The page script keeps page text from starting a line the way that a role does.

use std::ops::Range;

const LANDMARKS: [&str; 10] =
    ["banner", "navigation", "main", "complementary", "contentinfo", "search", "form", "region", "table", "iframe"];
const FIELDS: [&str; 4] = ["textbox ", "searchbox ", "combobox ", "spinbutton "];
/// Starts the later parts of a line that was too long to keep whole.
const CONTINUED: &str = "  … ";

#[derive(Clone, Debug)]
pub struct Line {
    /// With its indent.
    pub text: String,
    pub on_screen: bool,
}

impl Line {
    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start_matches(' ').len()
    }

    fn has_role(&self, role: &str) -> bool {
        let rest = self.text.trim_start().strip_prefix("- ").and_then(|text| text.strip_prefix(role));
        rest.is_some_and(|rest| rest.is_empty() || [":", " \"", " ["].iter().any(|next| rest.starts_with(next)))
    }

    pub fn is_dialog(&self) -> bool {
        self.has_role("dialog") || self.has_role("alertdialog")
    }

    pub fn is_table(&self) -> bool {
        self.has_role("table") || self.has_role("grid")
    }

    pub fn heading_level(&self) -> Option<u32> {
        self.text.trim_start().strip_prefix("- heading [level=")?.chars().next()?.to_digit(10)
    }

    pub fn is_landmark(&self) -> bool {
        LANDMARKS.iter().any(|role| self.has_role(role))
    }

    pub fn has_ref(&self) -> bool {
        self.text.contains("[ref=")
    }

    /// A field, a control with a line to itself, or what tells where one is.
    pub fn is_essential(&self) -> bool {
        let is_control =
            ["button", "checkbox", "radio", "switch", "tab", "alert"].iter().any(|role| self.has_role(role));
        is_control
            || self.heading_level().is_some()
            || (self.has_ref() && FIELDS.iter().any(|role| self.text.contains(role)))
    }
}

/// For each line, the line that it stands under.
pub fn parents(lines: &[Line]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let parent_of = |(index, line): (usize, &Line)| {
        while open.last().is_some_and(|&above| lines[above].indent() >= line.indent()) {
            open.pop();
        }
        let parent = open.last().copied();
        open.push(index);
        parent
    };
    lines.iter().enumerate().map(parent_of).collect()
}

/// The line at `index` and all that stands under it.
pub fn subtree(lines: &[Line], index: usize) -> Range<usize> {
    let below = lines[index + 1..].iter().take_while(|line| line.indent() > lines[index].indent());
    index..index + 1 + below.count()
}

/// Where each line starts in the whole text, in characters.
pub fn offsets(lines: &[Line]) -> Vec<usize> {
    let mut next = 0;
    lines.iter().map(|line| (next, next += line.text.chars().count() + 1).0).collect()
}

/// Splits lines of more than `longest` bytes. Each part comes with its offset in the text as it was.
pub fn wrapped(lines: Vec<Line>, longest: usize) -> (Vec<Line>, Vec<usize>) {
    let starts = offsets(&lines);
    let mut parts = (Vec::with_capacity(lines.len()), Vec::with_capacity(lines.len()));
    for (line, mut offset) in lines.into_iter().zip(starts) {
        if line.text.len() <= longest {
            parts.extend([(line, offset)]);
            continue;
        }
        let (mut rest, mut lead) = (line.text.as_str(), String::new());
        while !rest.is_empty() {
            let (part, later) = rest.split_at(break_point(rest, longest));
            parts.extend([(Line { text: format!("{lead}{part}"), on_screen: line.on_screen }, offset)]);
            offset += part.chars().count();
            (rest, lead) = (later, " ".repeat(line.indent()) + CONTINUED);
        }
    }
    parts
}

/// After a ref if there is one, so that it stays with its name. Else after a space, and never inside a ref.
fn break_point(text: &str, longest: usize) -> usize {
    if text.len() <= longest {
        return text.len();
    }
    let head = &text[..text.floor_char_boundary(longest)];
    let after_ref = head.rmatch_indices("[ref=").find_map(|(start, _)| Some(start + head[start..].find(']')? + 1));
    let is_late = |end: &usize| *end > longest / 2;
    let after_space = || head.rfind(' ').map(|space| space + 1).filter(is_late);
    let before_bracket = || head.rfind('[').filter(is_late);
    after_ref.filter(is_late).or_else(after_space).or_else(before_bracket).unwrap_or(head.len())
}

#[cfg(test)]
pub fn parse(text: &str) -> Vec<Line> {
    text.lines().map(|text| Line { text: text.to_owned(), on_screen: false }).collect()
}
