//! The store, its backup and its copies.

use std::path::Path;

use itertools::Itertools;
use owed_engine::{Engine, Error, Result};
use owed_ledger::count;
use owed_store::{
    Error as StoreError, SkippedLine, backup_beside, copies_beside, copy_before_upgrade, is_lost, read_only_paths,
};

use super::{Status, Topic};
use crate::admin::kinds::inspect;
use crate::admin::restore::{RESTORE, is_nothing, lacking, unusable};
use crate::{hook, settings};

const WITHOUT_BACKUP: &str = "if it held a ledger, put a copy in its place, or `owed import` an export";

/// Returns the lines that syncs have skipped.
pub(super) fn examine(topic: &mut Topic<'_>, path: &Path) -> Vec<SkippedLine> {
    let skipped = if is_unused(topic, path) { Vec::new() } else { contents(topic, path) };
    for copy in copies_beside(path) {
        let text = format!("{} holds a copy from a recovery, which `owed forget` does not reach", copy.display());
        topic.note(text, "delete that folder once you miss nothing");
    }
    if let Some(copy) = copy_before_upgrade(path) {
        let text = format!("{} is the store as it was before its last upgrade, and can be deleted", copy.display());
        topic.add(Status::Ok, text);
    }
    skipped
}

/// A new store also starts as this, so the other commands must take it.
pub(in crate::admin) fn is_empty_file(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0)
}

/// What to do about a store that holds nothing.
pub(in crate::admin) fn if_emptied(path: &Path) -> &'static str {
    if backup_beside(path).is_some() { RESTORE } else { WITHOUT_BACKUP }
}

/// Reports a store that is missing or empty, and says whether it is.
fn is_unused(topic: &mut Topic<'_>, path: &Path) -> bool {
    let (shown, is_missing) = (path.display(), path.try_exists().is_ok_and(|exists| !exists));
    if !is_missing && !is_empty_file(path) {
        return false;
    }
    let state = if is_missing { "missing" } else { "empty" };
    if is_lost(path) {
        topic.problem(format!("{shown} is {state}, although it has been in use"), if_emptied(path));
    } else if is_missing {
        topic.note(format!("{shown} does not exist yet"), "run `owed`, which creates it");
    } else {
        topic.note(format!("{shown} is empty, so the next command starts a new ledger in it"), WITHOUT_BACKUP);
    }
    true
}

fn contents(topic: &mut Topic<'_>, path: &Path) -> Vec<SkippedLine> {
    let shown = path.display();
    let examined = || -> Result<_> {
        // A lock that outlasts a hook's patience is a fault.
        let engine = Engine::open(path, hook::PATIENCE)?.with_scope(settings::scope_of_process().unwrap_or_default());
        let store = engine.store();
        store.examine(inspect)?;
        let (conversations, skipped) = (store.heads()?.len(), store.skipped_lines()?);
        drop(store);
        Ok((engine, conversations, skipped))
    };
    match examined() {
        Ok((engine, conversations, skipped)) => {
            let megabytes = path.metadata().map_or(0, |file| file.len()) as f64 / 1e6;
            let held = count(conversations, "conversation");
            topic.add(Status::Ok, format!("{shown} is sound: {held}, {megabytes:.1} MB"));
            let is_read_only = engine.store().is_read_only();
            if is_read_only || !read_only_paths(path).is_empty() {
                read_only(topic, path);
            } else if let Err(error) = backup(topic, &engine, path) {
                topic.problem(error.to_string(), error.hint());
            }
            return skipped;
        }
        Err(Error::Store(StoreError::ReadOnly)) => read_only(topic, path),
        Err(ref error @ Error::Store(ref cause)) => topic.problem(format!("cannot use {shown}: {cause}"), error.hint()),
        Err(error) => topic.problem(error.to_string(), error.hint()),
    }
    Vec::new()
}

fn read_only(topic: &mut Topic<'_>, path: &Path) {
    let marked = read_only_paths(path);
    let fix = if marked.is_empty() {
        "check that it, the files beside it and its folder are yours, on a disk that can be written".to_owned()
    } else {
        format!("give yourself the right to write to {}", marked.iter().map(|path| path.display()).join(" and "))
    };
    topic.problem(format!("{} is read-only, wholly or in part, so what is new may not be stored", path.display()), fix);
}

/// Brings the backup up to date, which alone shows that it can be written.
fn backup(topic: &mut Topic<'_>, engine: &Engine, path: &Path) -> Result<()> {
    engine.back_up().map_err(|error| unusable(engine, error))?;
    let (lacking, backup) = (lacking(engine)?, backup_beside(path));
    if let Some(backup) = backup.as_deref().map(Path::display) {
        if !is_nothing(&lacking) {
            let lost = count(lacking.records.len() + lacking.tombstones.len(), "change");
            let fix = format!("{RESTORE}; or delete the backup to start afresh");
            topic.problem(format!("the backup {backup} holds {lost} that the store has lost"), fix);
            return Ok(());
        }
        topic.add(Status::Ok, format!("{backup} has your closes, rules and corrections, for `owed doctor --restore`"));
    }
    if engine.store().began_anew()? {
        let fix = "`owed import` an export of the old one, if you have any; `owed doctor --restore` ends this note";
        topic.note("the store was found empty or missing, and began anew, with nothing to restore", fix);
    }
    Ok(())
}
