//! docs/tools.md, written from the definitions.

use serde_json::Value;

use super::{Definition, Effect, Group};
use crate::text::kebab_case;

pub fn markdown() -> String {
    let sections: Vec<_> = super::all().map(section).collect();
    format!("{}\n{}", include_str!("reference.md"), sections.join("\n"))
}

fn section(tool: &Definition) -> String {
    let about = &tool.about;
    let group = match about.group {
        Group::Core => "core",
        Group::Default => "default",
        Group::All => "all",
    };
    let guard = match about.effect {
        Effect::Reads | Effect::Browses => "",
        Effect::Acts => " Limited by `--read-only`.",
        Effect::RunsCode => " Limited by `--read-only` and `--no-eval`.",
    };
    let positional = about.positional.iter().map(|name| format!(" {}", kebab_case(name).to_uppercase()));
    let usage = kebab_case(about.name) + &positional.collect::<String>();
    let mut text = format!(
        "## {}\n\n{}\n\nGroup `{group}`. Command: `dev-browser-mcp {usage}`.{guard}\n",
        about.name, about.description
    );
    let schema = tool.schema();
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|required| required.iter().any(|entry| entry == name));
    for (index, (name, property)) in schema["properties"].as_object().into_iter().flatten().enumerate() {
        if index == 0 {
            text += "\n| Argument | Type | Meaning |\n| --- | --- | --- |\n";
        }
        let kind = property["type"].as_str().unwrap_or("any");
        let required = if is_required(name) { ", required" } else { "" };
        text += &format!("| `{name}` | {kind}{required} | {} |\n", meaning(property).replace('|', "\\|"));
    }
    text
}

/// An argument's description, choices and default, on one line.
pub fn meaning(property: &Value) -> String {
    let mut text = property["description"].as_str().unwrap_or_default().replace('\n', " ");
    if let Some(choices) = property["enum"].as_array().or(property["items"]["enum"].as_array()) {
        text += &format!(" Choices: {}.", choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
    }
    match &property["default"] {
        Value::Null | Value::Array(_) | Value::Bool(false) => {}
        Value::String(default) => text += &format!(" Default: {default}."),
        default => text += &format!(" Default: {default}."),
    }
    text.trim().to_owned()
}
