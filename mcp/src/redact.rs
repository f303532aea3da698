//! `--redact` and `--redact-pattern`. Whatever cuts text calls [`redacted`] first, so that no half of a secret is left.

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

const MARK: &str = "[redacted]";

/// Things that are secret or personal by their form alone.
const BUILT_IN: [&str; 9] = [
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\z)",
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"\b(?:[sprk]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|hf_|AIza)[\w-]{16,}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\bBearer [\w.~+/=-]{16,}",
    r"[\w.+-]+(?:@|%40)[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b",
    r"\b\d{3}-\d{2}-\d{4}\b",
    r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b",
    r"\b(?<card>[2-6]\d{3}(?:[ -]\d{4}){3}|3\d{3}[ -]\d{6}[ -]\d{5}|[2-6]\d{12,18})\b",
];

/// The page script shortens names and values before we see them. What stands just before its ellipsis may be half a secret.
static CUT_SHORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u:[\w@.+/=%-]+(?: \d+)*) ?…").expect("a valid pattern"));

tokio::task_local! {
    static PATTERNS: Arc<[Regex]>;
}

pub fn compile(built_in: bool, own: &[String]) -> Result<Arc<[Regex]>, regex::Error> {
    let built_in = BUILT_IN.iter().filter(|_| built_in).map(|pattern| {
        Regex::new(&pattern.replace(r"\w", "[:word:]").replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)"))
    });
    built_in.chain(own.iter().map(|pattern| Regex::new(pattern))).collect()
}

/// Runs a call with these patterns in force.
pub async fn scope<T>(patterns: Arc<[Regex]>, call: impl Future<Output = T>) -> T {
    PATTERNS.scope(patterns, call).await
}

pub fn is_active() -> bool {
    PATTERNS.try_with(|patterns| !patterns.is_empty()).unwrap_or(false)
}

/// Keeps the number of lines.
pub fn redacted(text: String) -> String {
    match PATTERNS.try_with(Arc::clone) {
        Ok(patterns) if !patterns.is_empty() => apply(&patterns, &CUT_SHORT.replace_all(&text, "…")),
        _ => text,
    }
}

fn apply(patterns: &[Regex], text: &str) -> String {
    let mut text = text.to_owned();
    for pattern in patterns {
        // Our own marks and refs must survive a pattern as wide as `\d+` or `[a-z]+`.
        let ours: Vec<_> = OURS.find_iter(&text).map(|found| found.range()).collect();
        let replace = |found: &Captures| {
            let whole = found.get_match();
            let next = ours.partition_point(|range| range.end < whole.end());
            let is_ours = ours.get(next).is_some_and(|range| range.start <= whole.start());
            let is_no_card = found.name("card").is_some_and(|card| !passes_luhn(card.as_str()));
            if whole.is_empty() || is_ours || is_no_card {
                whole.as_str().to_owned()
            } else {
                MARK.to_owned() + &"\n".repeat(whole.as_str().matches('\n').count())
            }
        };
        text = pattern.replace_all(&text, replace).into_owned();
    }
    text
}

static OURS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[(?:ref=e[0-9]+|redacted)\]").expect("a valid pattern"));

fn passes_luhn(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|digit| digit.to_digit(10)).enumerate();
    digits.map(|(place, digit)| if place % 2 == 0 { digit } else { digit * 2 / 10 + digit * 2 % 10 }).sum::<u32>() % 10
        == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_look_alikes_stay() {
        let patterns = compile(true, &[]).unwrap();
        let key = format!("ghp_{}", "a1".repeat(18));
        for secret in [
            "ada@example.co.uk",
            "4111 1111 1111 1111",
            "378282246310005",
            "078-05-1120",
            "DE89 3704 0044 0532 0130 00",
            &key,
        ] {
            assert_eq!(apply(&patterns, &format!("see {secret}, then")), "see [redacted], then");
        }
        for harmless in ["order 4111111111111112", "at 1798880130000", "react@19.3.1", "task-manager-for-everyone"] {
            assert_eq!(apply(&patterns, harmless), harmless);
        }
    }

    #[test]
    fn a_wide_pattern_leaves_refs_alone() {
        let patterns = compile(false, &[r"\d+".into(), "red|x*".into()]).unwrap();
        assert_eq!(apply(&patterns, r#"link "No 12" [ref=e12]"#), r#"link "No [redacted]" [ref=e12]"#);
    }
}
