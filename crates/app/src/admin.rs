//! Looking after the store: syncing, importing, forgetting, examining and recovering it.

mod doctor;
mod forget;
mod kinds;
mod recover;
mod review_offer;

use std::io::Read;

use owed_engine::sharing::Imported;
use owed_engine::{Engine, Input, Result, SyncProgress, Synced};
pub use owed_store::{SkippedLine, copies_beside};

pub use self::doctor::{Check, Report, Status};
pub use self::forget::{Forgetting, Target, ToForget, forget, to_forget};
pub use self::kinds::Tally;
use self::kinds::inspect;
pub use self::recover::{Recovered, recover};
pub use self::review_offer::ReviewOffer;
use crate::settings::AgentContext;
use crate::{agents, remind, rules};

/// Reads what is new in the transcripts, notes which agents are stuck, and ends the pauses that have run out.
pub fn sync(
    engine: &Engine,
    agents: &AgentContext,
    inputs: Vec<Input>,
    report: &(dyn Fn(SyncProgress) + Sync),
) -> Result<Synced> {
    let synced = engine.sync_files(inputs, report)?;
    agents::note_stuck(engine, agents)?;
    rules::note_breaches(engine)?;
    remind::end_expired_pauses(engine)?;
    crate::answers::settle_abandoned(engine)?;
    Ok(synced)
}

/// Every line that a sync has had to skip.
pub fn skipped_lines(engine: &Engine) -> Result<Vec<SkippedLine>> {
    Ok(engine.store().skipped_lines()?)
}

/// Adds what an export holds and this store does not.
pub fn import(engine: &Engine, file: impl Read) -> Result<Imported> {
    owed_engine::sharing::import(engine, file, inspect)
}
