//! The arguments of a console call, worded as DevTools words them.

use serde::Deserialize;
use serde_json::Value;

/// A `Runtime.RemoteObject`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Argument {
    #[serde(rename = "type")]
    kind: String,
    value: Value,
    description: Option<String>,
    preview: Option<Preview>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Preview {
    #[serde(rename = "type")]
    kind: String,
    subtype: String,
    description: String,
    overflow: bool,
    properties: Vec<Property>,
    entries: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Property {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    value: String,
    value_preview: Option<Preview>,
}

#[derive(Deserialize)]
struct Entry {
    key: Option<Preview>,
    value: Preview,
}

/// A first argument that is text may hold `%s` and the like.
pub fn formatted(arguments: &[Argument]) -> String {
    match arguments {
        [Argument { value: Value::String(format), .. }, rest @ ..] => substituted(format, rest),
        _ => arguments.iter().map(Argument::text).collect::<Vec<_>>().join(" "),
    }
}

pub fn substituted(format: &str, arguments: &[Argument]) -> String {
    let (mut text, mut rest, mut arguments) = (String::new(), format, arguments.iter().peekable());
    while arguments.peek().is_some()
        && let Some((before, after)) = rest.split_once('%')
    {
        text += before;
        rest = after;
        match after.chars().next() {
            Some('s' | 'd' | 'i' | 'f' | 'o' | 'O') => text.extend(arguments.next().map(Argument::text)),
            Some('c') => drop(arguments.next()),
            Some('%') => text.push('%'),
            _ => {
                text.push('%');
                continue;
            }
        }
        rest = &after[1..];
    }
    arguments.fold(text + rest, |text, argument| text + " " + &argument.text())
}

impl Argument {
    pub fn text(&self) -> String {
        match self {
            Self { value: Value::String(text), .. } => text.clone(),
            Self { preview: Some(preview), .. } if preview.has_members() => preview.text(),
            Self { description: Some(description), .. } => description.clone(),
            _ if self.kind == "undefined" => self.kind.clone(),
            _ => self.value.to_string(),
        }
    }
}

impl Preview {
    fn has_members(&self) -> bool {
        self.kind == "object" && !matches!(self.subtype.as_str(), "error" | "node" | "date" | "regexp" | "null")
    }

    fn text(&self) -> String {
        if !self.has_members() {
            return literal(&self.kind, &self.description);
        }
        let is_list = matches!(self.subtype.as_str(), "array" | "typedarray");
        let property = |property: &Property| {
            let value =
                property.value_preview.as_ref().map_or_else(|| literal(&property.kind, &property.value), Self::text);
            if is_list && property.name.parse::<u32>().is_ok() { value } else { format!("{}: {value}", property.name) }
        };
        let entry = |Entry { key, value }: &Entry| match key {
            Some(key) => format!("{} => {}", key.text(), value.text()),
            None => value.text(),
        };
        let mut members: Vec<_> = match self.entries[..] {
            [] => self.properties.iter().map(property).collect(),
            _ => self.entries.iter().map(entry).collect(),
        };
        members.extend(self.overflow.then(|| "…".to_owned()));
        let members = members.join(", ");
        match self.description.as_str() {
            _ if is_list => format!("[{members}]"),
            "Object" => format!("{{{members}}}"),
            class => format!("{class} {{{members}}}"),
        }
    }
}

fn literal(kind: &str, value: &str) -> String {
    match (kind, value) {
        ("string", _) => Value::from(value).to_string(),
        ("function", _) => "ƒ".into(),
        ("accessor", _) => "(getter)".into(),
        ("object", "Object") => "{…}".into(),
        _ => value.to_owned(),
    }
}
