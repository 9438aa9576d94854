//! The tail while its file is compared with the confirmed turns, after being cut, rewritten or replaced.

use std::borrow::Cow;

use owed_ledger::Turn;
use owed_transcripts::Edition;

use super::{SourceFile, Tail};

impl Tail {
    /// Whether a reading starts here that has the last word on the conversation, even on turns that it lacks.
    pub(in crate::book) fn is_replaced_by(&self, source: SourceFile<'_>, edition: Option<Edition>) -> bool {
        let (path, _) = &self.source;
        // A tail that was recovered knows neither its file nor its edition.
        let is_newer = edition > self.edition && !(source.resumed && path.is_empty());
        let has_moved_since_cut = self.repeated.is_some() && !source.resumed;
        is_newer || (!self.is_from(source) && (source.rewritten || source.path == path || has_moved_since_cut))
    }

    /// Says whether any heard turns went. They followed on from the file as it was.
    pub(in crate::book) fn start_comparing(&mut self, source: SourceFile<'_>) -> bool {
        (self.source, self.repeated) = ((source.path.to_owned(), source.rewrites), Some(0));
        !std::mem::take(&mut self.heard).is_empty()
    }

    pub(in crate::book) fn compared_in(&self, source: SourceFile<'_>) -> Option<usize> {
        self.repeated.filter(|_| self.is_from(source))
    }

    /// Whether a file that ends with `rest` has lost turns and gained none. `unrepeated` are the confirmed turns that it
    /// lacks. Once a cut is in effect, it follows the file.
    pub(in crate::book) fn is_only_shortened_to(&self, rest: &[&Turn], unrepeated: &[&Turn]) -> bool {
        let before = || unrepeated.iter().copied().chain(&self.written);
        let is_start_of = |turn: &Turn, old: &Turn| {
            turn.id == old.id && old.text.starts_with(&turn.text) && old.events.starts_with(&turn.events)
        };
        !self.written.iter().any(Turn::undoes)
            && !rest.iter().copied().eq(before())
            && rest.iter().all(|turn| turn.provisional && before().any(|old| is_start_of(turn, old)))
    }

    /// Takes the last turns of a file that is being compared, after `confirmed`. Says whether anything changes.
    pub(in crate::book) fn replace(&mut self, written: Vec<Turn>, confirmed: &[Cow<'_, Turn>]) -> bool {
        self.shortened = None;
        if confirmed.is_empty() && written == self.written {
            return false;
        }
        self.last_ending = None;
        self.drop_heard_among(&confirmed.iter().map(Cow::as_ref).chain(&written).collect::<Vec<_>>());
        self.written = written;
        true
    }

    /// Lets a cut take effect, since an agent is at work on the file as it is. Says whether there was one.
    pub(in crate::book) fn accept_cut(&mut self) -> bool {
        self.shortened.take().is_some_and(|written| self.replace(written, &[]))
    }
}
