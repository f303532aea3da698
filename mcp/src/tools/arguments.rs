//! Checks arguments against a schema, taking them as models and shells really send them: `"5"` for 5, `null` for absent.

use serde_json::{Map, Value};

use crate::text::shortened;

pub(super) fn conform(given: Map<String, Value>, schema: &Value) -> Result<Map<String, Value>, String> {
    let Some(properties) = schema["properties"].as_object() else { return Ok(given) };
    let mut conformed = Map::new();
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let Some(property) = properties.get(&name) else {
            let known: Vec<_> = properties.keys().map(String::as_str).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(format!("there is no argument {:?}. It takes {known}", shortened(&name, 60)));
        };
        let value = conform_value(value, property).map_err(|problem| format!("{name} {problem}"))?;
        conformed.insert(name, value);
    }
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !conformed.contains_key(*name)) {
        Some(missing) => Err(format!("{missing} is required")),
        None => Ok(conformed),
    }
}

fn conform_value(value: Value, schema: &Value) -> Result<Value, String> {
    if let Some(choices) = schema["enum"].as_array() {
        let given = value.as_str().unwrap_or_default().trim();
        let names = || choices.iter().filter_map(Value::as_str);
        let choice = names().find(|choice| choice.eq_ignore_ascii_case(given));
        return choice
            .map(Value::from)
            .ok_or_else(|| format!("must be one of {}", names().collect::<Vec<_>>().join(", ")));
    }
    let Some(kind) = schema["type"].as_str() else { return Ok(value) };
    let value = match value {
        Value::String(text) if kind != "string" => from_text(&text, kind, schema)?,
        other => other,
    };
    match (kind, value) {
        ("string", value @ Value::String(_))
        | ("boolean", value @ Value::Bool(_))
        | ("number", value @ Value::Number(_)) => Ok(value),
        ("string", value @ (Value::Number(_) | Value::Bool(_))) => Ok(value.to_string().into()),
        ("integer", Value::Number(number)) => {
            match number.as_f64().filter(|number| number.fract() == 0.0 && *number >= 0.0) {
                Some(whole) => Ok((whole as u64).into()),
                None => Err(expected(kind)),
            }
        }
        ("object", Value::Object(members)) => {
            conform(members, schema).map(Value::from).map_err(|problem| format!("is wrong: {problem}"))
        }
        ("array", Value::Array(items)) => {
            let conform_item = |(index, item)| {
                conform_value(item, &schema["items"]).map_err(|problem| format!("item {index} {problem}"))
            };
            items.into_iter().enumerate().map(conform_item).collect()
        }
        _ => Err(expected(kind)),
    }
}

fn from_text(text: &str, kind: &str, schema: &Value) -> Result<Value, String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if kind == "array" && schema["items"]["type"] == "string" && !text.starts_with('[') {
        let is_choice = schema["items"]["enum"].is_array();
        return Ok(if is_choice { text.split([',', '+']).collect() } else { [text].into_iter().collect() });
    }
    match kind {
        "array" | "object" => {
            serde_json::from_str(text).map_err(|error| format!("{}, as JSON ({error})", expected(kind)))
        }
        _ => serde_json::from_str(&text.to_lowercase()).map_err(|_| expected(kind)),
    }
}

fn expected(kind: &str) -> String {
    let what = match kind {
        "string" => "text",
        "boolean" => "true or false",
        "integer" => "a whole number, 0 or more",
        "number" => "a number",
        "array" => "a list",
        _ => "an object",
    };
    format!("must be {what}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(given: Value) -> Result<Value, String> {
        let schema = json!({ "required": ["text"], "properties": {
            "text": { "type": "string" },
            "nth": { "type": "integer" },
            "submit": { "type": "boolean" },
            "modifiers": { "type": "array", "items": { "type": "string", "enum": ["Alt", "Shift"] } },
        }});
        conform(serde_json::from_value(given).unwrap(), &schema).map(Value::from)
    }

    #[test]
    fn loose_spellings_become_the_typed_value() {
        let given = json!({ "text": 42, "nth": " 2.0", "submit": "True", "modifiers": "shift+alt" });
        assert_eq!(check(given), Ok(json!({ "text": "42", "nth": 2, "submit": true, "modifiers": ["Shift", "Alt"] })));
        assert_eq!(check(json!({ "text": "", "nth": null })), Ok(json!({ "text": "" })));
    }

    #[test]
    fn a_problem_names_its_argument() {
        assert_eq!(check(json!({})).unwrap_err(), "text is required");
        assert_eq!(check(json!({ "text": "", "nth": -1 })).unwrap_err(), "nth must be a whole number, 0 or more");
        assert_eq!(
            check(json!({ "text": "", "modifiers": ["Hyper"] })).unwrap_err(),
            "modifiers item 0 must be one of Alt, Shift"
        );
        assert!(check(json!({ "txt": "" })).unwrap_err().contains("It takes text, nth, submit, modifiers"));
    }
}
