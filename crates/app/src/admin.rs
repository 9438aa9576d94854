//! Looking after the store: syncing, importing, forgetting, examining, recovering and restoring it.

mod doctor;
mod forget;
mod kinds;
mod recover;
mod restore;
mod review_offer;

use std::io::Read;

use owed_engine::sharing::Imported;
use owed_engine::{Engine, Glance, Input, Result, SyncProgress, Synced};
pub use owed_store::{SkippedLine, copies_beside};

pub use self::doctor::{Check, Report, Status};
pub use self::forget::{Forgetting, Target, ToForget, forget, to_forget};
pub use self::kinds::Tally;
use self::kinds::inspect;
pub use self::recover::{Recovered, recover};
pub use self::restore::{Restored, loss_warning, restore};
pub use self::review_offer::ReviewOffer;
use crate::settings::AgentContext;
use crate::{agents, answers, items, remind, rules, unshipped};

/// Reads what is new in the transcripts, notes which agents are stuck, and ends the pauses that have run out.
pub fn sync(
    engine: &Engine,
    agents: &AgentContext,
    inputs: Vec<Input>,
    report: &(dyn Fn(SyncProgress) + Sync),
) -> Result<Synced> {
    let synced = engine.sync_files(inputs, report)?;
    take_stock(engine, agents)?;
    Ok(synced)
}

/// As [`sync`], for what runs often: in a large history it looks only [where news is likely](Engine::sync_at_a_glance).
pub fn glance(
    engine: &Engine,
    agents: &AgentContext,
    mut glance: Glance,
    report: &(dyn Fn(SyncProgress) + Sync),
) -> Result<Synced> {
    glance.hints.extend(agents::open_transcripts(engine, agents)?);
    let synced = engine.sync_at_a_glance(glance, report)?;
    take_stock(engine, agents)?;
    Ok(synced)
}

fn take_stock(engine: &Engine, agents: &AgentContext) -> Result<()> {
    answers::settle_abandoned(engine)?;
    let unfiled = engine.store().unfiled()?;
    let heads: Vec<_> = unfiled.iter().map(|unfiled| &unfiled.head).collect();
    let restless = agents::note_stuck(engine, agents, &heads)?;
    rules::note_breaches(engine, &heads)?;
    remind::end_expired_pauses(engine)?;
    let is_unexamined = unshipped::is_unexamined(engine)?;
    let quiet = unfiled.iter().filter(|it| !restless.contains(&it.head.conversation.id) && !is_unexamined(&it.head));
    // Filing only saves time, so a store that cannot be written to just now is no reason to fail.
    items::file(engine, quiet.collect()).ok();
    Ok(())
}

/// Every line that a sync has had to skip.
pub fn skipped_lines(engine: &Engine) -> Result<Vec<SkippedLine>> {
    Ok(engine.store().skipped_lines()?)
}

/// Adds what an export holds and this store does not.
pub fn import(engine: &Engine, file: impl Read) -> Result<Imported> {
    owed_engine::sharing::import(engine, file, inspect)
}
