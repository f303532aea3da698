//! Masks passwords and redacts before a text is cut or stored. Half a secret would no longer be recognised.

use std::sync::LazyLock;

use regex::Regex;

use crate::agent::Call;
use crate::redact::redacted;

const ENTITIES: [(&str, &str); 4] = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];

pub fn masked(call: &Call, text: String) -> String {
    let mask = |text| redacted(call.agent.memory.secrets.mask(text));
    let mut lines = String::new();
    for line in mask(text).split_inclusive('\n') {
        // Escaping may have disguised a secret. Such a line loses its escapes along with the secret.
        let disguised = unescaped(line).find_map(|plain| Some(mask(plain.clone())).filter(|hidden| *hidden != plain));
        lines += disguised.as_deref().unwrap_or(line);
    }
    lines
}

/// The line without Markdown's escapes, and without HTML's, where it has any.
fn unescaped(line: &str) -> impl Iterator<Item = String> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\([[:punct:]])").expect("the pattern is valid"));
    let markdown = line.contains('\\').then(|| ESCAPE.replace_all(line, "$1").into_owned());
    let html = line
        .contains('&')
        .then(|| ENTITIES.iter().fold(line.to_owned(), |line, (entity, char)| line.replace(entity, char)));
    markdown.into_iter().chain(html).filter(move |plain| plain != line)
}
