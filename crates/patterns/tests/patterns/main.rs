#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod cones;
mod conformance;
mod library;
mod reading;

use owed_patterns::{Library, Source};

fn library(text: &str) -> Library {
    Library::new(&[Source { file: "test.multiarg".to_owned(), text: text.to_owned() }])
}

/// A complete pattern with these directives.
fn pattern(id: &str, directives: &str) -> String {
    format!(
        "@arg {id}\n{directives}\n! conclusion: c\n + context: c\n + IF: i\n + HOWEVER: h\n + THEN: t\n + BECAUSE: b\n"
    )
}
