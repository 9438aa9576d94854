//! A compiled cone, asked about what was observed.

use std::collections::BTreeMap;

use owed_causal::{Error, Model, Query, QueryAnswer, Theory};

use crate::cone::key;
use crate::{Cone, Member, Pattern};

/// How likely each observable is to hold. One that is missing is unknown, not false.
pub type Observations = BTreeMap<&'static str, f64>;

#[derive(Debug)]
pub struct Cascade<'a> {
    cone: Cone<'a>,
    model: Model,
}

/// A problem above the pattern.
#[derive(Debug)]
pub struct ProblemAbove<'a> {
    pub member: &'a Member<'a>,
    /// No pattern in the cone answers it, whether or not its IF holds.
    pub unanswered: QueryAnswer,
    pub unmet: QueryAnswer,
    /// Whether it would be unmet had the pattern's THEN held.
    pub unmet_otherwise: QueryAnswer,
}

impl<'a> Cascade<'a> {
    pub fn new(cone: Cone<'a>) -> Result<Self, Error> {
        let model = Model::glue(&Theory::parse("cone", &cone.theories())?)?;
        Ok(Self { cone, model })
    }

    pub fn pattern(&self) -> &'a Pattern {
        self.cone.members[0].pattern
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Whether the pattern's IF holds.
    pub fn applies(&self, observations: &Observations) -> Result<QueryAnswer, Error> {
        self.model.answer(&self.query(self.pattern(), "if", observations))
    }

    pub fn unmet(&self, observations: &Observations) -> Result<QueryAnswer, Error> {
        self.model.answer(&self.query(self.pattern(), "unmet", observations))
    }

    /// The problems above the pattern, nearest first.
    pub fn above(&self, observations: &Observations) -> impl Iterator<Item = Result<ProblemAbove<'_>, Error>> {
        self.cone.members[1..].iter().map(|member| {
            let unmet = self.query(member.pattern, "unmet", observations);
            Ok(ProblemAbove {
                member,
                unanswered: self.model.answer(&self.query(member.pattern, "open", observations))?,
                unmet: self.model.answer(&unmet)?,
                unmet_otherwise: self.model.answer(&unmet.had(format!("{}-then", key(self.pattern())), true))?,
            })
        })
    }

    fn query(&self, pattern: &Pattern, part: &str, observations: &Observations) -> Query {
        observed_query(&self.model, format!("{}-{part}", key(pattern)), observations)
    }
}

/// Asks about `outcome`, given those of the observations that the model has a variable for.
pub fn observed_query(model: &Model, outcome: impl Into<String>, observations: &Observations) -> Query {
    let used = observations.iter().filter(|(name, _)| model.has(name));
    used.fold(Query::of(outcome), |query, (name, reading)| query.given(*name, *reading))
}
