//! One ledger for many machines: whose each conversation is, and how records travel. docs/team.md gives the rules.

mod exchange;
mod file;
mod owner;
mod settings;

use owed_ledger::ConversationId;
use owed_store::{PortableRecord, Route};
use serde::{Deserialize, Serialize};

pub use self::exchange::Exchanged;
pub(crate) use self::exchange::Link;
pub use self::file::{Exported, Imported};
pub(crate) use self::owner::Owners;
pub(crate) use self::settings::TeamSettings;
use crate::{App, Result};

/// What travels. Its JSON is the same on the server as in an export.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Cargo {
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

impl App {
    /// Follow it with [`Self::settle_in`].
    fn take_in(&self, cargo: Vec<Cargo>, route: Route, arrived: &mut Arrived) -> Result<()> {
        let (mut parcels, mut tombstones) = (Vec::new(), Vec::new());
        for cargo in cargo {
            match cargo {
                Cargo::Record(parcel) => parcels.push(parcel),
                Cargo::Forgotten(conversation) => tombstones.push(conversation),
            }
        }
        if !tombstones.is_empty() {
            arrived.forgotten += self.remove(&tombstones)?;
        }
        if !parcels.is_empty() {
            arrived.records += self.store().receive(&parcels, route)?;
        }
        Ok(())
    }

    /// Brings the caches up to date with what has arrived. If this is cut short, the next sync does it.
    fn settle_in(&self) -> Result<()> {
        self.read_again_if_outdated()?;
        Ok(self.store().scrub()?)
    }
}
