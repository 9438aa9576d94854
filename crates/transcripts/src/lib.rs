//! Reads agent hosts' transcripts into turns. Formats are told by content, and secrets are redacted on the way.
//!
//! ```
//! use owed_transcripts::Transcript;
//!
//! let input = r#"{"origin": "assistant", "text": "Shall I rename it?"}"#;
//! let mut transcript = Transcript::from_reader("example", input.as_bytes())?;
//! let batch = transcript.next_batch()?.expect("there is always a first batch");
//! assert_eq!(batch.parts[0].turns[0].text, "Shall I rename it?");
//! # Ok::<(), owed_transcripts::Error>(())
//! ```

mod batch;
mod block;
mod calls;
mod chatgpt;
mod claude_ai;
mod claude_code;
mod codex;
mod cursor;
mod detect;
mod error;
mod gemini_cli;
mod hosts;
mod json;
mod json_walk;
mod lines;
mod messages;
mod naming;
mod native;
mod opencode;
mod parser;
mod pasted;
mod prompt;
mod records;
mod redact;
mod source;
mod specstory;
mod text;
mod thread;
mod time;
mod transcript;
mod tree;

pub use batch::{Batch, Edition, Fork, Part, SkipReason, Skipped};
pub use cursor::{Cursor, VERSION};
pub use error::Error;
pub use hosts::{
    AGENT_VARIABLES, CONVERSATION_VARIABLES, Found, HostHomes, companion, find, host_folders, host_variables,
    resume_command,
};
pub use json::repair as repair_json;
pub use json_walk::{edit_json, redact_json};
pub use lines::LINE_BYTES_MAX;
pub use naming::first_uuid;
pub use prompt::{OWN_OPENING, prompt_anchor, prompt_origin, prompt_words};
pub use redact::redact;
pub use transcript::Transcript;
