//! Cuts text into Markdown lines, sentences, words and stems. Nothing is loaded or compiled at start-up.
//!
//! ```
//! let text = "Fixed `a. b`. shall I push?";
//! let mut words = Vec::new();
//! let read: Vec<_> = owed_text::sentences(text, 0..text.len(), &mut words)
//!     .map(|sentence| (&text[sentence.range], sentence.words.len(), sentence.is_question))
//!     .collect();
//! assert_eq!(read, [("Fixed `a. b`.", 2, false), ("shall I push?", 3, true)]);
//! assert_eq!(owed_text::stem("Fixed"), owed_text::stem("fixes"));
//! ```

mod bold;
mod lines;
mod pastes;
mod punctuation;
mod sentences;
mod stems;
mod words;

pub use bold::{bold_spans, unmarked, unmarked_part};
pub use lines::{Line, LineKind, StripName, lines, opening_fence, option_key};
pub use pastes::{lines_and_pastes, pastes, without_pastes};
pub use punctuation::{is_question, is_question_mark, is_stop};
pub use sentences::{LITERAL, Sentence, Start, Word, sentences};
pub use stems::{stem, stems};
pub use words::{hash, normalise, words};
