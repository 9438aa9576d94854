//! Asks the person's own choice of language model for a typed, checked value. docs/models.md lists the back ends.

mod anthropic;
mod backend;
mod command;
mod error;
mod http;
mod openai;
mod prompt;
mod schema;
mod turn;

use std::path::{Path, PathBuf};

use schemars::Schema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use backend::Backend;
use backend::{Api, Route};
pub use error::Error;
pub use http::http_agent;
use prompt::Prompt;
pub use turn::{OpenItem, read_turn};

/// Starts the name of the folder that a command runs in, so that its conversation is never taken for the person's.
pub const OWN_FOLDER_PREFIX: &str = "owed-model-";

/// This is set to `1` for a model's command, so that a hook which the command fires does nothing.
pub const INTERNAL_VARIABLE: &str = "OWED_INTERNAL";

const REPLY_BYTES_MAX: u64 = 1 << 20;

/// The limit is generous, because a model's hidden reasoning counts against it.
const REPLY_TOKENS_MAX: u32 = 8192;

/// All that [`Model::ask`] would send, as a command gets it.
pub fn prompt_text(instructions: &str, input: &impl Serialize, schema: &Schema) -> Result<String, Error> {
    Ok(Prompt::new(instructions, input, schema)?.text())
}

/// A back end that is ready to be asked. It holds the key, and so has no `Debug`.
pub struct Model {
    backend: Backend,
    key: Option<String>,
    client: http::Client,
    scratch: PathBuf,
}

impl Model {
    /// `variable` looks up the key's environment variable.
    ///
    /// A command runs in a new folder under `scratch`, which should be private to the user: agent CLIs read settings
    /// from the folders above their own.
    pub fn new(backend: Backend, scratch: &Path, variable: impl Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let key = match &backend.route {
            Route::Http(Api { key_env: Some(name), .. }) => {
                let key = variable(name).map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
                Some(key.ok_or_else(|| Error::NoKey(error::tidy(name)))?)
            }
            _ => None,
        };
        Ok(Self { client: http::Client::new(backend.timeout()), backend, key, scratch: scratch.to_owned() })
    }

    /// Makes one call, and repeats it only if the server says when to. `schema` describes `T`, which must be a struct.
    ///
    /// `input` is treated as data: its strings are redacted, and it is set apart from the instructions.
    pub fn ask<T: DeserializeOwned>(
        &self,
        instructions: &str,
        input: &impl Serialize,
        schema: &Schema,
    ) -> Result<T, Error> {
        let prompt = Prompt::new(instructions, input, schema)?;
        let key = self.key.as_deref();
        let reply = match &self.backend.route {
            Route::Http(api) => self.client.ask(api, key, &prompt),
            Route::Command(program) => command::ask(program, &prompt, &self.scratch, self.backend.timeout()),
        };
        reply.and_then(|reply| prompt::parse(&reply)).map_err(|error| error.printable(key))
    }
}
