//! Prints what vet's detectors raise before each prompt, commit and push.
//!
//! `cargo run -p owed-protocols --example survey FILE…`, on files that the `turns` example of `owed-hosts` wrote.

use std::collections::BTreeSet;
use std::io::{self, Write};

use owed_ledger::{Event, SaidAt, Turn, clip};
use owed_protocols::vet::{Finding, World, detect};

/// A transcript comes without its working tree.
struct NoFiles;

impl World for NoFiles {
    fn text(&self, _: &str) -> Option<String> {
        None
    }

    fn modified(&self, _: &str) -> Option<SaidAt> {
        None
    }

    fn edited(&self, _: &str) -> Option<SaidAt> {
        None
    }

    fn instant(&self, _: &str) -> Option<SaidAt> {
        None
    }

    fn passes(&self, _: &str) -> bool {
        false
    }
}

/// The action that a turn asks for or takes: a prompt, or a command that commits or pushes.
fn action(turn: &Turn) -> Option<&str> {
    let command = turn.events.iter().find_map(|event| match event {
        Event::Call(call) => ["git commit", "git push"]
            .into_iter()
            .find(|ships| call.command.as_ref().is_some_and(|command| command.contains(ships))),
        _ => None,
    });
    command.or((turn.origin.is_prompt() && !turn.text.is_empty()).then_some(&turn.text))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut out, mut actions) = (io::stdout().lock(), 0);
    for path in std::env::args().skip(1) {
        let turns: Vec<Turn> =
            std::fs::read_to_string(&path)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        let mut raised = BTreeSet::new();
        for (position, turn) in turns.iter().enumerate() {
            let Some(action) = action(turn) else { continue };
            actions += 1;
            for Finding { claim, challenge } in
                detect(&turns[..position], action, &NoFiles, turn.at.unwrap_or_default())
            {
                let source = claim.source.attributed();
                if raised.insert(source.clone()) {
                    writeln!(
                        out,
                        "{path}, turn {} ({}): {source}\n  {}",
                        position + 1,
                        clip(action, 40),
                        challenge.gist()
                    )?;
                    claim.evidence.iter().try_for_each(|seen| writeln!(out, "  {}: {}", seen.channel, seen.content))?;
                }
            }
        }
    }
    Ok(writeln!(out, "{actions} actions")?)
}
