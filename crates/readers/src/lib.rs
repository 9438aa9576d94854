//! Finds the acts in a turn and links them to what is open.
//!
//! A [`Reader`] follows one conversation. It never looks ahead, and it is pure: no I/O, clock or randomness.
//! `docs/reading.md` describes the method.

mod answer;
mod context;
mod cues;
mod history;
mod host;
mod ids;
mod marks;
mod prompt;
mod reader;
mod reading;
mod reply;
mod rules;
mod score;
mod shipping;
mod stored;
mod subject;
mod text;
mod tracks;
mod upkeep;
mod work;

pub use answer::is_either_or;
pub use reader::Reader;
pub use reading::{Bracket, Mode, TurnReading};
pub use rules::lifted_by;
pub use subject::subject;

/// For the `trace` example. The binary never uses it.
#[doc(hidden)]
pub mod training {
    pub use crate::score::{Sample, Scorer, Weights};
}

/// History is read again when this rises.
pub const VERSION: u32 = 5;

/// Appends to a list that forgets its oldest entry beyond `len_max`.
fn remember<T>(list: &mut Vec<T>, entry: T, len_max: usize) {
    if list.len() >= len_max {
        list.remove(0);
    }
    list.push(entry);
}
