//! A conversation's turns and entries one after another, holding only one record at a time.

use std::marker::PhantomData;

use itertools::Itertools;
use owed_ledger::{Entry, RecordedAt, Turn};
use owed_store::Record;
use serde::{Deserialize, Serialize};

use super::History;
use crate::Result;
use crate::records::{Entries, Turns};

/// Where a record of turns or entries starts.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Start<R> {
    first: u32,
    #[serde(skip)]
    kind: PhantomData<R>,
}

impl<R: Record> Record for Start<R> {
    const KIND: &'static str = R::KIND;
}

pub(super) struct Page<R> {
    pub(super) record: R,
    pub(super) recorded: RecordedAt,
    /// Later records replace what it has from this position on.
    replaced_from: u32,
}

impl<'a> History<'a> {
    /// As [`Self::turns`], for a conversation of any length.
    pub fn each_turn(&self) -> Result<impl Iterator<Item = Result<(Turn, RecordedAt)>> + use<'a>> {
        let mut count = 0;
        let lasting = move |Page::<Turns<'static>> { record, recorded, replaced_from }| {
            let lasting = record.turns.into_iter().take(replaced_from as usize - count);
            count += lasting.len();
            lasting.map(move |turn| (turn.into_owned(), recorded))
        };
        Ok(self.pages::<Turns<'static>>()?.map_ok(lasting).flatten_ok())
    }

    /// As [`Self::entries`], for a conversation of any length.
    pub fn each_entry(&self) -> Result<impl Iterator<Item = Result<Entry>> + use<'a>> {
        let lasting = |Page::<Entries> { record, replaced_from, .. }| {
            record.entries.into_iter().take_while(move |entry| entry.position < replaced_from)
        };
        Ok(self.pages()?.map_ok(lasting).flatten_ok())
    }

    /// Every turn, as [`Turn::into_outline`] leaves it.
    pub fn outline(&self) -> Result<Vec<Turn>> {
        self.each_turn()?.map(|turn| Ok(turn?.0.into_outline())).collect()
    }

    /// The turn at each of the positions, where there is one.
    pub fn turns_at<const N: usize>(&self, positions: [Option<u32>; N]) -> Result<[Option<Turn>; N]> {
        let mut found = [const { None }; N];
        let Some(last) = positions.into_iter().flatten().max() else { return Ok(found) };
        for (position, turn) in (0..=last).zip(self.each_turn()?) {
            let (turn, _) = turn?;
            let wanted = found.iter_mut().zip(positions).filter(|(_, wanted)| *wanted == Some(position));
            wanted.for_each(|(place, _)| *place = Some(turn.clone()));
        }
        Ok(found)
    }

    /// The entries of the turns at these positions, oldest first.
    pub fn entries_at(&self, positions: &[u32]) -> Result<Vec<Entry>> {
        let last = positions.iter().copied().max().unwrap_or_default();
        self.each_entry()?.process_results(|entries| {
            let reached = entries.take_while(|entry| entry.position <= last);
            reached.filter(|entry| positions.contains(&entry.position)).collect()
        })
    }

    /// The known records of one recording, oldest first. The store is free while the caller works on one.
    pub(super) fn pages<R: Record>(&self) -> Result<impl Iterator<Item = Result<Page<R>>> + use<'a, R>> {
        let (engine, conversation, store) = (self.engine, self.conversation, self.recording_store()?);
        let starts = engine.store().records_by::<Start<R>>(conversation, store)?;
        let known = starts.into_iter().take_while(|start| start.recorded <= self.as_of.recorded);
        let mut ticks: Vec<(i64, u32)> = known.map(|start| (start.tick, start.record.first)).collect();
        let mut lowest_later = u32::MAX;
        for (_, position) in ticks.iter_mut().rev() {
            (*position, lowest_later) = (lowest_later, lowest_later.min(*position));
        }
        let page = move |(tick, replaced_from)| {
            let stored = engine.store().record_by::<R>(conversation, store, tick)?;
            Ok(stored.map(|stored| Page { record: stored.record, recorded: stored.recorded, replaced_from }))
        };
        Ok(ticks.into_iter().map(page).filter_map(Result::transpose))
    }
}
