//! What the scores know of a piece of work and the reply that may report it done.

use std::cell::OnceCell;

use owed_ledger::{Act, Intent, Item, ItemKind, Weight};

use crate::context::Context;
use crate::cues::Cue;
use crate::score::{Feature, Question, Subject, Wording, down, free, magnitude, share, up};
use crate::text::{Document, Keywords, Sentence};
use crate::tracks::{Seen, Topic};

pub(super) const ANY_WAY: &[Seen] = &[Seen::Words, Seen::Calls];

/// An agent's last word.
pub(super) struct Report<'a> {
    pub(super) document: &'a Document<'a>,
    /// The keywords of the sentences that put something off or say that it is not done.
    excepted: OnceCell<Keywords>,
}

impl<'a> Report<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, excepted: OnceCell::new() }
    }

    /// The features' trends point towards the work being done, so they are reversed for [`Question::Dropped`].
    pub(super) fn features(&self, context: &Context, item: &Item, question: Question) -> Option<Vec<Feature>> {
        let (track, topic) = context.tracks.of(item)?;
        let (reply, words, about) = (self.document, Document::parse(&item.text), &topic.keywords);
        let said = context.said();
        let among = |keywords: &Keywords| share(about.shared(keywords), about.len());
        let opens = |fits: fn(&Act) -> bool| context.reading.acts.iter().any(fits);
        let made = context.history.shipped.made_since(item, &topic.steps);
        let mut features = Vec::with_capacity(40);
        features.extend([
            up("odds", self.odds(context, item, &words, question)),
            free("promise", item.kind == ItemKind::Promise),
            free("agreement", item.kind == ItemKind::Agreement),
            free("problem", item.kind == ItemKind::ReportProblem),
            free("keywords", magnitude(about.len())),
            up("as described", words.has(Cue::AsDescribed)),
            down("postponed", words.has(Cue::Postponed)),
            up("only to report", words.has(Cue::ReportBack)),
            up("share in the reply", among(said)),
            up("share in words", track.seen(&[Seen::Words])),
            up("share in calls", track.seen(&[Seen::Calls])),
            up("share in changes", track.seen(&[Seen::Changes])),
            up("share anywhere", if about.is_empty() { 1.0 } else { track.seen(ANY_WAY) }),
            free("share of what it awaits", share(topic.awaited.shared(said), topic.awaited.len())),
            down("share excepted", among(self.excepted()).max(self.awaited_again(topic))),
            up("steps made", share(made, topic.steps.len())),
            down("steps left", made < topic.steps.len()),
            up("calls", magnitude(track.calls.into())),
            up("writes", magnitude(track.writes.into())),
            free("stops", magnitude(track.stops.into())),
            free("age", magnitude(context.history.age(item))),
            down("compacted", context.history.compacted_since(item)),
            down("compacted and never mentioned", context.history.compacted_since(item) && track.seen(ANY_WAY) == 0.0),
            up("says done", reply.has(Cue::Done)),
            up("says mended", reply.has(Cue::Mended) || reply.has(Cue::AllPass)),
            down("says not done", reply.has(Cue::NotDone) || reply.has(Cue::Unresolved)),
            free("promises", opens(|act| act.intent == Intent::Promise)),
            free("asks", opens(|act| act.is_ask() && act.weight == Weight::Needed)),
            up("length", magnitude(reply.text.len() / 32)),
        ]);
        if question == Question::Dropped {
            features.extend(as_request(context, item, &words));
            features.iter_mut().for_each(Feature::reverse);
        }
        Some(features)
    }

    /// Whether it says in so many words that this very work is not done.
    pub(super) fn denies(&self, item: &Item) -> bool {
        let mut denials = self.document.sentences.iter().filter(|sentence| sentence.has(Cue::NotDone));
        denials.any(|denial| Keywords::of_item(item).resemble(&Keywords::of(self.document.text_of(denial))))
    }

    /// The log odds that the words alone give the work of being done.
    fn odds(&self, context: &Context, item: &Item, words: &Document, question: Question) -> f32 {
        let mut bag = context.scorer.bag(Wording::Report);
        bag.fact(1, item.kind as u64);
        if let Some(last) = words.sentences.last() {
            bag.cues(2, words, last);
        }
        if let Some((first, rest)) = self.document.sentences.split_first() {
            bag.sentence(3, self.document, first);
            if let Some(last) = rest.last() {
                bag.cues(4, self.document, last);
            }
        }
        let [kept, met, ..] = bag.weigh(Subject::Item(item.id));
        if question == Question::Dropped { met } else { kept }
    }

    fn excepted(&self) -> &Keywords {
        self.excepted.get_or_init(|| {
            let excepts = |sentence: &&Sentence| sentence.has_any(&[Cue::NotDone, Cue::Unresolved, Cue::Promise]);
            Keywords::of_all(self.document.sentences.iter().filter(excepts).map(|it| self.document.text_of(it)))
        })
    }

    fn awaited_again(&self, topic: &Topic) -> f32 {
        share(topic.awaited.shared(self.excepted()), topic.awaited.len())
    }
}

/// The features that compare a request with the other open requests.
fn as_request(context: &Context, item: &Item, words: &Document) -> [Feature; 6] {
    let is_sibling = |other: &&Item| other.kind == ItemKind::Delegate && other.id != item.id && context.holds(other);
    let siblings = || context.open().filter(is_sibling);
    let seen = |item: &Item| context.tracks.of(item).map_or(0.0, |(track, _)| track.seen(ANY_WAY));
    let is_errand = words.sentences.first().is_some_and(|first| first.has(Cue::Errand) && !words.leads_in(first));
    let is_strung_on = words.has(Cue::AndAlso) || words.lines.iter().any(|line| line.key.is_some());
    [
        free("other requests", magnitude(siblings().count())),
        down("lead of the best other", siblings().map(seen).fold(0.0, f32::max) - seen(item)),
        down("errand", is_errand),
        down("strung on", is_strung_on),
        down("queued", context.history.was_queued(item)),
        free("English", words.language.is_english()),
    ]
}
