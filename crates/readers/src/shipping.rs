//! Commits, pushes and pull requests: which of them words speak of, and which of them calls have made.

use owed_ledger::{Event, Item, Turn};
use serde::{Deserialize, Serialize};

use crate::cues::Cue;
use crate::remember;
use crate::text::Document;

const PENDING_MAX: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Step {
    Commit,
    Push,
    OpenPullRequest,
    Merge,
}

const STEPS: [(Step, Cue); 4] = [
    (Step::Commit, Cue::ToCommit),
    (Step::Push, Cue::ToPush),
    (Step::OpenPullRequest, Cue::ToOpenPullRequest),
    (Step::Merge, Cue::ToMerge),
];

/// What a slash command that makes a step has in its name.
pub(crate) const STEP_WORDS: [&str; 3] = ["commit", "push", "merge"];

/// The steps that the words put forward.
pub(crate) fn named(words: &Document) -> Vec<Step> {
    STEPS.into_iter().filter(|&(_, cue)| words.has(cue)).map(|(step, _)| step).collect()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shipped {
    /// For each step, the position of the turn that last showed it made.
    latest: [Option<u32>; STEPS.len()],
    /// The calls that make a step unless they fail.
    pending: Vec<(String, Step)>,
}

impl Shipped {
    pub(crate) fn note(&mut self, turn: &Turn, position: u32) {
        let mut made = |step: Step| self.latest[step as usize] = Some(position);
        for event in &turn.events {
            match event {
                Event::Commit(_) => made(Step::Commit),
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

    /// How many of the steps have been made since the item opened. A pull request shows that there was a push, and so on.
    pub(crate) fn made_since(&self, item: &Item, steps: &[Step]) -> usize {
        let is_made = |step: Step| self.latest[step as usize] > Some(item.opened.position);
        let follows = |step: Step| match step {
            Step::Commit => is_made(Step::Push) || is_made(Step::OpenPullRequest),
            Step::Push => is_made(Step::OpenPullRequest),
            Step::OpenPullRequest | Step::Merge => false,
        };
        steps.iter().filter(|&&step| is_made(step) || follows(step)).count()
    }

    /// Whether the turn at this position showed a step made.
    pub(crate) fn is_news(&self, position: u32) -> bool {
        self.latest.contains(&Some(position))
    }

    pub(crate) fn committed_since(&self, item: &Item) -> bool {
        self.made_since(item, &[Step::Commit]) > 0
    }
}

fn made_by(script: &str) -> Vec<Step> {
    if !["git ", "gh ", "glab "].iter().any(|program| script.contains(program)) {
        return Vec::new();
    }
    let mut is_quoted = None;
    let ends_command = |c: char| {
        match is_quoted {
            Some(quote) if c == quote => is_quoted = None,
            None if c == '"' || c == '\'' => is_quoted = Some(c),
            _ => {}
        }
        is_quoted.is_none() && matches!(c, '&' | '|' | ';' | '\n' | '(')
    };
    script.split(ends_command).filter_map(made_by_command).collect()
}

fn made_by_command(command: &str) -> Option<Step> {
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
        ("git", ["commit", ..]) => Some(Step::Commit),
        ("git", ["push", ..]) => Some(Step::Push),
        // That only brings a branch up to date.
        ("git", ["merge", .., "main" | "master" | "origin/main" | "origin/master"]) => None,
        ("git", ["merge", ..]) | (_, ["pr" | "mr", "merge", ..]) => Some(Step::Merge),
        (_, ["pr" | "mr", "create", ..]) => Some(Step::OpenPullRequest),
        _ => None,
    }
}

/// The tools of GitHub's MCP server.
fn made_by_tool(name: &str) -> Option<Step> {
    let tools = [("create_pull_request", Step::OpenPullRequest), ("merge_pull_request", Step::Merge)];
    tools.into_iter().find(|(tool, _)| name.ends_with(tool)).map(|(_, step)| step)
}
