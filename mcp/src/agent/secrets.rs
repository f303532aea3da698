//! Passwords that this agent typed. The page script masks them within a document; this covers URLs, dialogs and later pages.

use std::collections::VecDeque;

use parking_lot::Mutex;

const MASK: &str = "••••";
const KEPT: usize = 256;
/// A shorter password may be an ordinary word, so it is masked only where it stands as a parameter's whole value.
const DISTINCTIVE: usize = 8;

#[derive(Default)]
pub struct Secrets(Mutex<VecDeque<String>>);

impl Secrets {
    pub fn remember(&self, secret: &str) {
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let in_json = serde_json::Value::from(secret).to_string();
        let spellings =
            [secret.to_owned(), in_form.replace('+', "%20"), in_form, in_json[1..in_json.len() - 1].to_owned()];
        let mut known = self.0.lock();
        for spelling in spellings {
            if !spelling.is_empty() && !known.contains(&spelling) {
                known.push_front(spelling);
            }
        }
        known.truncate(KEPT);
    }

    pub fn mask(&self, mut text: String) -> String {
        for secret in self.0.lock().iter() {
            if !text.contains(secret.as_str()) {
                continue;
            }
            text = if secret.chars().count() >= DISTINCTIVE {
                text.replace(secret, MASK)
            } else {
                mask_as_value(&text, secret)
            };
        }
        text
    }
}

fn mask_as_value(text: &str, secret: &str) -> String {
    let mut masked = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices(secret) {
        let (before, after) = (&text[..start], &text[start + secret.len()..]);
        let begins = (before.ends_with('=') && !before.ends_with("[ref=")) || before.ends_with("\":\"");
        if begins && after.chars().next().is_none_or(|next| next.is_whitespace() || "&#\"".contains(next)) {
            masked += &text[done..start];
            masked += MASK;
            done = start + secret.len();
        }
    }
    masked + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_masked_in_each_spelling() {
        let secrets = Secrets::default();
        secrets.remember("p@ss \"word\"");
        let text = r#"/in?pw=p%40ss+%22word%22 {"pw":"p@ss \"word\""} p@ss "word""#;
        assert_eq!(secrets.mask(text.into()), r#"/in?pw=•••• {"pw":"••••"} ••••"#);
    }

    #[test]
    fn a_short_password_leaves_ordinary_words_alone() {
        let secrets = Secrets::default();
        secrets.remember("admin");
        assert_eq!(secrets.mask("/admin?pw=admin&as=administrator".into()), "/admin?pw=••••&as=administrator");
    }
}
