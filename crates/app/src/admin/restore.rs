//! Puts back what the backup holds and the store has lost. docs/recovery.md describes it.

use std::collections::BTreeMap;

use owed_engine::{Answered, Engine, Error, Result, Synced, refusals};
use owed_ledger::ItemId;
use owed_store::{Lacking, Record, backup_beside};
use serde::Serialize;

use crate::answers;

refusals! {
    enum RestoreRefusal {
        Unusable { file: String, cause: String } => "cannot use the backup {file}: {cause}",
            "check its permissions and the disk's space; if it is damaged, delete it, and the next command makes a new one";
    }
}

pub(super) const RESTORE: &str = "run `owed doctor --restore`, with the same --store if any";

#[derive(Debug, Serialize)]
pub struct Restored {
    /// How many records came back of each kind.
    pub restored: BTreeMap<String, usize>,
    /// How many conversations are forgotten again.
    pub forgotten: usize,
    /// The items whose answers are not known to have reached their agents, and are not sent again.
    pub maybe_unheard: Vec<ItemId>,
    pub synced: Synced,
}

/// `sync` reads the transcripts, whose items the records are about. If it is cut short, it can be run again.
pub fn restore(engine: &Engine, sync: impl FnOnce(&Engine) -> Result<Synced>) -> Result<Restored> {
    let tombstones = lacking(engine)?.tombstones;
    engine.forget(&tombstones)?;
    engine.store().scrub()?;
    let synced = sync(engine)?;
    let Lacking { records, conversations, .. } = lacking(engine)?;
    for conversation in &conversations {
        if engine.store().head(&conversation.id)?.is_none() {
            engine.write_one(conversation, |_| Ok(()))?;
        }
    }
    let mut restored = BTreeMap::<String, usize>::new();
    records.iter().for_each(|record| *restored.entry(record.kind.clone()).or_default() += 1);

    // A hook may have passed an answer on after the last backup, so no answer goes in before it is barred from that.
    let (given, others): (Vec<_>, Vec<_>) = records.into_iter().partition(|record| record.kind == Answered::KIND);
    engine.put_back(&others)?;
    let parsed = given.iter().filter_map(|it| Some((&it.conversation, serde_json::from_str(it.body.get()).ok()?)));
    let maybe_unheard = answers::withhold(engine, parsed.collect())?;
    engine.put_back(&given)?;
    engine.store().set_began_anew(false)?;
    Ok(Restored { restored, forgotten: tombstones.len(), maybe_unheard, synced })
}

/// What to tell whoever opens a store that began anew. With nothing to restore, the person is told only once.
pub fn loss_warning(engine: &Engine, is_person: bool) -> Result<Option<String>> {
    if !engine.store().began_anew()? {
        return Ok(None);
    }
    let found = "the store was found empty or missing, and began anew";
    let backup = engine.store_path().and_then(backup_beside);
    if let Some(backup) = backup.filter(|_| lacking(engine).is_ok_and(|lacking| !is_nothing(&lacking))) {
        let backup = backup.display();
        return Ok(Some(format!(
            "{found} without your closes, rules and corrections; {RESTORE}, or delete {backup} to start afresh"
        )));
    }
    if is_person {
        engine.store().set_began_anew(false)?;
    }
    Ok(Some(format!("{found}; your transcripts are read again, and `owed doctor` says what else can be done")))
}

pub(super) fn is_nothing(lacking: &Lacking) -> bool {
    lacking.records.is_empty() && lacking.tombstones.is_empty()
}

pub(super) fn lacking(engine: &Engine) -> Result<Lacking> {
    engine.lacking().map_err(|error| unusable(engine, error))
}

pub(super) fn unusable(engine: &Engine, error: Error) -> Error {
    let (Error::Store(cause), Some(store)) = (&error, engine.store_path()) else { return error };
    let file = backup_beside(store).unwrap_or_else(|| store.with_added_extension("backup"));
    RestoreRefusal::Unusable { file: file.display().to_string(), cause: cause.to_string() }.into()
}
