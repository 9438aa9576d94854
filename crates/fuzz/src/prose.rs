//! Marks and prose. The agent and the person speak in turn, and an empty part lets one of them speak twice.

use std::collections::BTreeSet;

use owed_ledger::{Attendance, Entry, Ledger, Origin, RecordedAt};
use owed_readers::{Mode, Reader};

use crate::{NOW, parts, turn};

pub(crate) const SAMPLES: [&str; 4] = [
    "Two ways:\n\n1. **Index** it\n2) Cache it\n\nWhich one do you want?\x001. no 2. yes, but keep `a.rs`\0Done.",
    "🈸 Rename it? yes 1 now, yes 2 later\n\n[clarify] Why?\0🈸: yes 2\n\n㊟ (\"Why\"): no\0㊭ (Rename): a\0🈡 that",
    "I couldn't run it. I'll retry by Friday, or in 3 weeks.\n```\nok?\n```\n| a | b? |\0> Why?\nNever push. still fails",
    "続けますか？\0はい。でも、待って\0¿Quieres que lo haga? Soll ich?\0👍 “İ” https://a.example/?b",
];

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let (mut reader, mut ledger) = (Reader::new(Mode::Full, Attendance::Attended), Ledger::default());
    let (origins, mut ids) = ([Origin::Assistant, Origin::Person].into_iter().cycle(), BTreeSet::new());
    for ((position, origin), text) in (0..).zip(origins).zip(parts(bytes)).filter(|(_, text)| !text.is_empty()) {
        let fragments = owed_classifier::classify(&text);
        assert!(fragments.is_sorted_by(|one, next| one.range.end <= next.range.start));
        assert!(fragments.iter().all(|fragment| text.get(fragment.range.clone()).is_some()));

        let turn = turn(position as usize, origin, &text);
        let acts = reader.read(&ledger, &turn, position, NOW).acts;
        let length = text.chars().count();
        assert!(acts.iter().filter_map(|act| act.span).all(|(start, end)| start <= end && end <= length));
        assert!(acts.iter().all(|act| ids.insert(act.id)), "two acts share an id");
        ledger.apply(&Entry::of_turn(&turn, position, NOW, RecordedAt(0), acts)).unwrap();
    }
    !ledger.items().is_empty()
}
