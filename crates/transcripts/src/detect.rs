//! Tells a transcript's format from its first records.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::IgnoredAny;

use crate::lines::{Framing, Lines, WHOLE_BYTES_MAX};
use crate::parser::BoxedParser;
use crate::source::{Source, ZSTD_MAGIC, archive};
use crate::{Error, FileFormat, FileFormats, json};

/// A file is no transcript if this many lines pass without a record of any format.
const FOREIGN_LINES_MAX: usize = 50;
const LEAD_BYTES: usize = 4096;

/// `None` if the file has no whole record yet.
type Detected = Result<Option<(&'static FileFormat, BoxedParser)>, Error>;

impl FileFormats {
    /// Whether a file that was merely found is worth opening. `name` is in lower case, without `.zst`.
    pub fn may_be_transcript(&self, path: &Path, name: &str) -> bool {
        // One that cannot be read is kept, so that opening it says why.
        let lead_is = |is_wanted: &dyn Fn(&str) -> bool| lead_of(path).as_deref().is_none_or(is_wanted);
        match name.rsplit_once('.').map(|(_, ending)| ending) {
            Some("jsonl" | "ndjson") => true,
            Some("json") => archive::holds_conversations(name) || lead_is(&|lead| self.may_be_document(lead)),
            Some("md") => lead_is(&|lead| self.find(|format| (format.by_signature)(lead)).is_some()),
            Some("zip") => File::open(path).is_ok_and(archive::is_export),
            _ => false,
        }
    }

    /// Chooses a parser and a framing, and loses no record. A stream has no `path`, and cannot grow.
    pub(crate) fn detect(&self, name: &str, path: Option<&Path>, lines: &mut Lines) -> Detected {
        let start = lines.peek(LEAD_BYTES).map_err(Error::io(name))?;
        let lead = &lead(start);
        if is_wide(start) {
            return Err(Error::Utf16 { name: name.to_owned() });
        }
        let mut as_text = self.find(|format| (format.by_signature)(lead));
        if as_text.is_none() {
            if self.is_wrapped(lead) {
                return Err(Error::Wrapped { name: name.to_owned() });
            } else if spans_lines(lead) || self.is_live_document(lead) {
                lines.framing = Framing::Objects;
                return self.detect_by_first_record(name, path, lead, lines);
            } else if !lead.starts_with('{') {
                let text = owed_files::text(lines.peek(WHOLE_BYTES_MAX).map_err(Error::io(name))?).text;
                as_text = self.find(|format| (format.by_text)(json::trim(&text)));
            }
        }
        if as_text.is_none() {
            return self.detect_by_lines(name, path, lead, lines);
        }
        lines.framing = Framing::Text;
        as_text.iter_mut().zip(path).for_each(|((_, parser), path)| parser.locate(path));
        Ok(as_text)
    }

    fn detect_by_lines(&self, name: &str, path: Option<&Path>, lead: &str, lines: &mut Lines) -> Detected {
        let mut wanted = LEAD_BYTES;
        loop {
            let start = lines.peek(wanted).map_err(Error::io(name))?;
            let text = owed_files::text(start).text;
            let recognize = |line| self.find(|format| (format.by_record)(line, path));
            if let Some(parser) = records(&text).take(FOREIGN_LINES_MAX).find_map(recognize) {
                return Ok(Some(parser));
            }
            if records(&text).nth(FOREIGN_LINES_MAX).is_some() {
                return Err(self.unknown(name));
            }
            if start.len() < wanted && !self.may_be_export(lead) {
                let may_grow = path.is_some();
                let is_unfinished = may_grow && is_torn_magic(start) || self.is_unfinished(&text, may_grow);
                return if is_unfinished { Ok(None) } else { Err(self.unknown(name)) };
            }
            if start.len() < wanted || start.len() >= WHOLE_BYTES_MAX {
                return if lead.starts_with('{') {
                    self.detect_by_first_record(name, path, lead, lines)
                } else {
                    Err(self.unknown(name))
                };
            }
            wanted = (start.len() * 4).min(WHOLE_BYTES_MAX);
        }
    }

    fn detect_by_first_record(&self, name: &str, path: Option<&Path>, lead: &str, lines: &mut Lines) -> Detected {
        let is_live = self.is_live_document(lead) || lead.starts_with('{') && !self.may_be_export(lead);
        let first = lines.preview().map_err(Error::io(name))?;
        let record = &owed_files::text(first.bytes.ok_or_else(|| Error::TooLarge { name: name.to_owned() })?).text;
        if let Some(parser) = self.find(|format| (format.by_record)(record, path)) {
            return Ok(Some(parser));
        }
        match serde_json::from_str::<IgnoredAny>(json::trim(record)) {
            Err(cause) if cause.is_eof() && is_live && path.is_some() => Ok(None),
            Err(cause) if self.may_be_document(lead) => Err(Error::Damaged { name: name.to_owned(), cause }),
            _ => Err(self.unknown(name)),
        }
    }

    fn may_be_document(&self, lead: &str) -> bool {
        self.is_live_document(lead) || self.may_be_export(lead)
    }

    fn is_live_document(&self, lead: &str) -> bool {
        self.all.iter().any(|format| (format.is_live_document)(lead))
    }

    fn may_be_export(&self, lead: &str) -> bool {
        lead.starts_with(['{', '[']) && self.all.iter().any(|format| (format.is_export)(lead))
    }

    /// Whether a document follows the first line of a code fence or a comment.
    fn is_wrapped(&self, lead: &str) -> bool {
        let Some((first, rest)) = lead.split_once('\n') else { return false };
        let is_wrapper = ["```", "//", "/*", "#"].iter().any(|opening| first.starts_with(opening));
        is_wrapper && spans_lines(rest) && self.may_be_document(rest)
    }

    /// Whether all of `text` could be the start of a transcript: nothing, a torn record, or rows of an unknown kind.
    fn is_unfinished(&self, text: &str, may_grow: bool) -> bool {
        let are_rows = |text| records(text).all(|line| self.all.iter().any(|format| (format.is_row)(line)));
        let (whole, last) = text.rsplit_once('\n').unwrap_or(("", text));
        may_grow && is_torn(text) || are_rows(whole) && (may_grow && is_torn(last) || are_rows(last))
    }
}

fn lead(start: &[u8]) -> String {
    json::trim(&owed_files::text(&start[..start.len().min(LEAD_BYTES)]).text).to_owned()
}

fn lead_of(path: &Path) -> Option<String> {
    let mut start = Vec::with_capacity(LEAD_BYTES);
    File::open(path).and_then(Source::file).ok()?.take(LEAD_BYTES as u64).read_to_end(&mut start).ok()?;
    Some(lead(&start))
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

fn records(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').filter(|line| !json::trim(line).is_empty())
}

fn is_torn_magic(bytes: &[u8]) -> bool {
    "\u{feff}".as_bytes().starts_with(bytes) || ZSTD_MAGIC.starts_with(bytes)
}

fn is_torn(text: &str) -> bool {
    // The parser takes a number cut short for a bad one.
    let record = json::trim(text).trim_end_matches(['-', '+', '.', 'e', 'E']);
    record.starts_with('{') && serde_json::from_str::<IgnoredAny>(record).is_err_and(|error| error.is_eof())
}
