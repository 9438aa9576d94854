#![expect(clippy::unwrap_used, reason = "a test's helpers should fail loudly")]

mod bad_input;
mod claude_code;
mod claude_code_tools;
mod codex;
mod conformance;
mod exports;
mod gemini_cli;
mod limits;
mod markdown;
mod names;
mod native;
mod opencode;
mod pieces;
mod places;
mod redaction;
mod saved;
mod support;
mod write;
