mod apis;
#[cfg(unix)]
mod commands;
mod server;
mod settings;
mod turns;

use std::path::Path;

use owed_models::{Error, Model};
use schemars::{JsonSchema, schema_for};
use serde::Deserialize;

const KEY: &str = "open-sesame";

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Count {
    words: u8,
    note: Option<String>,
}

const TWO: Count = Count { words: 2, note: None };

#[cfg(test)]
fn model(table: &str, scratch: &Path) -> Model {
    Model::new(toml::from_str(table).unwrap(), scratch, |name| (name == "MY_KEY").then(|| KEY.to_owned())).unwrap()
}

fn count(model: &Model, text: &str) -> Result<Count, Error> {
    model.ask("Count the words.", &text, &schema_for!(Count))
}
