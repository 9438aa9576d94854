//! Tells a mistyped command from the free words that `vet`, `plan` and `run` take in the same place.

/// Whether `typed` is `word`, give or take one letter or one swap of neighbours.
pub(crate) fn resembles(typed: &str, word: &str) -> bool {
    strsim::osa_distance(&typed.to_lowercase(), word) <= 1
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
