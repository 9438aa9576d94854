//! Plain answers: a yes, a no or an option's number, and nothing more.

use owed_ledger::{Intent, Item, ItemKind, Link, Via};

use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, option_key};

const PLAIN: &[Cue] = &[Cue::Yes, Cue::No, Cue::Later, Cue::Polite, Cue::Filler, Cue::OptionWord];

/// Whether the words open with a yes, a no or a not now.
pub(crate) fn stance(document: &Document) -> Option<Intent> {
    let first = document.sentences.first()?;
    let stances = [(Cue::Later, Intent::Defer), (Cue::No, Intent::Disagree), (Cue::Yes, Intent::Approve)];
    stances.into_iter().find(|(cue, _)| first.has(*cue)).map(|(_, intent)| intent)
}

/// The keys of the item's options that the words name.
pub(crate) fn chosen(document: &Document, item: &Item) -> Vec<String> {
    let words = document.sentences.iter().take(1).flat_map(|sentence| document.words_of(sentence));
    let keys = words.filter_map(|word| option_key(&document.text[word.range.clone()]));
    keys.filter(|key| item.options.iter().any(|option| option.key == *key)).collect()
}

/// The link from a plain answer to the ask just made.
pub(crate) fn plain(scene: &Scene, document: &Document) -> Option<(Intent, Link)> {
    let item = scene.open().find(|item| item.kind.is_ask() && scene.holds(item) && scene.history.age(item) == 0)?;
    let chosen = chosen(document, item);
    let others = document.sentences.iter().flat_map(|sentence| document.words_beyond(sentence, PLAIN)).count();
    let intent = stance(document).or((!chosen.is_empty()).then_some(Intent::Approve))?;
    let link = Link::explicit(item.id, "a plain answer right after the question");
    (others == chosen.len()).then(|| (towards(item, intent), link.choosing(chosen)))
}

/// Approving an offer accepts it.
pub(crate) fn towards(item: &Item, intent: Intent) -> Intent {
    if intent == Intent::Approve && item.kind == ItemKind::Offer { Intent::Accept } else { intent }
}

pub(crate) fn read_plain(scene: &mut Scene, document: &Document) {
    if let Some((intent, link)) = plain(scene, document) {
        let act = scene.act(intent, Via::Prose, 0..document.text.len());
        scene.push(act.linked(link));
    }
}
