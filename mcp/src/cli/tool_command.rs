//! A tool's definition as a subcommand.

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value};

use crate::error::{Code, Result};
use crate::text::kebab_case;
use crate::tools::{self, Definition};

/// Keeps a positional argument apart from the flag of the same name.
fn positional_id(name: &str) -> String {
    format!("{name} (positional)")
}

/// Keeps a tool's argument apart from a global setting of the same name.
fn flag_id(name: &str) -> String {
    format!("{name} (flag)")
}

pub fn build(tool: &Definition) -> Command {
    let about = &tool.about;
    let summary = about.description.split_inclusive(". ").next().unwrap_or_default().trim_end_matches(['.', ' ']);
    // Making the schemas of all tools would take longer than most commands do.
    Command::new(kebab_case(about.name)).about(summary).long_about(about.description).defer(with_arguments)
}

fn with_arguments(mut command: Command) -> Command {
    let tool = tools::find(command.get_name()).expect("the command is named after its tool");
    let (about, schema) = (&tool.about, tool.schema());
    for name in about.positional {
        let positional =
            Arg::new(positional_id(name)).value_name(kebab_case(name).to_uppercase()).allow_negative_numbers(true);
        command = command.arg(positional.help(help(&schema["properties"][name])).conflicts_with(flag_id(name)));
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let long = kebab_case(name);
        if command.get_arguments().any(|global| global.get_long() == Some(&long)) {
            continue;
        }
        let flag =
            Arg::new(flag_id(name)).long(long).help(help(property)).hide(about.positional.contains(&name.as_str()));
        command = command.arg(match property["type"].as_str() {
            Some("boolean") => flag.value_name("true|false").num_args(0..=1).default_missing_value("true"),
            Some("array") => flag.value_name("LIST").action(ArgAction::Append),
            Some("object") => flag.value_name("JSON"),
            Some("integer" | "number") => flag.value_name("N").allow_negative_numbers(true),
            _ => flag.value_name("TEXT").allow_hyphen_values(true),
        });
    }
    command
}

fn help(property: &Value) -> String {
    tools::reference::meaning(property).replace('`', "")
}

/// Values stay text here: the tool's own check gives them their types, as it does for MCP.
pub fn arguments(tool: &Definition, given: &ArgMatches) -> Result<Map<String, Value>> {
    let mut arguments = Map::new();
    for name in tool.schema()["properties"].as_object().into_iter().flat_map(Map::keys) {
        let values = |id: String| given.try_get_many::<String>(&id).ok().flatten().map(Vec::from_iter);
        let value = match (values(positional_id(name)).as_deref(), values(flag_id(name)).as_deref()) {
            (Some([dash]), _) if *dash == "-" => std::io::read_to_string(std::io::stdin())
                .map_err(|error| Code::BadArgument.error(format!("Cannot read {name} from stdin: {error}.")))?
                .into(),
            (Some([one]), _) | (_, Some([one])) => one.as_str().into(),
            (_, Some(several)) => several.iter().map(|value| value.as_str()).collect(),
            _ => continue,
        };
        arguments.insert(name.clone(), value);
    }
    Ok(arguments)
}
