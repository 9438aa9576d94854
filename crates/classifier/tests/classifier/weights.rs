use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use owed_classifier::INTENTS;
use owed_classifier::training::{Example, train};

#[test]
fn the_weights_are_those_that_the_data_gives() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut examples = Vec::new();
    for intent in INTENTS {
        examples.extend(Example::parse(intent, &fs::read_to_string(root.join(format!("data/{intent}.txt"))).unwrap()));
    }
    let mut seen = BTreeSet::new();
    for example in &examples {
        assert!(seen.insert(example.text.to_lowercase()), "listed twice: {}", example.text);
    }
    let is_fresh = train(&examples) == fs::read(root.join("weights.bin")).unwrap();
    assert!(is_fresh, "weights.bin is stale: run `cargo run -p owed-classifier --example train`");
}
