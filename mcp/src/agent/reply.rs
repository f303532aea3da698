//! What a tool answers.

use serde::Serialize;

/// Below the sizes at which MCP hosts cut a tool's output themselves.
const MAX_BYTES: usize = 39_500;
const MAX_LINES: usize = 1490;

#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    pub images: Vec<Image>,
    /// The tool has applied the caller's own limit, which may be none.
    pub is_sized: bool,
}

#[derive(Debug)]
pub struct Image {
    pub base64: String,
    pub mime_type: &'static str,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn sized(text: impl Into<String>) -> Self {
        Self { is_sized: true, ..Self::text(text) }
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::text(serde_json::to_string(value).expect("replies serialise"))
    }

    /// Cuts the text to the standard cap, ending with `remedy`.
    pub fn capped(self, remedy: &str) -> Self {
        self.cut_at(MAX_BYTES, MAX_LINES, remedy)
    }

    pub fn cut_at(mut self, bytes: usize, lines: usize, remedy: &str) -> Self {
        let by_lines =
            self.text.match_indices('\n').nth(lines.saturating_sub(1)).map_or(usize::MAX, |(index, _)| index);
        let end = self.text.floor_char_boundary(bytes.min(by_lines));
        if !self.is_sized && end < self.text.len() {
            let rest = self.text[end..].chars().count();
            self.text.truncate(end);
            self.text += &format!("\n[Cut: {rest} more characters. {remedy}]");
        }
        Self { is_sized: true, ..self }
    }
}
