//! Tells a transcript's format from its first records.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::json::{self, Raw, Str};
use crate::lines::{Framing, Lines, WHOLE_BYTES_MAX};
use crate::parser::Parser;
use crate::source::ZSTD_MAGIC;
use crate::{Error, claude_code, codex, gemini_cli, messages, native, pasted, specstory};

/// A file is no transcript if this many lines pass without a record of any format.
const FOREIGN_LINES_MAX: usize = 50;
pub(crate) const FIRST_LOOK_BYTES: usize = 4096;
/// How far into a Gemini CLI document its first keys lie.
const GEMINI_LEAD_BYTES: usize = 512;
/// Keys that come early in each kind of export.
const EXPORT_KEYS: &[&[&str]] = &[
    &["\"mapping\"", "\"create_time\""],
    &["\"chat_messages\""],
    &["\"info\"", "\"ses_"],
    &["\"messages\"", "\"role\""],
];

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
    mapping: Raw<'a>,
    #[serde(rename = "current_node")]
    current_node: Raw<'a>,
    #[serde(rename = "create_time")]
    create_time: Raw<'a>,
    #[serde(rename = "chat_messages")]
    chat_messages: Raw<'a>,
    info: Raw<'a>,
    messages: Raw<'a>,
}

/// Chooses a parser and a framing, and loses no record. A stream has no `path`, and cannot grow.
pub(crate) fn detect(name: &str, path: Option<&Path>, lines: &mut Lines) -> Result<Parser, Error> {
    let start = lines.peek(FIRST_LOOK_BYTES).map_err(Error::io(name))?;
    let lead = lead(start);
    if is_wide(start) {
        Err(Error::Utf16 { name: name.to_owned() })
    } else if specstory::recognizes(&lead) {
        lines.framing = Framing::Text;
        Ok(Parser::SpecStory(Box::default()))
    } else if is_wrapped(&lead) {
        Err(Error::Wrapped { name: name.to_owned() })
    } else if spans_lines(&lead) || is_gemini_document(&lead) {
        lines.framing = Framing::Objects;
        detect_by_first_record(name, path, &lead, lines)
    } else if !lead.starts_with('{') && is_pasted(lines).map_err(Error::io(name))? {
        lines.framing = Framing::Text;
        Ok(Parser::Pasted(pasted::Parser::default()))
    } else {
        detect_by_lines(name, path, &lead, lines)
    }
}

/// The first words of a file.
pub(crate) fn lead(start: &[u8]) -> String {
    json::trim(&owed_files::text(&start[..start.len().min(FIRST_LOOK_BYTES)]).text).to_owned()
}

/// Whether a `.json` file that starts so is worth opening.
pub(crate) fn may_be_document(lead: &str) -> bool {
    is_gemini_document(lead) || may_be_export(lead)
}

fn may_be_export(lead: &str) -> bool {
    let has_keys = EXPORT_KEYS.iter().any(|keys| keys.iter().all(|key| lead.contains(key)));
    lead.starts_with(['{', '[']) && has_keys || lead.starts_with('[') && lead.contains("\"role\"")
}

/// Whether a document follows the first line of a code fence or a comment.
fn is_wrapped(lead: &str) -> bool {
    let is_wrapper = |line: &str| ["```", "//", "/*", "#"].iter().any(|opening| line.starts_with(opening));
    lead.split_once('\n').is_some_and(|(first, rest)| is_wrapper(first) && spans_lines(rest) && may_be_document(rest))
}

/// As opposed to one of its logs.
fn is_gemini_document(lead: &str) -> bool {
    let object = lead[..lead.floor_char_boundary(GEMINI_LEAD_BYTES)].split(['}', '[']).next().unwrap_or_default();
    let has = |key: &str| object.contains(key);
    object.starts_with('{') && has("\"projectHash\"") && (has("\"messages\"") || has("\n"))
}

/// Whether the text is an array of objects, or opens with an object that is laid out over several lines.
fn spans_lines(lead: &str) -> bool {
    match lead.strip_prefix('[') {
        Some(elements) => elements.trim_start().starts_with('{'),
        None => {
            // In a log, a line that was cut after a comma is followed by another record.
            let is_continued = |(first, rest): (&str, &str)| match first.trim_end().chars().last() {
                Some('[') => true,
                Some('{' | ',') => !rest.starts_with('{'),
                _ => false,
            };
            lead.starts_with('{') && lead.split_once('\n').is_some_and(is_continued)
        }
    }
}

/// In UTF-16, every other byte of plain text is zero.
fn is_wide(start: &[u8]) -> bool {
    matches!(start, [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..] | [0, 0, 0xfe, 0xff, ..])
}

