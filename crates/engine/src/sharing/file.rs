//! A whole ledger as JSON Lines: a header, the tombstones, the records, and a last line that shows it to be whole.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};

use owed_files::Unreadable;
use owed_ledger::ConversationId;
use owed_store::{Inspection, PortableRecord, Route};
use serde::{Deserialize, Serialize};

use super::{Arrived, Shared, receive, refresh_caches};
use crate::{Engine, Result, refusals};

refusals! {
    enum FileRefusal {
        Unwritable { cause: io::Error } => "cannot write the export: {cause}", "check where it goes";
        Faulty { line: usize, fault: String } => "cannot read the export at line {line}: {fault}",
            "the lines before it were imported; export it again, and importing that adds the rest";
        Newer { version: u32 } => "the export has format version {version}, and this owed knows versions up to {VERSION}",
            "upgrade owed; nothing was imported";
        NoExport => "that is not a file from `owed export`: its first line is not an export's header",
            "an export is UTF-8 with one JSON object a line, so do not reformat it; `owed sync PATH` reads a transcript";
    }
}

const VERSION: u32 = 1;
/// Far above the largest record, which holds one batch of turns or one conversation's acts.
const LINE_BYTES_MAX: u64 = 256 << 20;
/// Enough for the first line, so that a file of another kind is not read whole.
const HEADER_BYTES_MAX: u64 = 1 << 10;
/// How much is taken in at once.
const PAGE_BYTES: usize = 4 << 20;

type Inspect = fn(kind: &str, json: &str) -> Inspection;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    OwedExport { version: u32 },
    Forgotten(ConversationId),
    Record(PortableRecord),
    End { records: usize },
}

#[derive(Debug, Serialize)]
pub struct Exported {
    pub records: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    #[serde(flatten)]
    pub arrived: Arrived,
    /// The other people whose records it holds. Their items are not on your list.
    pub people: BTreeSet<String>,
    /// How many records this release cannot read. They are kept, since a newer one may have written them.
    pub unreadable: usize,
}

pub fn export(engine: &Engine, mut file: impl Write) -> Result<Exported> {
    let failed = |cause| FileRefusal::Unwritable { cause };
    let mut write = |line: Line| {
        let written = serde_json::to_writer(&mut file, &line).map_err(io::Error::from);
        written.and_then(|()| file.write_all(b"\n")).map_err(failed)
    };
    write(Line::OwedExport { version: VERSION })?;
    let tombstones = engine.store().tombstones(0)?;
    tombstones.into_iter().map(Line::Forgotten).try_for_each(&mut write)?;
    let (mut seq, mut records) = (0, 0);
    loop {
        let page = engine.store().outgoing(seq, true, engine.owner())?;
        let Some(last) = page.last() else { break };
        (seq, records) = (last.seq, records + page.len());
        page.into_iter().try_for_each(|outgoing| write(Line::Record(outgoing.record)))?;
    }
    write(Line::End { records })?;
    file.flush().map_err(failed)?;
    Ok(Exported { records })
}

/// Adds what an export holds and this store does not. What precedes a fault in the file is kept.
///
/// `inspect` says whether a record has the shape of its kind.
pub fn import(engine: &Engine, file: impl Read, inspect: Inspect) -> Result<Imported> {
    let mut file = BufReader::new(owed_files::decoded(file));
    check_header(&mut file)?;
    let mut imported = Imported::default();
    let read = import_lines(engine, file, inspect, &mut imported);
    refresh_caches(engine)?;
    imported.people.remove(&engine.owner().person);
    read.map(|()| imported)
}

fn import_lines(engine: &Engine, mut file: impl BufRead, inspect: Inspect, imported: &mut Imported) -> Result<()> {
    let (mut shared, mut bytes) = (Vec::new(), 0);
    let (mut number, mut count) = (1, 0);
    let fault = loop {
        number += 1;
        match next_line(&mut file, LINE_BYTES_MAX) {
            Ok(Some(Line::Record(record))) => {
                (count, bytes) = (count + 1, bytes + size_of::<Shared>() + record.body.get().len());
                imported.unreadable +=
                    usize::from(matches!(inspect(&record.kind, record.body.get()), Inspection::Misshapen));
                imported.people.insert(record.person.clone());
                shared.push(Shared::Record(record));
            }
            Ok(Some(Line::Forgotten(conversation))) => {
                bytes += size_of::<Shared>() + conversation.as_str().len();
                shared.push(Shared::Forgotten(conversation));
            }
            Ok(Some(Line::End { records })) if records != count => {
                break Some(format!("it should hold {records} records, and holds {count}"));
            }
            Ok(Some(Line::End { .. })) => match next_line(&mut file, HEADER_BYTES_MAX) {
                Ok(None) => break None,
                _ => break Some("something follows its end".to_owned()),
            },
            Ok(Some(Line::OwedExport { .. })) => break Some("another export starts here".to_owned()),
            Ok(None) => break Some("it was cut short".to_owned()),
            Err(error) => break Some(error.to_string()),
        }
        if bytes >= PAGE_BYTES {
            receive(engine, std::mem::take(&mut shared), Route::Imported, &mut imported.arrived)?;
            bytes = 0;
        }
    };
    receive(engine, shared, Route::Imported, &mut imported.arrived)?;
    fault.map_or(Ok(()), |fault| Err(FileRefusal::Faulty { line: number, fault }.into()))
}

fn check_header(file: &mut impl BufRead) -> Result<()> {
    match next_line(file, HEADER_BYTES_MAX) {
        Ok(Some(Line::OwedExport { version: ..=VERSION })) => Ok(()),
        Ok(Some(Line::OwedExport { version })) => Err(FileRefusal::Newer { version }.into()),
        _ => Err(FileRefusal::NoExport.into()),
    }
}

fn next_line(file: &mut impl BufRead, bytes_max: u64) -> io::Result<Option<Line>> {
    let mut line = String::new();
    while line.trim().is_empty() {
        line.clear();
        match file.by_ref().take(bytes_max).read_line(&mut line)? as u64 {
            0 => return Ok(None),
            length if length == bytes_max => return Err(io::Error::other(Unreadable::TooLarge(bytes_max))),
            _ => {}
        }
    }
    Ok(Some(serde_json::from_str(&line)?))
}
