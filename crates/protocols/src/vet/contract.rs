//! The contract's own definitions, and nothing stricter. `pass` puts the stricter readings in front of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What is wrong with a claim, which decides where it belongs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
#[schemars(with = "String", inline, description = "")]
pub enum Deficit {
    /// It may be false. This is what vetting is for.
    Suspect,
    /// Nothing is claimed yet: a fact has to be found.
    MissingFact,
    /// A convention or an owner settles it.
    Convention,
    /// Any other, which only the person may name.
    Named(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Whose {
    Here,
    Elsewhere(Deficit),
    Unclear,
}

/// What the person's turn settles for a claim. There is no verdict beside their words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ClaimAnswer {
    Synthesis { words: String },
    Elsewhere { deficit: Deficit },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Standing {
    Open,
    Answered(ClaimAnswer),
    /// Its certificate says that it belongs to another protocol, and the person has not answered it.
    Handed(Deficit),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Closing {
    Done,
    Stop,
    Route(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Outcome {
    Vetted,
    Stopped,
    Routed { target: String },
}

impl From<String> for Deficit {
    fn from(name: String) -> Self {
        let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
        match letters.to_ascii_lowercase().as_str() {
            "suspect" | "contextsuspect" | "vet" | "sublate" => Self::Suspect,
            "missingfact" | "contextinsufficient" | "inquire" => Self::MissingFact,
            "convention" | "boundaryundefined" | "bound" => Self::Convention,
            _ => Self::Named(name.trim().to_owned()),
        }
    }
}

impl From<Deficit> for String {
    fn from(deficit: Deficit) -> Self {
        match deficit {
            Deficit::Suspect => "suspect".to_owned(),
            Deficit::MissingFact => "missing-fact".to_owned(),
            Deficit::Convention => "convention".to_owned(),
            Deficit::Named(name) => name,
        }
    }
}

pub(super) fn whose(claimed_by: &[Deficit]) -> Whose {
    match claimed_by {
        [Deficit::Suspect] => Whose::Here,
        [other] => Whose::Elsewhere(other.clone()),
        _ => Whose::Unclear,
    }
}

pub(super) fn standing(claimed_by: &[Deficit], answer: Option<&ClaimAnswer>) -> Standing {
    match (answer, whose(claimed_by)) {
        (Some(answer), _) => Standing::Answered(answer.clone()),
        (None, Whose::Elsewhere(deficit)) => Standing::Handed(deficit),
        (None, Whose::Here | Whose::Unclear) => Standing::Open,
    }
}

/// How the run ends, or `None` while it holds.
pub(super) fn outcome(standings: &[Standing], closing: Option<&Closing>) -> Option<Outcome> {
    let is_closable = matches!(closing, Some(Closing::Stop | Closing::Route(_)))
        || (nothing_open(standings) && person_closed(standings, closing));
    is_closable.then(|| close(closing))
}

fn nothing_open(standings: &[Standing]) -> bool {
    !standings.contains(&Standing::Open)
}

fn person_closed(standings: &[Standing], closing: Option<&Closing>) -> bool {
    closing == Some(&Closing::Done) || standings.iter().any(|standing| matches!(standing, Standing::Answered(_)))
}

/// It stays private because it does not check that nothing is open, and so would call any run vetted.
fn close(closing: Option<&Closing>) -> Outcome {
    match closing {
        Some(Closing::Stop) => Outcome::Stopped,
        Some(Closing::Route(target)) => Outcome::Routed { target: target.clone() },
        Some(Closing::Done) | None => Outcome::Vetted,
    }
}

#[cfg(test)]
mod conformance;
