//! Tells a transcript's format from its first records.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::json::{self, Raw, Str};
use crate::lines::Lines;
use crate::parser::Parser;
use crate::{Error, LINE_BYTES_MAX, claude_code, codex, native};

/// A file is no transcript if this many lines pass without a record of any format.
const FOREIGN_LINES_MAX: usize = 50;
const FIRST_LOOK_BYTES: usize = 4096;

/// The fields that tell the formats apart.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Probe<'a> {
    #[serde(borrow, rename = "type")]
    kind: Str<'a>,
    #[serde(rename = "sessionId")]
    session_id: Str<'a>,
    uuid: Str<'a>,
    id: Str<'a>,
    timestamp: Str<'a>,
    origin: Str<'a>,
    text: Raw<'a>,
    message: Raw<'a>,
    payload: Raw<'a>,
    instructions: Raw<'a>,
    record_type: Str<'a>,
}

/// Chooses a parser without consuming anything.
pub(crate) fn detect(name: &str, lines: &mut Lines, may_grow: bool) -> Result<Parser, Error> {
    let foreign = || Error::NotATranscript { name: name.to_owned() };
    let mut wanted = FIRST_LOOK_BYTES;
    loop {
        let start = lines.peek(wanted).map_err(Error::io(name))?;
        if start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff") {
            return Err(Error::Utf16 { name: name.to_owned() });
        }
        let mut records = start.split(|&byte| byte == b'\n').filter(|line| !json::trim(line).is_empty());
        if let Some(parser) = records.by_ref().take(FOREIGN_LINES_MAX).find_map(|line| recognize(name, line)) {
            return Ok(parser);
        }
        if records.next().is_some() || start.len() > LINE_BYTES_MAX {
            return Err(foreign());
        }
        if start.len() < wanted {
            let start = json::trim(start);
            return (start.is_empty() || may_grow && is_torn(start)).then_some(Parser::Undecided).ok_or_else(foreign);
        }
        wanted = (start.len() * 4).min(LINE_BYTES_MAX + 1);
    }
}

/// Whether `bytes` could be a first record that is still being written.
fn is_torn(bytes: &[u8]) -> bool {
    let ends_early = || {
        serde_json::from_slice::<IgnoredAny>(bytes).is_err_and(|error| error.is_eof() || error.column() >= bytes.len())
    };
    json::BOM.starts_with(bytes) || bytes.starts_with(b"{") && ends_early()
}

fn recognize(name: &str, line: &[u8]) -> Option<Parser> {
    let line = json::repair(line);
    let probe: Probe = json::records(&line).next()?.ok()?;
    let typed = !probe.kind.is_empty();
    let bare_header = !typed && !probe.id.is_empty() && !probe.timestamp.is_empty() && probe.instructions.is_present();
    if !probe.origin.is_empty() && probe.text.is_present() {
        Some(Parser::Native(native::Parser::default()))
    } else if probe.payload.is_present() && codex::is_kind(&probe.kind) || bare_header || probe.record_type == "state" {
        Some(Parser::Codex(Box::default()))
    } else if typed && is_claude_code(&probe) {
        let file = Path::new(name).file_name().and_then(|file| file.to_str()).unwrap_or_default();
        let stem = file.split('.').next().unwrap_or_default();
        Some(Parser::ClaudeCode(Box::new(claude_code::Parser::new(stem))))
    } else {
        None
    }
}

fn is_claude_code(probe: &Probe) -> bool {
    !probe.session_id.is_empty()
        || !probe.uuid.is_empty() && probe.message.is_present()
        || matches!(&*probe.kind, "summary" | "file-history-snapshot")
}
