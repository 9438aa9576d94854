//! What a hook says, and each host's way of taking it.

use owed_ledger::Format;
use serde_json::{Map, Value, json};

use crate::remind::Reminder;

/// Usually empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reply {
    for_agent: Option<String>,
    /// The agent is to go on rather than stop.
    sends_back: bool,
    for_person: Option<String>,
}

impl Reply {
    pub(super) fn context(for_agent: Option<String>) -> Self {
        Self { for_agent, ..Self::default() }
    }

    pub(super) fn reminding(reminder: Reminder) -> Self {
        let sends_back = matches!(reminder, Reminder::Nudge(_));
        Self { for_agent: reminder.for_agent(), sends_back, for_person: reminder.for_person() }
    }

    /// Puts the person's answers first. An agent that was about to stop goes on, to act on them.
    pub(super) fn telling(self, answers: Option<String>, is_stopping: bool) -> Self {
        let Some(answers) = answers else { return self };
        let for_agent = [answers].into_iter().chain(self.for_agent).collect::<Vec<_>>().join("\n\n");
        Self { for_agent: Some(for_agent), sends_back: is_stopping, ..self }
    }

    /// `None` when there is nothing to say.
    pub fn to_json(&self, host: Format, event: &str) -> Option<Value> {
        let mut fields = Map::new();
        match &self.for_agent {
            Some(reason) if self.sends_back => {
                fields.insert("decision".into(), json!(if host == Format::GeminiCli { "deny" } else { "block" }));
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
