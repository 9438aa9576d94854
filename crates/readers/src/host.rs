//! What hosts record as structure: dialogs, plans, task lists, hand-offs and commits.

mod tasks;

use owed_ledger::{Act, Choice, Commit, Event, Intent, ItemId, ItemKind, Link, Question, Reason, Via};
use serde::{Deserialize, Serialize};

use self::tasks::Tasks;
use crate::context::Context;
use crate::remember;

const CALLS_MAX: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct HostEvents {
    /// The items that wait for a call's result, each with the call's id.
    waiting: Vec<(String, ItemId)>,
    tasks: Tasks,
}

impl HostEvents {
    pub(crate) fn read(&mut self, context: &mut Context) {
        for event in &context.turn.events {
            match event {
                Event::Dialog { call, questions } => self.ask(context, call, questions),
                Event::DialogClosed { call, answers } => self.answer(context, call, answers),
                Event::Plan { call, text } => self.propose(context, call, text),
                Event::PlanDecided { call, approved: true } => {
                    self.end(context, call, Intent::Approve, Reason::PlanApproved);
                }
                Event::PlanDecided { call, .. } => self.end(context, call, Intent::Disagree, Reason::PlanRejected),
                Event::TaskList(tasks) => self.tasks.replace(context, tasks),
                Event::Task(task) => self.tasks.update(context, task),
                Event::HandedOff { call, agent, brief } => self.hand_off(context, call, agent, brief),
                Event::HandedBack { call, .. } if context.turn.origin.is_prompt() => {
                    self.end(context, call, Intent::Release, Reason::SubagentStopped);
                }
                Event::HandedBack { call, failed: false } => {
                    self.end(context, call, Intent::Report, Reason::SubagentReported);
                }
                Event::HandedBack { call, .. } => self.end(context, call, Intent::Disagree, Reason::SubagentGaveUp),
                Event::Refused { call } => {
                    for item in self.take(call) {
                        context.supersede(item, 1.0, Reason::CallRefused);
                    }
                }
                Event::Commit(commit) => read_commit(context, commit),
                _ => {}
            }
        }
        if context.turn.events.iter().any(|event| matches!(event, Event::Task(_) | Event::TaskList(_))) {
            self.tasks.restate(context);
        }
    }

    fn wait(&mut self, context: &mut Context, call: &str, act: Act) {
        remember(&mut self.waiting, (call.to_owned(), context.push(act)), CALLS_MAX);
    }

    fn take(&mut self, call: &str) -> Vec<ItemId> {
        self.waiting.extract_if(.., |(waiting, _)| waiting == call).map(|(_, item)| item).collect()
    }

    fn end(&mut self, context: &mut Context, call: &str, intent: Intent, reason: Reason) {
        for item in self.take(call) {
            let act = context.keyed_act(intent, Via::Tool, &format!("{call} ended"), &context.turn.text);
            context.push(act.linked(Link::explicit(item, reason.clone())));
        }
    }

    fn ask(&mut self, context: &mut Context, call: &str, questions: &[Question]) {
        for question in questions {
            let act = context.keyed_act(Intent::Clarify, Via::Tool, call, &question.text);
            let (options, multi_select) = (question.options.clone(), question.multi_select);
            self.wait(context, call, Act { options, multi_select, ..act });
            context.reading.waits_on_person = true;
        }
    }

    /// A question that was skipped or timed out has no answer, and stays open. Some hosts bring its answer later.
    fn answer(&mut self, context: &mut Context, call: &str, answers: &[Option<String>]) {
        let asked: Vec<_> = self.waiting.iter().filter(|(waiting, _)| waiting == call).map(|&(_, item)| item).collect();
        if asked.iter().zip(answers).all(|(&item, answer)| answer.is_some() || context.ledger.unsettled(item).is_none())
        {
            self.take(call);
        }
        for (item, answer) in asked.into_iter().zip(answers) {
            let Some((item, answer)) = context.ledger.unsettled(item).zip(answer.as_deref()) else { continue };
            let link = Link::explicit(item.id, Reason::DialogAnswered).choosing(picked_keys(&item.options, answer));
            let act = context.keyed_act(Intent::Report, Via::Tool, &format!("{call} answered"), answer);
            context.push(act.linked(link));
        }
    }

    fn propose(&mut self, context: &mut Context, call: &str, plan: &str) {
        for earlier in context.open().filter(|item| item.kind == ItemKind::Propose && item.via == Via::Tool) {
            context.supersede(earlier.id, 1.0, Reason::NewerPlan);
        }
        let text = Some(plan.trim_start_matches(['#', ' ', '\n'])).filter(|text| !text.is_empty());
        let act = context.keyed_act(Intent::Propose, Via::Tool, call, text.unwrap_or("A plan waits for approval."));
        self.wait(context, call, act);
        context.reading.waits_on_person = true;
    }

    fn hand_off(&mut self, context: &mut Context, call: &str, agent: &str, brief: &str) {
        let act = context.keyed_act(Intent::Delegate, Via::Tool, call, brief);
        self.wait(context, call, Act { to: Some(agent.to_owned()), parent: context.delegation_held(), ..act });
    }
}

/// A dialog's answer joins the labels of the picked options with commas, and may leave out the end of a label.
fn picked_keys(options: &[Choice], answer: &str) -> Vec<String> {
    let is_label = |words: &str| options.iter().any(|option| option.text == words);
    let picks: Vec<&str> = if is_label(answer) { vec![answer] } else { answer.split(", ").collect() };
    let names =
        |pick: &str, label: &str| label == pick || !pick.is_empty() && !is_label(pick) && label.starts_with(pick);
    let picked = options.iter().filter(|option| picks.iter().any(|pick| names(pick, &option.text)));
    picked.map(|option| option.key.clone()).collect()
}

fn read_commit(context: &mut Context, commit: &Commit) {
    let text = format!("{} {}", commit.sha, commit.subject);
    let mut act = context.keyed_act(Intent::Commit, Via::Tool, &format!("commit {}", commit.sha), &text);
    // An offer's work is tracked by its agreement, and a proposal's by its own standing.
    let agreed = context.history.accepted.iter().flat_map(|&accepted| [accepted.agreement(), accepted]);
    let carried_out = agreed.filter(|&id| context.ledger.is_recent_standing(id));
    act.links.extend(carried_out.map(|id| Link::explicit(id, Reason::CommitFollowed)));
    context.push(act);
}
