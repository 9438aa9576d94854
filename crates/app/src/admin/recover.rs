//! Replaces a damaged store with one that has all that could be read of it. docs/recovery.md describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use owed_engine::{About, Engine, Entries, Error, Result, Scope, Synced, Turns, refusals};
use owed_ledger::ConversationId;
use owed_store::{Error as StoreError, Record, Recovery, Salvaged, Store};
use serde::Serialize;

use super::doctor::store::{if_emptied, is_empty_file};
use super::kinds::inspect;
use super::restore::is_nothing;
use crate::hook;

refusals! {
    enum RecoveryRefusal {
        Empty { file: String, hint: &'static str } => "{file} is empty, so there is nothing to recover", "{hint}";
        Sound { file: String } => "{file} is sound, so there is nothing to recover", "it was left as it is";
        Failed { file: String, cause: String, hint: String } => "cannot recover {file}: {cause}", "{hint}";
        SyncFailed { set_aside: String, cause: String, hint: String } =>
            "the store is recovered and the old one is in {set_aside}, but then: {cause}", "{hint}; then run `owed sync`";
    }
}

#[derive(Debug, Serialize)]
pub struct Recovered {
    pub damage: String,
    /// The folder that holds the damaged store.
    pub set_aside: PathBuf,
    /// How many records there are of each kind.
    pub saved: BTreeMap<String, usize>,
    pub lost: BTreeMap<String, usize>,
    /// Records may be lost of which no trace is left.
    pub maybe_more_lost: bool,
    /// How many conversations stay forgotten.
    pub forgotten: usize,
    /// If tombstones may be lost, the conversations that the sync brought and the damaged store had not held.
    pub maybe_forgotten: Vec<ConversationId>,
    /// Conversations that lack turns in the middle, which no transcript brought back.
    pub incomplete: Vec<ConversationId>,
    /// The backup holds changes that the new store lacks.
    pub can_restore: bool,
    pub synced: Synced,
}

/// `sync` reads the transcripts into the new store, once that is in place.
pub fn recover(path: &Path, scope: Scope, sync: impl FnOnce(&Engine) -> Result<Synced>) -> Result<Recovered> {
    if is_empty_file(path) {
        return Err(RecoveryRefusal::Empty { file: path.display().to_string(), hint: if_emptied(path) }.into());
    }
    let refusal = |error| refusal(path, error);
    let recovery = Recovery::begin(path, hook::PATIENCE, inspect).map_err(|error| refusal(error.into()))?;
    let recovery = recovery.ok_or_else(|| RecoveryRefusal::Sound { file: path.display().to_string() })?;
    let (salvaged, with_gaps) = rebuild(&recovery).map_err(refusal)?;
    let damage = recovery.damage.clone();
    let set_aside = recovery.finish().map_err(|error| refusal(error.into()))?;

    let engine = Engine::open(path, Engine::PATIENCE)?.with_scope(scope);
    let synced = sync(&engine).map_err(|error| RecoveryRefusal::SyncFailed {
        set_aside: set_aside.display().to_string(),
        cause: error.to_string(),
        hint: error.hint(),
    })?;
    let heads = engine.store().heads()?;
    let incomplete = heads.iter().filter(|head| with_gaps.contains(&head.conversation.id) && !head.leads_here());
    let new = synced.conversations.difference(&salvaged.conversations);
    Ok(Recovered {
        damage,
        set_aside,
        saved: salvaged.saved,
        lost: salvaged.lost,
        maybe_more_lost: !salvaged.is_loss_counted,
        forgotten: salvaged.tombstones,
        maybe_forgotten: new.filter(|_| !salvaged.has_every_tombstone).cloned().collect(),
        incomplete: incomplete.map(|head| head.conversation.id.clone()).collect(),
        can_restore: engine.lacking().is_ok_and(|lacking| !is_nothing(&lacking)),
        synced,
    })
}

/// Builds the new store with its caches, and returns the conversations whose turns have a gap.
fn rebuild(recovery: &Recovery) -> Result<(Salvaged, BTreeSet<ConversationId>)> {
    let (mut store, salvaged) = recovery.salvage(inspect)?;
    let mut with_gaps = BTreeSet::new();
    for conversation in &salvaged.conversations {
        if has_gap(&store, conversation)? {
            // Turns can only be added at the end. As another store's recording, these speak for the conversation
            // until its transcript has given us a whole one, and for good if that is gone.
            store.disown(conversation, &[About::KIND, Turns::KIND, Entries::KIND])?;
            with_gaps.insert(conversation.clone());
        }
    }
    Engine::new(store).read_again_if_outdated()?;
    Ok((salvaged, with_gaps))
}

fn has_gap(store: &Store, conversation: &ConversationId) -> Result<bool> {
    let mut confirmed = 0;
    for stored in store.records_by::<Turns<'_>>(conversation, store.id())? {
        let Turns { first, turns } = stored.record;
        if first as usize > confirmed {
            return Ok(true);
        }
        confirmed = first as usize + turns.iter().filter(|turn| !turn.provisional).count();
    }
    Ok(false)
}

fn refusal(path: &Path, error: Error) -> Error {
    let Error::Store(cause) = &error else { return error };
    let hint = match cause {
        StoreError::Busy => "stop `owed watch`, `owed serve`, runs, and agents that use `owed mcp`; then try again",
        StoreError::Foreign => "it was left untouched; name the store with --store or OWED_STORE",
        StoreError::Newer { .. } => &error.hint(),
        _ => "check the path, its permissions, and that three times the store's size is free; nothing was lost",
    };
    RecoveryRefusal::Failed { file: path.display().to_string(), cause: cause.to_string(), hint: hint.to_owned() }.into()
}
