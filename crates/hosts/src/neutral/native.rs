//! The native format: JSON Lines, one turn a line.

use owed_ledger::{Commit, Conversation, ConversationId, Event, Format, Origin, Reading};
use owed_transcripts::json::{self, List, Raw, Str};
use owed_transcripts::naming::Naming;
use owed_transcripts::parser::{self, Parse};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{
    FileFormat, Growth, READING_PARTS_MAX, Sink, SkipReason, offsets_after_redaction, redact, text, time,
};
use serde::{Deserialize, Serialize};

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: |line, _| is_turn(&json::parse(line)).then(|| parser::boxed(Parser::default())),
    restore: parser::restore::<Parser>,
    ..FileFormat::named(Format::NATIVE)
};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Parser {
    naming: Naming,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record<'a> {
    #[serde(borrow)]
    conversation: Raw<'a>,
    id: Raw<'a>,
    origin: Str<'a>,
    author: Str<'a>,
    to: Str<'a>,
    at: Raw<'a>,
    text: Str<'a>,
    commits: List<Raw<'a>>,
    reading: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Committed<'a> {
    #[serde(borrow)]
    sha: Str<'a>,
    subject: Str<'a>,
}

/// The fields that tell the format.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Probe<'a> {
    #[serde(borrow)]
    origin: Str<'a>,
    text: Raw<'a>,
}

fn is_turn(probe: &Probe) -> bool {
    !probe.origin.is_empty() && probe.text.is_present()
}

impl Parse for Parser {
    fn read_line(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        json::each(line, |record| self.read(&record, sink))
    }

    fn save(&self) -> Option<String> {
        serde_json::to_string(self).ok()
    }
}

impl Parser {
    fn read(&mut self, record: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
        let (Some(origin), Some(words)) = (&record.origin.0, &record.text.0) else {
            return Err(SkipReason::MissingField);
        };
        let origin = origin_named(origin).ok_or(SkipReason::UnknownOrigin)?;
        let reading = reading(&record.reading, words)?;
        let named = ConversationId(text::name(&record.conversation.id().unwrap_or_default()));
        let events = record.commits.0.iter().filter_map(commit).collect();
        let draft = TurnDraft {
            origin,
            author: record.author.filled().map(text::name),
            text: redact(words).into_owned(),
            events,
        };
        let (id, at) = (record.id.id(), time::said_at(&record.at));
        let turn = self.naming.add(Conversation::new(named, FORMAT.name), id.as_deref(), at, draft, sink);
        turn.to = record.to.filled().map(text::name);
        turn.reading = reading;
        Ok(())
    }
}

fn origin_named(name: &str) -> Option<Origin> {
    [Origin::Person, Origin::Assistant, Origin::External, Origin::Peer, Origin::Injected, Origin::Unknown]
        .into_iter()
        .find(|origin| origin.name().eq_ignore_ascii_case(name.trim()))
}

/// A commit is `{"sha", "subject"}`, or its hash alone.
fn commit(raw: &Raw) -> Option<Event> {
    let Committed { sha, subject } = raw.object();
    let sha = text::name(sha.or(&raw.get::<Str>()));
    (!sha.is_empty()).then(|| Event::Commit(Commit { sha, subject: text::name(&subject) }))
}

/// The stored reading of `words`, with its offsets moved to where redaction leaves them.
fn reading(raw: &Raw, words: &str) -> Result<Option<Reading>, SkipReason> {
    if matches!(raw.json(), "" | "null") {
        return Ok(None);
    }
    let mut reading: Reading = serde_json::from_str(raw.json()).map_err(|_| SkipReason::BadReading)?;
    if reading.fragments.len() + reading.pointers.len() > READING_PARTS_MAX {
        return Err(SkipReason::LongReading);
    }
    // Only the store can say that a person or a model made a reading.
    reading.by = owed_ledger::ReadBy::Feed;
    let length = words.chars().count();
    if reading.fragments.iter().any(|fragment| fragment.start > fragment.end || fragment.end > length)
        || reading.pointers.iter().any(|pointer| pointer.offset > length)
    {
        return Err(SkipReason::BadReading);
    }
    let moved = offsets_after_redaction(words);
    for fragment in &mut reading.fragments {
        (fragment.start, fragment.end) = (moved(fragment.start), moved(fragment.end));
    }
    for pointer in &mut reading.pointers {
        pointer.offset = moved(pointer.offset);
        pointer.mark = text::name(&pointer.mark);
    }
    Ok(Some(reading))
}
