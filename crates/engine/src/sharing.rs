//! How records travel between stores: through the shared ledger, or in a file. docs/team.md gives the rules.

mod exchange;
mod file;

use owed_ledger::ConversationId;
use owed_store::{PortableRecord, Route};
use serde::{Deserialize, Serialize};

pub use self::exchange::{Connection, Exchanged, connect, exchange, has_team};
pub use self::file::{Exported, Imported, export, import};
use crate::{Engine, Result};

/// One line of what travels. Its JSON is the same on the server as in an export.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Shared {
    Forgotten(ConversationId),
    Record(PortableRecord),
}

/// What came from other stores.
#[derive(Debug, Default, Serialize)]
pub struct Arrived {
    /// The records that were new here.
    pub records: usize,
    /// The conversations that were removed here because they had been forgotten there.
    pub forgotten: usize,
}

/// Follow it with [`refresh_caches`].
fn receive(engine: &Engine, shared: Vec<Shared>, route: Route, arrived: &mut Arrived) -> Result<()> {
    let (mut records, mut tombstones) = (Vec::new(), Vec::new());
    for one in shared {
        match one {
            Shared::Record(record) => records.push(record),
            Shared::Forgotten(conversation) => tombstones.push(conversation),
        }
    }
    if !tombstones.is_empty() {
        arrived.forgotten += engine.forget(&tombstones)?;
    }
    if !records.is_empty() {
        arrived.records += engine.store().receive(&records, route)?;
    }
    Ok(())
}

/// Brings the caches up to date with what has arrived. If this is cut short, the next sync does it.
fn refresh_caches(engine: &Engine) -> Result<()> {
    engine.read_again_if_outdated()?;
    Ok(engine.store().scrub()?)
}
