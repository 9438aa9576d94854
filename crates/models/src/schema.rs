//! Brings a schema into the subset that both OpenAI's and Anthropic's structured outputs accept.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::Value;

/// At least one of the two APIs rejects each of these keywords. Serde checks the reply's types all the same.
const UNSUPPORTED: [&str; 11] = [
    "$schema",
    "default",
    "format",
    "maxItems",
    "maxLength",
    "maximum",
    "minItems",
    "minLength",
    "minimum",
    "pattern",
    "uniqueItems",
];

pub(crate) fn strict(schema: &Schema) -> Value {
    let mut schema = schema.clone();
    RecursiveTransform(restrict).transform(&mut schema);
    schema.to_value()
}

fn restrict(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let is_reference = keywords.contains_key("$ref");
    keywords
        .retain(|keyword, _| if is_reference { keyword == "$ref" } else { !UNSUPPORTED.contains(&keyword.as_str()) });
    if let Some(variants) = keywords.remove("oneOf") {
        keywords.insert("anyOf".to_owned(), variants);
    }
    if let Some(Value::Object(properties)) = keywords.get("properties") {
        let required = properties.keys().map(String::as_str).collect();
        keywords.insert("required".to_owned(), required);
        keywords.insert("additionalProperties".to_owned(), false.into());
    }
}
