//! One page of a long text. The pages add up to the text exactly.

use crate::error::{Code, Result};

/// With a heading and the last line, these stay within the cap on a reply.
const DEFAULT_BYTES: usize = 37_000;
const DEFAULT_LINES: usize = 1450;

#[derive(Clone, Copy)]
pub struct Window {
    pub offset: usize,
    pub max_chars: Option<usize>,
}

impl Window {
    /// The part of `text` in the window, and the offset of the rest if there is any.
    fn part(self, text: &str) -> Option<(&str, Option<usize>)> {
        let byte_at = |text: &str, chars| text.char_indices().nth(chars).map(|(index, _)| index);
        let rest = &text[byte_at(text, self.offset)?..];
        let limit = match self.max_chars {
            Some(0) => rest.len(),
            Some(chars) => byte_at(rest, chars).unwrap_or(rest.len()),
            None => {
                let within = &rest[..rest.floor_char_boundary(DEFAULT_BYTES)];
                within.match_indices('\n').nth(DEFAULT_LINES).map_or(within.len(), |(index, _)| index)
            }
        };
        if limit == rest.len() {
            return Some((rest, None));
        }
        let after_last = |gap| rest[..limit].rfind(gap).filter(|index| *index > limit / 2).map(|index| index + 1);
        let part = &rest[..after_last('\n').or_else(|| after_last(' ')).unwrap_or(limit)];
        Some((part, Some(self.offset + part.chars().count())))
    }

    /// The heading, if any, is on the first page only.
    pub fn show(self, heading: Option<&str>, text: &str) -> Result<String> {
        let total = || text.chars().count();
        let (part, next) = self.part(text).ok_or_else(|| {
            Code::BadArgument.error(format!(
                "offset {} is past the end: the text has {} characters. Start again without it.",
                self.offset,
                total()
            ))
        })?;
        let mut shown =
            heading.filter(|_| self.offset == 0).map(|heading| format!("{heading}\n\n")).unwrap_or_default();
        shown += part;
        shown.extend(
            next.map(|next| format!("\n[Cut at {next} of {} characters. Repeat with offset: {next}]", total())),
        );
        Ok(shown)
    }

    pub fn cuts(self, text: &str) -> bool {
        self.part(text).is_some_and(|(_, next)| next.is_some())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

        #[test]
        fn the_pages_add_up_to_the_text(text in "[aé😀 \n]{1,300}", max_chars in 1usize..60) {
            let (mut joined, mut next) = (String::new(), Some(0));
            while let Some(offset) = next {
                let (part, after) = Window { offset, max_chars: Some(max_chars) }.part(&text).unwrap();
                prop_assert!((1..=max_chars).contains(&part.chars().count()));
                joined += part;
                next = after;
            }
            prop_assert_eq!(joined, text);
        }
    }
}
