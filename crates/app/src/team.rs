//! One ledger for many machines: whose each conversation is, and how records travel. docs/team.md gives the rules.

mod file;
mod owner;
mod settings;

use owed_ledger::ConversationId;
use owed_store::{Parcel, Route};
use serde::Serialize;

pub use self::file::{Exported, Imported};
pub(crate) use self::settings::TeamSettings;
use crate::{App, Result};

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
    fn take_in(
        &self,
        parcels: &[Parcel],
        tombstones: &[ConversationId],
        route: Route,
        arrived: &mut Arrived,
    ) -> Result<()> {
        if !tombstones.is_empty() {
            arrived.forgotten += self.remove(tombstones)?;
        }
        if !parcels.is_empty() {
            arrived.records += self.store().receive(parcels, route)?;
        }
        Ok(())
    }

    /// Brings the caches up to date with what has arrived. If this is cut short, the next sync does it.
    fn settle_in(&self) -> Result<()> {
        self.read_again_if_outdated()?;
        Ok(self.store().scrub()?)
    }
}
