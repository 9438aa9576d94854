//! Vetting, on a stored conversation and the working tree. A run is kept as its passes, and replayed from them.

mod hearing;
mod items;
mod model;
mod round;
mod status;
mod tree;
mod view;

use std::path::{Path, PathBuf};

use owed_ledger::{ActId, Conversation, ConversationId};
use owed_protocols::ground::Context;
pub use owed_protocols::vet::{Counts, Judgment, Line};
use owed_protocols::vet::{Pass, Run, Scene};
use owed_store::{Record, Stored};
use owed_transcripts::{edit_json, redact, redact_json};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::hearing::Heard;
pub use self::round::Round;
use self::tree::Tree;
pub use self::view::{ClaimView, RunState, RunView};
use crate::{App, Caller, Error, Result, Whereabouts, gate};

const CLAIM_SHAPE: &str = include_str!("vet/claim.json");

/// One pass of one run.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    run: ActId,
    /// The project that the action is in.
    folder: PathBuf,
    pass: Pass,
}

impl Record for Step {
    const KIND: &'static str = "vet";
}

/// A run as the store has it.
#[derive(Debug, Clone)]
struct Kept {
    id: ActId,
    conversation: ConversationId,
    folder: PathBuf,
    run: Run,
    steps: usize,
}

/// A run that is being carried on, or is about to begin.
pub struct Vetting<'a> {
    app: &'a App,
    conversation: Conversation,
    kept: Kept,
    tree: Tree<'a>,
    caller: Caller,
    /// When it was taken up here. Looking at an old trace starts nothing.
    was_open: bool,
}

/// Reads a judgment, with its secrets redacted as those of the turns that it quotes are.
pub fn judgment(mut given: Value) -> Result<Judgment> {
    redact_json(&mut given);
    edit_json(&mut given, |_, value| {
        if let Value::Object(fields) = value {
            fields.retain(|_, value| !value.is_null());
        }
    });
    serde_path_to_error::deserialize(given).map_err(|error| {
        let place = error.path().to_string();
        let shape =
            match ["claims", "revisions", "answers", "closing"].into_iter().find(|field| place.starts_with(field)) {
                Some("claims" | "revisions") => format!("a claim looks like {}", CLAIM_SHAPE.replace('\n', "")),
                Some("answers") => r#"an answer looks like {"claim": "A", "quote": "the person's words"}"#.to_owned(),
                _ => "the owed-vet skill describes the JSON".to_owned(),
            };
        let hint = format!("nothing was changed; {shape}");
        Error::refused(format!("the judgment is malformed at {error}"), hint)
    })
}

impl App {
    /// The run that a command in this place is about. With an action, a run that has ended gives way to a new one.
    pub fn vetting_here(&self, place: &Whereabouts, action: Option<&str>, caller: Caller) -> Result<Vetting<'_>> {
        let folder = place.folder.clone().unwrap_or_default();
        let current = self.current_conversation(place)?;
        let is_named = current.as_ref().is_some_and(|current| place.conversation.as_ref() == Some(&current.id));
        let mut nearby = if is_named { Vec::new() } else { self.runs_in(&folder)? };
        // An open run comes first. Another conversation's is no place for a new action, though.
        nearby.retain(|kept| {
            action.is_none_or(|action| kept.is_open() && (current.is_none() || kept.run.action() == action))
        });
        nearby.sort_by_key(Kept::is_open);
        let found = nearby.pop().map(|kept| self.store().head(&kept.conversation)).transpose()?.flatten();
        let own = || {
            let folder = Some(tree::project_of(&folder).to_string_lossy().into_owned());
            gate::own_conversation(&self.new_id("vet").to_string(), folder, &redact(action.unwrap_or_default()))
        };
        self.vetting(found.map(|head| head.conversation).or(current).unwrap_or_else(own), &folder, action, caller)
    }

    /// As [`Self::vetting_here`], for a known conversation. It has at most one open run.
    pub fn vetting(
        &self,
        conversation: Conversation,
        folder: &Path,
        action: Option<&str>,
        caller: Caller,
    ) -> Result<Vetting<'_>> {
        let latest = self.latest_run(&conversation.id)?;
        let kept = match (latest, action) {
            (Some(kept), _) if kept.is_open() || action.is_none() => kept,
            (_, Some(_)) => Kept::new(self.new_id("vet"), conversation.id.clone(), tree::project_of(folder).to_owned()),
            (_, None) => {
                return Err(Error::refused(
                    "nothing is being vetted here",
                    "name the action: owed vet \"deploy the API\"",
                ));
            }
        };
        let tree = Tree::new(&kept.folder, conversation.folder.as_deref());
        Ok(Vetting { app: self, conversation, was_open: kept.is_open(), kept, tree, caller })
    }

    /// A line for the agent's brief, so that it carries on after a restart or a compaction.
    pub(crate) fn vetting_brief(&self, conversation: &ConversationId) -> Result<String> {
        let open = self.latest_run(conversation)?.filter(Kept::is_open);
        let line = |kept: Kept| {
            let action = crate::quote::quote(kept.run.action());
            format!("- {action}: hold that action. The `vet` tool with no arguments, or `owed vet`, gives the round.")
        };
        Ok(open.map(line).unwrap_or_default())
    }

    fn latest_run(&self, conversation: &ConversationId) -> Result<Option<Kept>> {
        let steps = self.store().records(conversation)?;
        Ok(replay(steps).pop())
    }
}

