//! The formats' parsers behind one door.
//!
//! A parser is a value that takes one record at a time and holds back only what may still change. A cursor stores
//! it, which is why reading a file in pieces cannot differ from reading it whole.

use serde::{Deserialize, Serialize};

use crate::batch::Sink;
use crate::{
    SkipReason, chatgpt, claude_ai, claude_code, codex, gemini_cli, json, messages, native, opencode, pasted,
    specstory, text,
};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Parser {
    /// The file has no whole record yet.
    Undecided,
    ClaudeCode(Box<claude_code::Parser>),
    Codex(Box<codex::Parser>),
    GeminiCli(Box<gemini_cli::Parser>),
    Native(native::Parser),
    Messages(messages::Parser),
    // In these, a record is a whole conversation.
    ChatGpt,
    ClaudeAi,
    OpenCode,
    // These hold text that is not yet redacted. No cursor stores them, so their files are always read whole.
    #[serde(skip)]
    SpecStory(Box<specstory::Parser>),
    #[serde(skip)]
    Pasted(pasted::Parser),
}

impl Parser {
    pub(crate) fn read(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        match self {
            Self::Undecided => {}
            Self::ClaudeCode(_) if claude_code::is_bookkeeping(line.as_bytes()) => {}
            Self::ClaudeCode(parser) => json::each(line, |record| parser.read(&record, sink))?,
            Self::Codex(parser) => parser.read_line(line, sink)?,
            Self::GeminiCli(parser) => json::each(line, |record| parser.read(&record, sink))?,
            Self::Native(parser) => json::each(line, |record| parser.read(&record, sink))?,
            Self::Messages(parser) => json::each(line, |record| parser.read(&record, sink))?,
            Self::ChatGpt => json::each(line, |record| chatgpt::read(&record, sink))?,
            Self::ClaudeAi => json::each(line, |record| claude_ai::read(&record, sink))?,
            Self::OpenCode => json::each(line, |record| opencode::read_export(&record, sink))?,
            Self::SpecStory(parser) => text::each_line(line, |line| parser.read(line, sink)),
            Self::Pasted(parser) => text::each_line(line, |line| parser.read(line, sink)),
        }
        Ok(())
    }

    /// Whether a host appends to such a file, so that its last line may be unfinished.
    pub(crate) fn is_log(&self) -> bool {
        matches!(self, Self::Undecided | Self::ClaudeCode(_) | Self::Codex(_) | Self::GeminiCli(_) | Self::Native(_))
    }

    /// Tells `sink` what is now known of the conversation.
    pub(crate) fn describe(&self, sink: &mut Sink) {
        match self {
            Self::ClaudeCode(parser) => parser.describe(sink),
            Self::Codex(parser) => parser.describe(sink),
            Self::GeminiCli(parser) => parser.describe(sink),
            Self::SpecStory(parser) => parser.describe(sink),
            _ => {}
        }
    }

    /// Gives up the turns that were held back. They are provisional, unless nobody writes on in the file.
    pub(crate) fn finish(mut self, sink: &mut Sink) {
        sink.provisional = !matches!(self, Self::Pasted(_));
        match &mut self {
            Self::ClaudeCode(parser) => parser.finish(sink),
            Self::Codex(parser) => parser.finish(sink),
            Self::GeminiCli(parser) => parser.finish(sink),
            Self::SpecStory(parser) => parser.finish(sink),
            Self::Pasted(parser) => parser.finish(sink),
            _ => {}
        }
        self.describe(sink);
    }
}
