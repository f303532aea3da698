//! Argument schemas in the plain form that every model API accepts.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::{About, PageUse};

const KEPT: [&str; 7] = ["type", "enum", "items", "properties", "required", "description", "default"];

pub(super) fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    each_node(&mut schema, &simplify);
    schema
}

pub(super) fn cached(about: &About, own_schema: fn() -> Value) -> Arc<Value> {
    static SCHEMAS: LazyLock<Mutex<HashMap<&str, Arc<Value>>>> = LazyLock::new(Mutex::default);
    SCHEMAS.lock().entry(about.name).or_insert_with(|| Arc::new(with_shared_arguments(own_schema(), about))).clone()
}

fn with_shared_arguments(mut schema: Value, about: &About) -> Value {
    if schema["properties"].is_null() {
        schema["properties"] = json!({});
    }
    if let Some(default) = about.timeout_ms {
        let description = "How long to wait, in milliseconds.";
        schema["properties"]["timeoutMs"] =
            json!({ "type": "integer", "description": description, "default": default });
    }
    if about.page == PageUse::Creates {
        let description = "Fail with AUTH_REQUIRED on a sign-in wall.";
        schema["properties"]["failOnAuthWall"] = json!({ "type": "boolean", "description": description });
    }
    if about.page != PageUse::None {
        let description = "The page to use, instead of the one last opened.";
        schema["properties"]["pageName"] = json!({ "type": "string", "description": description });
    }
    schema
}

/// For the MCP listing, where each token is paid for on every turn: the tool's description says what matters.
pub fn without_prose(schema: &Value) -> Map<String, Value> {
    let mut schema = schema.clone();
    each_node(&mut schema, &|node| node.retain(|key, _| key != "description" && key != "default"));
    serde_json::from_value(schema).unwrap_or_default()
}

/// Drops `null` from types, since an optional argument is simply left out.
fn simplify(node: &mut Map<String, Value>) {
    node.retain(|key, value| KEPT.contains(&key.as_str()) && !value.is_null());
    if let Some(Value::Array(types)) = node.get("type") {
        let kind = types.iter().find(|kind| *kind != "null").cloned();
        node["type"] = kind.unwrap_or_default();
    }
    if let Some(Value::Array(choices)) = node.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
}

fn each_node(schema: &mut Value, visit: &impl Fn(&mut Map<String, Value>)) {
    let Value::Object(node) = schema else { return };
    visit(node);
    if let Some(items) = node.get_mut("items") {
        each_node(items, visit);
    }
    if let Some(Value::Object(properties)) = node.get_mut("properties") {
        properties.values_mut().for_each(|property| each_node(property, visit));
    }
}
