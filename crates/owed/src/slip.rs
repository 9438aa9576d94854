//! Tells a mistyped command from the free words that `vet`, `plan` and `run` take in the same place.

/// Whether `typed` is `word`, give or take one letter or one swap of neighbours.
pub(crate) fn resembles(typed: &str, word: &str) -> bool {
    let (typed, word): (Vec<char>, Vec<char>) = (typed.to_lowercase().chars().collect(), word.chars().collect());
    let shared = typed.iter().zip(&word).take_while(|(one, other)| one == other).count();
    match (&typed[shared..], &word[shared..]) {
        ([a, b, typed @ ..], [c, d, word @ ..]) if (a, b) == (d, c) && typed == word => true,
        (typed @ [_, after_typed @ ..], word @ [_, after_word @ ..]) => {
            after_typed == after_word || after_typed == word || typed == after_word
        }
        (typed, word) => typed.len() + word.len() <= 1,
    }
}

#[cfg(test)]
mod tests {
    use super::resembles;

    #[test]
    fn one_slip_is_forgiven_and_two_are_not() {
        for typed in ["status", "Status", "stauts", "stats", "statu", "sstatus", "statuss", "ststus"] {
            assert!(resembles(typed, "status"), "{typed}");
        }
        for typed in ["", "stat", "start", "tsatsu", "status page"] {
            assert!(!resembles(typed, "status"), "{typed}");
        }
    }
}
