//! A conversation that another store has recorded.
//!
//! A book reads, folds and checkpoints only this store's recording. Where another leads, the caches show a replay of
//! that one instead, so no reader runs on another machine's turns.

use itertools::Itertools;
use owed_ledger::{ActId, AsOf, Conversation, Entry, Ledger};
use owed_store::{Elsewhere, Update};

use super::Book;
use super::save::ClosedBook;
use super::spool::{Spool, targets};
use crate::activity::{ACTIVITY_PART, SavedActivity};
use crate::history::{History, with_commands};
use crate::overlay::NamedIds;
use crate::records::{About, Entries, Turns};
use crate::{Engine, Result, refusals};

refusals! {
    enum VerdictRefusal {
        ReadElsewhere { machine: String } =>
            "that conversation is read on {machine}, and only there can its reading be changed",
            "correct it there; close, dismiss and reopen work from here";
    }
}

/// Another store's recording, with what this change does to it.
pub(super) struct OtherRecording<'a> {
    engine: &'a Engine,
    about: Conversation,
    elsewhere: Elsewhere,
    added: Vec<Entry>,
    undone: Vec<ActId>,
}

impl<'a> Book<'a> {
    pub(super) fn other_recording(&self) -> Option<OtherRecording<'a>> {
        let elsewhere = self.elsewhere?;
        let (about, added, undone) = (self.about.clone(), self.commands.clone(), self.undone.clone());
        Some(OtherRecording { engine: self.engine, about, elsewhere, added, undone })
    }

    /// A verdict takes effect through a new reading, which only a store with the leading turns can make.
    pub(super) fn check_is_read_here(&self) -> Result<()> {
        let Some(elsewhere) = self.elsewhere.filter(|elsewhere| elsewhere.leads) else { return Ok(()) };
        if elsewhere.is_also_here && self.engine.own_history(&self.about.id).end()?.0 >= elsewhere.turns {
            return Ok(());
        }
        let machine = self.engine.owners().of(&self.about.id)?.owner.machine.clone();
        Err(VerdictRefusal::ReadElsewhere { machine }.into())
    }
}

impl OtherRecording<'_> {
    /// Decides which recording leads after the change. If it is still the other, the caches are made to show that one.
    pub(super) fn reconcile(self, ClosedBook { mut update, mut fold }: ClosedBook) -> Result<ClosedBook> {
        let Self { engine, about, mut elsewhere, added, undone } = self;
        if update.appends::<Turns<'_>>() || update.appends::<Entries>() {
            if !elsewhere.is_also_here {
                update.append(&About(about.clone()))?;
            }
            // Ours is now the newer, so it wins a tie.
            elsewhere = Elsewhere { leads: elsewhere.turns > fold.position, is_also_here: true, ..elsewhere };
        }
        if elsewhere.leads {
            let history = engine.history(&about.id, AsOf::LATEST).recorded_by(elsewhere.store);
            let commands = history.commands()?.into_iter().filter(|command| !undone.contains(&command.id));
            let commands: Vec<Entry> = commands.map(|command| command.entry).chain(added).collect();
            let (ledger, spooled) = replay(&history, &commands, &update)?;
            fold.ledger = ledger;
            update.yield_caches(&history.about()?.unwrap_or_else(|| about.clone()), history.end()?.1)?;
            if !elsewhere.is_also_here {
                update.put_checkpoint(ACTIVITY_PART, &SavedActivity::with_goal(history.goal()?))?;
            }
            update.absorb(spooled);
            update.put_lasting_items(fold.ledger.items())?;
            fold.ledger.standings().try_for_each(|standing| update.put_standing(standing))?;
        }
        update.set_elsewhere(elsewhere);
        Ok(ClosedBook { update, fold })
    }
}

/// The ledger, and an annex to `update` with the settled items that it no longer holds.
fn replay(history: &History<'_>, commands: &[Entry], update: &Update) -> Result<(Ledger, Update)> {
    let corrected = NamedIds::of([].iter(), &history.verdicts()?).ids();
    Spool::run(update, targets(commands.iter()).chain(corrected).collect(), |spool| {
        history.each_entry()?.process_results(|entries| {
            let mut ledger = Ledger::default();
            for entry in with_commands(entries, commands.iter().cloned()) {
                ledger.apply(&entry)?;
                spool.relieve(&mut ledger)?;
            }
            Ok(ledger)
        })?
    })
}
