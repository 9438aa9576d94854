//! Prints each claim with its verdict, as JSON Lines. Each file holds one conversation's turns, as the `turns` example
//! of `owed-hosts` prints them.

use std::io::{self, Write};

use owed_evidence::{Account, Lookout, Sighting};
use owed_ledger::Turn;
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut out = io::stdout().lock();
    for path in std::env::args().skip(1) {
        let turns: Vec<Turn> =
            std::fs::read_to_string(&path)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        let mut lookout = Lookout::default();
        let is_listed = |sighting: &Sighting| matches!(sighting, Sighting::Contradicted { .. });
        let listed: Vec<bool> =
            (0..).zip(&turns).map(|(at, turn)| lookout.follow(turn, at).iter().any(is_listed)).collect();
        for claim in Account::of(&turns, &[], None).claims {
            let row = json!({
                "file": path, "position": claim.position, "text": claim.text, "subject": claim.subject,
                "status": claim.verdict.status(), "because": claim.verdict.to_string(), "warning": claim.verdict.warning(),
                "listed": listed[claim.position as usize],
            });
            writeln!(out, "{row}")?;
        }
    }
    Ok(())
}
