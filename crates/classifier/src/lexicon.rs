//! Classes of English words, which let one training sentence speak for every word of a class.

use crate::words::Spelling;

/// `classes.txt` lists the words of each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Opens a sentence without saying anything: "so", "hmm", "ok".
    Filler,
    /// Joins a request to what came before: "and", "then", "please".
    Joiner,
    Yes,
    No,
    Praise,
    Thanks,
    Verb,
    Done,
    Trouble,
    Question,
    Auxiliary,
    Modal,
    Negation,
    Determiner,
    Subject,
    Subordinator,
    Preposition,
    Later,
    Hedge,
    Other,
}

impl Class {
    pub(crate) fn of(spelling: &Spelling) -> Self {
        static CLASSES: phf::Map<&[u8], Class> = include!(concat!(env!("OUT_DIR"), "/classes.rs"));
        CLASSES.get(spelling.as_bytes()).copied().unwrap_or(Self::Other)
    }
}
