//! What an item holds up, since when, and what has happened meanwhile.

use owed_explain::Facts;

use crate::output::{Page, Span, dim, plain};

pub(crate) fn label(text: &str) -> Span<'static> {
    dim(format!("  {text:<11}"))
}

pub(crate) fn draw(page: &mut Page, facts: &Facts) {
    for row in &facts.rows {
        for (number, sentence) in row.sentences.iter().enumerate() {
            page.hang([label(if number == 0 { row.label } else { "" })], plain(sentence), usize::MAX);
        }
    }
}
