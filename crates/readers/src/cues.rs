//! The words and phrases that the readers look for. They are data, in `languages/`, compiled on first use.

mod lexicon;
mod phrase;

use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use self::lexicon::Lexicon;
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
    Offer "offer",
    OpenQuestion "open-question",
    Addressed "addressed",
    Check "check",
    WhatNext "what-next",
    Echo "echo",
    Request "request",
    Choice "choice",
    Instruction "instruction",
    Imperative "imperative",
    SoftOffer "soft-offer",
    Closer "closer",
    Watching "watching",
    Questions "questions",
    SelfAnswer "self-answer",
    Musing "musing",
    Lasting "lasting",
    AsDescribed "as-described",
    Further "further",
    OfThese "of-these",
    Asking "asking",
    Either "either",
    Promise "promise",
    Announcement "announcement",
    Afterwards "afterwards",
    Postponed "postponed",
    Hedge "hedge",
    In "in",
    By "by",
    Minutes "minutes",
    Hours "hours",
    Days "days",
    Weeks "weeks",
    One "one",
    Today "today",
    Tomorrow "tomorrow",
    Monday "monday",
    Tuesday "tuesday",
    Wednesday "wednesday",
    Thursday "thursday",
    Friday "friday",
    Saturday "saturday",
    Sunday "sunday",
    Unresolved "unresolved",
    Trouble "trouble",
    SetAside "set-aside",
    Defects "defects",
    NoTrouble "no-trouble",
    Mended "mended",
    AllPass "all-pass",
    Checks "checks",
    Done "done",
    NotDone "not-done",
    GoingAhead "going-ahead",
    Yes "yes",
    Okay "okay",
    No "no",
    Later "later",
    Polite "polite",
    Picking "picking",
    Verdict "verdict",
    First "first",
    Second "second",
    Third "third",
    Last "last",
    Every "every",
    DidIt "did-it",
    Aside "aside",
    Housekeeping "housekeeping",
    Question "question",
    Lets "lets",
    CanYou "can-you",
    Rule "rule",
    Grant "grant",
    CallOff "call-off",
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

/// English comes first. Saved readers hold an index, so add to the end.
const SOURCES: [&str; 8] = [
    include_str!("../languages/en.txt"),
    include_str!("../languages/de.txt"),
    include_str!("../languages/es.txt"),
    include_str!("../languages/fr.txt"),
    include_str!("../languages/ja.txt"),
    include_str!("../languages/ko.txt"),
    include_str!("../languages/pt.txt"),
    include_str!("../languages/zh.txt"),
];

/// An index into [`SOURCES`]. English cues apply beside a text's own, since people mix English in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Language(usize);

impl Language {
    const ENGLISH: Self = Self(0);

    /// Tells a language by its common words. A few words may fit several, and then `likely` decides.
    pub(crate) fn of(words: impl DoubleEndedIterator<Item = u64> + Clone, likely: Self) -> Self {
        const SAMPLE_WORDS: usize = 64;
        let sample = words.rev().take(SAMPLE_WORDS);
        let score = |language: &Self| sample.clone().filter(|&word| language.lexicon().is(word, Cue::Common)).count();
        // The usual case compiles no other language.
        if likely.is_english() && score(&likely) * 4 >= sample.clone().count() {
            return likely;
        }
        // The last of the best wins.
        (1..SOURCES.len()).map(Self).chain([Self::ENGLISH, likely]).max_by_key(score).unwrap_or(likely)
    }

    pub(crate) fn is_english(self) -> bool {
        self == Self::ENGLISH
    }

    /// Whether the word says nothing of the subject.
    pub(crate) fn is_common(self, word: u64) -> bool {
        self.lexicons().any(|lexicon| lexicon.is(word, Cue::Common))
    }

    /// Finds the cues in one sentence.
    pub(crate) fn scan(self, words: &[Word], hits: &mut Vec<Hit>) {
        self.lexicons().for_each(|lexicon| lexicon.scan(words, hits));
    }

    fn lexicons(self) -> impl Iterator<Item = &'static Lexicon> {
        [Self::ENGLISH, self].into_iter().take(if self.is_english() { 1 } else { 2 }).map(Self::lexicon)
    }

    fn lexicon(self) -> &'static Lexicon {
        static COMPILED: [OnceLock<Lexicon>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];
        let index = if self.0 < SOURCES.len() { self.0 } else { 0 };
        COMPILED[index].get_or_init(|| Lexicon::compile(SOURCES[index]))
    }
}

/// What follows the word "Option" at the start of `text`.
pub(crate) fn strip_option_word(text: &str) -> Option<&str> {
    let (word, hash) = words(text).next()?;
    text.strip_prefix(word).filter(|_| Language::ENGLISH.lexicon().is(hash, Cue::OptionWord)).map(str::trim_start)
}
