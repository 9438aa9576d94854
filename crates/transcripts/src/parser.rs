//! The formats' parsers behind one door.
//!
//! A parser is a value that takes one record at a time and holds back only what may still change. A cursor stores
//! it, which is why reading a file in pieces cannot differ from reading it whole.

use serde::{Deserialize, Serialize};

use crate::batch::Sink;
use crate::{SkipReason, claude_code, codex, gemini_cli, json, native};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Parser {
    /// The file has no whole record yet.
    Undecided,
    ClaudeCode(Box<claude_code::Parser>),
    Codex(Box<codex::Parser>),
    GeminiCli(Box<gemini_cli::Parser>),
    Native(native::Parser),
}

impl Parser {
    pub(crate) fn read(&mut self, line: &[u8], sink: &mut Sink) -> Result<(), SkipReason> {
        match self {
            Self::Undecided => Ok(()),
            Self::ClaudeCode(_) if claude_code::is_bookkeeping(line) => Ok(()),
            Self::ClaudeCode(parser) => json::each(&json::repair(line), |record| parser.read(&record, sink)),
            Self::Codex(parser) => parser.read_line(line, sink),
            Self::GeminiCli(parser) => json::each(&json::repair(line), |record| parser.read(&record, sink)),
            Self::Native(parser) => json::each(&json::repair(line), |record| parser.read(&record, sink)),
        }
    }

    /// Tells `sink` what is now known of the conversation.
    pub(crate) fn describe(&self, sink: &mut Sink) {
        match self {
            Self::ClaudeCode(parser) => parser.describe(sink),
            Self::Codex(parser) => parser.describe(sink),
            Self::GeminiCli(parser) => parser.describe(sink),
            Self::Undecided | Self::Native(_) => {}
        }
    }

    /// Gives up the turns that were held back.
    pub(crate) fn finish(mut self, sink: &mut Sink) {
        match &mut self {
            Self::ClaudeCode(parser) => parser.finish(sink),
            Self::Codex(parser) => parser.finish(sink),
            Self::GeminiCli(parser) => parser.finish(sink),
            Self::Undecided | Self::Native(_) => {}
        }
        self.describe(sink);
    }
}
