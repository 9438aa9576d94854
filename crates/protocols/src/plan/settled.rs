//! What the person has settled so far. A draft cannot write any of it.

use std::collections::BTreeMap;

use owed_ledger::TurnId;
use serde::{Deserialize, Serialize};

use super::contract::Fit;
use super::draft::Unit;
use crate::ground::{Channel, Moment, attributed};

/// The key of the sheet's line about acceptance, and what follows a unit's id in the key of its line about fit.
pub(super) const ACCEPTANCE_KEY: &str = "acceptance";
pub(super) const FIT_KEY_SUFFIX: &str = "/fit";

/// The person's words, checked against the turn that has them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Said {
    pub turn: TurnId,
    pub moment: Moment,
    pub quote: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Settled {
    pub(super) acceptance: Option<(AcceptanceChoice, Said)>,
    /// The units that they took although they may not fit, by id.
    pub(super) fits: BTreeMap<String, Said>,
    /// The lines that they set, by key.
    pub(super) lines: BTreeMap<String, SetLine>,
    /// The units that they said would fit, where the draft does not say, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) fitting: BTreeMap<String, Said>,
    /// Their answers to the draft's questions, by the question's words.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) answers: BTreeMap<String, (String, Said)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum AcceptanceChoice {
    /// A criterion in their own words.
    Stated(String),
    /// The draft's criterion, by taking the plan.
    Adopted(String),
    Reserved,
    Waived,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SetLine {
    pub(super) proposer: Proposer,
    pub(super) said: Said,
}

/// Who first put a value forward. The person may set a value that the draft proposed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Proposer {
    Draft,
    Person,
}

impl Settled {
    /// `None` while neither the draft nor the person has judged it.
    pub(super) fn fit_of(&self, unit: &Unit) -> Option<Fit> {
        unit.fit.or(self.fitting.contains_key(&unit.id).then_some(Fit::Fits))
    }

    /// How the person set the line with this key, if they did.
    pub(super) fn setting(&self, key: &str) -> Option<SetLine> {
        let setting = |proposer, said: &Said| SetLine { proposer, said: said.clone() };
        match (key, &self.acceptance) {
            (ACCEPTANCE_KEY, None | Some((AcceptanceChoice::Adopted(_), _))) => None,
            (ACCEPTANCE_KEY, Some((_, said))) => Some(setting(Proposer::Person, said)),
            _ => {
                let unit = key.strip_suffix(FIT_KEY_SUFFIX);
                let fitting = unit.and_then(|unit| self.fitting.get(unit)).map(|said| setting(Proposer::Person, said));
                let over_fit = unit.and_then(|unit| self.fits.get(unit)).map(|said| setting(Proposer::Draft, said));
                fitting.or(over_fit).or_else(|| self.lines.get(key).cloned())
            }
        }
    }
}

impl SetLine {
    pub(super) fn note(&self) -> String {
        let whose = if self.proposer == Proposer::Person { "Yours" } else { "The draft's, chosen by you" };
        format!("{whose}: {}", self.said.cited())
    }
}

impl Said {
    pub(super) fn cited(&self) -> String {
        attributed(&self.quote, Channel::of_turn(&self.turn), self.moment)
    }
}
