//! A tool: a name, a description, and a function from typed arguments to text.

use std::sync::Arc;

use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::call::Call;
use crate::failure::Failure;

/// A last resort: each tool keeps its own answer far shorter.
const ANSWER_CHARS_MAX: usize = 32_000;

/// Text for the model. A failure reaches it too, with its hint.
pub(super) type ToolReply = Result<String, Failure>;

type Handler = dyn Fn(&Call, JsonObject) -> ToolReply + Send + Sync;

#[derive(Clone)]
pub(super) struct Tool {
    pub(super) definition: rmcp::model::Tool,
    handler: Arc<Handler>,
}

impl Tool {
    /// A tool that adds records. The doc comments on the fields of `A` describe its arguments to the model.
    pub(super) fn new<A>(name: &'static str, description: &'static str, handler: fn(&Call, A) -> ToolReply) -> Self
    where
        A: DeserializeOwned + JsonSchema + 'static,
    {
        let annotations = ToolAnnotations::new().read_only(false).destructive(false).open_world(false);
        let definition = rmcp::model::Tool::new(name, description, JsonObject::new()).with_input_schema::<A>();
        let handler = move |call: &Call, arguments: JsonObject| {
            let wrong = |error| Failure::new(format!("wrong arguments: {error}"), "follow the tool's input schema");
            handler(call, serde_json::from_value(arguments.into()).map_err(wrong)?)
        };
        Self { definition: definition.annotate(annotations), handler: Arc::new(handler) }
    }

    /// Tells hosts that it changes nothing.
    #[must_use]
    pub(super) fn read_only(self) -> Self {
        Self { definition: self.definition.annotate(ToolAnnotations::new().read_only(true).open_world(false)), ..self }
    }

    pub(super) fn run(&self, call: &Call, arguments: JsonObject) -> ToolReply {
        (self.handler)(call, arguments).map(|text| bounded(&text))
    }
}

pub(super) fn bounded(text: &str) -> String {
    owed_ledger::clip(text, ANSWER_CHARS_MAX)
}

/// Whether an answer would reach the model whole.
pub(super) fn fits(text: &str) -> bool {
    text.chars().count() <= ANSWER_CHARS_MAX
}
