//! Rebuilds `weights.bin` from `data/` and prints cross-validated figures. `--mistakes` also lists what was misread.
#![expect(clippy::print_stdout, reason = "the figures are this program's output")]

use std::path::Path;
use std::{fs, io};

use owed_classifier::training::{Example, cross_validate, train};
use owed_classifier::{Distribution, INTENTS};

const FOLDS: usize = 10;

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut examples = Vec::new();
    for intent in INTENTS {
        examples.extend(Example::parse(intent, &fs::read_to_string(root.join(format!("data/{intent}.txt")))?));
    }
    fs::write(root.join("weights.bin"), train(&examples))?;

    let verdicts = cross_validate(&examples, FOLDS);
    if std::env::args().any(|argument| argument == "--mistakes") {
        for (example, distribution) in verdicts.iter().filter(|(example, read)| read.best().0 != example.intent) {
            let (intent, probability) = distribution.best();
            println!("{:<15} read as {intent:<15} {probability:.2}  {}", example.intent, example.text);
        }
    }
    println!("{:<16} sentences  right  confidence", "");
    print_row("all", verdicts.iter());
    for intent in INTENTS {
        print_row(intent.name(), verdicts.iter().filter(|(example, _)| example.intent == intent));
    }
    for band in [0.0..0.5, 0.5..0.7, 0.7..0.9, 0.9..1.01] {
        let within = verdicts.iter().filter(|(_, distribution)| band.contains(&distribution.best().1));
        print_row(&format!("p from {:.1}", band.start), within);
    }
    Ok(())
}

fn print_row<'a>(name: &str, verdicts: impl Iterator<Item = &'a (&'a Example, Distribution)>) {
    let (mut count, mut right, mut confidence) = (0.0, 0.0, 0.0);
    for (example, distribution) in verdicts {
        let (intent, probability) = distribution.best();
        count += 1.0;
        right += f32::from(intent == example.intent);
        confidence += probability;
    }
    println!("{name:<16} {count:>9} {:>6.3} {:>11.3}", right / count, confidence / count);
}
