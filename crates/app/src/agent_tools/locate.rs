//! Finds the conversation that a tool call comes from, and reads that one alone.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use owed_engine::{Engine, Error, Result};
use owed_ledger::{Conversation, ConversationId, Format};

use super::AgentRefusal;
use crate::current::{self, Whereabouts};

/// An agent that is calling a tool has written to its transcript lately, so it is among this many newest files.
const LIVE_FILES_MAX: usize = 12;
const LIVE_AGE_MAX: Duration = Duration::from_hours(1);
const TAIL_BYTES_MAX: u64 = 256 * 1024;
/// A host may write a call to its transcript a moment after it makes it.
const CALL_LAG_MAX: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// What a host tells a tool about its caller.
#[derive(Debug, Clone, Default)]
pub struct Clues {
    pub host: Option<Format>,
    pub whereabouts: Whereabouts,
    /// The host's id for this call. It outranks the rest: a server's environment goes stale when the person switches
    /// conversation, and subagents share it.
    pub call: Option<String>,
}

/// The calling conversation, brought up to date from the transcripts in `folders`. The history is left unread.
pub fn calling_conversation(engine: &Engine, clues: &Clues, folders: &[PathBuf]) -> Result<Conversation> {
    let files = || folders.iter().flat_map(|folder| owed_hosts::find(folder).files).collect::<Vec<_>>();
    if let Some(file) = clues.call.as_deref().and_then(|call| await_call(call, files))
        && let Some(conversation) = sync_and_identify(engine, &file)?
    {
        return Ok(conversation);
    }
    let Whereabouts { conversation: named, folder } = &clues.whereabouts;
    let is_named = |file: &PathBuf| named.as_ref().is_some_and(|id| stem(file).contains(id.as_str()));
    let (own, others): (Vec<_>, Vec<_>) = files().into_iter().partition(is_named);
    let unread = if own.is_empty() { live(others) } else { own };
    unread.iter().try_for_each(|file| sync_readable(engine, file))?;
    let found = match (named, clues.host) {
        (Some(id), Some(host)) => {
            let folder = folder.as_ref().map(|folder| folder.to_string_lossy().into_owned());
            let known = engine.store().head(id)?.map(|head| head.conversation);
            known.or_else(|| Some(Conversation { folder, ..Conversation::new(id.clone(), host) }))
        }
        (None, Some(host)) => current::latest_conversation(engine, &clues.whereabouts, Some(host))?,
        (_, None) => current::current_conversation(engine, &clues.whereabouts)?,
    };
    found.ok_or_else(|| AgentRefusal::NoConversation.into())
}

fn sync_and_identify(engine: &Engine, file: &Path) -> Result<Option<Conversation>> {
    sync_readable(engine, file)?;
    let known = |id: &ConversationId| Ok(engine.store().head(id)?.map(|head| head.conversation));
    // Most files are named after their conversation, which saves reading their start again.
    if let Some(conversation) = known(&ConversationId(stem(file).into_owned()))? {
        return Ok(Some(conversation));
    }
    let start = owed_hosts::open(file, None).and_then(|mut transcript| transcript.next_batch()).ok().flatten();
    start.as_ref().and_then(|batch| batch.parts.first()).map_or(Ok(None), |part| known(&part.conversation.id))
}

/// Where a file cannot be read, what is already stored is still worth an answer.
fn sync_readable(engine: &Engine, file: &Path) -> Result<()> {
    match engine.sync_one(file, None).map(drop) {
        Err(error @ Error::Store(_)) => Err(error),
        _ => Ok(()),
    }
}

fn stem(file: &Path) -> Cow<'_, str> {
    file.file_stem().unwrap_or_default().to_string_lossy()
}

/// The transcript that records the call.
///
/// A note that the call has started can be written before the prompt that led to it, so this waits for the call itself.
fn await_call(call: &str, files: impl Fn() -> Vec<PathBuf>) -> Option<PathBuf> {
    let deadline = Instant::now() + CALL_LAG_MAX;
    let with = |text: String| live(files()).into_iter().find(|file| tail(file).is_ok_and(|tail| tail.contains(&text)));
    while Instant::now() < deadline {
        if let Some(file) = with(format!("\"id\":\"{call}\"")) {
            return Some(file);
        }
        thread::sleep(POLL_INTERVAL);
    }
    with(format!("\"{call}\""))
}

/// The files written to lately, the latest first.
fn live(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let dated = files.into_iter().filter_map(|file| Some((Reverse(fs::metadata(&file).ok()?.modified().ok()?), file)));
    let mut recent: Vec<_> = dated.filter(|(at, _)| at.0.elapsed().unwrap_or_default() < LIVE_AGE_MAX).collect();
    recent.sort();
    recent.into_iter().take(LIVE_FILES_MAX).map(|(_, file)| file).collect()
}

fn tail(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES_MAX)))?;
    file.take(TAIL_BYTES_MAX).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
