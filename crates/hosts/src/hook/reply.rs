//! What a hook says.

use serde_json::{Map, Value, json};

/// Usually empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub for_agent: Option<String>,
    /// The agent is to go on rather than stop.
    pub sends_back: bool,
    pub for_person: Option<String>,
}

impl Reply {
    pub fn context(for_agent: Option<String>) -> Self {
        Self { for_agent, ..Self::default() }
    }

    /// Puts the person's answers first. An agent that was about to stop goes on, to act on them.
    pub fn telling(self, answers: Option<String>, is_stopping: bool) -> Self {
        let Some(answers) = answers else { return self };
        let for_agent = [answers].into_iter().chain(self.for_agent).collect::<Vec<_>>().join("\n\n");
        Self { for_agent: Some(for_agent), sends_back: is_stopping, ..self }
    }

    /// The JSON that most hosts take, or `None` when there is nothing to say. `send_back` is the host's `decision`.
    pub(crate) fn to_json(&self, event: &str, send_back: &str) -> Option<Value> {
        let mut fields = Map::new();
        match &self.for_agent {
            Some(reason) if self.sends_back => {
                fields.insert("decision".into(), json!(send_back));
                fields.insert("reason".into(), json!(reason));
            }
            Some(context) => {
                fields.insert(
                    "hookSpecificOutput".into(),
                    json!({ "hookEventName": event, "additionalContext": context }),
                );
            }
            None => {}
        }
        fields.extend(self.for_person.iter().map(|message| ("systemMessage".to_owned(), json!(message))));
        (!fields.is_empty()).then_some(Value::Object(fields))
    }
}
