mod fragments;
mod intents;
mod pasted;
mod weights;

/// The text of each fragment.
fn cut(turn: &str) -> Vec<&str> {
    owed_classifier::classify(turn).into_iter().map(|fragment| &turn[fragment.range]).collect()
}
