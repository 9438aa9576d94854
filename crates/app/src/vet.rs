//! Vetting, on a stored conversation and the working tree. A run is kept as its passes, and replayed from them.

mod hearing;
mod items;
mod model;
mod refusal;
mod round;
mod status;
mod tree;
mod view;

use std::path::{Path, PathBuf};

use owed_engine::{Book, Engine, Result, protocol_conversation};
use owed_ledger::{ActId, Conversation, ConversationId};
use owed_protocols::ground::Context;
pub use owed_protocols::vet::{Counts, Judgment, Line};
use owed_protocols::vet::{Pass, PassInputs, Run};
use owed_store::{Record, Stored};
use owed_transcripts::{edit_json, redact, redact_json};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::hearing::Heard;
use self::items::item_changes;
use self::refusal::VetRefusal;
pub use self::round::{Replied, Round, all_runs, reply_to_round, round_of};
pub use self::status::latest_matching;
use self::status::runs_in;
use self::tree::{WorkingTree, project_of};
pub use self::view::{ClaimView, RunState, RunView};
use crate::current::{self, Whereabouts};
use crate::environment::Caller;
use crate::gate;
use crate::quote::quote;

const CLAIM_SHAPE: &str = include_str!("vet/claim.json");

/// One pass of one run.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct VetPass {
    run: ActId,
    /// The project that the action is in.
    folder: PathBuf,
    pass: Pass,
}

impl Record for VetPass {
    const KIND: &'static str = "vet";
}

/// A run as the store has it.
#[derive(Debug, Clone)]
struct StoredRun {
    id: ActId,
    conversation: ConversationId,
    folder: PathBuf,
    run: Run,
    steps: usize,
}

/// A run that is being carried on, or is about to begin.
pub struct Vetting<'a> {
    engine: &'a Engine,
    conversation: Conversation,
    stored: StoredRun,
    tree: WorkingTree<'a>,
    caller: Caller,
    /// The run was open when it was loaded. Without this, looking at an old trace would start the next protocol.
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
        let shape = if place.starts_with("claims") || place.starts_with("revisions") {
            format!("a claim looks like {}", CLAIM_SHAPE.replace('\n', ""))
        } else if place.starts_with("answers") {
            r#"an answer looks like {"claim": "A", "quote": "the person's words"}"#.to_owned()
        } else {
            "the owed-vet skill describes the JSON".to_owned()
        };
        VetRefusal::Malformed { error: error.to_string(), shape }.into()
    })
}

/// The run that a command in this place is about. With an action, a run that has ended gives way to a new one.
pub fn vetting_here<'a>(
    engine: &'a Engine,
    place: &Whereabouts,
    action: Option<&str>,
    caller: Caller,
) -> Result<Vetting<'a>> {
    let folder = place.folder.clone().unwrap_or_default();
    let current = current::current_conversation(engine, place)?;
    let is_named = current.as_ref().is_some_and(|current| place.conversation.as_ref() == Some(&current.id));
    let mut nearby = if is_named { Vec::new() } else { runs_in(engine, &folder)? };
    // An open run comes first. Another conversation's is no place for a new action, though.
    nearby.retain(|stored| {
        action.is_none_or(|action| stored.is_open() && (current.is_none() || stored.run.action() == action))
    });
    nearby.sort_by_key(StoredRun::is_open);
    let found = nearby.pop().map(|stored| engine.store().head(&stored.conversation)).transpose()?.flatten();
    let own = || {
        let folder = Some(project_of(&folder).to_string_lossy().into_owned());
        protocol_conversation(&engine.new_id("vet").to_string(), folder, &redact(action.unwrap_or_default()))
    };
    vetting(engine, found.map(|head| head.conversation).or(current).unwrap_or_else(own), &folder, action, caller)
}

/// As [`vetting_here`], for a known conversation. It has at most one open run.
pub fn vetting<'a>(
    engine: &'a Engine,
    conversation: Conversation,
    folder: &Path,
    action: Option<&str>,
    caller: Caller,
) -> Result<Vetting<'a>> {
    let latest = latest_run(engine, &conversation.id)?;
    let stored = match (latest, action) {
        (Some(stored), _) if stored.is_open() || action.is_none() => stored,
        (_, Some(_)) => StoredRun::new(engine.new_id("vet"), conversation.id.clone(), project_of(folder).to_owned()),
        (_, None) => return Err(VetRefusal::NothingHere.into()),
    };
    let tree = WorkingTree::new(&stored.folder, conversation.folder.as_deref()).beside(engine, &conversation)?;
    Ok(Vetting { engine, conversation, was_open: stored.is_open(), stored, tree, caller })
}

