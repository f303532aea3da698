//! A client's configuration, edited so that its comments, order and layout stay.

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table, TableLike};

/// Errors are reasons, in the parser's words or ours.
pub trait Document: Sized {
    fn parse(text: &str) -> Result<Self, String>;
    fn to_value(&self) -> Value;
    /// Sets each leaf of `change` (an array is a leaf), and makes the tables that lead to it.
    fn merge(&mut self, change: &Map<String, Value>) -> Result<(), String>;
    fn to_text(&self) -> String;
}

fn not_a_table(key: &str) -> String {
    format!("{key:?} should hold named entries, and holds something else")
}

/// JSON, JSON with comments, or JSON5.
pub struct Json(CstRootNode);

impl Document for Json {
    fn parse(text: &str) -> Result<Self, String> {
        let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
        let root = parse_to_serde_value::<Value>(text, &options).and_then(|_| CstRootNode::parse(text, &options));
        root.map(Self).map_err(|error| error.to_string())
    }

    fn to_value(&self) -> Value {
        value_of(&self.0)
    }

    fn merge(&mut self, change: &Map<String, Value>) -> Result<(), String> {
        merge_json(
            &self.0.object_value_or_create().ok_or("it should hold an object, and holds something else")?,
            change,
        )
    }

    fn to_text(&self) -> String {
        self.0.to_string()
    }
}

fn value_of(node: &impl ToString) -> Value {
    parse_to_serde_value(&node.to_string(), &ParseOptions::default()).unwrap_or_default()
}

fn merge_json(object: &CstObject, change: &Map<String, Value>) -> Result<(), String> {
    for (key, value) in change {
        let mut named = object.properties().into_iter().filter(|member| member.decoded_name().as_ref() == Some(key));
        match (value, named.next(), named.next()) {
            (_, _, Some(_)) => return Err(format!("{key:?} appears twice")),
            (Value::Object(inner), present, _) => {
                let is_null = present.and_then(|member| member.value()?.as_null_keyword()).is_some();
                let table =
                    if is_null { Some(object.object_value_or_set(key)) } else { object.object_value_or_create(key) };
                merge_json(&table.ok_or_else(|| not_a_table(key))?, inner)?;
            }
            (_, Some(member), _) if member.value().is_some_and(|present| value_of(&present) == *value) => {}
            (_, Some(member), _) => member.set_value(json_leaf(value)),
            (_, None, _) => drop(object.append(key, json_leaf(value))),
        }
    }
    Ok(())
}

fn json_leaf(value: &Value) -> CstInputValue {
    match value {
        Value::Array(words) => CstInputValue::Array(words.iter().map(json_leaf).collect()),
        word => word.as_str().unwrap_or_default().into(),
    }
}

pub struct Toml {
    document: DocumentMut,
    /// toml_edit writes plain line feeds.
    newline: &'static str,
}

impl Document for Toml {
    fn parse(text: &str) -> Result<Self, String> {
        // The error's own text quotes the line, which may hold a secret.
        let reason = |error: toml_edit::TomlError| {
            let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            format!("{} on line {}", error.message().trim(), before.matches('\n').count() + 1)
        };
        Ok(Self { document: text.parse().map_err(reason)?, newline: if text.contains("\r\n") { "\r\n" } else { "\n" } })
    }

    fn to_value(&self) -> Value {
        words_of(self.document.as_item())
    }

    fn merge(&mut self, change: &Map<String, Value>) -> Result<(), String> {
        merge_toml(self.document.as_table_mut(), change)
    }

    fn to_text(&self) -> String {
        self.document.to_string().lines().flat_map(|line| [line, self.newline]).collect()
    }
}

/// Tables, strings and lists of strings, which is all that an entry is made of.
fn words_of(item: &Item) -> Value {
    match (item.as_table_like(), item.as_array()) {
        (Some(table), _) => table.iter().map(|(key, item)| (key, words_of(item))).collect(),
        (_, Some(array)) => array.iter().map(toml_edit::Value::as_str).collect(),
        _ => item.as_str().into(),
    }
}

fn merge_toml(table: &mut dyn TableLike, change: &Map<String, Value>) -> Result<(), String> {
    for (key, value) in change {
        if let Value::Object(inner) = value {
            if !table.contains_key(key) {
                let mut made = Table::new();
                made.set_implicit(true);
                table.insert(key, made.into());
            }
            merge_toml(table.get_mut(key).and_then(Item::as_table_like_mut).ok_or_else(|| not_a_table(key))?, inner)?;
        } else if table.get(key).map(words_of).as_ref() != Some(value) {
            let mut leaf = toml_leaf(value);
            match table.get_mut(key).and_then(Item::as_value_mut) {
                Some(present) => {
                    *leaf.decor_mut() = present.decor().clone();
                    *present = leaf;
                }
                None => drop(table.insert(key, leaf.into())),
            }
        }
    }
    Ok(())
}

fn toml_leaf(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(words) => words.iter().map(toml_leaf).collect(),
        word => word.as_str().unwrap_or_default().into(),
    }
}
