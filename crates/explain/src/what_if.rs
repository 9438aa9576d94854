//! The model behind an explanation, and what it says had some of its inputs been otherwise.

use owed_causal::Model;
use owed_engine::Result;
use owed_patterns::{Cascade, Observations, Pattern, observed_query};

use crate::causal::AnswerView;
use crate::judge::PROBLEMS_MAX;
use crate::loading::LoadedPatterns;
use crate::why::Why;

#[derive(Debug)]
pub struct WhatIf {
    pub inputs: Vec<Switch>,
    /// The pattern, and then the problems above it.
    pub patterns: Vec<Compared>,
    /// SVG, with the supposed values. `None` for a model that is too large to draw.
    pub drawing: Option<String>,
}

#[derive(Debug)]
pub struct Switch {
    pub name: &'static str,
    pub is_on: bool,
    /// It is supposed to be other than it was observed.
    pub is_flipped: bool,
}

/// Whether a pattern is unmet.
#[derive(Debug)]
pub struct Compared {
    pub title: String,
    pub actual: AnswerView,
    pub supposed: AnswerView,
}

impl Why {
    /// `None` where no pattern bears on the item. Names that are no input are passed over.
    pub fn what_if(&self, loaded: &LoadedPatterns, flipped: &[&str]) -> Result<Option<WhatIf>> {
        let Some(cascade) = self.cascade(loaded)? else { return Ok(None) };
        let switch = |(&name, &reading): (&&'static str, &f64)| {
            let is_flipped = flipped.contains(&name);
            Switch { name, is_on: (reading > 0.5) != is_flipped, is_flipped }
        };
        let inputs: Vec<Switch> =
            self.observed.iter().filter(|(name, _)| cascade.model().has(name)).map(switch).collect();
        // An input has no causes, so to set it is the same as to observe it.
        let mut supposed = self.observed.clone();
        supposed.extend(inputs.iter().filter(|input| input.is_flipped).map(|input| (input.name, input.is_on.into())));

        let compared = unmet(&cascade, &self.observed)?.into_iter().zip(unmet(&cascade, &supposed)?);
        let patterns = compared
            .map(|((pattern, actual), (_, supposed))| Compared { title: pattern.title().to_owned(), actual, supposed })
            .collect();
        let drawing = cascade.model().svg_showing(&|variable| holds(cascade.model(), variable, &supposed)).ok();
        Ok(Some(WhatIf { inputs, patterns, drawing }))
    }

    /// The cascade of the most telling pattern, or else of the first that applies and is met.
    fn cascade<'a>(&self, LoadedPatterns { library, .. }: &'a LoadedPatterns) -> Result<Option<Cascade<'a>>> {
        if let Some(pattern) = self.patterns.first().and_then(|finding| library.get(&finding.pattern)) {
            return Ok(Some(Cascade::new(library.cone(pattern))?));
        }
        for pattern in library.patterns().filter(|pattern| pattern.observe_if().and(pattern.observe_then()).is_some()) {
            let cascade = Cascade::new(library.cone(pattern))?;
            if AnswerView::from(cascade.applies(&self.observed)?).is_likely() {
                return Ok(Some(cascade));
            }
        }
        Ok(None)
    }
}

fn unmet<'a>(cascade: &'a Cascade<'_>, observed: &Observations) -> Result<Vec<(&'a Pattern, AnswerView)>> {
    let above = cascade.above(observed).take(PROBLEMS_MAX);
    let above = above.map(|problem| problem.map(|problem| (problem.member.pattern, problem.unmet.into())));
    let own = (cascade.pattern(), cascade.unmet(observed)?.into());
    Ok([Ok(own)].into_iter().chain(above).collect::<Result<_, _>>()?)
}

fn holds(model: &Model, variable: &str, observed: &Observations) -> Option<bool> {
    let answer = AnswerView::from(model.answer(&observed_query(model, variable, observed)).ok()?);
    answer.probability.map(|_| answer.is_likely())
}
