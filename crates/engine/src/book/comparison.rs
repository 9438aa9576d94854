//! Where a transcript that was cut, rewritten or replaced parts from the turns that we have. Pure.

use std::collections::HashSet;

use owed_ledger::{Anchor, Event, Origin, Turn, TurnId};

pub(super) struct Comparison<'a> {
    /// How many of the known turns the file has repeated for good. Its next batch is compared from there.
    pub(super) repeated: usize,
    /// The same, with its provisional turns.
    pub(super) kept: usize,
    /// All that follows the first difference, though some of it may be known.
    pub(super) rest: Vec<&'a Turn>,
}

/// Compares a file's next `turns` with the `known` ones, of which its earlier batches have `repeated` some.
pub(super) fn compare<'a>(known: &[&Turn], repeated: usize, turns: Vec<&'a Turn>) -> Comparison<'a> {
    let is_same = |one: &Turn, other: &Turn| one.id == other.id && one.text == other.text;
    // A file that has lost only its start takes nothing back.
    let start = || known.iter().position(|known| turns.first().is_some_and(|first| is_same(first, known)));
    let repeated = if repeated == 0 { start().unwrap_or(0) } else { repeated.min(known.len()) };
    let mut passed: HashSet<&TurnId> = known[..repeated].iter().map(|turn| &turn.id).collect();
    let mut comparison = Comparison { repeated, kept: repeated, rest: Vec::new() };
    for turn in turns {
        if comparison.rest.is_empty() && known.get(comparison.kept).is_some_and(|known| is_same(turn, known)) {
            comparison.kept += 1;
            comparison.repeated = if turn.provisional { comparison.repeated } else { comparison.kept };
            passed.insert(&turn.id);
        } else if !passed.contains(&turn.id) {
            comparison.rest.push(turn);
        }
    }
    comparison
}

/// The turn, at `position`, which says that those from position `from` on are gone.
pub(super) fn cut(from: u32, position: usize, provisional: bool) -> Turn {
    let turn = Turn::new(TurnId(format!("cut-{position}")), Anchor::default(), Origin::Injected, "host", "");
    Turn { events: vec![Event::Cut { from }], provisional, ..turn }
}
