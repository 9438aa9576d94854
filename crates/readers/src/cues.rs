//! The words and phrases that the readers look for. They are data, in `languages/`, compiled by the build script.

mod lexicon;

use std::ops::Range;

use owed_text::{Word, words};
use serde::{Deserialize, Serialize};

use self::lexicon::{LEXICONS, Lexicon};

// `Cue` has a variant for each section of `languages/en.txt`, which says what each means.
include!(concat!(env!("OUT_DIR"), "/cue.rs"));

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CueSet(u128);

impl CueSet {
    const fn of(mut cues: &[Cue]) -> Self {
        let mut bits = 0;
        while let [cue, rest @ ..] = cues {
            (bits, cues) = (bits | 1 << *cue as u32, rest);
        }
        Self(bits)
    }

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

/// An index into [`LEXICONS`], where English comes first. Its cues apply beside a text's own, since people mix English in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Language(usize);

impl Language {
    const ENGLISH: Self = Self(0);

    /// Tells a language by its common words. A few words may fit several, and then `likely` decides.
    pub(crate) fn of(words: impl DoubleEndedIterator<Item = u64>, likely: Self) -> Self {
        const SAMPLE_WORDS: usize = 64;
        let mut sample = [0; SAMPLE_WORDS];
        let count = sample.iter_mut().zip(words.rev()).map(|(slot, word)| *slot = word).count();
        let common_words = |language: Self| {
            let lexicon = language.lexicon();
            sample[..count].iter().filter(move |&&word| lexicon.is(word, Cue::Common))
        };
        // Most text is English, and it is enough to find that a quarter of its words are common in English.
        let quarter = count.div_ceil(4);
        if likely.is_english() && common_words(likely).take(quarter).count() == quarter {
            return likely;
        }
        // On a tie `max_by_key` takes the last, so English and then `likely` come last.
        let others = (1..LEXICONS.len()).map(Self).chain([Self::ENGLISH]).filter(|&language| language != likely);
        others.chain([likely]).max_by_key(|&language| common_words(language).count()).unwrap_or(likely)
    }

    pub(crate) fn is_english(self) -> bool {
        self == Self::ENGLISH
    }

    /// Whether the word says nothing of the subject.
    pub(crate) fn is_common(self, word: u64) -> bool {
        self.lexicons().any(|lexicon| lexicon.is(word, Cue::Common))
    }

    pub(crate) fn is_generic(word: u64) -> bool {
        Self::ENGLISH.lexicon().is(word, Cue::Generic)
    }

    /// Finds the cues in one sentence.
    pub(crate) fn scan(self, words: &[Word], hits: &mut Vec<Hit>) {
        self.lexicons().for_each(|lexicon| lexicon.scan(words, hits));
    }

    fn lexicons(self) -> impl Iterator<Item = &'static Lexicon> {
        [Self::ENGLISH, self].into_iter().take(if self.is_english() { 1 } else { 2 }).map(Self::lexicon)
    }

    fn lexicon(self) -> &'static Lexicon {
        LEXICONS.get(self.0).unwrap_or(&LEXICONS[0])
    }
}

/// What follows the word "Option" at the start of `text`.
pub(crate) fn strip_option_word(text: &str) -> Option<&str> {
    let (word, hash) = words(text).next()?;
    text.strip_prefix(word).filter(|_| Language::ENGLISH.lexicon().is(hash, Cue::OptionWord)).map(str::trim_start)
}