impl<'a> Vetting<'a> {
    /// Lets a look-again command be run, if `confirm` says so. It is asked once for each command.
    #[must_use]
    pub fn running_commands(mut self, confirm: &'a dyn Fn(&str) -> bool) -> Self {
        self.tree.confirm = (self.caller == Caller::Person).then_some(confirm);
        self
    }

    /// Takes one pass. An empty judgment reads the person's plain replies and looks for new claims.
    pub fn judge(&mut self, judgment: &Judgment, judge: &str) -> Result<()> {
        if !self.kept.is_open() && *judgment == Judgment::default() {
            return Ok(());
        }
        let (mut context, mut judgment) = (self.app.context(&self.conversation)?, judgment.clone());
        // At the person's own terminal, naming another action is their change of target.
        if let Some(action) = judgment.action.as_ref().filter(|action| self.is_retargeted(action))
            && let Ok(typed) = self.app.typed(&context, &format!("owed vet {action}"), self.caller)
        {
            judgment.because = Some(typed.words().to_owned());
            context.push_typed(typed);
        }
        self.advance(&context, &judgment, judge)
    }

    pub fn page(&self) -> Vec<Line> {
        self.kept.run.page()
    }

    pub fn view(&self) -> RunView {
        RunView::of(&self.kept)
    }

    /// The goal to plan, if the run has just ended and the person sent it on to planning.
    pub fn goal_to_plan(&self) -> Option<&str> {
        let run = &self.kept.run;
        run.next().filter(|(target, _)| self.was_open && *target == "plan").map(|_| run.action())
    }

    fn is_retargeted(&self, action: &str) -> bool {
        self.kept.steps > 0 && self.kept.run.action() != action.trim()
    }

    fn scene<'s>(&'s self, context: &'s Context, judge: &'s str) -> Scene<'s> {
        Scene { context, world: &self.tree, now: self.app.said_now(), judge, direct: self.caller == Caller::Person }
    }

    fn advance(&mut self, context: &Context, judgment: &Judgment, judge: &str) -> Result<()> {
        self.store(self.next_pass(context, judgment, judge)?)
    }

    fn next_pass(&self, context: &Context, judgment: &Judgment, judge: &str) -> Result<Pass> {
        let refused = |refusal| Error::refused(format!("{refusal}"), "nothing was changed; mend that and try again");
        self.kept.run.pass(judgment, self.scene(context, judge)).map_err(refused)
    }

    fn store(&mut self, pass: Pass) -> Result<()> {
        if pass.is_empty() {
            return Ok(());
        }
        let mut next = self.kept.clone();
        next.take(&pass);
        let step = Step { run: next.id, folder: next.folder.clone(), pass };
        let edit = |book: &mut crate::book::Book<'_>| {
            self.check_unchanged()?;
            book.append(&step)?;
            items::changes(&self.kept, &next).map_or(Ok(()), |command| book.command(command))
        };
        self.app.write(std::slice::from_ref(&self.conversation), edit, |_| Ok(()))?;
        self.kept = next;
        Ok(())
    }

    /// What the person is answering may not be what another process has since made of the run.
    fn check_unchanged(&self) -> Result<()> {
        let is_unchanged = match self.app.latest_run(&self.conversation.id)? {
            Some(stored) if stored.id == self.kept.id => stored.steps == self.kept.steps,
            other => self.kept.steps == 0 && other.is_none_or(|other| !other.is_open()),
        };
        let moved = || Error::refused("the run has moved on elsewhere", "`owed vet` shows where it stands now");
        if is_unchanged { Ok(()) } else { Err(moved()) }
    }
}

impl Kept {
    fn new(id: ActId, conversation: ConversationId, folder: PathBuf) -> Self {
        Self { id, conversation, folder, run: Run::default(), steps: 0 }
    }

    fn take(&mut self, pass: &Pass) {
        self.run.apply(pass);
        self.steps += 1;
    }

    fn is_open(&self) -> bool {
        self.run.ending().is_none()
    }
}

/// The runs made here, in the order that they began. An imported one vets nothing.
fn replay(steps: Vec<Stored<Step>>) -> Vec<Kept> {
    let mut runs: Vec<Kept> = Vec::new();
    for Stored { conversation, record: Step { run, folder, pass }, .. } in
        steps.into_iter().filter(|step| step.is_local)
    {
        let index = runs.iter().rposition(|kept| kept.id == run).unwrap_or_else(|| {
            runs.push(Kept::new(run, conversation, folder));
            runs.len() - 1
        });
        runs[index].take(&pass);
    }
    runs
}
