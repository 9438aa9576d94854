//! One-line digests of what a host recorded as structure. A call's output is never among them.

use std::collections::BTreeSet;

use itertools::Itertools;
use owed_ledger::{Event, ToolCall, ToolEffect, Turn, clip, count, one_line};

const DEED_CHARS_MAX: usize = 120;
const COMMAND_CHARS_MAX: usize = 70;
/// The commands that offers are most often about.
const TELLING: [&str; 9] = [
    "git commit",
    "git push",
    "git merge",
    "git rebase",
    "git tag",
    "gh pr ",
    "gh issue ",
    "gh release ",
    "npm publish",
];

/// What the turn did other than speak and call tools.
pub(super) fn of_turn(turn: &Turn) -> String {
    let deed = |event: &Event| {
        Some(match event {
            Event::Command { name } => format!("/{}", name.trim_start_matches('/')),
            Event::Shell { command } => format!("! {command}"),
            Event::Dialog { questions, .. } => {
                format!("dialog: {}", questions.iter().map(|it| &it.text).join(" "))
            }
            Event::DialogClosed { answers, .. } => {
                format!("in the dialog: {}", answers.iter().map(|it| it.as_deref().unwrap_or("no answer")).join("; "))
            }
            Event::Plan { text, .. } => format!("dialog, to approve a plan: {text}"),
            Event::PlanDecided { approved: true, .. } => "approved the plan".to_owned(),
            Event::PlanDecided { .. } => "rejected the plan".to_owned(),
            Event::Refused { .. } => "refused a call".to_owned(),
            Event::Queued => "typed while the agent worked".to_owned(),
            Event::Interrupted => "interrupted the agent".to_owned(),
            Event::BackgroundEnded { .. } => "background work ended".to_owned(),
            _ => return None,
        })
    };
    let deeds = turn.events.iter().filter_map(deed).map(|deed| format!("[{}]", clip(&one_line(&deed), DEED_CHARS_MAX)));
    deeds.take(8).join(" ")
}

/// The calls between two lines of dialogue.
#[derive(Default)]
pub(super) struct Calls<'a> {
    /// The position of the last turn that had a call or its result.
    pub(super) position: Option<usize>,
    calls: Vec<&'a ToolCall>,
    failed: BTreeSet<&'a str>,
    /// Commits and hand-offs.
    others: Vec<String>,
}

impl<'a> Calls<'a> {
    pub(super) fn add(&mut self, turn: &'a Turn, position: usize) {
        for event in &turn.events {
            match event {
                Event::Call(call) => self.calls.push(call),
                Event::Result(result) if result.failed && self.position.is_some() => {
                    self.failed.insert(&result.call);
                }
                Event::Commit(commit) => self.others.push(format!("committed {}", short(&commit.subject))),
                Event::HandedOff { brief, .. } => self.others.push(format!("told a subagent {}", short(brief))),
                Event::HandedBack { .. } => self.others.push("a subagent ended".to_owned()),
                _ => continue,
            }
            self.position = Some(position);
        }
    }

    /// Names at most `count_max` of the latest files, of the telling commands, and of the rest.
    pub(super) fn digest(self, count_max: usize) -> String {
        let written = self.calls.iter().filter(|call| call.effect == ToolEffect::Writes).flat_map(|call| &call.paths);
        let files: BTreeSet<&str> = written.filter_map(|path| path.rsplit(['/', '\\']).next()).collect();
        let names: Vec<_> = files.iter().take(count_max).map(|name| short(name)).collect();
        let more = if files.len() > count_max { ", …" } else { "" };
        let mut parts: Vec<_> =
            (!files.is_empty()).then(|| format!("edited {}{more}", names.join(", "))).into_iter().collect();

        let runs = self.calls.iter().filter(|call| call.effect == ToolEffect::Runs);
        let commands: Vec<_> = runs.filter_map(|&call| Some((call, call.command.as_deref()?))).collect();
        let mut ran = Vec::new();
        for (age, (call, command)) in commands.into_iter().rev().enumerate() {
            let telling = TELLING.iter().filter_map(|sign| command.find(sign)).sorted();
            let shown: Vec<_> = telling.map(|start| short(&command[start..])).collect();
            if ran.len() < count_max && (!shown.is_empty() || age < count_max / 4) {
                let failed = if self.failed.contains(call.call.as_str()) { " (failed)" } else { "" };
                let background = if call.background { " (in the background)" } else { "" };
                let shown = if shown.is_empty() { short(command) } else { shown.join(" & ") };
                ran.push(format!("ran {shown}{background}{failed}"));
            }
        }
        parts.extend(ran.into_iter().rev());
        parts.extend_from_slice(&self.others[self.others.len().saturating_sub(count_max)..]);
        if parts.is_empty() { count(self.calls.len(), "call") } else { parts.join("; ") }
    }
}

fn short(text: &str) -> String {
    clip(&one_line(text.trim_start().lines().next().unwrap_or_default()), COMMAND_CHARS_MAX)
}
