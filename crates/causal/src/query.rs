use crate::engine::{self, Question};
use crate::formula::is_probability;
use crate::{Error, Model, Probability, QueryAnswer};

/// How likely is the outcome under the interventions, given the evidence about what really happened?
#[derive(Debug, Clone, PartialEq)]
pub struct Query {
    outcome: String,
    evidence: Vec<(String, f64)>,
    interventions: Vec<(String, bool)>,
    budget: usize,
}

/// An answer, with what the evidence did to it. A comparison that is over the budget is left out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Report {
    pub answer: QueryAnswer,
    /// How likely the evidence was, where every input that it turns on has a probability.
    pub evidence: Option<Probability>,
    /// The answer from what was seen of the inputs alone, with nothing inferred back from their effects.
    pub without_abduction: Option<QueryAnswer>,
    pub without_evidence: Option<QueryAnswer>,
}

impl Query {
    /// How many diagram nodes a query may make unless it says otherwise. They take under 200 MB.
    pub const BUDGET: usize = 4_000_000;

    pub fn of(outcome: impl Into<String>) -> Self {
        Self { outcome: outcome.into(), evidence: Vec::new(), interventions: Vec::new(), budget: Self::BUDGET }
    }

    /// Adds evidence about the actual world: true, false, or the strength of an uncertain reading.
    ///
    /// A reading of 0.8 is four times as likely when the variable is true as when it is false. An input that has no
    /// probability takes the reading as its probability.
    #[must_use]
    pub fn given(mut self, variable: impl Into<String>, reading: impl Into<f64>) -> Self {
        self.evidence.push((variable.into(), reading.into()));
        self
    }

    /// Adds an intervention: the variable gets this value, whatever its mechanism says.
    #[must_use]
    pub fn had(mut self, variable: impl Into<String>, value: bool) -> Self {
        self.interventions.push((variable.into(), value));
        self
    }

    #[must_use]
    pub fn within(self, budget: usize) -> Self {
        Self { budget, ..self }
    }
}

impl Report {
    /// Whether reasoning back from effects to inputs changed the answer. Where it did not, the query was one of
    /// intervention, however it was put.
    pub fn abduction_changed(&self) -> Option<bool> {
        Some(match (self.answer, self.without_abduction?) {
            (QueryAnswer::Impossible, _) => return None,
            (QueryAnswer::Chance(with), QueryAnswer::Chance(without)) => with.differs_from(without),
            (with, without) => with != without,
        })
    }
}

impl Model {
    pub fn answer(&self, query: &Query) -> Result<QueryAnswer, Error> {
        Ok(engine::solve(self, &self.question(query)?)?.0)
    }

    pub fn report(&self, query: &Query) -> Result<Report, Error> {
        let mut question = self.question(query)?;
        let (answer, evidence) = engine::solve(self, &question)?;
        // Each comparison drops some evidence. Where there is none to drop, the answer before it stands.
        let mut answer_from = |keeps: &dyn Fn(usize) -> bool, before: Option<QueryAnswer>| {
            let dropped = question.evidence.extract_if(.., |(variable, _)| !keeps(*variable)).count();
            if dropped == 0 { before } else { engine::solve(self, &question).ok().map(|(answer, _)| answer) }
        };
        let without_abduction = answer_from(&|variable| self.variables[variable].owner().is_none(), Some(answer));
        let without_evidence = answer_from(&|_| false, without_abduction);
        Ok(Report { answer, evidence, without_abduction, without_evidence })
    }

    fn question(&self, query: &Query) -> Result<Question, Error> {
        let reading = |(variable, value): &(String, f64)| match is_probability(*value) {
            true => Ok((self.number(variable)?, *value)),
            false => Err(Error::NotAProbability { variable: variable.clone(), value: *value }),
        };
        let mut evidence = query.evidence.iter().map(reading).collect::<Result<Vec<_>, _>>()?;
        evidence.sort_by_key(|&(variable, _)| variable);
        let mut interventions = vec![None; self.variables.len()];
        for (variable, value) in &query.interventions {
            if interventions[self.number(variable)?].replace(*value) == Some(!value) {
                return Err(Error::SetTwice(variable.clone()));
            }
        }
        Ok(Question { outcome: self.number(&query.outcome)?, evidence, interventions, budget: query.budget })
    }
}
