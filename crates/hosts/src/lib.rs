//! All that owed knows of each host. A host is one folder, whose `mod.rs` describes it as a [`Host`], and one entry in
//! [`HOSTS`]. No other code names a host.

mod failure;
mod find;
mod headless;
mod home;
pub mod hook;
mod host;
mod live;
mod log;
mod lookup;
mod neutral;
mod prompt;

mod aider;
mod chatgpt;
mod claude_ai;
mod claude_code;
mod cline;
mod cline_editor;
mod codex;
mod copilot_chat;
mod copilot_cli;
mod cursor;
mod droid;
mod gemini_cli;
mod opencode;
mod pi;
mod qwen_code;
mod specstory;

pub use find::{Found, WalkedFile, find, is_found_in, is_wanted, walk};
pub use headless::{ModelCommand, SCRATCH_VARIABLE, limit_line};
pub use home::Home;
pub use host::{Host, McpClient, NamedIn};
pub use live::{Live, Open, Signal, Wake};
pub use lookup::*;
pub use prompt::{OWN_OPENING, prompt_anchor, prompt_origin, prompt_words};

/// Help texts list the hosts in this order, and a file is read by the first that recognises it.
pub static HOSTS: &[&Host] = &[
    &claude_code::HOST,
    &codex::HOST,
    &gemini_cli::HOST,
    &opencode::HOST,
    &cursor::HOST,
    &cursor::cli::HOST,
    &copilot_cli::HOST,
    &copilot_chat::HOST,
    &droid::HOST,
    &qwen_code::HOST,
    &pi::HOST,
    &cline::HOST,
    &cline_editor::HOST,
    &aider::HOST,
    &specstory::HOST,
    &chatgpt::HOST,
    &claude_ai::HOST,
];
