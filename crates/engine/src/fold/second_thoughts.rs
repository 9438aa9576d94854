//! Whether a message puts in doubt a yes that the person gave just before it. Pure.
//!
//! It errs towards doubt, which costs only a second answer.

use std::collections::BTreeSet;

use owed_protocols::vet::holds_back;
use owed_text::{hash, normalise, stems, words};

/// These take back whatever came last.
const RETRACTIONS: [&str; 10] = [
    "changed my mind",
    "second thought",
    "second thoughts",
    "never mind",
    "nevermind",
    "scratch that",
    "take that back",
    "take it back",
    "ignore my answer",
    "by mistake",
];
/// Beside a word of the ask, these oppose it or set a condition.
const RESERVES: &str =
    "actually before but don't dont except first instead keep leave never no not only rather unless until without";
/// These say nothing of what an ask is about.
const FILLERS: &str = "about after ahead all also an and any are as at be by can could do does for from go if in into is \
    it like may me my now of on or our please shall should so that the them then these this those to too up us want we \
    will with would you your";

/// `says_yes` is whether the reader found a yes to `ask` in the message.
pub(super) fn puts_in_doubt(message: &str, ask: &str, says_yes: bool) -> bool {
    let phrase = format!(" {} ", normalise(message));
    if holds_back(message, ask) || RETRACTIONS.iter().any(|retraction| phrase.contains(&format!(" {retraction} "))) {
        return true;
    }
    let asked = subject(ask);
    let shared = subject(message).intersection(&asked).count();
    let (reserves, reserves_of_ask) = (hashes(RESERVES), words(ask).map(|(_, hash)| hash).collect::<BTreeSet<_>>());
    if words(message).any(|(_, hash)| reserves.contains(&hash) && !reserves_of_ask.contains(&hash)) {
        return shared > 0;
    }
    // One word in common may be chance, and all of them repeat what was agreed.
    !says_yes && 2 * shared >= asked.len() && shared < asked.len()
}

fn subject(text: &str) -> BTreeSet<u64> {
    let fillers = hashes(FILLERS);
    stems(words(text), |hash| !fillers.contains(&hash)).collect()
}

fn hashes(list: &str) -> BTreeSet<u64> {
    list.split(' ').map(hash).collect()
}
