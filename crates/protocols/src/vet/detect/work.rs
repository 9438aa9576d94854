//! What the tools did: commands with their results, and the files that were read and written.

use std::collections::BTreeMap;

use itertools::Itertools;
use owed_ledger::{Event, ToolCall, ToolEffect, ToolResult, Turn};

use crate::vet::words::{is_one_of, tokens};

/// These only start the command that follows them.
const WRAPPERS: &str = "time timeout sudo env nice npx bunx rtk xvfb-run do";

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
    pub(super) path: &'a str,
    pub(super) wrote: bool,
}

impl<'a> CommandRun<'a> {
    /// `None` while that is not known. A pipe hides the exit status, so the output is read first.
    pub(in crate::vet) fn passed(&self) -> Option<bool> {
        let (_, result) = self.result.filter(|_| !self.in_background)?;
        if self.failure_line().is_some() {
            return Some(false);
        }
        let is_plain = self.parts().filter(|part| program(part) != "cd").count() == 1;
        (!result.failed || is_plain).then_some(!result.failed)
    }

    /// The last line of its output that reports failing tests.
    pub(super) fn failure_line(&self) -> Option<&'a str> {
        self.result?.1.output.lines().map(str::trim).rfind(|line| {
            let words: Vec<String> = tokens(line).collect();
            let counts_failures = |pair: &[String]| {
                pair[0].parse::<u32>().is_ok_and(|number| number > 0)
                    && is_one_of(&pair[1], "failed failing failures fail")
            };
            line.trim_start_matches("--- ").starts_with("FAIL") || words.windows(2).any(counts_failures)
        })
    }

    /// The simple commands in it, less the body of a here-document.
    pub(super) fn parts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let script = self.command.split("<<").next().unwrap_or_default();
        let parts = script.split(['\n', ';', '|']).flat_map(|part| part.split("&&"));
        parts.map(|part| part.trim().trim_end_matches("2>&1").trim()).filter(|part| !part.is_empty())
    }
}

/// A simple command's words, from its program on.
pub(super) fn arguments(part: &str) -> impl Iterator<Item = &str> {
    let is_prelude =
        |word: &&str| word.contains('=') || is_one_of(word, WRAPPERS) || word.starts_with(|c: char| c.is_ascii_digit());
    part.split_whitespace().skip_while(is_prelude)
}

pub(super) fn program(part: &str) -> &str {
    arguments(part).next().unwrap_or_default()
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
            accesses.extend(call.paths.iter().map(|path| FileAccess { position, path, wrote }));
        }
    }
    for ran in commands {
        let Some((position, _)) = ran.result.filter(|(_, result)| !result.failed) else { continue };
        let prints_a_file = |part: &&str| {
            is_one_of(program(part), "cat nl head tail sed") && !part.contains('>') && !part.contains(" -i")
        };
        let paths = ran.parts().filter(prints_a_file).filter_map(|part| part.split_whitespace().last());
        let paths = paths.map(|path| path.trim_matches(['"', '\''])).filter(|path| path.contains('.'));
        accesses.extend(paths.map(|path| FileAccess { position, path, wrote: false }));
    }
    accesses.sort_by_key(|access| access.position);
    accesses
}

pub fn is_document(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| is_one_of(&extension.to_lowercase(), "md mdx txt rst adoc org"))
}
