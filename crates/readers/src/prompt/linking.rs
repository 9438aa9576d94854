//! Which asks a turn answers, and what it says to them.

use owed_ledger::{Intent, Item, Link, Reason, Side};

use super::pair::{Pair, Prompt};
use super::part::Part;
use crate::context::{BY_RULE, Context};
use crate::cues::Cue;
use crate::score::{Feature, Question, Score, Subject, rounded};
use crate::text::Document;
use crate::{answer, history};

/// How many superseded items a late answer is looked for among.
const SUPERSEDED_MAX: usize = 48;
/// How many earlier asks are compared with the turn.
const EARLIER_MAX: usize = 6;

pub(super) struct LinkedAnswer {
    /// The index of the fragment that answers, or `None` for the turn as a whole.
    pub(super) part: Option<usize>,
    pub(super) intent: Intent,
    pub(super) link: Link,
}

impl LinkedAnswer {
    pub(super) fn settles(&self) -> bool {
        self.intent != Intent::Qualify
    }
}

pub(super) fn answers(context: &mut Context, document: &Document, parts: &[Part]) -> Vec<LinkedAnswer> {
    let fresh = answer::just_asked(context);
    let unsettled = context.open().chain(context.ledger.superseded().rev().take(SUPERSEDED_MAX));
    // An ask that was replaced is left out, because an answer belongs to the ask that replaced it.
    let is_earlier = |item: &&Item| {
        let is_fresh = fresh.iter().any(|fresh| fresh.id == item.id);
        item.author.side == Side::Agent
            && answer::can_answer(context, item)
            && !is_fresh
            && !history::was_replaced(item)
    };
    let earlier: Vec<&Item> = unsettled.filter(is_earlier).take(EARLIER_MAX).collect();
    if (fresh.is_empty() && earlier.is_empty()) || says_nothing(context, document) {
        return Vec::new();
    }
    let latest_open = earlier.first().filter(|latest| fresh.is_empty() && latest.is_open()).copied();
    let prompt = Prompt::new(document, parts, &fresh, latest_open);
    let mut answers: Vec<LinkedAnswer> = Vec::new();
    for item in fresh.iter().chain(&earlier) {
        let Some(pair) = Pair::new(context, item, &prompt) else { continue };
        let (probability, answer) = judge(context, &pair, answers.iter().any(LinkedAnswer::settles));
        context.tracks.note_doubt(item.id, probability);
        answers.extend(answer);
    }
    answers
}

/// Whether the turn is only a "hm" or a "thanks".
fn says_nothing(context: &Context, document: &Document) -> bool {
    let is_empty = |sentence| document.words_beyond(sentence, &[Cue::Filler, Cue::Polite]).next().is_none();
    let has_only_words = document.is_plain_prose() && !document.sentences.is_empty() && context.turn.events.is_empty();
    has_only_words && document.sentences.iter().all(is_empty) && !document.has(Cue::Yes) && !document.has(Cue::Okay)
}

/// How likely it is that the turn answers the ask, and the link if there is to be one.
fn judge(context: &Context, pair: &Pair, answers_another: bool) -> (f32, Option<LinkedAnswer>) {
    let (subject, features) = (Subject::Item(pair.item.id), pair.features(context, answers_another));
    let score = match context.scorer.score(Question::Answers, subject, &features) {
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
        return (score.probability, bearing.map(|link| LinkedAnswer { part: Some(0), intent: Intent::Qualify, link }));
    }
    let reason = context.scorer.reason(Question::Answers, &features, true).unwrap_or(Reason::ReadsAsAnswer);
    let (intent, probability) = match pair.stance() {
        Some(Intent::Approve) | None if pair.item.kind.is_offer_or_proposal() => {
            match consent(context, pair, score.probability, &features) {
                Some(yes) => (answer::intent_for(pair.item, Intent::Approve, &pair.chosen()), yes),
                // The words take the offer further without accepting it.
                None => (Intent::Extend, score.probability),
            }
        }
        Some(stance) => (stance, score.probability),
        None => (Intent::Report, score.probability),
    };
    let part = pair.answering_part();
    let chosen = if matches!(intent, Intent::Disagree | Intent::Defer) { Vec::new() } else { pair.chosen() };
    (score.probability, Some(LinkedAnswer { part, intent, link: link(probability, reason).choosing(chosen) }))
}

/// How likely it is that the turn accepts the offer, if that is sure enough for an agent to act on.
fn consent(context: &Context, pair: &Pair, answer_probability: f32, features: &[Feature]) -> Option<f32> {
    let consents = context.scorer.score(Question::Consents, Subject::Item(pair.item.id), features);
    let yes = rounded(answer_probability * consents.probability);
    let yes = if pair.is_yes_by_number() { yes.max(BY_RULE) } else { yes };
    let is_sure = yes >= Link::SURE && pair.is_singled_out() && pair.has_words_for_yes() && !pair.rests_on_paste();
    is_sure.then_some(yes)
}
