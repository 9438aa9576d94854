//! An agreement has the words of the offer that was accepted. Shown bare, they would seem to ask again.

/// What comes before the work in an offer that is one plain question.
const OFFER_OPENINGS: [&str; 7] =
    ["want me to ", "do you want me to ", "would you like me to ", "should i ", "shall i ", "may i ", "can i "];

/// An agreement as work to be done. `None` for any other item.
pub(super) fn restated(offer: &str) -> String {
    let work = OFFER_OPENINGS.iter().find_map(|opening| {
        let (start, rest) = offer.split_at_checked(opening.len())?;
        rest.strip_suffix('?').filter(|_| start.eq_ignore_ascii_case(opening))
    });
    let is_one_sentence = |work: &&str| ["? ", ". ", "\n"].iter().all(|end| !work.contains(end));
    match work.filter(is_one_sentence).filter(|_| !owed_readers::is_either_or(offer)) {
        Some(work) => format!("Agreed to {work}."),
        None => format!("Agreed to this: “{offer}”"),
    }
}

#[cfg(test)]
mod tests {
    use super::restated;

    #[test]
    fn only_a_plain_offer_is_reworded() {
        assert_eq!(restated("Want me to commit `a.rs` and push?"), "Agreed to commit `a.rs` and push.");
        for offer in
            ["SQLite", "Should I push? It takes a minute, ok?", "Shall I merge it or rebase it?", "要我提交吗？"]
        {
            assert_eq!(restated(offer), format!("Agreed to this: “{offer}”"));
        }
    }
}
