#![expect(clippy::unwrap_used, reason = "a test's helpers should fail loudly")]

mod bad_input;
mod claude_code;
mod claude_code_tools;
mod codex;
mod conformance;
mod gemini_cli;
mod hosts;
mod native;
mod pieces;
mod redaction;
mod support;
mod write;
