//! Tells a transcript's format from its first records.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::json::{self, Raw, Str};
use crate::lines::Lines;
use crate::parser::Parser;
use crate::source::ZSTD_MAGIC;
use crate::{Error, LINE_BYTES_MAX, claude_code, codex, gemini_cli, native};

/// A file is no transcript if this many lines pass without a record of any format.
const FOREIGN_LINES_MAX: usize = 50;
const FIRST_LOOK_BYTES: usize = 4096;
/// How far into a Gemini CLI document its first keys lie.
pub(crate) const DOCUMENT_LEAD_BYTES: usize = 512;

/// The fields that tell the formats apart.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Probe<'a> {
    #[serde(borrow)]
    r#type: Str<'a>,
    session_id: Str<'a>,
    uuid: Str<'a>,
    message: Raw<'a>,
    id: Str<'a>,
    timestamp: Str<'a>,
    payload: Raw<'a>,
    instructions: Raw<'a>,
    #[serde(rename = "record_type")]
    record_type: Str<'a>,
    project_hash: Raw<'a>,
    kind: Str<'a>,
    origin: Str<'a>,
    text: Raw<'a>,
}

/// Chooses a parser without consuming anything. A stream has no `path`, and cannot grow.
pub(crate) fn detect(name: &str, path: Option<&Path>, lines: &mut Lines) -> Result<Parser, Error> {
    let start = lines.peek(FIRST_LOOK_BYTES).map_err(Error::io(name))?;
    if start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff") {
        return Err(Error::Utf16 { name: name.to_owned() });
    }
    if is_document(start) {
        return detect_document(name, path, lines);
    }
    let foreign = || Error::NotATranscript { name: name.to_owned() };
    let mut wanted = FIRST_LOOK_BYTES;
    loop {
        let start = lines.peek(wanted).map_err(Error::io(name))?;
        let mut records = records(start);
        if let Some(parser) = records.by_ref().take(FOREIGN_LINES_MAX).find_map(|line| recognize(line, path)) {
            return Ok(parser);
        }
        if records.next().is_some() || start.len() > LINE_BYTES_MAX {
            return Err(foreign());
        }
        if start.len() < wanted {
            return is_unfinished(start, path.is_some()).then_some(Parser::Undecided).ok_or_else(foreign);
        }
        wanted = (start.len() * 4).min(LINE_BYTES_MAX + 1);
    }
}

/// Whether a file that starts so is one of Gemini CLI's documents, as opposed to its logs.
pub(crate) fn is_document(start: &[u8]) -> bool {
    let lead = json::repair(&start[..start.len().min(DOCUMENT_LEAD_BYTES)]);
    let object = lead.split(['}', '[']).next().unwrap_or_default();
    let has = |key: &str| object.contains(key);
    object.starts_with('{') && has("\"projectHash\"") && (has("\"messages\"") || has("\n"))
}

fn detect_document(name: &str, path: Option<&Path>, lines: &mut Lines) -> Result<Parser, Error> {
    let document = lines.peek(LINE_BYTES_MAX + 1).map_err(Error::io(name))?;
    if document.len() > LINE_BYTES_MAX {
        return Err(Error::TooLarge { name: name.to_owned() });
    }
    if let Some(parser) = recognize(document, path) {
        lines.join();
        return Ok(parser);
    }
    match serde_json::from_str::<IgnoredAny>(&json::repair(document)) {
        Err(cause) if cause.is_eof() && path.is_some() => Ok(Parser::Undecided),
        Err(cause) => Err(Error::Damaged { name: name.to_owned(), cause }),
        Ok(_) => Err(Error::NotATranscript { name: name.to_owned() }),
    }
}

fn records(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&byte| byte == b'\n').filter(|line| !json::trim(line).is_empty())
}

/// Whether all of `bytes` could be the start of a transcript: nothing, a torn record, or rows of a kind not yet known.
fn is_unfinished(bytes: &[u8], may_grow: bool) -> bool {
    let (whole, last) = bytes.split_at(memchr::memrchr(b'\n', bytes).map_or(0, |newline| newline + 1));
    let is_row = |line: &[u8]| {
        let line = json::repair(line);
        let probe: Probe = json::parse(&line);
        !probe.session_id.is_empty() && !probe.r#type.is_empty()
    };
    may_grow && is_torn(bytes) || records(whole).all(is_row) && (may_grow && is_torn(last) || records(last).all(is_row))
}

fn is_torn(bytes: &[u8]) -> bool {
    let record = json::repair(bytes);
    // The parser takes a number cut short for a bad one.
    let record = record.trim_end_matches(['-', '+', '.', 'e', 'E']);
    let ends_early = || serde_json::from_str::<IgnoredAny>(record).is_err_and(|error| error.is_eof());
    json::BOM.starts_with(bytes) || ZSTD_MAGIC.starts_with(bytes) || record.starts_with('{') && ends_early()
}

fn recognize(line: &[u8], path: Option<&Path>) -> Option<Parser> {
    let line = json::repair(line);
    let probe: Probe = json::records(&line).next()?.ok()?;
    if !probe.origin.is_empty() && probe.text.is_present() {
        Some(Parser::Native(native::Parser::default()))
    } else if probe.is_codex() {
        Some(Parser::Codex(Box::default()))
    } else if probe.is_claude_code() {
        let file = path.and_then(|path| path.file_name()?.to_str()).unwrap_or_default();
        Some(Parser::ClaudeCode(Box::new(claude_code::Parser::new(file.split('.').next().unwrap_or_default()))))
    } else if !probe.session_id.is_empty() && probe.project_hash.is_present() {
        Some(Parser::GeminiCli(Box::new(gemini_cli::Parser::new(&probe.session_id, probe.kind == "subagent", path))))
    } else {
        None
    }
}

impl Probe<'_> {
    fn is_codex(&self) -> bool {
        let is_bare_header = !self.id.is_empty() && !self.timestamp.is_empty() && self.instructions.is_present();
        self.payload.is_present() && codex::is_kind(&self.r#type) || is_bare_header || self.record_type == "state"
    }

    fn is_claude_code(&self) -> bool {
        match &*self.r#type {
            "summary" | "file-history-snapshot" => true,
            "user" | "assistant" => self.message.json().starts_with('{') && !self.session_id.or(&self.uuid).is_empty(),
            kind => !self.session_id.is_empty() && claude_code::is_kind(kind),
        }
    }
}
