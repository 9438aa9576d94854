//! The time to read one turn, by its kind.

use divan::{Bencher, black_box};
use owed_classifier::classify;

const TYPICAL: &str = "yes, but keep the old name for now. Can you also add a test for the empty list in src/cart.rs?";

fn main() {
    divan::main();
}

#[divan::bench]
fn short() -> usize {
    classify(black_box("yes please")).len()
}

#[divan::bench]
fn typical() -> usize {
    classify(black_box(TYPICAL)).len()
}

#[divan::bench]
fn megabyte_of_prose(bencher: Bencher) {
    let turn = format!("{TYPICAL}\n").repeat(1_000_000 / TYPICAL.len());
    bencher.bench(|| classify(black_box(&turn)).len());
}

#[divan::bench]
fn megabyte_of_log(bencher: Bencher) {
    let turn =
        format!("why does this fail?\n{}", "2026-01-05T10:00:00Z ERROR pool: connection refused\n".repeat(20_000));
    bencher.bench(|| classify(black_box(&turn)).len());
}
