//! The native format: JSON Lines, one turn a line.

use owed_ledger::{Commit, Conversation, ConversationId, Event, Format, Origin, Reading};
use serde::{Deserialize, Serialize};

use crate::batch::Sink;
use crate::json::{List, Raw, Str};
use crate::naming::Naming;
use crate::thread::Draft;
use crate::{SkipReason, redact, text, time};

/// Each fragment costs a pass over the text and over the pointers.
pub(crate) const READING_PARTS_MAX: usize = 1000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Parser {
    naming: Naming,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Record<'a> {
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

impl Parser {
    pub(crate) fn read(&mut self, record: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
        let (Some(origin), Some(words)) = (&record.origin.0, &record.text.0) else {
            return Err(SkipReason::MissingField);
        };
        let origin = origin_named(origin).ok_or(SkipReason::UnknownOrigin)?;
        let reading = reading(record.reading, words)?;
        let named = ConversationId(text::name(&record.conversation.id().unwrap_or_default()));
        let events = record.commits.0.iter().filter_map(|&raw| commit(raw)).collect();
        let draft =
            Draft { origin, author: record.author.filled().map(text::name), text: redact(words).into_owned(), events };
        let (id, at) = (record.id.id(), time::said_at(record.at));
        let turn = self.naming.add(Conversation::new(named, Format::Native), id.as_deref(), at, draft, sink);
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
fn commit(raw: Raw) -> Option<Event> {
    let Committed { sha, subject } = raw.object();
    let sha = text::name(sha.or(&raw.get::<Str>()));
    (!sha.is_empty()).then(|| Event::Commit(Commit { sha, subject: text::name(&subject) }))
}

/// The stored reading of `words`, with its offsets moved to where redaction leaves them.
fn reading(raw: Raw, words: &str) -> Result<Option<Reading>, SkipReason> {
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
    let moved = offset_map(words);
    for fragment in &mut reading.fragments {
        (fragment.start, fragment.end) = (moved(fragment.start), moved(fragment.end));
    }
    for pointer in &mut reading.pointers {
        pointer.offset = moved(pointer.offset);
        pointer.mark = text::name(&pointer.mark);
    }
    Ok(Some(reading))
}

/// Maps code points of `words` to those of its redaction. One inside a secret goes to the end of the mask.
fn offset_map(words: &str) -> impl Fn(usize) -> usize {
    let (mut byte, mut old, mut new) = (0, 0, 0);
    let secrets: Vec<_> = redact::secrets(words)
        .map(|secret| {
            let kept = words[byte..secret.start].chars().count();
            let start = old + kept;
            (byte, old, new) = (secret.end, start + words[secret].chars().count(), new + kept + redact::MASK.len());
            (start..old, new)
        })
        .collect();
    move |offset| match secrets[..secrets.partition_point(|(secret, _)| secret.start < offset)].last() {
        Some((secret, mask_end)) => mask_end + offset.saturating_sub(secret.end),
        None => offset,
    }
}
