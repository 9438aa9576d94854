//! A conversation that another store has recorded.
//!
//! A book reads, folds and checkpoints only this store's recording. Where another leads, the caches show a replay of
//! that one instead, so no reader runs on another machine's turns.

use owed_ledger::{AsOf, Conversation, Ledger};
use owed_store::{Caches, Elsewhere, Head, Update};

use super::Book;
use crate::fold::Fold;
use crate::history::with_commands;
use crate::records::{About, Entries, Turns};
use crate::{App, Error, Result};

/// Turns `head` into that of this store's own recording, and returns what the book is to know of the conversation.
pub(super) fn own_head(app: &App, head: &mut Head, about: &Conversation) -> Result<Conversation> {
    let is_stale = head.caches != Caches::ReadBy(owed_readers::VERSION);
    if is_stale {
        head.elsewhere = app.survey(&about.id, AsOf::LATEST.recorded)?;
    } else if head.elsewhere.is_none() {
        return Ok(about.clone());
    }
    if head.elsewhere.is_some_and(|elsewhere| elsewhere.leads) {
        // The caches do not follow from our checkpoint, so it cannot be carried on from.
        head.caches = Caches::Stale;
    }
    // The head may show another recording's title, which is no news for ours.
    let is_news = *about != head.conversation;
    head.conversation = app.own_history(&about.id).about()?.unwrap_or_else(|| about.clone());
    Ok(if is_news { about.clone() } else { head.conversation.clone() })
}

impl Book<'_> {
    /// The update to commit, and the fold as it will then stand, less the items that closed earlier.
    pub(crate) fn close(mut self) -> Result<(Update, Fold)> {
        self.follow_rewinds()?;
        match self.elsewhere {
            Some(elsewhere) => self.close_beside(elsewhere),
            None => self.close_own(),
        }
    }

    /// A verdict takes effect through a new reading, which only a store with the leading turns can make.
    pub(super) fn check_is_read_here(&self) -> Result<()> {
        let Some(elsewhere) = self.elsewhere.filter(|elsewhere| elsewhere.leads) else { return Ok(()) };
        if elsewhere.is_also_here && self.app.own_history(&self.about.id).end()?.0 >= elsewhere.turns {
            return Ok(());
        }
        let machine = self.app.owners().of(&self.about.id)?.owner.machine.clone();
        Err(Error::refused(
            format!("that conversation is read on {machine}, and only there can its reading be changed"),
            "correct it there; close, dismiss and reopen work from here",
        ))
    }

    fn close_beside(self, mut elsewhere: Elsewhere) -> Result<(Update, Fold)> {
        let (app, about, added, undone) = (self.app, self.about.clone(), self.commands.clone(), self.undone.clone());
        let (mut update, mut fold) = self.close_own()?;
        if update.appends::<Turns<'_>>() || update.appends::<Entries>() {
            if !elsewhere.is_also_here {
                update.append(&About(about.clone()))?;
            }
            // Ours is now the newer, so it wins a tie.
            elsewhere = Elsewhere { leads: elsewhere.turns > fold.position, is_also_here: true, ..elsewhere };
        }
        if elsewhere.leads {
            let history = app.history(&about.id, AsOf::LATEST).recorded_by(elsewhere.store);
            let commands = history.commands()?.into_iter().filter(|command| !undone.contains(&command.id));
            let entries = with_commands(history.entries()?, commands.map(|command| command.entry).chain(added));
            fold.ledger = Ledger::replay(&entries, AsOf::LATEST);
            update.yield_caches(&history.about()?.unwrap_or_else(|| about.clone()), history.end()?.1)?;
            update.put_lasting_items(fold.ledger.items())?;
            fold.ledger.standings().try_for_each(|standing| update.put_standing(standing))?;
        }
        update.set_elsewhere(elsewhere);
        Ok((update, fold))
    }
}
