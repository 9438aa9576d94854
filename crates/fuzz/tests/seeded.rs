//! Every target takes its seeds, and the same damaged copies of them on every run.

use std::panic;

use fastrand::Rng;
use owed_fuzz::TARGETS;

const CASES: usize = 150;
const TOKENS: [&str; 16] =
    ["", "\n", "\0", "\"", "\\", "[", "{", "}", "(", ")", "=", "-1", "é", "🈸", "null", "9223372036854775807"];

/// Replaces a few short stretches, each with a token or with another stretch.
fn damaged(seed: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..random.usize(1..4) {
        let mut stretch = |length: usize, most: usize| {
            let start = random.usize(..=length);
            start..length.min(start + random.usize(..most))
        };
        let (place, other) = (stretch(bytes.len(), 4), &seed[stretch(seed.len(), 40)]);
        let patch = TOKENS.get(random.usize(..TOKENS.len() + 4)).map_or(other, |token| token.as_bytes());
        bytes.splice(place, patch.iter().copied());
    }
    bytes
}

#[test]
fn every_seed_is_accepted() {
    for target in TARGETS {
        for (number, seed) in (target.seeds)().iter().enumerate() {
            assert!((target.feed)(seed), "{} refuses its seed {number}", target.name);
        }
    }
}

#[test]
fn no_damage_breaks_a_promise() {
    for target in TARGETS {
        let mut random = Rng::with_seed(1);
        for seed in (target.seeds)().iter().cycle().take(CASES) {
            let input = damaged(seed, &mut random);
            let fed = panic::catch_unwind(|| (target.feed)(&input));
            assert!(fed.is_ok(), "{} failed on b\"{}\"", target.name, input.escape_ascii());
        }
    }
}
