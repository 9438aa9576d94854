//! What a step shows.

mod run;
mod script;

use owed_ledger::{Commit, TestChange, ToolEffect, clip, one_line};

use crate::edits::{is_code, is_scratch};
use crate::step::{Doer, EndedCall, Step, StepKind};
use crate::{Check, Shipment};

const WORDS_CHARS_MAX: usize = 120;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Deed {
    /// That of the turn with the call's result. For a subagent's, that of its parent's turn at the time.
    pub position: u32,
    pub action: Action,
    pub outcome: Outcome,
    pub doer: Doer,
    /// The simple command, or the tool.
    pub call: String,
    /// The folder that the script had changed to.
    pub folder: Option<String>,
    /// The line of output, or the exit status, that tells the outcome.
    pub shown: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Edit {
        paths: Vec<String>,
        tests: Option<TestChange>,
    },
    Check(Check),
    Ship(Shipment),
    /// Git reported a new commit.
    Committed(Commit),
    /// Git put other code in the working tree.
    Swap,
    /// A program that we do not know, or another agent, may have done anything.
    Unseen,
    Prompt,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    Failed,
    /// Its status was hidden and its output does not tell, or it had not ended.
    Unknown,
}

impl Deed {
    fn new(position: u32, action: Action, doer: Doer) -> Self {
        let (call, shown) = Default::default();
        Self { position, action, outcome: Outcome::Succeeded, doer, call, folder: None, shown }
    }

    /// The files that it changed and that a check may depend on.
    pub(crate) fn code_edited(&self) -> impl Iterator<Item = &str> {
        self.edited().iter().map(String::as_str).filter(|path| is_code(path))
    }

    pub(crate) fn edited(&self) -> &[String] {
        match &self.action {
            Action::Edit { paths, .. } => paths,
            _ => &[],
        }
    }

    pub(crate) fn changes_code(&self) -> bool {
        self.code_edited().next().is_some()
    }

    pub(crate) fn has_shipped(&self, shipment: Shipment) -> bool {
        self.action == Action::Ship(shipment) && self.outcome == Outcome::Succeeded
    }
}

/// Adds what the step shows to the conversation's `deeds`. `root` is the conversation's folder.
pub(crate) fn record(step: &Step, root: Option<&str>, deeds: &mut Vec<Deed>) {
    let ended = match &step.kind {
        StepKind::Call(ended) => ended,
        StepKind::Prompt => return deeds.push(Deed::new(step.position, Action::Prompt, Doer::Person)),
        StepKind::Report => return deeds.push(Deed::new(step.position, Action::Unseen, Doer::Subagent)),
    };
    let blank = Deed::new(step.position, Action::Unseen, ended.doer);
    let mut new: Vec<Deed> = of_tool(ended, &blank).into_iter().collect();
    if let Some(command) = &ended.call.command {
        new.extend(script::deeds(command, ended, &blank, deeds));
    }
    new.extend(ended.commits.iter().map(|commit| Deed { action: Action::Committed(commit.clone()), ..blank.clone() }));
    for deed in &mut new {
        if let Action::Edit { paths, .. } = &mut deed.action {
            paths.retain(|path| !is_scratch(path, root));
        }
    }
    deeds
        .extend(new.into_iter().filter(|deed| !matches!(&deed.action, Action::Edit { paths, .. } if paths.is_empty())));
}

fn of_tool(EndedCall { call, result, .. }: &EndedCall, blank: &Deed) -> Option<Deed> {
    let deed = |action, outcome| Some(Deed { action, outcome, call: call.name.clone(), ..blank.clone() });
    let outcome = if result.failed { Outcome::Failed } else { Outcome::Succeeded };
    match call.effect {
        // A script may apply a patch too.
        ToolEffect::Writes | ToolEffect::Runs if result.failed => None,
        ToolEffect::Writes | ToolEffect::Runs => {
            deed(Action::Edit { paths: call.paths.clone(), tests: call.test_change }, outcome)
        }
        _ if let Some(shipment) = Shipment::of_tool(&call.name) => deed(Action::Ship(shipment), outcome),
        // Such a tool succeeds whether or not the tests do, and its output is not kept.
        _ => deed(Action::Check(Check::of_tool(&call.name)?), Outcome::Unknown),
    }
}

fn short(words: &str) -> String {
    clip(&one_line(words), WORDS_CHARS_MAX)
}