fn is_pasted(lines: &mut Lines) -> std::io::Result<bool> {
    Ok(pasted::recognizes(json::trim(&owed_files::text(lines.peek(WHOLE_BYTES_MAX)?).text)))
}

fn detect_by_lines(name: &str, path: Option<&Path>, lead: &str, lines: &mut Lines) -> Result<Parser, Error> {
    let foreign = || Error::NotATranscript { name: name.to_owned() };
    let mut wanted = FIRST_LOOK_BYTES;
    loop {
        let start = lines.peek(wanted).map_err(Error::io(name))?;
        let text = owed_files::text(start).text;
        if let Some(parser) = records(&text).take(FOREIGN_LINES_MAX).find_map(|line| recognize(line, path)) {
            return Ok(parser);
        }
        if records(&text).nth(FOREIGN_LINES_MAX).is_some() {
            return Err(foreign());
        }
        if start.len() < wanted && !may_be_export(lead) {
            let may_grow = path.is_some();
            let is_unfinished = may_grow && is_torn_magic(start) || is_unfinished(&text, may_grow);
            return is_unfinished.then_some(Parser::Undecided).ok_or_else(foreign);
        }
        if start.len() < wanted || start.len() >= WHOLE_BYTES_MAX {
            return if lead.starts_with('{') {
                detect_by_first_record(name, path, lead, lines)
            } else {
                Err(foreign())
            };
        }
        wanted = (start.len() * 4).min(WHOLE_BYTES_MAX);
    }
}

fn detect_by_first_record(name: &str, path: Option<&Path>, lead: &str, lines: &mut Lines) -> Result<Parser, Error> {
    let may_grow = path.is_some() && (is_gemini_document(lead) || lead.starts_with('{') && !may_be_export(lead));
    let first = lines.preview().map_err(Error::io(name))?;
    let record = &owed_files::text(first.bytes.ok_or_else(|| Error::TooLarge { name: name.to_owned() })?).text;
    if let Some(parser) = recognize(record, path) {
        return Ok(parser);
    }
    match serde_json::from_str::<IgnoredAny>(json::trim(record)) {
        Err(cause) if cause.is_eof() && may_grow => Ok(Parser::Undecided),
        Err(cause) if may_be_document(lead) => Err(Error::Damaged { name: name.to_owned(), cause }),
        _ => Err(Error::NotATranscript { name: name.to_owned() }),
    }
}

fn records(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').filter(|line| !json::trim(line).is_empty())
}

/// Whether all of `text` could be the start of a transcript: nothing, a torn record, or rows of a kind not yet known.
fn is_unfinished(text: &str, may_grow: bool) -> bool {
    let (whole, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let is_row = |line: &str| {
        let probe: Probe = json::parse(line);
        !probe.session_id.is_empty() && !probe.r#type.is_empty()
    };
    may_grow && is_torn(text) || records(whole).all(is_row) && (may_grow && is_torn(last) || records(last).all(is_row))
}

fn is_torn_magic(bytes: &[u8]) -> bool {
    "\u{feff}".as_bytes().starts_with(bytes) || ZSTD_MAGIC.starts_with(bytes)
}

fn is_torn(text: &str) -> bool {
    // The parser takes a number cut short for a bad one.
    let record = json::trim(text).trim_end_matches(['-', '+', '.', 'e', 'E']);
    record.starts_with('{') && serde_json::from_str::<IgnoredAny>(record).is_err_and(|error| error.is_eof())
}

fn recognize(line: &str, path: Option<&Path>) -> Option<Parser> {
    let probe: Probe = json::first(line)?;
    if !probe.origin.is_empty() && probe.text.is_present() {
        Some(Parser::Native(native::Parser::default()))
    } else if probe.is_codex() {
        Some(Parser::Codex(Box::default()))
    } else if probe.is_claude_code() {
        let file = path.and_then(|path| path.file_name()?.to_str()).unwrap_or_default();
        Some(Parser::ClaudeCode(Box::new(claude_code::Parser::new(file.split('.').next().unwrap_or_default()))))
    } else if !probe.session_id.is_empty() && probe.project_hash.is_present() {
        Some(Parser::GeminiCli(Box::new(gemini_cli::Parser::new(&probe.session_id, probe.kind == "subagent", path))))
    } else if probe.mapping.is_present() && (probe.current_node.is_present() || probe.create_time.is_present()) {
        Some(Parser::ChatGpt)
    } else if probe.chat_messages.is_present() {
        Some(Parser::ClaudeAi)
    } else if probe.messages.is_present() && probe.info.object::<Probe>().id.starts_with("ses") {
        Some(Parser::OpenCode)
    } else {
        messages::recognizes(&json::parse(line)).then(|| Parser::Messages(messages::Parser::default()))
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
