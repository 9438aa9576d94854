//! Which asks a turn answers, and what it says to them.

use owed_ledger::{Intent, Item, ItemKind, Link, Reason, Side};

use super::pair::{Pair, Prompt};
use super::part::Part;
use crate::cues::Cue;
use crate::scene::{BY_RULE, Scene};
use crate::score::{Question, Score, Subject, rounded};
use crate::text::Document;
use crate::{answer, history};

/// How many superseded items a late answer is looked for among.
const SUPERSEDED_MAX: usize = 48;
/// How many earlier asks are compared with the turn.
const EARLIER_MAX: usize = 6;

pub(super) struct Answer {
    /// The index of the fragment that answers, or `None` for the turn as a whole.
    pub(super) part: Option<usize>,
    pub(super) intent: Intent,
    pub(super) link: Link,
}

impl Answer {
    pub(super) fn settles(&self) -> bool {
        self.intent != Intent::Qualify
    }
}

pub(super) fn answers(scene: &mut Scene, document: &Document, parts: &[Part]) -> Vec<Answer> {
    let fresh = answer::just_asked(scene);
    let unsettled = scene.open().chain(scene.ledger.superseded().rev().take(SUPERSEDED_MAX));
    // An answer belongs to the ask that took the place of an earlier one.
    let is_earlier = |item: &&Item| {
        let is_fresh = fresh.iter().any(|fresh| fresh.id == item.id);
        item.author.side == Side::Agent && answer::can_answer(scene, item) && !is_fresh && !history::was_replaced(item)
    };
    let earlier: Vec<&Item> = unsettled.filter(is_earlier).take(EARLIER_MAX).collect();
    if (fresh.is_empty() && earlier.is_empty()) || says_nothing(scene, document) {
        return Vec::new();
    }
    let in_hand = earlier.first().filter(|latest| fresh.is_empty() && latest.is_open()).copied();
    let prompt = Prompt::new(document, parts, &fresh, in_hand);
    let mut answers: Vec<Answer> = Vec::new();
    for item in fresh.iter().chain(&earlier) {
        let Some(pair) = Pair::new(scene, item, &prompt) else { continue };
        let (probability, answer) = judge(scene, &pair, answers.iter().any(Answer::settles));
        scene.tracks.note_doubt(item.id, probability);
        answers.extend(answer);
    }
    answers
}

/// Whether the turn is only a "hm" or a "thanks".
fn says_nothing(scene: &Scene, document: &Document) -> bool {
    let is_empty = |sentence| document.words_beyond(sentence, &[Cue::Filler, Cue::Polite]).next().is_none();
    let is_all_prose = document.lines.iter().all(|line| line.kind.is_prose() && line.key.is_none());
    let has_only_words = is_all_prose && !document.sentences.is_empty() && scene.turn.events.is_empty();
    has_only_words && document.sentences.iter().all(is_empty) && !document.has(Cue::Yes) && !document.has(Cue::Okay)
}

/// How likely it is that the turn answers the ask, and the link if there is to be one.
fn judge(scene: &Scene, pair: &Pair, answers_another: bool) -> (f32, Option<Answer>) {
    let (subject, features) = (Subject::Item(pair.item.id), pair.features(scene, answers_another));
    let score = match scene.scorer.score(Question::Answers, subject, &features) {
        score if !score.holds && pair.says_what_next() => Score { probability: BY_RULE, holds: true },
        score => score,
    };
    let link = |probability: f32, reason: Reason| Link::inferred(pair.item.id, probability, reason);
    if !score.holds || pair.is_only_asked_back() {
        let bearing = match () {
            () if pair.is_asked_back() => Some(link(BY_RULE, Reason::AskedBack)),
            () if score.probability >= Link::LIKELY => Some(link(score.probability, Reason::MayAnswer)),
            () => None,
        };
        return (score.probability, bearing.map(|link| Answer { part: Some(0), intent: Intent::Qualify, link }));
    }
    let reason = scene.scorer.reason(Question::Answers, &features, true).unwrap_or(Reason::ReadsAsAnswer);
    let (part, stance) = (pair.answering_part(), pair.stance());
    let is_offer = matches!(pair.item.kind, ItemKind::Offer | ItemKind::Propose);
    let consents = || {
        let yes = rounded(score.probability * scene.scorer.score(Question::Consents, subject, &features).probability);
        let yes = if pair.is_yes_by_number() { yes.max(BY_RULE) } else { yes };
        Some(yes).filter(|&yes| {
            yes >= Link::SURE && pair.is_singled_out() && pair.has_words_for_yes() && !pair.rests_on_paste()
        })
    };
    let (intent, probability) = match stance {
        Some(Intent::Approve) | None if is_offer => match consents() {
            Some(yes) => (answer::towards(pair.item, Intent::Approve, &pair.chosen()), yes),
            // The words take the offer further without accepting it.
            None => (Intent::Extend, score.probability),
        },
        Some(stance) => (stance, score.probability),
        None => (Intent::Report, score.probability),
    };
    let chosen = if matches!(intent, Intent::Disagree | Intent::Defer) { Vec::new() } else { pair.chosen() };
    (score.probability, Some(Answer { part, intent, link: link(probability, reason).choosing(chosen) }))
}
