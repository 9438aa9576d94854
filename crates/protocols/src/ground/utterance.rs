use owed_ledger::{Event, Origin, Turn, TurnId};
use serde::{Deserialize, Serialize};

use super::{Channel, Moment, Unfounded};

/// A turn typed to `owed` itself has an id that starts with its channel's prefix, and goes on with the time.
const TERMINAL_PREFIX: &str = "terminal-";
const PAGE_PREFIX: &str = "page-";

/// A turn that is known to be the person's. Whatever only they may settle takes one of these.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Utterance {
    turn: TurnId,
    moment: Moment,
    channel: Channel,
    words: String,
}

impl Utterance {
    /// What was typed at our own prompt. The caller vouches that the person is at it.
    pub fn typed(moment: Moment, words: &str) -> Self {
        let turn = TurnId(format!("{TERMINAL_PREFIX}{}", moment.at.0));
        Self { turn, moment, channel: Channel::Terminal, words: words.trim().to_owned() }
    }

    /// What was sent from our own page. The caller vouches that the person sent it.
    pub fn posted(moment: Moment, words: &str) -> Self {
        let turn = TurnId(format!("{PAGE_PREFIX}{}", moment.at.0));
        Self { turn, channel: Channel::Page, ..Self::typed(moment, words) }
    }

    pub(super) fn of(turn: &Turn, position: u32, channel: Channel) -> Result<Self, Unfounded> {
        match turn.origin {
            Origin::Person if channel == Channel::Relayed => Err(Unfounded::Relayed),
            // A hook's copy of a prompt has no known origin until the transcript gives it one.
            Origin::Person | Origin::Unknown if turn.provisional => Err(Unfounded::Provisional),
            Origin::Person => {
                let moment = Moment { position, at: turn.at.unwrap_or_default() };
                Ok(Self { turn: turn.id.clone(), moment, channel, words: owed_text::without_pastes(&words(turn)) })
            }
            origin => Err(Unfounded::NotThePerson(origin)),
        }
    }

    pub fn turn(&self) -> &TurnId {
        &self.turn
    }

    pub fn moment(&self) -> Moment {
        self.moment
    }

    pub fn channel(&self) -> Channel {
        self.channel
    }

    pub fn words(&self) -> &str {
        &self.words
    }

    /// Where the host records no times, position alone decides.
    pub fn is_after(&self, shown: Moment) -> bool {
        let is_later = self.moment.at.known().is_none_or(|at| at >= shown.at);
        is_later && (self.channel.is_direct() || self.moment.position >= shown.position)
    }
}

impl Channel {
    /// The channel of the person's turn with this id. A stored plan keeps only the id of the words that it quotes.
    pub(crate) fn of_turn(turn: &TurnId) -> Self {
        match turn.as_str() {
            id if id.starts_with(TERMINAL_PREFIX) => Self::Terminal,
            id if id.starts_with(PAGE_PREFIX) => Self::Page,
            _ => Self::Host,
        }
    }
}

/// The person's words, and where they said them. A host's turn is named by its number, since its id is long.
pub(crate) fn attributed(quote: &str, channel: Channel, moment: Moment) -> String {
    match channel {
        Channel::Terminal => format!("\"{quote}\" (at the terminal)"),
        Channel::Page => format!("\"{quote}\" (on the page)"),
        Channel::Host | Channel::Relayed => format!("\"{quote}\" (turn {})", moment.position + 1),
    }
}

/// All that a turn says: its text, its answers to a dialog, and what is kept of its tools' output.
pub(super) fn words(turn: &Turn) -> String {
    let mut parts = vec![turn.text.as_str()];
    for event in &turn.events {
        match event {
            Event::DialogClosed { answers, .. } => {
                parts.extend(answers.iter().flatten().map(String::as_str).filter(|answer| !turn.text.contains(answer)));
            }
            Event::Result(result) if turn.origin != Origin::Person => parts.push(&result.output),
            _ => {}
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}
