//! Every MCP tool, with its parameters.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::Home;
use crate::mcp::Mcp;

const RELEASED: &str = include_str!("../../interface/mcp-tools.jsonl");

/// What a tool's schema lets a caller send, and what it makes them send.
#[derive(Default)]
struct Parameters {
    /// Such as `heard[].act: "take"` and `draft: string`.
    accepted: BTreeSet<String>,
    /// The path of an object, and the name of a field that it must have.
    required: BTreeSet<(String, String)>,
}

impl Parameters {
    fn of(tool: &Value) -> Self {
        let mut parameters = Self::default();
        parameters.add("", &tool["inputSchema"], &tool["inputSchema"]);
        parameters
    }

    fn add(&mut self, path: &str, schema: &Value, root: &Value) {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.add(path, root.pointer(reference.trim_start_matches('#')).unwrap(), root);
        }
        let values = |key: &str| match &schema[key] {
            Value::Null => Vec::new(),
            Value::Array(several) => several.clone(),
            one => vec![one.clone()],
        };
        let forms = [values("type"), values("enum"), values("const")].concat();
        self.accepted.extend(forms.iter().map(|form| format!("{path}: {form}")));
        self.required.extend(values("required").iter().map(|name| (path.to_owned(), name.to_string())));
        for alternative in [values("anyOf"), values("oneOf")].concat() {
            self.add(path, &alternative, root);
        }
        for element in values("items") {
            self.add(&format!("{path}[]"), &element, root);
        }
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            self.add(&format!("{path}.{name}"), field, root);
        }
    }

    fn describes_fields_of(&self, path: &str) -> bool {
        self.accepted.iter().any(|accepted| accepted.starts_with(&format!("{path}.")))
    }
}

#[test]
fn every_released_tool_takes_what_it_took_and_requires_no_more() {
    let listed = Mcp::claude(&Home::new(), "one").request("tools/list", &json!({}));
    for line in RELEASED.lines() {
        let released: Value = serde_json::from_str(line).unwrap();
        let name = &released["name"];
        let tool = listed["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == *name);
        let (then, now) = (Parameters::of(&released), Parameters::of(tool.unwrap_or_else(|| panic!("{name} is gone"))));

        let gone: Vec<_> = then.accepted.difference(&now.accepted).collect();
        assert!(gone.is_empty(), "{name} no longer takes {gone:?}");
        let mut newly_required = now.required.difference(&then.required);
        assert_eq!(newly_required.find(|(object, _)| then.describes_fields_of(object)), None, "{name} requires more");
    }
}
