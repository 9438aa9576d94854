//! A whole ledger as JSON Lines: a header, the tombstones, the records, and a last line that shows it to be whole.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read, Write};

use owed_ledger::ConversationId;
use owed_store::{Inspection, PortableRecord, Route};
use serde::{Deserialize, Serialize};

use super::{Arrived, Cargo};
use crate::doctor::kinds::inspect;
use crate::text_file::{self, Unreadable};
use crate::{App, Error, Result};

const VERSION: u32 = 1;
/// Far above the largest record, which holds one batch of turns or one conversation's acts.
const LINE_BYTES_MAX: u64 = 256 << 20;
/// Enough for the first line, so that a file of another kind is not read whole.
const HEADER_BYTES_MAX: u64 = 1 << 10;
/// How much is taken in at once.
const PAGE_BYTES: usize = 4 << 20;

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

impl App {
    pub fn export(&self, mut file: impl Write) -> Result<Exported> {
        let failed = |error| Error::refused(format!("cannot write the export: {error}"), "check where it goes");
        let mut write = |line: Line| {
            let written = serde_json::to_writer(&mut file, &line).map_err(io::Error::from);
            written.and_then(|()| file.write_all(b"\n")).map_err(failed)
        };
        write(Line::OwedExport { version: VERSION })?;
        let tombstones = self.store().tombstones(0)?;
        tombstones.into_iter().map(Line::Forgotten).try_for_each(&mut write)?;
        let (mut seq, mut records) = (0, 0);
        loop {
            let page = self.store().outgoing(seq, true, self.owner())?;
            let Some(last) = page.last() else { break };
            (seq, records) = (last.seq, records + page.len());
            page.into_iter().try_for_each(|outgoing| write(Line::Record(outgoing.record)))?;
        }
        write(Line::End { records })?;
        file.flush().map_err(failed)?;
        Ok(Exported { records })
    }

    /// Adds what an export holds and this store does not. What precedes a fault in the file is kept.
    pub fn import(&self, file: impl Read) -> Result<Imported> {
        let mut file = BufReader::new(text_file::decoded(file));
        check_header(&mut file)?;
        let mut imported = Imported::default();
        let read = self.import_lines(file, &mut imported);
        self.settle_in()?;
        imported.people.remove(&self.owner().person);
        read.map(|()| imported)
    }

    fn import_lines(&self, mut file: impl BufRead, imported: &mut Imported) -> Result<()> {
        let (mut cargo, mut bytes) = (Vec::new(), 0);
        let (mut number, mut count) = (1, 0);
        let fault = loop {
            number += 1;
            match next_line(&mut file, LINE_BYTES_MAX) {
                Ok(Some(Line::Record(parcel))) => {
                    (count, bytes) = (count + 1, bytes + size_of::<Cargo>() + parcel.body.get().len());
                    imported.unreadable +=
                        usize::from(matches!(inspect(&parcel.kind, parcel.body.get()), Inspection::Misshapen));
                    imported.people.insert(parcel.person.clone());
                    cargo.push(Cargo::Record(parcel));
                }
                Ok(Some(Line::Forgotten(conversation))) => {
                    bytes += size_of::<Cargo>() + conversation.as_str().len();
                    cargo.push(Cargo::Forgotten(conversation));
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
                self.take_in(std::mem::take(&mut cargo), Route::Imported, &mut imported.arrived)?;
                bytes = 0;
            }
        };
        self.take_in(cargo, Route::Imported, &mut imported.arrived)?;
        fault.map_or(Ok(()), |fault| {
            let hint = "the lines before it were imported; export it again, and importing that adds the rest";
            Err(Error::refused(format!("cannot read the export at line {number}: {fault}"), hint))
        })
    }
}

fn check_header(file: &mut impl BufRead) -> Result<()> {
    match next_line(file, HEADER_BYTES_MAX) {
        Ok(Some(Line::OwedExport { version: ..=VERSION })) => Ok(()),
        Ok(Some(Line::OwedExport { version })) => Err(Error::refused(
            format!("the export has format version {version}, and this owed knows versions up to {VERSION}"),
            "upgrade owed; nothing was imported",
        )),
        _ => Err(Error::refused(
            "that is not a file from `owed export`: its first line is not an export's header",
            "an export is UTF-8 with one JSON object a line, so do not reformat it; `owed sync PATH` reads a transcript",
        )),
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
