//! A recording as the `ops` of a `batch`.

use serde_json::{Value, json};

use super::steps::{By, Click, Deed, Locator, Step, lasting_parts, secret_variable};

/// One operation to a line.
pub fn list(steps: &[Step]) -> String {
    let lines: Vec<_> = steps.iter().flat_map(operations).map(|operation| format!("  {operation}")).collect();
    format!("[\n{}\n]\n", lines.join(",\n"))
}

fn target(Locator { by, value, role, nth, .. }: &Locator) -> Value {
    let mut target = if *by == By::Css { json!({ "selector": value }) } else { json!({ "name": value }) };
    for (key, given) in [("role", json!(role)), ("nth", json!(nth))].into_iter().filter(|(_, given)| !given.is_null()) {
        target[key] = given;
    }
    target
}

fn on(tool: &str, locator: &Locator, key: &str, value: Value) -> Value {
    let mut args = target(locator);
    args[key] = value;
    json!({ "tool": tool, "args": args })
}

fn click(Click { target: locator, button, modifiers, at: [x, y], offset, is_double, .. }: &Click) -> Value {
    let mut args =
        if offset.is_some() && locator.frames.is_empty() { json!({ "x": x, "y": y }) } else { target(locator) };
    let options = [
        ("button", button != "left", json!(button)),
        ("modifiers", !modifiers.is_empty(), json!(modifiers)),
        ("clickCount", *is_double, json!(2)),
    ];
    for (key, _, value) in options.into_iter().filter(|(_, is_given, _)| *is_given) {
        args[key] = value;
    }
    json!({ "tool": "click", "args": args })
}

fn deed(deed: &Deed) -> Value {
    match deed {
        Deed::Goto { url } => json!({ "tool": "goto", "args": { "url": url } }),
        Deed::Click(details) => click(details),
        Deed::Drag { from, to } => on("pointer", from, "to", target(to)),
        Deed::Fill { target, text: Some(text) } => on("type", target, "text", json!(text)),
        Deed::Fill { target: field, text: None } => {
            json!({ "tool": "type", "args": target(field), "textFromEnv": secret_variable(field) })
        }
        Deed::Select { target, labels } => on(
            "type",
            target,
            "text",
            if let [label] = &labels[..] { json!(label) } else { json!(labels).to_string().into() },
        ),
        Deed::Check { target, checked } => on("type", target, "text", checked.to_string().into()),
        Deed::Upload { target, names } => on("upload", target, "paths", json!(names)),
        Deed::Press { target, key }
            if target.by == By::Css && target.value.starts_with("body") && !target.value.contains('>') =>
        {
            json!({ "tool": "press", "args": { "key": key } })
        }
        Deed::Press { target, key } => on("press", target, "key", json!(key)),
    }
}

fn operations(step: &Step) -> Vec<Value> {
    let answers = step.answers.iter().map(|(accepted, text)| {
        json!({ "tool": "dialog", "args": { "action": if *accepted { "accept" } else { "dismiss" }, "text": text } })
    });
    let wait = |key: &str, value: &str| json!({ "tool": "wait_for_selector", "args": { key: value } });
    let path = step.path.iter().map(|path| wait("url", &lasting_parts(path).join("*")));
    let texts = step
        .appeared
        .iter()
        .filter_map(|(_, text)| lasting_parts(text).into_iter().map(str::trim).max_by_key(|part| part.len()));
    std::iter::once(deed(&step.deed))
        .chain(answers)
        .chain(path)
        .chain(texts.filter(|text| !text.is_empty()).map(|text| wait("text", text)))
        .collect()
}
