//! A session is one document, or a log of edits to one. Edits reach back only to the last request, except to drop some.

use std::path::Path;

use owed_ledger::{Conversation, Format, TurnId};
use owed_transcripts::json::{self, Int, List, Raw, Str};
use owed_transcripts::parser::BoxedParser;
use owed_transcripts::{FileFormat, Growth, SkipReason, text};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::request::Request;
use crate::log::{self, Rows, Writer};

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: recognize,
    is_live_document: |lead| {
        lead.starts_with('{') && !lead.starts_with("{\"kind\"") && lead.contains("\"responderUsername\"")
    },
    ..FileFormat::named(Format::named("vscode-chat"))
};
pub(super) const AGENT: &str = "copilot";

const SNAPSHOT: i64 = 0;
const SET: i64 = 1;
const PUSH: i64 = 2;
const DELETE: i64 = 3;

#[derive(Clone, Default, Serialize)]
struct Session {
    /// The first turn of each request but the last.
    written: Vec<TurnId>,
    #[serde(skip)]
    last: Option<Request>,
}

/// An edit, a document, or the file that names a workspace.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record<'a> {
    kind: Int,
    #[serde(borrow, rename = "k")]
    path: List<Raw<'a>>,
    #[serde(rename = "v")]
    value: Raw<'a>,
    /// A push first cuts the list to this length.
    #[serde(rename = "i")]
    kept: Int,
    session_id: Str<'a>,
    responder_username: Raw<'a>,
    custom_title: Str<'a>,
    requests: Raw<'a>,
    folder: Str<'a>,
}

fn recognize(line: &str, path: Option<&Path>) -> Option<BoxedParser> {
    let record: Record = json::first(line)?;
    let snapshot = (record.kind.0 == Some(SNAPSHOT)).then(|| record.value.object::<Record>());
    let document = snapshot.as_ref().unwrap_or(&record);
    let is_named = !document.session_id.is_empty() || document.responder_username.is_present();
    (is_named && document.requests.json().starts_with('[')).then(|| {
        let conversation =
            log::conversation(FORMAT.name, document.session_id.filled().or(path.and_then(log::stem)), line);
        log::parser(Conversation { folder: path.and_then(workspace), ..conversation }, AGENT, Session::default())
    })
}

/// The folder whose address is in a file beside the folder of chats.
fn workspace(path: &Path) -> Option<String> {
    let noted =
        log::side_file(&path.parent().filter(|it| it.ends_with("chatSessions"))?.with_file_name("workspace.json"));
    let noted: Record = json::parse(&noted);
    let (_, rest) = noted.folder.split_once("://")?;
    let folder = percent_decode_str(&rest[rest.find('/')?..]).decode_utf8_lossy();
    let has_drive = folder.get(2..3) == Some(":");
    Some(text::name(&if has_drive { folder[1..].replace('/', "\\") } else { folder.into_owned() }))
}

impl Rows for Session {
    const HOLDS_UNREDACTED_TEXT: bool = true;

    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason> {
        json::each(line, |record: Record| match record.kind.0 {
            None => self.read_document(&record, writer),
            Some(SNAPSHOT) => self.read_document(&record.value.object(), writer),
            Some(SET | PUSH | DELETE) => self.read_edit(&record, writer),
            Some(_) => Err(SkipReason::UnknownKind),
        })
    }

    fn finish(&mut self, writer: &mut Writer) {
        if let Some(request) = self.last.take() {
            request.write(true, writer);
        }
    }
}

impl Session {
    fn read_document(&mut self, document: &Record, writer: &mut Writer) -> Result<(), SkipReason> {
        writer.conversation().title = document.custom_title.filled().map(text::name);
        self.add(&document.requests, None, writer)
    }

    fn read_edit(&mut self, edit: &Record, writer: &mut Writer) -> Result<(), SkipReason> {
        let kept = if edit.kind.0 == Some(PUSH) { edit.kept.0.and_then(|kept| kept.try_into().ok()) } else { Some(0) };
        let path: Vec<_> = edit.path.0.iter().map(|key| key.id().unwrap_or_default()).collect();
        match (&path.iter().map(|key| &**key).collect::<Vec<_>>()[..], &mut self.last) {
            (["customTitle"], _) => writer.conversation().title = edit.value.get::<Str>().filled().map(text::name),
            (["requests"], _) => return self.add(&edit.value, kept, writer),
            (["requests", place, field], Some(last)) if place.parse() == Ok(self.written.len()) => {
                last.edit(field, &edit.value, kept);
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds requests after the first `kept`, or after all.
    fn add(&mut self, requests: &Raw, kept: Option<usize>, writer: &mut Writer) -> Result<(), SkipReason> {
        if let Some(kept) = kept.filter(|&kept| kept <= self.written.len()) {
            self.write_last(writer);
            self.written.drain(kept..).next().into_iter().for_each(|from| writer.rewind(from));
        }
        if !requests.json().starts_with('[') {
            return Ok(());
        }
        json::each_element(requests, |request| {
            self.write_last(writer);
            self.last = Some(Request::new(request));
            Ok(())
        })
    }

    fn write_last(&mut self, writer: &mut Writer) {
        self.written.extend(self.last.take().map(|request| request.write(false, writer)));
    }
}
