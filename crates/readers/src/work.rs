//! Follows what an agent does, to see what it has carried out, mended, or gone ahead with.

use owed_ledger::{Event, Intent, Item, ItemId, ItemKind, Link, Origin, Side, Via, Weight, clip};
use serde::{Deserialize, Serialize};

use crate::cues::Cue;
use crate::history::is_write;
use crate::scene::Scene;
use crate::text::{Document, Keywords, Sentence};
use crate::{answer, remember};

const TOUCHED_MAX: usize = 64;
/// A message with more requests than this is a specification.
const ERRANDS_MAX: usize = 5;
/// A reply this long can itself be the work: a draft, a list, an explanation.
const DELIVERY_BYTES_MIN: usize = 300;
const EVIDENCE_CHARS_MAX: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    /// Items that the agent's words or calls have mentioned since they opened.
    touched: Vec<ItemId>,
}

impl Work {
    pub(crate) fn read(&mut self, scene: &mut Scene, document: &Document) {
        let commits = scene.turn.events.iter().any(|event| matches!(event, Event::Commit(_)));
        if !matches!(scene.turn.origin, Origin::Assistant | Origin::Peer) && !commits {
            return;
        }
        let is_speaker = scene.side() == Side::Agent && scene.turn.origin != Origin::External;
        let is_held = |scene: &Scene, item: &Item| is_speaker && scene.holds(item) && item.via != Via::Tool;
        scene.open().filter(|item| is_held(scene, item)).for_each(|item| self.touch(scene, item));
        for item in scene.open() {
            if scene.has_linked(item) {
                continue;
            }
            let verdict = if item.kind.is_ask() && item.holder.side == Side::Person {
                went_ahead(scene, document, item).or_else(|| overtaken(scene, document, item))
            } else if item.kind == ItemKind::ReportProblem {
                mended(scene, document, item)
            } else if is_held(scene, item) {
                self.settled(scene, document, item)
            } else {
                None
            };
            if let Some((intent, probability, reason)) = verdict {
                let via = if is_speaker { Via::Prose } else { Via::Tool };
                let text = clip(&scene.turn.text, EVIDENCE_CHARS_MAX);
                let act = scene.keyed_act(intent, via, &format!("bears on {}", item.id), &text);
                scene.push(act.linked(Link::inferred(item.id, probability, reason)));
            }
        }
    }

    fn touch(&mut self, scene: &Scene, item: &Item) {
        if item.kind.is_ask() || self.touched.contains(&item.id) {
            return;
        }
        let about = Keywords::of(&item.text);
        if about.len() < 2 || about.occur_in(&scene.turn.text) || deeds(scene).any(|deed| about.occur_in(deed)) {
            remember(&mut self.touched, item.id, TOUCHED_MAX);
        }
    }

    /// Whether it is one of a few requests in one message, and the agent has taken up another of them.
    fn is_one_of_several(&self, scene: &Scene, item: &Item) -> bool {
        let together = scene.open().filter(|other| other.opened.position == item.opened.position);
        let is_taken_up = |other: &Item| other.kind == ItemKind::Delegate && self.touched.contains(&other.id);
        together.clone().count() <= ERRANDS_MAX && together.into_iter().any(is_taken_up)
    }

    /// What the agent's last word does to an item that it holds.
    fn settled(&self, scene: &Scene, document: &Document, item: &Item) -> Option<Verdict> {
        if !scene.is_last_word() {
            return None;
        }
        let has_worked = scene.history.worked_since(item) || scene.turn.events.iter().any(is_write);
        let puts_off = scene.reading.acts.iter().any(|act| act.intent == Intent::Promise);
        let says_done = document.has(Cue::Done);
        let delivers = has_worked || says_done || (document.text.len() >= DELIVERY_BYTES_MIN && !puts_off);
        let is_touched = self.touched.contains(&item.id);
        let is_excepted = || {
            let about = Keywords::of(&item.text);
            let excepts = |sentence: &&Sentence| {
                sentence.has(Cue::NotDone) || (sentence.has(Cue::Promise) && !sentence.has(Cue::Hedge))
            };
            document
                .sentences
                .iter()
                .filter(excepts)
                .any(|sentence| about.resemble(&Keywords::of(document.text_of(sentence))))
        };
        let stance = || answer::opening_stance(document);
        match item.kind {
            ItemKind::Clarify | ItemKind::AskAction => {
                Some((stance().unwrap_or(Intent::Explain), 0.8, "the agent replied to it"))
            }
            ItemKind::Offer | ItemKind::Propose if item.weight == Weight::Needed => {
                Some((stance()?, 0.8, "the agent replied to it"))
            }
            ItemKind::Delegate if stance() == Some(Intent::Disagree) && !has_worked => {
                Some((Intent::Disagree, 0.7, "the agent said no"))
            }
            ItemKind::Delegate
                if item.weight == Weight::Minor && !is_touched && has_worked && self.is_one_of_several(scene, item) =>
            {
                Some((
                    Intent::Prioritize,
                    0.6,
                    "the agent dealt with the rest of your message and never mentioned this",
                ))
            }
            ItemKind::Delegate
                if delivers
                    && (is_touched || item.weight == Weight::Minor || (says_done && item.addressed))
                    && !is_excepted() =>
            {
                Some((Intent::Report, 0.75, "the agent worked on it and reported back"))
            }
            ItemKind::Agreement if delivers && is_touched && !is_excepted() => {
                Some((Intent::Fulfil, 0.8, "the agent worked on it and reported back"))
            }
            ItemKind::Promise if delivers && is_touched && !is_excepted() => {
                Some((Intent::Fulfil, 0.7, "the agent came back to it and reported"))
            }
            _ => None,
        }
    }
}

