//! Fits an outline to a cap, and says how to get the rest.

use super::lines::{Line, parents, subtree, wrapped};
use crate::error::{Code, Result};
use crate::text::shortened;

const DEFAULT_BYTES: usize = 30_000;
/// Under the default cap a line counts as at least this, which bounds the number of lines too.
const LEAST_LINE_BYTES: usize = 22;
const LEAST_CHARS: usize = 200;
const LONGEST_LINE: usize = 2000;
/// Kept free for the last line.
const FOOTER: usize = 110;
/// What a line that marks a gap can take.
const GAP: usize = 14;

#[derive(Clone, Copy, Debug)]
pub struct Cap {
    limit: usize,
    /// The default is in bytes, as the limits of MCP hosts are.
    in_bytes: bool,
}

impl Cap {
    pub fn from_argument(max_chars: Option<usize>) -> Result<Self> {
        match max_chars {
            None => Ok(Self { limit: DEFAULT_BYTES, in_bytes: true }),
            Some(0) => Ok(Self::chars(usize::MAX)),
            Some(..LEAST_CHARS) => {
                Err(Code::BadArgument.error(format!("maxChars must be at least {LEAST_CHARS}, or 0 for no cap.")))
            }
            Some(limit) => Ok(Self::chars(limit)),
        }
    }

    pub fn chars(limit: usize) -> Self {
        Self { limit, in_bytes: false }
    }

    /// Text of up to this many characters is sure to fit. 0 if there is no cap.
    pub fn least_chars(self) -> usize {
        match self.limit {
            usize::MAX => 0,
            limit if self.in_bytes => limit / 8,
            limit => limit / 2,
        }
    }

    /// The limit, or 0 if there is none.
    pub fn budget(self) -> usize {
        if self.limit == usize::MAX { 0 } else { self.limit }
    }

    pub fn is_tight(self) -> bool {
        self.limit < 1000
    }

    pub fn less(self, text: &str) -> Self {
        if self.limit == usize::MAX {
            self
        } else {
            Self { limit: self.limit.saturating_sub(self.weigh(text)), ..self }
        }
    }

    fn weigh(self, text: &str) -> usize {
        if self.in_bytes { (text.len() + 1).max(LEAST_LINE_BYTES) } else { text.chars().count() + 1 }
    }

    fn holds(self, lines: &[Line]) -> bool {
        self.limit == usize::MAX || lines.iter().map(|line| self.weigh(&line.text)).sum::<usize>() <= self.limit
    }

    fn longest_line(self) -> usize {
        (self.limit / 5).clamp(40, LONGEST_LINE)
    }

    /// How many of these texts fit, with room for a last line.
    pub fn count_fitting<'a>(self, texts: impl Iterator<Item = &'a str>) -> usize {
        let mut used = FOOTER;
        texts.take_while(|text| (used += self.weigh(text), used <= self.limit).1).count()
    }
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n")
}

fn total_chars(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.text.chars().count() + 1).sum::<usize>().saturating_sub(1)
}

fn footer(offset: usize, total: usize) -> String {
    format!("[Cut from {total} characters. Go on with offset={offset}, or narrow with find or a target.]")
}

/// The lines in order, from the one that holds `offset`.
pub fn from_offset(lines: Vec<Line>, offset: usize, cap: Cap) -> Result<String> {
    let total = total_chars(&lines);
    if offset > 0 && offset >= total {
        return Err(Code::BadArgument
            .error(format!("offset {offset} is past the end: the snapshot has {total} characters. Use a lower one.")));
    }
    if offset == 0 && cap.holds(&lines) {
        return Ok(joined(&lines));
    }
    let (lines, offsets) = wrapped(lines, if cap.budget() == 0 { usize::MAX } else { cap.longest_line() });
    let start = offsets.partition_point(|&start| start <= offset) - 1;
    if cap.holds(&lines[start..]) {
        return Ok(joined(&lines[start..]));
    }
    let end = start + cap.count_fitting(lines[start..].iter().map(|line| line.text.as_str())).max(1);
    let shown = joined(&lines[start..end]);
    Ok(offsets.get(end).map_or(shown.clone(), |&next| format!("{shown}\n{}", footer(next, total))))
}

/// A choice of lines within a cap.
struct Choice<'a> {
    lines: &'a [Line],
    parents: Vec<Option<usize>>,
    chosen: Vec<bool>,
    /// Lines of dialogs, which are printed first.
    in_dialog: Vec<bool>,
    cap: Cap,
    left: usize,
}

impl<'a> Choice<'a> {
    fn new(lines: &'a [Line], cap: Cap, reserved: usize) -> Self {
        let none = vec![false; lines.len()];
        let left = cap.limit.saturating_sub(FOOTER + reserved);
        let mut choice = Self { lines, parents: parents(lines), chosen: none.clone(), in_dialog: none, cap, left };
        // The last dialog in the document is most often the one on top.
        for index in (0..lines.len()).rev().filter(|&index| lines[index].is_dialog()) {
            let dialog = subtree(lines, index);
            choice.in_dialog[dialog.clone()].fill(true);
            choice.parents[index] = None;
            choice.add_all(dialog.clone().filter(|&index| lines[index].is_essential()));
            choice.add_all(dialog);
        }
        choice
    }

