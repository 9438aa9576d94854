use std::collections::BTreeSet;

use itertools::Itertools;
use owed_ledger::{Event, Origin, SaidAt, Turn, clip, undone_positions};

use super::utterance::words;
use super::{Channel, Citation, Cited, Moment, Unfounded, Utterance, may_ground, quotes};

const QUOTE_SHOWN_CHARS_MAX: usize = 80;

/// A conversation's turns, and what the person typed at our prompt beside it. It only grows.
#[derive(Debug, Clone)]
pub struct Context {
    turns: Vec<Turn>,
    channel: Channel,
    typed: Vec<Utterance>,
    /// The positions that the person undid.
    undone: BTreeSet<u32>,
}

/// A turn that has the quoted words.
enum Found<'a> {
    Turn(usize),
    Typed(&'a Utterance),
}

impl Context {
    pub fn new(turns: Vec<Turn>, channel: Channel) -> Self {
        Self { undone: undone_positions(&turns), turns, channel, typed: Vec::new() }
    }

    pub fn push(&mut self, turn: Turn) {
        if self.turns.push_mut(turn).undoes() {
            self.undone = undone_positions(&self.turns);
        }
    }

    pub fn push_typed(&mut self, utterance: Utterance) {
        self.typed.push(utterance);
    }

    /// The host's turns. A turn's index is its position.
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// The point after every turn so far.
    pub fn end(&self, now: SaidAt) -> Moment {
        Moment { position: self.turns.len() as u32, at: now }
    }

    /// Checks a quote from a turn of any origin, such as the source of a claim.
    pub fn source(&self, citation: &Citation) -> Result<Cited, Unfounded> {
        self.first_fitting(citation, |found| Ok(self.cited(found, citation)))
    }

    /// Checks a quote that something is to rest on.
    pub fn ground(&self, citation: &Citation) -> Result<Cited, Unfounded> {
        self.first_fitting(citation, |found| {
            let cited = self.cited(found, citation);
            if may_ground(cited.origin) { Ok(cited) } else { Err(Unfounded::GroundsNothing(cited.origin)) }
        })
    }

    /// Checks a quote of what the person said after `shown`. `Moment::START` admits any turn of theirs.
    pub fn person(&self, citation: &Citation, shown: Moment) -> Result<Utterance, Unfounded> {
        self.first_fitting(citation, |found| match found {
            Found::Turn(position) => {
                let said = self.utterance(*position, shown)?;
                if quotes(said.words(), &citation.quote) { Ok(said) } else { Err(Unfounded::Pasted) }
            }
            Found::Typed(typed) if typed.is_after(shown) => Ok((*typed).clone()),
            Found::Typed(_) => Err(Unfounded::TooEarly),
        })
    }

    /// Everything that the person said after `shown`, oldest first.
    pub fn utterances_after(&self, shown: Moment) -> Vec<Utterance> {
        let spoken = (shown.position as usize..self.turns.len()).filter_map(|at| self.utterance(at, shown).ok());
        let typed = self.typed.iter().filter(|typed| typed.is_after(shown)).cloned();
        let utterances = typed.chain(spoken).filter(|said| !said.words().is_empty());
        utterances.sorted_by_key(|said| said.moment().position).collect()
    }

    /// Whether any prompt with words came after this one, even one that cannot count as the person's.
    pub fn has_prompt_after(&self, said: Moment) -> bool {
        let mut later_turns = self.turns.iter().skip(said.position as usize + 1);
        later_turns.any(|turn| turn.origin.is_prompt() && !turn.text.is_empty())
            || self.utterances_after(said).iter().any(|later| later.moment() > said)
    }

    fn utterance(&self, position: usize, shown: Moment) -> Result<Utterance, Unfounded> {
        let utterance = Utterance::of(&self.turns[position], position as u32, self.channel)?;
        if self.undone.contains(&(position as u32)) {
            return Err(Unfounded::Rewound);
        }
        if !utterance.is_after(shown) || self.was_typed_ahead(position, shown) {
            return Err(Unfounded::TooEarly);
        }
        Ok(utterance)
    }

    /// A prompt that was queued while the agent was still writing was typed without seeing that reply.
    fn was_typed_ahead(&self, position: usize, shown: Moment) -> bool {
        let is_queued = |turn: &Turn| turn.events.contains(&Event::Queued);
        let between = self.turns.get(shown.position as usize..position).unwrap_or_default();
        shown != Moment::START
            && is_queued(&self.turns[position])
            && !between.iter().any(|turn| turn.origin == Origin::Person && !is_queued(turn))
    }

    /// Gives the newest turn with the quote that `fit` accepts, or else the most useful of its objections.
    fn first_fitting<T>(
        &self,
        citation: &Citation,
        fit: impl Fn(&Found<'_>) -> Result<T, Unfounded>,
    ) -> Result<T, Unfounded> {
        if citation.quote.trim().is_empty() {
            return Err(Unfounded::Blank);
        }
        let is_named = |id: &str| citation.turn.as_deref().is_none_or(|named| named == id);
        let turns = (0..self.turns.len()).filter(|&at| is_named(self.turns[at].id.as_str())).map(Found::Turn);
        let typed = self.typed.iter().filter(|typed| is_named(typed.turn().as_str())).map(Found::Typed);
        let mut named: Vec<_> = typed.chain(turns).collect();
        named.sort_by_key(|found| match found {
            Found::Turn(position) => *position,
            Found::Typed(typed) => typed.moment().position as usize,
        });
        if let (Some(id), []) = (&citation.turn, named.as_slice()) {
            return Err(Unfounded::NoSuchTurn(id.clone()));
        }
        let mut objection = None;
        for found in named.iter().rev().filter(|found| self.says(found, &citation.quote)) {
            match (fit(found), &objection) {
                (Ok(fitting), _) => return Ok(fitting),
                // An agent often repeats the person's words, and an objection to the person's own turn says more.
                (Err(error), None | Some(Unfounded::NotThePerson(_))) => objection = Some(error),
                (Err(_), _) => {}
            }
        }
        Err(objection.unwrap_or_else(|| Unfounded::NotSaid(clip(&citation.quote, QUOTE_SHOWN_CHARS_MAX))))
    }

    fn says(&self, found: &Found<'_>, quote: &str) -> bool {
        match found {
            Found::Turn(position) => quotes(&words(&self.turns[*position]), quote),
            Found::Typed(typed) => quotes(typed.words(), quote),
        }
    }

    fn cited(&self, found: &Found<'_>, citation: &Citation) -> Cited {
        let (turn, position, origin) = match found {
            Found::Turn(at) => (self.turns[*at].id.clone(), *at as u32, self.turns[*at].origin),
            Found::Typed(typed) => (typed.turn().clone(), typed.moment().position, Origin::Person),
        };
        Cited { turn, position, origin, quote: citation.quote.trim().to_owned() }
    }
}
