//! Joins each call to its result.

use owed_ledger::{Commit, Event, Origin, ToolCall, ToolEffect, ToolResult, Turn};
use serde::{Deserialize, Serialize};

use crate::{Check, Shipment};

const AWAITED_MAX: usize = 16;

/// A call that has ended, or something else that bears on a claim.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    /// That of the turn in which it ended.
    pub(crate) position: u32,
    pub(crate) kind: StepKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum StepKind {
    Call(Box<EndedCall>),
    /// The person spoke.
    Prompt,
    /// Another agent reported, whose calls are not in this conversation.
    Report,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct EndedCall {
    pub(crate) call: ToolCall,
    pub(crate) result: ToolResult,
    pub(crate) commits: Vec<Commit>,
    pub(crate) doer: Doer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doer {
    Agent,
    Subagent,
    /// One of git's hooks, during a commit or a push.
    Hook,
    Person,
}

/// The calls whose results are yet to come.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Steps {
    awaited: Vec<ToolCall>,
    /// A command that the person ran. The next turn has its output.
    typed: Option<String>,
}

impl Steps {
    /// The steps that end in this turn.
    pub(crate) fn follow(&mut self, turn: &Turn, position: u32) -> Vec<Step> {
        let mut kinds = Vec::new();
        if let Some(command) = self.typed.take() {
            let output = if turn.origin == Origin::External { turn.text.clone() } else { String::new() };
            let call = ToolCall { effect: ToolEffect::Runs, command: Some(command), ..ToolCall::default() };
            kinds.push(ended(call, ToolResult { output, ..ToolResult::default() }, turn, Doer::Person));
        }
        for event in &turn.events {
            match event {
                Event::Call(call) if may_matter(call) => self.expect(call.clone()),
                Event::Result(result) => kinds.extend(self.end(result, turn)),
                Event::BackgroundEnded { call } => kinds.extend(self.end_background(call, turn)),
                Event::Refused { call } => drop(self.take(call)),
                Event::Shell { command } => self.typed = Some(command.clone()),
                Event::HandedBack { .. } => kinds.push(StepKind::Report),
                _ => {}
            }
        }
        match turn.origin {
            Origin::Peer => kinds.push(StepKind::Report),
            Origin::Person | Origin::Unknown if self.typed.is_none() => kinds.push(StepKind::Prompt),
            _ => {}
        }
        kinds.into_iter().map(|kind| Step { position, kind }).collect()
    }

    fn expect(&mut self, call: ToolCall) {
        if self.awaited.len() == AWAITED_MAX {
            self.awaited.remove(0);
        }
        self.awaited.push(call);
    }

    fn take(&mut self, id: &str) -> Option<ToolCall> {
        Some(self.awaited.remove(self.awaited.iter().rposition(|call| call.call == id)?))
    }

    /// A command that is still running gives a step now, and another when it ends.
    fn end(&mut self, result: &ToolResult, turn: &Turn) -> Option<StepKind> {
        let call = self.take(&result.call)?;
        if result.is_running {
            self.expect(call.clone());
        }
        Some(ended(call, result.clone(), turn, Doer::Agent))
    }

    /// The news of the end is in the turn's text, or in the result of the call that asked after it.
    fn end_background(&mut self, id: &str, turn: &Turn) -> Option<StepKind> {
        let call = self.take(id)?;
        let polled = turn.events.iter().find_map(|event| match event {
            Event::Result(result) => Some(result.output.clone()),
            _ => None,
        });
        let stated = turn.text.rsplit_once("exit code ").map(|(_, rest)| rest.trim_end_matches([')', '.']));
        let exit_status = stated.and_then(|status| status.parse().ok());
        let result = ToolResult { exit_status, output: polled.unwrap_or_default(), ..ToolResult::default() };
        Some(ended(call, result, turn, Doer::Agent))
    }
}

fn may_matter(call: &ToolCall) -> bool {
    match call.effect {
        ToolEffect::Writes | ToolEffect::Runs => true,
        ToolEffect::Reads => false,
        ToolEffect::Other => Shipment::of_tool(&call.name).is_some() || Check::of_tool(&call.name).is_some(),
    }
}

fn ended(call: ToolCall, result: ToolResult, turn: &Turn, doer: Doer) -> StepKind {
    let commits = turn.events.iter().filter_map(|event| match event {
        Event::Commit(commit) => Some(commit.clone()),
        _ => None,
    });
    StepKind::Call(Box::new(EndedCall { call, result, commits: commits.collect(), doer }))
}
