//! A database of sessions, or the export of one. Version 1 has messages with parts, and version 2 flat ones.

use owed_transcripts::json::{self, List, Raw};
use owed_transcripts::parser::{self, Stateless};
use owed_transcripts::{FileFormat, Sink, SkipReason};
use serde::Deserialize;

use super::database;
use super::info::{Info, NAME};
use super::session::Session;

pub(super) const FORMAT: FileFormat = FileFormat {
    by_record: |line, _| is_export(&json::parse(line)).then(|| parser::boxed(PARSER)),
    is_export: |lead| lead.contains("\"info\"") && lead.contains("\"ses_"),
    restore: |_| Some(parser::boxed(PARSER)),
    open_database: database::open,
    ..FileFormat::named(NAME)
};

const PARSER: Stateless = Stateless(|line, sink| json::each(line, |export| read_export(&export, sink)));

#[derive(Default, Deserialize)]
#[serde(default)]
struct Export<'a> {
    #[serde(borrow)]
    info: Raw<'a>,
    messages: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Exported<'a> {
    #[serde(borrow)]
    info: Raw<'a>,
    parts: List<Raw<'a>>,
}

fn is_export(export: &Export) -> bool {
    export.messages.is_present() && export.info.object::<Info>().id.starts_with("ses")
}

fn read_export(export: &Export, sink: &mut Sink) -> Result<(), SkipReason> {
    let info: Info = export.info.object();
    info.id.filled().ok_or(SkipReason::MissingId)?;
    let mut session = Session::new(info.conversation());
    let outcome = json::each_element(&export.messages, |message| {
        let Exported { info, parts } = message.object();
        session.read(&if info.is_present() { &info } else { message }.object(), &parts.0, sink)
    });
    session.finish(sink);
    outcome
}
