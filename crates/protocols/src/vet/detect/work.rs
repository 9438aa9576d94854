//! What the tools did: commands with their results, and the files that were read and written.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use owed_evidence::output::tells_of_failure;
use owed_evidence::shell::{self, Command};
use owed_ledger::{Event, ToolCall, ToolEffect, ToolResult, Turn};

use crate::vet::words::is_one_of;

pub(in crate::vet) struct CommandRun<'a> {
    pub(in crate::vet) position: usize,
    pub(in crate::vet) command: &'a str,
    /// The result, and the position of the turn that has it.
    pub(super) result: Option<(usize, &'a ToolResult)>,
    in_background: bool,
}

pub(super) struct FileAccess<'a> {
    /// The position of the call's result, by which time the file had been read or written.
    pub(super) position: usize,
    pub(super) path: Cow<'a, str>,
    pub(super) wrote: bool,
}

impl CommandRun<'_> {
    /// `None` while that is not known. A pipe hides the exit status, so the output is read first.
    pub(in crate::vet) fn passed(&self) -> Option<bool> {
        let (_, result) = self.result.filter(|_| !self.in_background)?;
        Some(!result.failed && !tells_of_failure(&result.output))
    }
}

/// Every event, with the position of its turn.
fn events(turns: &[Turn]) -> impl Iterator<Item = (usize, &Event)> {
    turns.iter().enumerate().flat_map(|(at, turn)| turn.events.iter().map(move |event| (at, event)))
}

fn calls(turns: &[Turn]) -> impl Iterator<Item = (usize, &ToolCall, Option<(usize, &ToolResult)>)> {
    let results: BTreeMap<&str, _> = events(turns)
        .filter_map(|(at, event)| match event {
            Event::Result(result) => Some((result.call.as_str(), (at, result))),
            _ => None,
        })
        .collect();
    events(turns).filter_map(move |(at, event)| match event {
        Event::Call(call) => Some((at, call, results.get(call.call.as_str()).copied())),
        _ => None,
    })
}

/// The agent's commands and the person's, in order.
pub(in crate::vet) fn commands(turns: &[Turn]) -> Vec<CommandRun<'_>> {
    let agents = calls(turns).filter_map(|(position, call, result)| {
        Some(CommandRun { position, command: call.command.as_deref()?, result, in_background: call.background })
    });
    let persons = events(turns).filter_map(|(position, event)| match event {
        Event::Shell { command } => Some(CommandRun { position, command, result: None, in_background: false }),
        _ => None,
    });
    agents.chain(persons).sorted_by_key(|ran| ran.position).collect()
}

pub(super) fn accesses<'a>(turns: &'a [Turn], commands: &[CommandRun<'a>]) -> Vec<FileAccess<'a>> {
    let mut accesses = Vec::new();
    for (_, call, result) in calls(turns) {
        let Some((position, _)) = result.filter(|(_, result)| !result.failed) else { continue };
        let is_search = is_one_of(&call.name.to_lowercase(), "grep glob ls grep_files list_dir");
        if matches!(call.effect, ToolEffect::Reads | ToolEffect::Writes) && !is_search {
            let wrote = call.effect == ToolEffect::Writes;
            accesses.extend(call.paths.iter().map(|path| FileAccess { position, path: path.into(), wrote }));
        }
    }
    for ran in commands {
        let Some((position, _)) = ran.result.filter(|(_, result)| !result.failed) else { continue };
        let prints_a_file = |it: &Command| {
            is_one_of(&it.program, "cat nl head tail sed")
                && it.written.is_empty()
                && !it.args.iter().any(|arg| arg.starts_with("-i"))
        };
        let paths = shell::commands(ran.command).into_iter().filter(prints_a_file).filter_map(|mut it| it.args.pop());
        accesses.extend(paths.filter(|path| path.contains('.')).map(|path| FileAccess {
            position,
            path: path.into(),
            wrote: false,
        }));
    }
    accesses.sort_by_key(|access| access.position);
    accesses
}
