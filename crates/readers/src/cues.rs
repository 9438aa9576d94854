//! The words and phrases that the readers look for. They are data, in `languages/`, compiled on first use.

mod lexicon;
mod phrase;

use std::ops::Range;
use std::sync::OnceLock;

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

/// English comes first.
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

fn lexicon(language: usize) -> &'static Lexicon {
    static COMPILED: [OnceLock<Lexicon>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];
    COMPILED[language].get_or_init(|| Lexicon::compile(SOURCES[language]))
}

/// The language of a text, other than English. English cues apply to every text, since people mix it in.
#[derive(Clone, Copy)]
pub(crate) struct Language(Option<&'static Lexicon>);

impl Language {
    pub(crate) fn of(words: &[Word]) -> Self {
        const SAMPLE_WORDS: usize = 64;
        let sample = &words[words.len().saturating_sub(SAMPLE_WORDS)..];
        let score = |lexicon: &Lexicon| sample.iter().filter(|word| lexicon.is(word.hash, Cue::Common)).count();
        let english = score(lexicon(0));
        if english * 3 > sample.len() || sample.is_empty() {
            return Self(None);
        }
        let other = (1..SOURCES.len()).map(lexicon).max_by_key(|other| score(other));
        Self(other.filter(|other| score(other) > english))
    }

    pub(crate) fn is_english(self) -> bool {
        self.0.is_none()
    }

    /// Finds the cues in one sentence.
    pub(crate) fn scan(self, words: &[Word], hits: &mut Vec<Hit>) {
        std::iter::once(lexicon(0)).chain(self.0).for_each(|lexicon| lexicon.scan(words, hits));
    }
}

/// What follows the word "Option" at the start of `text`.
pub(crate) fn strip_option_word(text: &str) -> Option<&str> {
    let (word, hash) = words(text).next()?;
    text.strip_prefix(word).filter(|_| lexicon(0).is(hash, Cue::OptionWord)).map(str::trim_start)
}

/// Whether the word says nothing of the subject.
pub(crate) fn is_common(word: u64) -> bool {
    lexicon(0).is(word, Cue::Common)
}
