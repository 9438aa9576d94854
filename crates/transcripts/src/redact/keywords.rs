//! Finds the keywords of all patterns in one pass.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;

use super::patterns::PATTERNS;

/// The automaton knows only this much of each keyword. Every hook builds it, and a small one is built quickly.
const OPENING_BYTES: usize = 4;

static INDEX: LazyLock<Index> = LazyLock::new(Index::new);

struct Index {
    openings: DFA,
    /// For each opening, its keyword and its pattern's row in the table.
    keywords: Vec<(&'static str, usize)>,
}

/// Where each keyword stands in any case, with its pattern's row in the table.
pub(super) fn find(text: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
    let index = &*INDEX;
    let openings = index.openings.try_find_overlapping_iter(text.into()).expect("the search is not anchored");
    openings.filter_map(|opening| {
        let (keyword, row) = index.keywords[opening.pattern()];
        let range = opening.start()..opening.start() + keyword.len();
        text.get(range.clone())?.eq_ignore_ascii_case(keyword).then_some((range, row))
    })
}

impl Index {
    fn new() -> Self {
        let rows = PATTERNS.iter().enumerate();
        let keywords: Vec<_> =
            rows.flat_map(|(row, pattern)| pattern.keywords.iter().map(move |&keyword| (keyword, row))).collect();
        let openings = keywords.iter().map(|(keyword, _)| keyword.get(..OPENING_BYTES).unwrap_or(keyword));
        let openings = DFA::builder().ascii_case_insensitive(true).prefilter(false).build(openings);
        Self { openings: openings.expect("the keywords are few and short"), keywords }
    }
}
