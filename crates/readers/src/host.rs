//! What hosts record as structure: dialogs, plans, task lists, hand-offs and commits.

mod tasks;

use owed_ledger::{Act, Commit, Event, Intent, ItemId, ItemKind, Link, Question, Reason, Via};
use serde::{Deserialize, Serialize};

use self::tasks::Tasks;
use crate::remember;
use crate::scene::Scene;

const CALLS_MAX: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Host {
    /// The items that wait for a call's result, each with the call's id.
    waiting: Vec<(String, ItemId)>,
    tasks: Tasks,
}

impl Host {
    pub(crate) fn read(&mut self, scene: &mut Scene) {
        for event in &scene.turn.events {
            match event {
                Event::Dialog { call, questions } => self.ask(scene, call, questions),
                Event::DialogClosed { call, answers } => self.answer(scene, call, answers),
                Event::Plan { call, text } => self.propose(scene, call, text),
                Event::PlanDecided { call, approved: true } => {
                    self.end(scene, call, Intent::Approve, Reason::PlanApproved);
                }
                Event::PlanDecided { call, .. } => self.end(scene, call, Intent::Disagree, Reason::PlanRejected),
                Event::TaskList(tasks) => self.tasks.replace(scene, tasks),
                Event::Task(task) => self.tasks.update(scene, task),
                Event::HandedOff { call, agent, brief } => self.hand_off(scene, call, agent, brief),
                Event::HandedBack { call, .. } if scene.turn.origin.is_prompt() => {
                    self.end(scene, call, Intent::Release, Reason::SubagentStopped);
                }
                Event::HandedBack { call, failed: false } => {
                    self.end(scene, call, Intent::Report, Reason::SubagentReported);
                }
                Event::HandedBack { call, .. } => self.end(scene, call, Intent::Disagree, Reason::SubagentGaveUp),
                Event::Refused { call } => {
                    self.take(call).into_iter().for_each(|item| scene.supersede(item, 1.0, Reason::CallRefused));
                }
                Event::Commit(commit) => read_commit(scene, commit),
                _ => {}
            }
        }
        if scene.turn.events.iter().any(|event| matches!(event, Event::Task(_) | Event::TaskList(_))) {
            self.tasks.restate(scene);
        }
    }

    fn wait(&mut self, scene: &mut Scene, call: &str, act: Act) {
        remember(&mut self.waiting, (call.to_owned(), scene.push(act)), CALLS_MAX);
    }

    fn take(&mut self, call: &str) -> Vec<ItemId> {
        self.waiting.extract_if(.., |(waiting, _)| waiting == call).map(|(_, item)| item).collect()
    }

    fn end(&mut self, scene: &mut Scene, call: &str, intent: Intent, reason: Reason) {
        for item in self.take(call) {
            let act = scene.keyed_act(intent, Via::Tool, &format!("{call} ended"), &scene.turn.text);
            scene.push(act.linked(Link::explicit(item, reason.clone())));
        }
    }

    fn ask(&mut self, scene: &mut Scene, call: &str, questions: &[Question]) {
        for question in questions {
            let act = scene.keyed_act(Intent::Clarify, Via::Tool, call, &question.text);
            self.wait(scene, call, Act { options: question.options.clone(), ..act });
            scene.reading.waits_on_person = true;
        }
    }

    /// A question that was skipped or timed out has no answer, and stays open. A host may bring its answer later.
    fn answer(&mut self, scene: &mut Scene, call: &str, answers: &[Option<String>]) {
        let asked: Vec<_> = self.waiting.iter().filter(|(waiting, _)| waiting == call).map(|&(_, item)| item).collect();
        if asked.iter().zip(answers).all(|(&item, answer)| answer.is_some() || scene.ledger.unsettled(item).is_none()) {
            self.take(call);
        }
        for (item, answer) in asked.into_iter().zip(answers) {
            let Some((item, answer)) = scene.ledger.unsettled(item).zip(answer.as_deref()) else { continue };
            let is_label = |words: &str| item.options.iter().any(|option| option.text == words);
            // Several picks are joined by commas, and a host may leave out the end of a label.
            let picks: Vec<&str> = if is_label(answer) { vec![answer] } else { answer.split(", ").collect() };
            let is_picked = |label: &str| {
                picks
                    .iter()
                    .any(|&pick| label == pick || !pick.is_empty() && !is_label(pick) && label.starts_with(pick))
            };
            let chosen = item.options.iter().filter(|option| is_picked(&option.text)).map(|option| option.key.clone());
            let link = Link::explicit(item.id, Reason::DialogAnswered).choosing(chosen.collect());
            let act = scene.keyed_act(Intent::Report, Via::Tool, &format!("{call} answered"), answer);
            scene.push(act.linked(link));
        }
    }

    fn propose(&mut self, scene: &mut Scene, call: &str, plan: &str) {
        for earlier in scene.open().filter(|item| item.kind == ItemKind::Propose && item.via == Via::Tool) {
            scene.supersede(earlier.id, 1.0, Reason::NewerPlan);
        }
        let text = Some(plan.trim_start_matches(['#', ' ', '\n'])).filter(|text| !text.is_empty());
        let act = scene.keyed_act(Intent::Propose, Via::Tool, call, text.unwrap_or("A plan waits for approval."));
        self.wait(scene, call, act);
        scene.reading.waits_on_person = true;
    }

    fn hand_off(&mut self, scene: &mut Scene, call: &str, agent: &str, brief: &str) {
        let act = scene.keyed_act(Intent::Delegate, Via::Tool, call, brief);
        self.wait(scene, call, Act { to: Some(agent.to_owned()), parent: scene.delegation_held(), ..act });
    }
}

fn read_commit(scene: &mut Scene, commit: &Commit) {
    let text = format!("{} {}", commit.sha, commit.subject);
    let mut act = scene.keyed_act(Intent::Commit, Via::Tool, &format!("commit {}", commit.sha), &text);
    // An offer's work is tracked by its agreement, and a proposal's by its own standing.
    let agreed = scene.history.accepted.iter().flat_map(|&accepted| [accepted.agreement(), accepted]);
    let carried_out = agreed.filter(|&id| scene.ledger.is_recent_standing(id));
    act.links.extend(carried_out.map(|id| Link::explicit(id, Reason::CommitFollowed)));
    scene.push(act);
}