    /// Adds lines, each with those that it stands under, until one does not fit.
    fn add_all(&mut self, indices: impl Iterator<Item = usize>) {
        for index in indices {
            let path = std::iter::successors(Some(index), |&line| self.parents[line]);
            let missing: Vec<_> = path.take_while(|&line| !self.chosen[line]).collect();
            let opens_gap = |line: usize| line > 0 && !self.chosen[line - 1];
            let weigh = |&line: &usize| self.cap.weigh(&self.lines[line].text) + if opens_gap(line) { GAP } else { 0 };
            let Some(left) = self.left.checked_sub(missing.iter().map(weigh).sum()) else { return };
            self.left = left;
            missing.into_iter().for_each(|line| self.chosen[line] = true);
        }
    }

    fn add_screen(&mut self) {
        let lines = self.lines;
        let on_screen = || (0..lines.len()).filter(|&index| lines[index].on_screen);
        self.add_all(on_screen().filter(|&index| lines[index].is_essential()));
        self.add_all(on_screen());
    }

    /// `gap` words the place where lines are left out, given the first of them.
    fn print(&self, gap: impl Fn(usize) -> String) -> Vec<String> {
        let chosen = |dialogs: bool| {
            (0..self.lines.len()).filter(move |&line| self.chosen[line] && self.in_dialog[line] == dialogs)
        };
        let mut printed = Vec::new();
        for index in chosen(true).chain(chosen(false)) {
            if index > 0 && !self.chosen[index - 1] && !self.lines[index].is_dialog() {
                printed.push(gap((0..index).rev().take_while(|&line| !self.chosen[line]).last().unwrap_or(0)));
            }
            printed.push(self.lines[index].text.clone());
        }
        printed
    }
}

/// Dialogs, what is on screen and what follows it, then an outline of the rest.
pub fn first_view(lines: Vec<Line>, cap: Cap) -> String {
    if cap.holds(&lines) {
        return joined(&lines);
    }
    let total = total_chars(&lines);
    let (lines, offsets) = wrapped(lines, cap.longest_line());
    let entry = |index: usize| format!("- {} @{}", label(&lines[index]), offsets[index]);
    let signposts = signposts(&lines, cap, &entry);
    let reserved = signposts.iter().map(|&index| cap.weigh(&entry(index))).sum::<usize>()
        + if signposts.is_empty() { 0 } else { cap.weigh(REST) };

    let mut choice = Choice::new(&lines, cap, reserved);
    choice.add_screen();
    choice.add_all(start_of_screen(&lines)..lines.len());
    choice.add_all(0..lines.len());
    let mut printed = choice.print(|first| format!("… @{}", offsets[first]));
    let rest: Vec<_> = signposts.into_iter().filter(|&index| !choice.chosen[index]).map(entry).collect();
    if !rest.is_empty() {
        printed.push(REST.to_owned());
        printed.extend(rest);
    }
    printed.extend(choice.chosen.iter().position(|chosen| !chosen).map(|first| footer(offsets[first], total)));
    printed.join("\n")
}

const REST: &str = "Not shown, each @ its offset:";

/// A signpost shows no ref: cut short, one would name something else.
fn label(line: &Line) -> String {
    let text = line.text.trim_start().trim_start_matches("- ");
    let parts = text
        .split("[ref=")
        .enumerate()
        .map(|(index, part)| if index == 0 { part } else { part.split_once(']').map_or("", |(_, after)| after) });
    shortened(parts.collect::<String>().trim_end_matches(':'), 80)
}

/// Landmarks and headings, down to the level that fits in a fifth of the cap.
fn signposts(lines: &[Line], cap: Cap, entry: &impl Fn(usize) -> String) -> Vec<usize> {
    let rank =
        |line: &Line| line.heading_level().or_else(|| line.is_landmark().then(|| if line.is_table() { 7 } else { 2 }));
    let mut ranked: Vec<_> = (0..lines.len()).filter_map(|index| Some((rank(&lines[index])?, index))).collect();
    ranked.sort_unstable();
    let mut used = cap.weigh(REST);
    let fitting = ranked
        .into_iter()
        .map(|(_, index)| index)
        .take_while(|&index| (used += cap.weigh(&entry(index)), used <= cap.limit / 5).1);
    let mut signposts: Vec<_> = fitting.collect();
    signposts.sort_unstable();
    signposts
}

/// Where the longest run of lines on screen starts. Shorter runs are fixed bars, and containers that reach it.
fn start_of_screen(lines: &[Line]) -> usize {
    let mut next = 0;
    let runs = lines.chunk_by(|a, b| a.on_screen == b.on_screen).map(|run| ((next, run), next += run.len()).0);
    runs.filter(|(_, run)| run[0].on_screen).max_by_key(|(_, run)| run.len()).map_or(0, |(start, _)| start)
}

/// `is_partial` says that the lines are not all of the page.
pub fn opening(lines: Vec<Line>, chars: usize, is_partial: bool) -> String {
    let cap = Cap::chars(chars);
    if !is_partial && cap.holds(&lines) {
        return joined(&lines);
    }
    let (lines, _) = wrapped(lines, cap.longest_line());
    let mut choice = Choice::new(&lines, cap, 0);
    choice.add_screen();
    choice.add_all((0..lines.len()).filter(|&index| lines[index].is_essential()));
    let mut printed = choice.print(|_| "…".to_owned());
    printed.push("[The snapshot has more.]".to_owned());
    printed.join("\n")
}

#[cfg(test)]
mod tests;
