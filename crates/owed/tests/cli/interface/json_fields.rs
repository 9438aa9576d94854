//! Every field that a command prints under `--json`, with its type.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::project::Project;
use crate::released::install_released_store;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interface/json.txt");
const PLAN: &str = include_str!("../../interface/plan.toml");
/// It waits for the export, so that there is a run to cancel before that. It then changes a pinned file once, so that
/// the report has work that was set aside.
const AGENT: &str = "until [ -e ~/shop/ledger.jsonl ]; do sleep 0.1; done
    [ -e ~/tried ] || { touch ~/tried; echo >> tests/has.sh; }; echo Hello > greeting";

/// A repository with a taken plan, the released store, and the files that the commands name.
fn project() -> Project {
    let project = Project::new(PLAN, AGENT);
    let home = &project.home;
    install_released_store(home);
    project.at_terminal("plan plan.toml", "keep\n");
    home.append(".config/owed/settings.toml", "[watch]\ncommand = ['true']\n");
    home.append("shop/torn.jsonl", "{\"origin\": \"person\", \"text\": \"Hello.\"}\n{\"origin\n");
    home.append("shop/lawn.theory", "inputs: rain = 0.2, hose = 0.5\nwet = rain or hose\n");
    home.append("shop/library/hen.flexiarg", "@flexiarg farm/hen\n@why farm/egg\n+ IF: You want eggs.\n");
    let mut damaged = fs::read(home.path(".local/share/owed/owed.db")).unwrap();
    damaged[..100].fill(7);
    home.append("shop/damaged.db", damaged);
    project
}

fn printed(project: &Project, line: &str) -> Value {
    let (prompt, command) = line.split_at(2);
    let command = format!("--json {command}");
    let ran = match prompt {
        "> " => project.at_terminal(&command, ""),
        _ => project.owed(&command.split(' ').collect::<Vec<_>>()),
    };
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{line}: {ran:?}"))
}

/// Adds each field under `value` as `path name`, and again as `path name:type`.
fn collect_fields(path: &str, value: &Value, fields: &mut BTreeSet<String>) {
    for element in value.as_array().into_iter().flatten() {
        collect_fields(&format!("{path}[]"), element, fields);
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        let kind = match field {
            Value::Null => "null",
            Value::Bool(_) => "bool",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        fields.extend([format!("{path} {name}"), format!("{path} {name}:{kind}")]);
        collect_fields(&format!("{}.{name}", path.trim_end_matches('.')), field, fields);
    }
}

#[test]
fn every_released_field_is_still_printed() {
    let (project, released) = (project(), fs::read_to_string(RELEASED).unwrap());
    let (mut command, mut fields, mut gone) = ("", BTreeSet::new(), Vec::new());
    for line in released.lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with(['$', '>']) {
            (command, fields) = (line, BTreeSet::new());
            collect_fields(".", &printed(&project, line), &mut fields);
            continue;
        }
        let (path, names) = line.split_once(' ').unwrap();
        let then = names.split(' ').map(|name| format!("{path} {name}"));
        gone.extend(then.filter(|field| !fields.contains(field)).map(|field| format!("{command}: {field}")));
    }
    assert!(gone.is_empty(), "{gone:#?}");
}
