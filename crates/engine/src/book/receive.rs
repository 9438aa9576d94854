//! Takes turns from a transcript, and notices when it no longer has those that we took before.

use std::borrow::Cow;
use std::collections::HashSet;

use owed_ledger::{Event, Turn, uncut_turns};
use owed_transcripts::Part;

use super::Book;
use super::comparison::{self, Comparison};
use super::tail::SourceFile;
use crate::Result;

impl<'a> Book<'a> {
    /// Takes the next turns of a transcript, leaving out those it has. Returns how many are new.
    pub(crate) fn receive(&mut self, part: &'a Part, source: SourceFile<'_>) -> Result<usize> {
        if self.tail.edition > part.edition {
            return Ok(0);
        }
        self.turns_changed |= self.tail.drop_overdue_prompt(self.engine.said_now());
        // A conversation without a name forks instead.
        if !self.is_new && part.unnamed_after.is_none() && self.tail.is_replaced_by(source, part.edition) {
            self.turns_changed |= self.tail.start_comparing(source);
        }
        self.tail.edition = part.edition;
        let mut ids = HashSet::with_capacity(part.turns.len());
        let mut fresh: Vec<&Turn> = part.turns.iter().filter(|turn| ids.insert(&turn.id)).collect();
        if let Some(repeated) = self.tail.compared_in(source) {
            return self.receive_again(fresh, repeated, part.is_complete);
        }
        if !self.is_new {
            self.engine.store().retain_unconfirmed(&self.about.id, &mut fresh)?;
            drop_outdated_endings(&mut fresh, &part.turns);
        }
        let new_count = self.tail.count_new(&fresh);
        if let Some(confirmed) = self.tail.receive(fresh, source) {
            self.confirmed.extend(confirmed);
            self.turns_changed = true;
        }
        Ok(new_count)
    }

    /// Makes the conversation what the file now has.
    ///
    /// A file that is only shorter may be damaged or half written. So its cut waits until the conversation goes on,
    /// and stays provisional until the file has gone another way for good.
    fn receive_again(&mut self, turns: Vec<&'a Turn>, repeated: usize, is_complete: bool) -> Result<usize> {
        let mut stored = self.engine.own_history(&self.about.id).plain_turns()?;
        stored.retain(|turn| !turn.provisional);
        let (positions, known): (Vec<_>, Vec<_>) = uncut_turns(&stored).into_iter().unzip();
        let Comparison { repeated, kept, rest } = comparison::compare(&known, repeated, turns);
        if rest.is_empty() && !is_complete {
            self.tail.repeated = Some(repeated);
            return Ok(0);
        }
        let has_parted = rest.iter().any(|turn| !turn.provisional);
        let cut = positions.get(kept).map(|&from| comparison::cut(from, stored.len(), !has_parted));
        let is_only_shorter = self.tail.is_only_shortened_to(&rest, &known[kept..]);
        self.tail.repeated = (is_only_shorter || cut.is_some() && !has_parted).then_some(repeated);
        if has_parted {
            known[kept..].iter().for_each(|turn| self.update.unconfirm_turn(&turn.id));
        }
        let new_count = self.tail.count_new(&rest);
        let turns = cut.map(Cow::Owned).into_iter().chain(rest.into_iter().map(Cow::Borrowed));
        let (written, confirmed): (Vec<Cow<'a, Turn>>, Vec<_>) = turns.partition(|turn| turn.provisional);
        let written = written.into_iter().map(Cow::into_owned).collect();
        if is_only_shorter {
            self.tail.shortened = Some(written);
            return Ok(0);
        }
        self.turns_changed |= self.tail.replace(written, &confirmed);
        self.confirmed.extend(confirmed);
        Ok(new_count)
    }
}

/// A newer parser may find a failure or an interruption among turns that we have. Added at the end, it would say that
/// the agent is stopped now.
fn drop_outdated_endings(fresh: &mut Vec<&Turn>, turns: &[Turn]) {
    let is_ending = |turn: &Turn| match turn.events[..] {
        [Event::Failed(_)] => true,
        [Event::Interrupted] => turn.text.is_empty(),
        _ => false,
    };
    if fresh.len() == turns.len() || !fresh.iter().any(|turn| is_ending(turn)) {
        return;
    }
    let new: HashSet<_> = fresh.iter().map(|turn| &turn.id).collect();
    let latest: HashSet<_> = turns.iter().rev().map(|turn| &turn.id).take_while(|id| new.contains(id)).collect();
    fresh.retain(|turn| !is_ending(turn) || latest.contains(&turn.id));
}
