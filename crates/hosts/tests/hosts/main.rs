#![expect(clippy::unwrap_used, reason = "a test's helpers should fail loudly")]

mod bad_input;
mod claude_code;
mod claude_code_tools;
mod codex;
mod conformance;
mod exports;
mod failures;
mod gemini_cli;
mod limits;
mod live;
mod markdown;
mod names;
mod native;
mod opencode;
mod own_messages;
mod pieces;
mod places;
mod redaction;
mod saved;
mod signals;
mod support;
mod write;