/// A line for the agent's brief, so that it carries on after a restart or a compaction.
pub(crate) fn vetting_brief(engine: &Engine, conversation: &ConversationId) -> Result<String> {
    let open = latest_run(engine, conversation)?.filter(StoredRun::is_open);
    let line = |stored: StoredRun| {
        let action = quote(stored.run.action());
        format!("- {action}: hold that action. The `vet` tool with no arguments, or `owed vet`, gives the round.")
    };
    Ok(open.map(line).unwrap_or_default())
}

fn latest_run(engine: &Engine, conversation: &ConversationId) -> Result<Option<StoredRun>> {
    Ok(replay(engine.store().records(conversation)?).pop())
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
        if !self.stored.is_open() && *judgment == Judgment::default() {
            return Ok(());
        }
        let (mut context, mut judgment) = (gate::context(self.engine, &self.conversation)?, judgment.clone());
        // At the person's own terminal, naming another action is their change of target.
        if let Some(action) = judgment.action.as_ref().filter(|action| self.is_retargeted(action))
            && let Ok(typed) = gate::typed(self.engine, &context, &format!("owed vet {action}"), self.caller)
        {
            judgment.because = Some(typed.words().to_owned());
            context.push_typed(typed);
        }
        self.save(self.next_pass(&context, &judgment, judge)?)
    }

    pub fn page(&self) -> Vec<Line> {
        self.stored.run.page()
    }

    pub fn view(&self) -> RunView {
        RunView::of(&self.stored)
    }

    /// The goal to plan, if the run has just ended and the person sent it on to planning.
    pub fn goal_to_plan(&self) -> Option<&str> {
        let run = &self.stored.run;
        run.next().filter(|(target, _)| self.was_open && *target == "plan").map(|_| run.action())
    }

    fn is_retargeted(&self, action: &str) -> bool {
        self.stored.steps > 0 && self.stored.run.action() != action.trim()
    }

    fn pass_inputs<'s>(&'s self, context: &'s Context, judge: &'s str) -> PassInputs<'s> {
        let direct = self.caller == Caller::Person;
        PassInputs { context, world: &self.tree, now: self.engine.said_now(), judge, direct }
    }

    fn next_pass(&self, context: &Context, judgment: &Judgment, judge: &str) -> Result<Pass> {
        let pass = self.stored.run.pass(judgment, self.pass_inputs(context, judge));
        Ok(pass.map_err(|cause| VetRefusal::Unsound { cause })?)
    }

    fn save(&mut self, pass: Pass) -> Result<()> {
        if pass.is_empty() {
            return Ok(());
        }
        let mut next = self.stored.clone();
        next.take(&pass);
        let step = VetPass { run: next.id, folder: next.folder.clone(), pass };
        let edit = |book: &mut Book<'_>| {
            self.check_unchanged()?;
            book.append(&step)?;
            item_changes(&self.stored, &next).map_or(Ok(()), |command| book.command(command))
        };
        self.engine.write_one(&self.conversation, edit)?;
        self.stored = next;
        Ok(())
    }

    /// Refuses if another process has changed the run, since the person then answered a round that no longer stands.
    fn check_unchanged(&self) -> Result<()> {
        let is_unchanged = match latest_run(self.engine, &self.conversation.id)? {
            Some(latest) if latest.id == self.stored.id => latest.steps == self.stored.steps,
            other => self.stored.steps == 0 && other.is_none_or(|other| !other.is_open()),
        };

        if is_unchanged { Ok(()) } else { Err(VetRefusal::MovedOn.into()) }
    }
}

impl StoredRun {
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
fn replay(steps: Vec<Stored<VetPass>>) -> Vec<StoredRun> {
    let mut runs: Vec<StoredRun> = Vec::new();
    for Stored { conversation, record, .. } in steps.into_iter().filter(|step| step.is_local) {
        let VetPass { run, folder, pass } = record;
        let index = runs.iter().rposition(|stored| stored.id == run).unwrap_or_else(|| {
            runs.push(StoredRun::new(run, conversation, folder));
            runs.len() - 1
        });
        runs[index].take(&pass);
    }
    runs
}
