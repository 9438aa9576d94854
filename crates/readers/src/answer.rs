//! What a few words say to an ask: yes, no, not now, or which option.

use owed_ledger::{Event, Intent, Item, ItemKind, Link, Reason, Via, Weight};

use crate::context::Context;
use crate::cues::Cue;
use crate::text::{Document, Sentence, Start, option_key};

/// All that a plain answer may hold, apart from the options' keys.
const PLAIN: &[Cue] = &[
    Cue::Yes,
    Cue::Okay,
    Cue::No,
    Cue::Later,
    Cue::Polite,
    Cue::Filler,
    Cue::Picking,
    Cue::First,
    Cue::Second,
    Cue::Third,
    Cue::Last,
    Cue::Every,
];

/// The yes, no or not now in a sentence.
pub(crate) fn stance(document: &Document, sentence: &Sentence) -> Option<Intent> {
    let is_bare = || document.words_beyond(sentence, PLAIN).next().is_none();
    let first = document.hits_of(sentence).iter().find(|hit| matches!(hit.cue, Cue::Yes | Cue::No));
    match first.map(|hit| hit.cue) {
        _ if sentence.is_question && first.is_none_or(|hit| hit.words.start > 0 || is_bare()) => None,
        _ if sentence.has(Cue::Later) => Some(Intent::Defer),
        Some(Cue::Yes) => Some(Intent::Approve),
        Some(_) => Some(Intent::Disagree),
        None => (sentence.has(Cue::Okay) && is_bare()).then_some(Intent::Approve),
    }
}

/// Whether it holds only what a plain answer may.
pub(crate) fn is_bare(document: &Document) -> bool {
    document.sentences.iter().all(|sentence| document.words_beyond(sentence, PLAIN).next().is_none())
}

pub(crate) fn opening_stance(document: &Document) -> Option<Intent> {
    stance(document, document.sentences.first()?)
}

/// The numbers and letters that the sentence uses as a choice.
pub(crate) fn keys(document: &Document, sentence: &Sentence) -> Vec<String> {
    let (words, hits) = (document.words_of(sentence), document.hits_of(sentence));
    let mut keys = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let Some(key) = option_key(&document.text[word.range.clone()]) else { continue };
        let stands_alone = words.get(at + 1).is_none_or(|next| next.start >= Start::Clause);
        let is_picked = hits.iter().any(|hit| matches!(hit.cue, Cue::Picking | Cue::Yes) && hit.words.end == at);
        let is_joined =
            hits.iter().any(|hit| matches!(hit.cue, Cue::Picking | Cue::Polite) && hit.words.start == at + 1);
        let is_judged = hits.iter().any(|hit| hit.cue == Cue::Verdict && hit.words.start == at + 1);
        // "A" is also a word, and a number may be counting something.
        let is_a_word = key == "A" && !stands_alone && !is_joined && !is_judged;
        let is_own_clause = word.start >= Start::Clause && (stands_alone || is_joined || is_judged);
        if !is_a_word && (is_picked || is_own_clause) {
            keys.push(key);
        }
    }
    keys
}

/// The keys of the item's options that the sentence picks.
pub(crate) fn picks(document: &Document, sentence: &Sentence, item: &Item) -> Vec<String> {
    let picked = keys(document, sentence);
    let count = item.options.len();
    let is_named = |place: usize| {
        let ordinal = [Cue::First, Cue::Second, Cue::Third].get(place);
        sentence.has(Cue::Every)
            || ordinal.is_some_and(|&cue| sentence.has(cue))
            || (place + 1 == count && sentence.has(Cue::Last))
    };
    let keys = item.options.iter().map(|option| &option.key).enumerate();
    keys.filter(|(place, key)| picked.contains(key) || is_named(*place)).map(|(_, key)| key.clone()).collect()
}

/// The keys that the first sentence picks.
pub(crate) fn chosen(document: &Document, item: &Item) -> Vec<String> {
    document.sentences.first().map(|sentence| picks(document, sentence, item)).unwrap_or_default()
}

/// Whether the speaker can have seen the ask, and is the one to answer it.
pub(crate) fn can_answer(context: &Context, item: &Item) -> bool {
    // A queued message was typed during a call, so it cannot answer words that no call followed.
    let typed_before =
        || !context.history.worked_since(item) || context.turn.at.is_some_and(|at| at < item.opened.said);
    // Words given in a dialog answer that dialog and nothing else.
    let is_in_dialog =
        context.turn.events.iter().any(|event| matches!(event, Event::DialogClosed { .. } | Event::PlanDecided { .. }));
    item.kind.is_ask()
        && context.holds(item)
        && !is_in_dialog
        && !(context.turn.events.contains(&Event::Queued) && typed_before())
}

/// The asks made since the last prompt, newest first.
pub(crate) fn just_asked<'a>(context: &Context<'a>) -> Vec<&'a Item> {
    let fresh = context.open().take_while(|item| context.history.age(item) == 0);
    fresh.filter(|item| can_answer(context, item) && item.asked_as.is_none()).collect()
}

/// The ask that a bare yes is taken to mean.
pub(crate) fn foremost<'a>(just_asked: &[&'a Item]) -> Option<&'a Item> {
    just_asked.iter().find(|item| item.weight == Weight::Needed).or(just_asked.first()).copied()
}

/// The link from a text that is only a yes, a no or a choice to the ask just made.
pub(crate) fn plain(context: &Context, document: &Document) -> Option<(Intent, Link)> {
    let asked = just_asked(context);
    let item = foremost(&asked)?;
    if asked.iter().any(|other| other.id != item.id && (are_offered_together(item, other) || document.has(Cue::Every)))
    {
        return None;
    }
    let chosen = chosen(document, item);
    let mut others = document.sentences.iter().flat_map(|sentence| document.words_beyond(sentence, PLAIN));
    let is_chosen = |word: &str| option_key(word).is_some_and(|key| chosen.contains(&key));
    let is_plain = others.all(|word| is_chosen(&document.text[word.range.clone()]))
        && document.is_plain_prose()
        && !document.sentences.iter().any(|sentence| sentence.is_question);
    let intent = opening_stance(document).or((!chosen.is_empty()).then_some(Intent::Approve)).filter(|_| is_plain)?;
    Some((intent_for(item, intent, &chosen), Link::explicit(item.id, Reason::PlainAnswer).choosing(chosen)))
}

/// Whether both were offered under one lead-in, as in "Shall I: add tests? update the docs?".
pub(crate) fn are_offered_together(one: &Item, other: &Item) -> bool {
    let lead_in = |item: &Item| item.text.split_once(':').map(|(lead_in, _)| lead_in.to_owned());
    one.opened.position == other.opened.position && lead_in(one).is_some() && lead_in(one) == lead_in(other)
}

/// The intent that a stance has for this item. A yes to an offer accepts it, unless the offer puts alternatives and the
/// yes picks none.
pub(crate) fn intent_for(item: &Item, intent: Intent, chosen: &[String]) -> Intent {
    match intent {
        Intent::Approve if item.kind != ItemKind::Offer => intent,
        Intent::Approve if chosen.is_empty() && item.via == Via::Prose && is_either_or(&item.text) => Intent::Extend,
        Intent::Approve => Intent::Accept,
        _ => intent,
    }
}

/// Whether the ask puts alternatives, so that a bare yes would not say which.
pub fn is_either_or(ask: &str) -> bool {
    let words = Document::parse(ask);
    words.sentences.iter().any(|sentence| sentence.has(Cue::Either) && sentence.is_question)
}