/// An intent, how likely it is, and why.
type Verdict = (Intent, f32, &'static str);

/// The words in the turn's calls and commits.
fn deeds<'a>(scene: &Scene<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    scene.turn.events.iter().flat_map(|event| match event {
        Event::Call(call) => call.paths.iter().chain(&call.command).chain([&call.name]).map(String::as_str).collect(),
        Event::Commit(commit) => vec!["commit", &commit.subject],
        Event::HandedOff { brief: text, .. } | Event::Plan { text, .. } => vec![text.as_str()],
        Event::TaskList(tasks) => tasks.iter().map(|task| task.text.as_str()).collect(),
        Event::Task(task) => vec![task.text.as_str()],
        _ => Vec::new(),
    })
}

/// The agent answered its own ask, or did the work, before the person had said anything.
fn went_ahead(scene: &Scene, document: &Document, item: &Item) -> Option<Verdict> {
    if item.went_ahead || item.weight == Weight::Minor || scene.history.heard_since(item) {
        return None;
    }
    let opening = &document.sentences[..document.sentences.len().min(2)];
    if opening.iter().any(|sentence| sentence.has(Cue::GoingAhead) && !sentence.is_question) {
        return Some((Intent::Approve, 0.85, "the agent gave itself the answer"));
    }
    let wants_leave = matches!(item.kind, ItemKind::Offer | ItemKind::Propose) || item.via != Via::Prose;
    if !wants_leave {
        return None;
    }
    let about = Keywords::of_item(item);
    let done = Keywords::of_all(deeds(scene).chain([document.text]));
    let changes =
        scene.turn.events.iter().any(is_write) || (document.has(Cue::Done) && scene.history.worked_since(item));
    let does_it =
        (changes && about.shared(&done) * 3 >= about.len().max(1)) || (!scene.is_last_word() && about.resemble(&done));
    does_it.then_some((Intent::Fulfil, 0.7, "the agent did the work that it had asked about"))
}

/// The person spoke without answering, and then the work got done after all.
fn overtaken(scene: &Scene, document: &Document, item: &Item) -> Option<Verdict> {
    if item.kind != ItemKind::Offer
        || !scene.history.heard_since(item)
        || !scene.history.wrote_since(item)
        || !scene.is_last_word()
    {
        return None;
    }
    let about = Keywords::of(&item.text);
    let mut reports =
        document.sentences.iter().filter(|sentence| !sentence.is_question && !sentence.has(Cue::SoftOffer));
    let is_done =
        reports.any(|sentence| Keywords::of(document.text_of(sentence)).shared(&about) * 3 >= about.len().max(2) * 2);
    is_done.then_some((Intent::Supersede, 0.65, "later work covered it"))
}

fn mended(scene: &Scene, document: &Document, item: &Item) -> Option<Verdict> {
    let mut fixes = document.sentences.iter().filter(|sentence| {
        sentence.has_any(&[Cue::Mended, Cue::AllPass])
            && !sentence.has_any(&[Cue::Unresolved, Cue::NotDone])
            && !sentence.is_question
    });
    let commits = scene
        .turn
        .events
        .iter()
        .filter_map(|event| if let Event::Commit(commit) = event { Some(commit) } else { None });
    if fixes.clone().next().is_none() && commits.clone().next().is_none() {
        return None;
    }
    let about = Keywords::of(&item.text);
    if commits.into_iter().any(|commit| about.resemble(&Keywords::of(&commit.subject))) {
        return Some((Intent::Commit, 0.7, "a commit names the same thing"));
    }
    let is_failing_check = Document::parse(&item.text).has(Cue::Checks);
    let was_just_reported = item.author.side == Side::Person && scene.history.age(item) == 0;
    let mends = |sentence: &Sentence| match sentence.has(Cue::Mended) {
        true => was_just_reported || about.resemble(&Keywords::of(document.text_of(sentence))),
        false => is_failing_check,
    };
    fixes.any(mends).then_some((Intent::Fulfil, 0.7, "the agent said that it is fixed"))
}
