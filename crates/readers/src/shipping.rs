//! Commits, pushes and pull requests: which of them words speak of, and which of them calls have made.

use owed_ledger::{Event, Item, Turn};
use serde::{Deserialize, Serialize};

use crate::cues::Cue;
use crate::remember;
use crate::text::Document;

const PENDING_MAX: usize = 16;

/// A step on the way from a change to the main branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ShippingStep {
    Commit,
    Push,
    OpenPullRequest,
    Merge,
}

const STEPS: [(ShippingStep, Cue); 4] = [
    (ShippingStep::Commit, Cue::ToCommit),
    (ShippingStep::Push, Cue::ToPush),
    (ShippingStep::OpenPullRequest, Cue::ToOpenPullRequest),
    (ShippingStep::Merge, Cue::ToMerge),
];

/// A slash command is taken to make a step if its name has one of these words.
pub(crate) const STEP_WORDS: [&str; 3] = ["commit", "push", "merge"];

/// The cues by which words speak of a step.
pub(crate) fn cues() -> impl Iterator<Item = Cue> {
    STEPS.into_iter().map(|(_, cue)| cue)
}

/// The steps that the words put forward.
pub(crate) fn named(words: &Document) -> Vec<ShippingStep> {
    STEPS.into_iter().filter(|&(_, cue)| words.has(cue)).map(|(step, _)| step).collect()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shipped {
    /// For each step, the position of the turn that last showed it made.
    latest: [Option<u32>; STEPS.len()],
    /// The calls that make a step unless they fail.
    pending: Vec<(String, ShippingStep)>,
}

impl Shipped {
    pub(crate) fn note(&mut self, turn: &Turn, position: u32) {
        let mut made = |step: ShippingStep| self.latest[step as usize] = Some(position);
        for event in &turn.events {
            match event {
                Event::Commit(_) => made(ShippingStep::Commit),
                Event::Shell { command } => made_by(command).into_iter().for_each(&mut made),
                Event::Call(call) => {
                    let by_command = call.command.as_deref().map(made_by).unwrap_or_default();
                    for step in by_command.into_iter().chain(made_by_tool(&call.name)) {
                        remember(&mut self.pending, (call.call.clone(), step), PENDING_MAX);
                    }
                }
                Event::Result(result) => {
                    let ended = self.pending.extract_if(.., |(call, _)| *call == result.call);
                    let has_failed = result.failed || result.exit_status.is_some_and(|status| status != 0);
                    ended.filter(|_| !has_failed).for_each(|(_, step)| made(step));
                }
                _ => {}
            }
        }
    }

    /// How many of the steps have been made since the item opened. A later step implies the earlier ones.
    pub(crate) fn made_since(&self, item: &Item, steps: &[ShippingStep]) -> usize {
        let is_made = |step: ShippingStep| self.latest[step as usize] > Some(item.opened.position);
        let is_implied = |step: ShippingStep| match step {
            ShippingStep::Commit => is_made(ShippingStep::Push) || is_made(ShippingStep::OpenPullRequest),
            ShippingStep::Push => is_made(ShippingStep::OpenPullRequest),
            ShippingStep::OpenPullRequest | ShippingStep::Merge => false,
        };
        steps.iter().filter(|&&step| is_made(step) || is_implied(step)).count()
    }

    /// Whether the turn at this position showed a step made.
    pub(crate) fn was_made_at(&self, position: u32) -> bool {
        self.latest.contains(&Some(position))
    }

    pub(crate) fn committed_since(&self, item: &Item) -> bool {
        self.made_since(item, &[ShippingStep::Commit]) > 0
    }
}

fn made_by(script: &str) -> Vec<ShippingStep> {
    if !["git ", "gh ", "glab "].iter().any(|program| script.contains(program)) {
        return Vec::new();
    }
    let mut open_quote = None;
    let ends_command = |c: char| {
        match open_quote {
            Some(quote) if c == quote => open_quote = None,
            None if c == '"' || c == '\'' => open_quote = Some(c),
            _ => {}
        }
        open_quote.is_none() && matches!(c, '&' | '|' | ';' | '\n' | '(')
    };
    script.split(ends_command).filter_map(made_by_command).collect()
}

fn made_by_command(command: &str) -> Option<ShippingStep> {
    let mut words = command.split_whitespace().skip_while(|word| word.contains('='));
    let program = words.next().filter(|program| matches!(*program, "git" | "gh" | "glab"))?;
    let mut rest: Vec<&str> = words.collect();
    while rest.len() > 2 && matches!(rest[0], "-C" | "-c" | "-R" | "--repo") {
        rest.drain(..2);
    }
    if rest.iter().any(|word| matches!(*word, "--dry-run" | "--abort" | "--help" | "--delete")) {
        return None;
    }
    match (program, rest.as_slice()) {
        ("git", ["commit", ..]) => Some(ShippingStep::Commit),
        ("git", ["push", ..]) => Some(ShippingStep::Push),
        // Merging the main branch in only brings a branch up to date.
        ("git", ["merge", .., "main" | "master" | "origin/main" | "origin/master"]) => None,
        ("git", ["merge", ..]) | (_, ["pr" | "mr", "merge", ..]) => Some(ShippingStep::Merge),
        (_, ["pr" | "mr", "create", ..]) => Some(ShippingStep::OpenPullRequest),
        _ => None,
    }
}

/// The tools of GitHub's MCP server.
fn made_by_tool(name: &str) -> Option<ShippingStep> {
    let tools = [("create_pull_request", ShippingStep::OpenPullRequest), ("merge_pull_request", ShippingStep::Merge)];
    tools.into_iter().find(|(tool, _)| name.ends_with(tool)).map(|(_, step)| step)
}
