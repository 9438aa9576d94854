//! Puts owed's hooks, MCP server and skills into a host's settings, and takes them out again.
//!
//! Each edit is a pure function from a file's text to its new text, so what is shown is what is written.

mod error;
mod file;
mod host;
mod json;
mod launch;
mod plan;
mod program;
mod script;
mod service;
mod skills;
mod toml;

pub use error::{Error, Obstacle};
pub use file::{Action, rewrite};
pub use host::HostSettings;
pub use json::Part;
pub use launch::{Launch, find_program, on_path};
pub use plan::{Change, Failure, Plan};
pub use program::{KeptProgram, is_same_program};
pub use service::Service;
pub use toml::set_review_model;

/// The name of the MCP server in every host's settings.
const SERVER: &str = "owed";
