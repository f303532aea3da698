//! One request in full.

use super::bodies::Body;
use super::exchange::{Exchange, Side};
use crate::text::{plural, shortened};
use crate::tools::debugging::Privacy;
use crate::tools::debugging::listing::indented;
use crate::tools::files::byte_size;

const MAX_HEADER_CHARS: usize = 500;
const MAX_REQUEST_BODY_CHARS: usize = 6000;
const PAGE_BYTES: usize = 16_000;
const PAGE_LINES: usize = 600;

pub async fn describe(exchange: &Exchange, privacy: &Privacy, offset: usize) -> String {
    let (sent, received) = tokio::join!(exchange.request_body(privacy), exchange.response_body(privacy));
    let headers = |side, title: &str| {
        let lines = exchange.headers(side, privacy).into_iter();
        let lines: Vec<_> =
            lines.map(|(name, value)| format!("{name}: {}", shortened(&value, MAX_HEADER_CHARS))).collect();
        section(title, &lines.join("\n"))
    };
    let mut parts = vec![Some(exchange.line(privacy, "", 2000))];
    if offset == 0 {
        parts.push(headers(Side::Request, "Request headers"));
        parts.push(body("Request body", sent, |text| (shortened(text, MAX_REQUEST_BODY_CHARS), None)));
        parts.push(headers(Side::Response, "Response headers"));
        let messages: Vec<_> = exchange.messages.iter().map(|message| privacy.text(message)).collect();
        let title = format!("The last {} of {}", messages.len(), plural(exchange.message_count, "message"));
        parts.push(section(&title, &messages.join("\n")));
    }
    parts.push(body("Response body", received, |text| page_of(text, offset)));
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn section(title: &str, text: &str) -> Option<String> {
    (!text.is_empty()).then(|| format!("{title}:\n  {}", indented(text)))
}

/// `cut` gives the part to show, and any note on the rest.
fn body(title: &str, body: Body, cut: impl FnOnce(&str) -> (String, Option<String>)) -> Option<String> {
    match body {
        Body::Empty => None,
        Body::Text(text) => {
            let (part, note) = cut(&text);
            section(title, &part).into_iter().chain(note).reduce(|part, note| part + "\n" + &note)
        }
        Body::Base64(data) => Some(format!("{title}: binary, about {}.", byte_size(data.len() as u64 / 4 * 3))),
        Body::Missing(reason) => Some(format!("{title}: not shown, since {reason}.")),
    }
}

fn page_of(text: &str, offset: usize) -> (String, Option<String>) {
    let total = text.chars().count();
    let Some((start, _)) = text.char_indices().nth(offset) else {
        return (String::new(), (offset > 0).then(|| format!("The response body has only {total} characters.")));
    };
    let rest = &text[start..];
    let by_lines = rest.match_indices('\n').nth(PAGE_LINES).map_or(usize::MAX, |(index, _)| index);
    let part = &rest[..rest.floor_char_boundary(PAGE_BYTES.min(by_lines))];
    let next = offset + part.chars().count();
    (
        part.to_owned(),
        (next < total).then(|| format!("[Cut at {next} of {total} characters. Pass offset {next} for more.]")),
    )
}
