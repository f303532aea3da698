//! `plugin.json`: where a plugin applies, and which actions it has.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value, json};
use url::Url;

use super::url_pattern::UrlPattern;
use crate::tools::{Effect, arguments};

const FORMAT: u32 = 1;
const TYPES: [&str; 6] = ["string", "boolean", "integer", "number", "array", "object"];

#[derive(Debug)]
pub struct Manifest {
    pub description: String,
    /// The plugin applies where any of them holds.
    pub rules: Vec<Rule>,
    /// Each element that a selector matches is an instance of its own.
    pub each: bool,
    pub actions: Vec<ActionSpec>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(default)]
    urls: Vec<UrlPattern>,
    pub selector: Option<String>,
}

#[derive(Debug)]
pub struct ActionSpec {
    pub name: String,
    pub description: String,
    pub effect: Effect,
    pub schema: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "$schema")]
    _schema: Option<IgnoredAny>,
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(default)]
    description: String,
    r#match: Value,
    #[serde(default)]
    each: bool,
    actions: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct WrittenAction {
    #[serde(default)]
    description: String,
    #[serde(default)]
    effect: WrittenEffect,
    #[serde(default)]
    input_schema: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum WrittenEffect {
    Reads,
    Browses,
    #[default]
    Acts,
}

/// Names of plugins and actions go into replies as they are.
pub fn is_plain_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

fn typed<T: DeserializeOwned>(value: Value, place: &str) -> Result<T, String> {
    serde_json::from_value(value).map_err(|error| format!("{place}: {error}"))
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self, String> {
        let value: Value = jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default())
            .map_err(|error| error.to_string())?;
        if value["version"].as_f64() != Some(FORMAT.into()) {
            return Err(format!("it needs \"version\": {FORMAT}, the format that this program reads"));
        }
        let written: Written = typed(value, "at the top")?;
        let rules: Vec<Rule> = match written.r#match {
            several @ Value::Array(_) => typed(several, "match")?,
            one => vec![typed(one, "match")?],
        };
        if rules.is_empty() || rules.iter().any(|rule| rule.urls.is_empty() && rule.selector.is_none()) {
            return Err("match needs urls, a selector or both".into());
        }
        if written.actions.is_empty() {
            return Err("it has no actions".into());
        }
        let actions = written.actions.into_iter().map(|(name, action)| ActionSpec::new(name, action, written.each));
        let actions = actions.collect::<Result<_, _>>()?;
        Ok(Self { description: written.description, rules, each: written.each, actions })
    }
}

impl Rule {
    pub fn fits(&self, url: &str) -> bool {
        self.urls.is_empty() || Url::parse(url).is_ok_and(|url| self.urls.iter().any(|pattern| pattern.matches(&url)))
    }

    pub fn names_urls(&self) -> bool {
        !self.urls.is_empty()
    }
}

impl ActionSpec {
    fn new(name: String, written: Value, takes_nth: bool) -> Result<Self, String> {
        let place = format!("action {name:?}");
        if !is_plain_name(&name) {
            return Err(format!("{place}: a name takes only letters, digits, _ and -"));
        }
        let WrittenAction { description, effect, input_schema } = typed(written, &place)?;
        let mut schema = Value::from(input_schema);
        if schema["properties"].is_null() {
            schema["properties"] = json!({});
        }
        check_schema(&schema).map_err(|problem| format!("{place}: in inputSchema, {problem}"))?;
        if takes_nth {
            schema["properties"]["nth"] = json!({ "type": "integer" });
        }
        let effect = match effect {
            WrittenEffect::Reads => Effect::Reads,
            WrittenEffect::Browses => Effect::Browses,
            WrittenEffect::Acts => Effect::Acts,
        };
        Ok(Self { name, description, effect, schema })
    }

    /// Fills in the defaults, then checks and types the arguments as a tool's are.
    pub fn conform(&self, mut given: Map<String, Value>) -> Result<Map<String, Value>, String> {
        given.retain(|_, value| !value.is_null());
        for (name, property) in self.schema["properties"].as_object().into_iter().flatten() {
            if let Some(default) = property.get("default") {
                given.entry(name).or_insert_with(|| default.clone());
            }
        }
        arguments::conform(given, &self.schema)
    }
}

/// Refuses what the check of arguments would misjudge.
fn check_schema(schema: &Value) -> Result<(), String> {
    #[derive(Deserialize)]
    struct Node {
        r#type: Option<String>,
        #[serde(rename = "enum")]
        _choices: Option<Vec<String>>,
        #[serde(default)]
        properties: BTreeMap<String, Value>,
        #[serde(default)]
        required: Vec<String>,
        items: Option<Value>,
    }
    let node = Node::deserialize(schema).map_err(|error| error.to_string())?;
    if let Some(kind) = node.r#type.filter(|kind| !TYPES.contains(&kind.as_str())) {
        return Err(format!("type {kind:?} is not one of {}", TYPES.join(", ")));
    }
    if let Some(name) = node.required.iter().find(|name| !node.properties.contains_key(*name)) {
        return Err(format!("{name:?} is required but is not among the properties"));
    }
    node.properties.values().chain(&node.items).try_for_each(check_schema)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = r#"{ "version": 1, "match": { "urls": ["shop.test"] },
        "actions": { "add": { "inputSchema": { "properties": { "count": { "type": "integer", "default": 1 } } } } } }"#;

    #[test]
    fn a_manifest_is_read_as_people_save_it() {
        let commented = CLEAN.replace("\"actions\"", "// what it does\n\"actions\"").replace("] }", "], }");
        for text in [format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")), commented] {
            let manifest = Manifest::parse(&text).unwrap();
            assert_eq!(manifest.actions[0].effect, Effect::Acts);
            assert_eq!(Value::from(manifest.actions[0].conform(Map::new()).unwrap()), json!({ "count": 1 }));
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (right, wrong, named) in [
            ("\"version\": 1", "\"version\": 2", "version"),
            ("urls", "url", "`url`"),
            ("shop.test", "/cart", "URL pattern"),
            ("integer", "int", "\"int\""),
            ("inputSchema", "args", "`args`"),
            ("\"add\"", "\"add item\"", "letters"),
        ] {
            let problem = Manifest::parse(&CLEAN.replace(right, wrong)).unwrap_err();
            assert!(problem.contains(named), "{problem}");
        }
    }
}
