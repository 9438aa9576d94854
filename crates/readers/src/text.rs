//! A turn's text as lines, sentences and words, with the cues that each sentence holds.

mod keywords;

use std::ops::Range;

use owed_ledger::{Choice, clip};
pub(crate) use owed_text::{LITERAL, Line, LineKind, Start, Word, normalise, option_key, unmarked_part, words};

pub(crate) use self::keywords::{Keywords, PrefixFilter};
use crate::cues::{Cue, CueSet, Hit, Language, strip_option_word};

/// Of a longer text only the start and the end are read: what lies between is pasted or generated.
const HEAD_BYTES_MAX: usize = 16_384;
const TAIL_BYTES_MAX: usize = 49_152;
const OPTION_CHARS_MAX: usize = 160;

pub(crate) struct Document<'a> {
    pub(crate) text: &'a str,
    pub(crate) language: Language,
    pub(crate) lines: Vec<Line>,
    pub(crate) sentences: Vec<Sentence>,
    words: Vec<Word>,
    hits: Vec<Hit>,
}

pub(crate) struct Sentence {
    pub(crate) range: Range<usize>,
    pub(crate) line: usize,
    /// It ends with a question mark.
    pub(crate) is_question: bool,
    cues: CueSet,
    words: Range<usize>,
    hits: Range<usize>,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(text: &'a str) -> Self {
        Self::parse_likely(text, Language::default())
    }

    /// A stretch of this document, by itself.
    pub(crate) fn part(&self, range: Range<usize>) -> Self {
        Self::parse_likely(&self.text[range], self.language)
    }

    pub(crate) fn parse_likely(text: &'a str, likely: Language) -> Self {
        let mut lines = owed_text::lines(text, strip_option_word);
        let is_read = |at: usize| at <= HEAD_BYTES_MAX || text.len() - at <= TAIL_BYTES_MAX;
        lines.retain(|line| is_read(line.range.start) && line.range.len() <= TAIL_BYTES_MAX);
        let (mut sentences, mut words) = (Vec::new(), Vec::with_capacity(text.len() / 5));
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.kind.is_prose()) {
            let found = owed_text::sentences(text, line.range.clone(), &mut words);
            sentences.extend(found.filter(|found| !found.words.is_empty()).map(|found| Sentence::new(found, index)));
        }
        let language = Language::of(words.iter().map(|word| word.hash), likely);
        let mut hits = Vec::with_capacity(words.len() / 4);
        for sentence in &mut sentences {
            let first = hits.len();
            language.scan(&words[sentence.words.clone()], &mut hits);
            sentence.hits = first..hits.len();
            sentence.cues = hits[first..].iter().map(|hit| hit.cue).collect();
        }
        Self { text, language, lines, sentences, words, hits }
    }

    pub(crate) fn has(&self, cue: Cue) -> bool {
        self.sentences.iter().any(|sentence| sentence.has(cue))
    }

    /// Whether it has no code, table, quotation, paste or numbered line.
    pub(crate) fn is_plain_prose(&self) -> bool {
        self.lines.iter().all(|line| line.kind.is_prose() && line.key.is_none())
    }

    pub(crate) fn text_of(&self, sentence: &Sentence) -> &'a str {
        &self.text[sentence.range.clone()]
    }

    /// The sentence as it is shown.
    pub(crate) fn shown(&self, sentence: &Sentence) -> String {
        unmarked_part(self.text, sentence.range.clone())
    }

    pub(crate) fn line_of(&self, sentence: &Sentence) -> &Line {
        &self.lines[sentence.line]
    }

    /// The sentences of these lines.
    pub(crate) fn sentences_in(&self, lines: Range<usize>) -> &[Sentence] {
        let first_at = |line: usize| self.sentences.partition_point(|sentence| sentence.line < line);
        &self.sentences[first_at(lines.start)..first_at(lines.end)]
    }

    /// Whether it ends with a colon.
    pub(crate) fn leads_in(&self, sentence: &Sentence) -> bool {
        self.text_of(sentence).trim_end_matches(['*', ' ']).ends_with([':', '：'])
    }

    pub(crate) fn words_of(&self, sentence: &Sentence) -> &[Word] {
        &self.words[sentence.words.clone()]
    }

    pub(crate) fn hits_of(&self, sentence: &Sentence) -> &[Hit] {
        &self.hits[sentence.hits.clone()]
    }

    /// Whether this byte lies in inline code or a quotation.
    pub(crate) fn is_literal(&self, at: usize) -> bool {
        let word = self.words.get(self.words.partition_point(|word| word.range.end <= at));
        word.is_some_and(|word| word.hash == LITERAL && word.range.contains(&at))
    }

    /// The line as an option, if it is numbered or lettered.
    pub(crate) fn choice(&self, line: &Line) -> Option<Choice> {
        Some(self.choice_called(line.key.clone()?, line))
    }

    pub(crate) fn choice_called(&self, key: String, line: &Line) -> Choice {
        Choice { key, text: clip(&unmarked_part(self.text, line.range.clone()), OPTION_CHARS_MAX) }
    }

    /// The words that none of these cues accounts for.
    pub(crate) fn words_beyond(&self, sentence: &Sentence, cues: &[Cue]) -> impl Iterator<Item = &Word> {
        let hits = self.hits_of(sentence);
        let is_covered = move |at: usize| hits.iter().any(|hit| cues.contains(&hit.cue) && hit.words.contains(&at));
        self.words_of(sentence).iter().enumerate().filter(move |(at, _)| !is_covered(*at)).map(|(_, word)| word)
    }
}

impl Sentence {
    fn new(owed_text::Sentence { range, words, is_question }: owed_text::Sentence, line: usize) -> Self {
        Self { range, line, is_question, cues: CueSet::default(), words, hits: 0..0 }
    }

    pub(crate) fn has(&self, cue: Cue) -> bool {
        self.cues.contains(cue)
    }

    pub(crate) fn has_any(&self, cues: &[Cue]) -> bool {
        cues.iter().any(|&cue| self.has(cue))
    }
}
