//! Edits every value of a JSON document.

use std::borrow::Cow;

use serde_json::Value;

use crate::redact;

/// Calls `edit` on `value` and then on all that it holds, with the keys and indices that lead there.
pub fn edit_json(value: &mut Value, mut edit: impl FnMut(&[String], &mut Value)) {
    let mut pending = vec![(Vec::new(), value)];
    while let Some((path, value)) = pending.pop() {
        edit(&path, value);
        let within = |step: String| [&path[..], &[step]].concat();
        match value {
            Value::Array(values) => {
                pending.extend(values.iter_mut().enumerate().map(|(at, value)| (within(at.to_string()), value)));
            }
            Value::Object(fields) => pending.extend(fields.iter_mut().map(|(key, value)| (within(key.clone()), value))),
            Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
        }
    }
}

/// Redacts every string, and returns the path to each that held a secret.
///
/// ```
/// let mut plan = serde_json::json!({"goal": "Log in", "steps": ["DB_PASSWORD=hunter2 make"]});
/// assert_eq!(owed_transcripts::redact_json(&mut plan), [["steps", "0"]]);
/// assert_eq!(plan["steps"][0], "DB_PASSWORD=[redacted] make");
/// ```
pub fn redact_json(value: &mut Value) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    edit_json(value, |path, value| {
        if let Value::String(text) = value
            && let Cow::Owned(redacted) = redact(text)
        {
            *text = redacted;
            paths.push(path.to_vec());
        }
    });
    paths
}
