//! The links and the drawing of an item's explanation.

use owed_app::items::ItemView;
use owed_explain::causal::AnswerView;
use owed_explain::{Compared, Switch, WhatIf};

use crate::markdown;
use crate::page::encoded;

const BEFORE_TURN: &str = " at #";

/// The sentence as HTML, with a link at each turn that it names. A number in quoted words is no turn.
pub(crate) fn with_turn_links(sentence: &str, item: &ItemView) -> String {
    let (own, quoted) = sentence.split_at(sentence.find('“').unwrap_or(sentence.len()));
    let (quoted, after) = quoted.split_at(quoted.rfind('”').unwrap_or(quoted.len()));
    let linked = |text: &str| {
        let mut pieces = text.split(BEFORE_TURN);
        let first = markdown::verbatim(pieces.next().unwrap_or_default());
        pieces.fold(first, |html, piece| {
            let rest = piece.trim_start_matches(|character: char| character.is_ascii_digit());
            let (number, conversation) = (&piece[..piece.len() - rest.len()], encoded(item.conversation.as_str()));
            let link = format!("<a href=\"/conversations/{conversation}?turn={number}#turn-{number}\">#{number}</a>");
            format!("{html} at {link}{}", markdown::verbatim(rest))
        })
    };
    linked(own) + &markdown::verbatim(quoted) + &linked(after)
}

/// The value of `flip` once this input is switched.
pub(crate) fn toggling(what_if: &WhatIf, switch: &Switch) -> String {
    let flipped = what_if.inputs.iter().filter(|input| input.is_flipped != (input.name == switch.name));
    flipped.map(|input| input.name).collect::<Vec<_>>().join(",")
}

/// The id of the pattern's row.
pub(crate) fn anchor(pattern: &Compared) -> String {
    format!("pattern-{}", encoded(&pattern.id))
}

pub(crate) fn drawing(what_if: &WhatIf, item: &ItemView) -> Option<String> {
    what_if.drawing(
        |switch| format!("/items/{}?flip={}#drawing", item.id, toggling(what_if, switch)),
        |pattern| format!("#{}", anchor(pattern)),
    )
}

/// A chip's class, for whether a pattern is unmet.
pub(crate) fn tone(unmet: &AnswerView) -> &'static str {
    match unmet.probability {
        None => "faded",
        Some(_) if unmet.is_likely() => "alarm",
        Some(_) => "settled",
    }
}
