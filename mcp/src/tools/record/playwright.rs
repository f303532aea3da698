//! A recording as a Playwright test. Every text from the page is written as a JSON string, which is a JavaScript one too.

use serde_json::{Value, json};

use super::steps::{By, Click, Deed, Locator, Step, lasting_parts, secret_variable};

pub fn test(steps: &[Step]) -> String {
    let body: String = steps.iter().flat_map(statements).map(|statement| format!("  {statement};\n")).collect();
    format!(
        "import {{ expect, test }} from '@playwright/test';\n\ntest('recorded flow', async ({{ page }}) => {{\n{body}}});\n"
    )
}

fn string(text: &str) -> Value {
    text.into()
}

fn scope(frames: &[usize]) -> String {
    frames
        .iter()
        .fold("page".into(), |outer, index| format!("{outer}.locator('iframe, frame').nth({index}).contentFrame()"))
}

fn locate(Locator { by, value, role, nth, frames }: &Locator) -> String {
    let value = string(value);
    let found = match by {
        By::Role => format!("getByRole({}, {{ name: {value}, exact: true }})", json!(role)),
        By::Label => format!("getByLabel({value}, {{ exact: true }}).filter({{ visible: true }})"),
        By::Text => format!("getByText({value}, {{ exact: true }}).filter({{ visible: true }})"),
        By::Css => format!("locator({value})"),
    };
    format!("{}.{found}{}", scope(frames), nth.map(|nth| format!(".nth({nth})")).unwrap_or_default())
}

fn click(Click { target, button, modifiers, offset, is_double, .. }: &Click) -> String {
    let options = [
        (button != "left").then(|| format!("button: {}", string(button))),
        (!modifiers.is_empty()).then(|| format!("modifiers: {}", json!(modifiers))),
        offset.map(|[x, y]| format!("position: {{ x: {x}, y: {y} }}")),
    ];
    let options = options.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let options = if options.is_empty() { options } else { format!("{{ {options} }}") };
    format!("{}.{}({options})", locate(target), if *is_double { "dblclick" } else { "click" })
}

fn deed(deed: &Deed) -> String {
    match deed {
        Deed::Goto { url } => format!("page.goto({})", string(url)),
        Deed::Click(details) => click(details),
        Deed::Drag { from, to } => format!("{}.dragTo({})", locate(from), locate(to)),
        Deed::Fill { target, text: Some(text) } => format!("{}.fill({})", locate(target), string(text)),
        Deed::Fill { target, text: None } => {
            format!("{}.fill(process.env.{})", locate(target), secret_variable(target))
        }
        Deed::Select { target, labels } => format!("{}.selectOption({})", locate(target), json!(labels)),
        Deed::Check { target, checked } => {
            format!("{}.{}()", locate(target), if *checked { "check" } else { "uncheck" })
        }
        Deed::Upload { target, names } => format!("{}.setInputFiles({})", locate(target), json!(names)),
        Deed::Press { target, key } => format!("{}.press({})", locate(target), string(key)),
    }
}

/// A regular expression that leaves open what differs from run to run.
fn pattern(before: &str, text: &str, after: &str) -> String {
    let escape = |part: &&str| {
        part.chars()
            .flat_map(|c| [r"\^$.*+?()[]{}|".contains(c).then_some('\\'), Some(c)])
            .flatten()
            .collect::<String>()
    };
    let source = lasting_parts(text).iter().map(escape).collect::<Vec<_>>().join(r"[\w:/-]+");
    format!("new RegExp({})", string(&format!("{before}{source}{after}")))
}

fn statements(step: &Step) -> Vec<String> {
    let answer = |later: String, (accepted, text): &(bool, String)| {
        let verb = match (accepted, text.as_str()) {
            (false, _) => "dismiss()".to_owned(),
            (true, "") => "accept()".to_owned(),
            (true, text) => format!("accept({})", string(text)),
        };
        format!("page.once('dialog', (dialog) => {{ {later}return dialog.{verb}; }}); ")
    };
    let answers = step.answers.iter().rev().fold(String::new(), answer);
    let mut lines: Vec<_> = answers.strip_suffix("; ").map(str::to_owned).into_iter().collect();
    lines.push(format!("await {}", deed(&step.deed)));
    lines.extend(
        step.path.iter().map(|path| format!("await expect(page).toHaveURL({})", pattern("", path, "($|[?#])"))),
    );
    lines.extend(step.appeared.iter().map(|(frames, text)| {
        let wanted = if lasting_parts(text).len() > 1 {
            pattern(r"^\s*", text, r"\s*$")
        } else {
            format!("{}, {{ exact: true }}", string(text))
        };
        format!("await expect({}.getByText({wanted}).filter({{ visible: true }}).first()).toBeVisible()", scope(frames))
    }));
    lines
}
