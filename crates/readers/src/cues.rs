//! The words and phrases that the readers look for. They are data, in `languages/`, compiled on first use.

mod lexicon;
mod phrase;

use std::ops::Range;
use std::sync::OnceLock;

pub(crate) use self::lexicon::Lexicon;
use crate::text::{Word, words};

macro_rules! cues {
    ($($variant:ident $name:literal,)*) => {
        /// A section of a language file. `languages/en.txt` says what each means.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Cue { $($variant,)* }

        impl Cue {
            fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

cues! {
    Common "common",
    Filler "filler",
    OptionWord "option-word",
    Polite "polite",
    Yes "yes",
    No "no",
    Later "later",
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CueSet(u128);

impl CueSet {
    pub(crate) fn contains(self, cue: Cue) -> bool {
        self.0 >> cue as u32 & 1 == 1
    }
}

impl FromIterator<Cue> for CueSet {
    fn from_iter<I: IntoIterator<Item = Cue>>(cues: I) -> Self {
        Self(cues.into_iter().fold(0, |bits, cue| bits | 1 << cue as u32))
    }
}

/// A cue, and which of its sentence's words make it up.
pub(crate) struct Hit {
    pub(crate) cue: Cue,
    pub(crate) words: Range<usize>,
}

/// English comes first.
const SOURCES: [&str; 1] = [include_str!("../languages/en.txt")];

fn lexicon(language: usize) -> &'static Lexicon {
    static COMPILED: [OnceLock<Lexicon>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];
    COMPILED[language].get_or_init(|| Lexicon::compile(SOURCES[language]))
}

/// The lexicons to read these words with: English, and their own language if that is another.
pub(crate) fn lexicons(words: &[Word]) -> Vec<&'static Lexicon> {
    const SAMPLE_WORDS: usize = 64;
    let sample = &words[words.len().saturating_sub(SAMPLE_WORDS)..];
    let score = |lexicon: &Lexicon| sample.iter().filter(|word| lexicon.is(word.hash, Cue::Common)).count();
    let english = score(lexicon(0));
    if english * 4 >= sample.len() {
        return vec![lexicon(0)];
    }
    let other = (1..SOURCES.len()).map(lexicon).max_by_key(|other| score(other));
    std::iter::once(lexicon(0)).chain(other.filter(|other| score(other) > english)).collect()
}

/// What follows the word "Option" at the start of `text`.
pub(crate) fn strip_option_word(text: &str) -> Option<&str> {
    let (word, hash) = words(text).next()?;
    text.strip_prefix(word).filter(|_| lexicon(0).is(hash, Cue::OptionWord)).map(str::trim_start)
}
