use owed_ledger::{Anchor, Attendance, Entry, Ledger, Origin, RecordedAt, Turn};
use owed_readers::{Mode, Reader};
use proptest::prelude::*;

use crate::talk::{START, talk};

const PIECES: &[&str] = &[
    "Want me to",
    "Should I:",
    "I'll",
    "yes",
    "no",
    "please",
    "still fails",
    "by Friday",
    "in 99999 weeks",
    "Option",
    "or",
    "questions:",
    " ",
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    "?",
    ".",
    ":",
    ",",
    "**",
    "`",
    "```",
    "\"",
    "“",
    "(",
    ")",
    "- ",
    "1. ",
    "2) ",
    "A.",
    "# ",
    "> ",
    "|",
    "🈸",
    "🈸:",
    "㊭ (",
    "[clarify]",
    "はい",
    "？",
    "。",
    "１．",
    "é",
    "’",
    "\u{0}",
    "\u{3000}",
    "https://",
    "👍",
    "İ",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// The helper also checks that ids are unique, and that a restored reader reads the same.
    #[test]
    fn any_text_is_read_and_every_span_lies_within_it(
        turns in prop::collection::vec((any::<bool>(), prop::collection::vec(prop::sample::select(PIECES), 0..24)), 1..8),
    ) {
        let mut talk = talk();
        for (is_person, pieces) in turns {
            let text = pieces.concat();
            talk = if is_person { talk.you(&text) } else { talk.agent(&text) };
            for (start, end) in talk.last.acts.iter().filter_map(|act| act.span) {
                prop_assert!(start <= end && end <= text.chars().count());
            }
        }
    }
}

#[test]
fn an_id_depends_on_the_words_and_not_on_their_place_or_format() {
    let id = |earlier: &str, reply: &str| talk().you("hi").agent(earlier).agent(reply).last.acts[0].id;
    assert_eq!(id("", "Shall I merge it?"), id("Checks pass.", "It builds. **Shall I  merge it?**"));
    assert_ne!(id("", "Shall I merge it?"), id("Shall I merge it?", "Shall I merge it?"));
}

#[test]
fn a_long_conversation_keeps_the_reader_and_the_open_items_small() {
    let (mut reader, mut ledger) = (Reader::new(Mode::Full, Attendance::Attended), Ledger::default());
    for position in 0..1500 {
        let (origin, text) = match position % 3 {
            0 if position < 600 => (Origin::Person, format!("rename module m{position}")),
            1 => (Origin::Assistant, format!("Want me to add flag{position} to n{position}?")),
            _ => (
                Origin::Assistant,
                format!(
                    "I couldn't run p{position} q{position} r{position}. I'll retry s{position} t{position} later."
                ),
            ),
        };
        let id = position.to_string();
        let turn = Turn::new(
            id.as_str().into(),
            Anchor::of(&[&(position.min(600) / 3).to_string()]),
            origin,
            origin.name(),
            text,
        );
        let acts = reader.read(&ledger, &turn, position, START).acts;
        ledger.apply(&Entry::of_turn(&turn, position, START, RecordedAt(0), acts)).unwrap();
    }
    assert!(ledger.open().count() < 100);
    assert!(serde_json::to_string(&reader).unwrap().len() < 16_000);
}
