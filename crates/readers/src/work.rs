//! Follows what an agent does, to see what it has carried out, mended, or gone ahead with.

mod held;
mod unanswered;

use owed_ledger::{Event, Intent, Item, ItemKind, Link, Origin, Side, Via, clip};
use serde::{Deserialize, Serialize};

use self::held::Touched;
use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords, Sentence};

const EVIDENCE_CHARS_MAX: usize = 200;

/// What a turn does to an item, how likely that is, and why.
type Verdict = (Intent, f32, &'static str);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    touched: Touched,
}

impl Work {
    pub(crate) fn read(&mut self, scene: &mut Scene, document: &Document) {
        let is_agent = matches!(scene.turn.origin, Origin::Assistant | Origin::Peer);
        if !is_agent && commit_subjects(scene).next().is_none() {
            return;
        }
        // The host's own records say when a task or a hand-off ends.
        let is_held = |scene: &Scene, item: &Item| is_agent && scene.holds(item) && item.via != Via::Tool;
        scene.open().filter(|item| is_held(scene, item)).for_each(|item| self.touched.note(scene, document, item));
        for item in scene.open() {
            let verdict = if scene.has_linked(item) {
                None
            } else if item.kind.is_ask() && item.holder.side == Side::Person {
                unanswered::judge(scene, document, item)
            } else if item.kind == ItemKind::ReportProblem {
                mended(scene, document, item)
            } else if is_held(scene, item) && scene.is_last_word() {
                held::judge(scene, document, item, &self.touched)
            } else {
                None
            };
            if let Some((intent, probability, reason)) = verdict {
                let (via, words) = match commit_subjects(scene).next() {
                    Some(subject) if !is_agent => (Via::Tool, subject),
                    _ => (
                        Via::Prose,
                        Some(document.text).filter(|text| !text.is_empty()).or(deeds(scene).next()).unwrap_or_default(),
                    ),
                };
                let act =
                    scene.keyed_act(intent, via, &format!("bears on {}", item.id), &clip(words, EVIDENCE_CHARS_MAX));
                scene.push(act.linked(Link::inferred(
                    item.id,
                    probability,
                    owed_ledger::Reason::Worded(reason.to_owned()),
                )));
            }
        }
    }
}

fn commit_subjects<'a>(scene: &Scene<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    scene.turn.events.iter().filter_map(|event| match event {
        Event::Commit(commit) => Some(commit.subject.as_str()),
        _ => None,
    })
}

/// The words in the turn's calls and commits.
fn deeds<'a>(scene: &Scene<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    scene.turn.events.iter().flat_map(|event| match event {
        Event::Call(call) => call.paths.iter().chain(&call.command).chain([&call.name]).map(String::as_str).collect(),
        Event::Commit(commit) => vec![&commit.subject, "commit"],
        Event::HandedOff { brief: text, .. } | Event::Plan { text, .. } => vec![text.as_str()],
        Event::TaskList(tasks) => tasks.iter().map(|task| task.text.as_str()).collect(),
        Event::Task(task) => vec![task.text.as_str()],
        _ => Vec::new(),
    })
}

fn mended(scene: &Scene, document: &Document, problem: &Item) -> Option<Verdict> {
    let is_about_it = |text: &str| Keywords::of(&problem.text).resemble(&Keywords::of(text));
    if commit_subjects(scene).any(is_about_it) {
        return Some((Intent::Commit, 0.7, "a commit names the same thing"));
    }
    let was_just_reported = problem.author.side == Side::Person && scene.history.age(problem) == 0;
    let mends = |sentence: &Sentence| {
        let fixes_it = || sentence.has(Cue::Mended) && (was_just_reported || is_about_it(document.text_of(sentence)));
        let passes_it = || sentence.has(Cue::AllPass) && Document::parse(&problem.text).has(Cue::Checks);
        !sentence.is_question && !sentence.has_any(&[Cue::Unresolved, Cue::NotDone]) && (fixes_it() || passes_it())
    };
    document.sentences.iter().any(mends).then_some((Intent::Fulfil, 0.7, "the agent said that it is fixed"))
}
