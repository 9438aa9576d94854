//! The model behind an explanation, and what it says had some of its inputs been otherwise.

use owed_app::items::StateView;
use owed_causal::{Picture, PictureBox};
use owed_engine::Result;
use owed_patterns::{Cascade, Observations, Pattern};

use crate::advice::REMINDING;
use crate::causal::AnswerView;
use crate::judge::PROBLEMS_MAX;
use crate::loading::LoadedPatterns;
use crate::observe;
use crate::why::Why;

const LABEL_COLUMNS: usize = 19;
const FACT_FILL: &str = "#ffffff";
const UNMET_FILL: &str = "#f8d3d3";
const FINE_FILL: &str = "#d3edcf";
const UNKNOWN_FILL: &str = "#e4e6ea";

#[derive(Debug)]
pub struct WhatIf {
    pub inputs: Vec<Switch>,
    /// The pattern, and then the problems above it.
    pub patterns: Vec<Compared>,
    /// From each cause to its effect, numbered through the inputs and then the patterns.
    arrows: Vec<(usize, usize)>,
}

#[derive(Debug)]
pub struct Switch {
    pub name: &'static str,
    /// What holds while it is on, in words.
    pub meaning: &'static str,
    /// How likely it was observed to hold.
    pub reading: f64,
    pub is_on: bool,
    /// It is supposed to be other than it was observed.
    pub is_flipped: bool,
}

/// Whether a pattern is unmet.
#[derive(Debug)]
pub struct Compared {
    pub id: String,
    pub title: String,
    pub conclusion: Option<String>,
    pub actual: AnswerView,
    pub supposed: AnswerView,
}

impl Why {
    /// `None` where the item has ended, or no pattern bears on it. Names that are no input are passed over.
    pub fn what_if(&self, loaded: &LoadedPatterns, flipped: &[&str]) -> Result<Option<WhatIf>> {
        let Some(cascade) = self.cascade(loaded)? else { return Ok(None) };
        let switch = |(name, meaning)| {
            let (&reading, is_flipped) = (self.observed.get(name)?, flipped.contains(&name));
            Some(Switch { name, meaning, reading, is_on: (reading > 0.5) != is_flipped, is_flipped })
        };
        let inputs: Vec<Switch> =
            observe::meanings().filter(|(name, _)| cascade.model().has(name)).filter_map(switch).collect();
        // An input has no causes, so to set it is the same as to observe it.
        let mut supposed = self.observed.clone();
        supposed.extend(inputs.iter().filter(|input| input.is_flipped).map(|input| (input.name, input.is_on.into())));

        let (actual, supposed) = (unmet(&cascade, &self.observed)?, unmet(&cascade, &supposed)?);
        let arrows = arrows(&inputs, &actual.iter().map(|&(pattern, _)| pattern).collect::<Vec<_>>());
        let compared = |((pattern, actual), (_, supposed)): ((&Pattern, _), _)| Compared {
            id: pattern.id.clone(),
            title: pattern.title().to_owned(),
            conclusion: pattern.conclusion().map(str::to_owned),
            actual,
            supposed,
        };
        Ok(Some(WhatIf { inputs, arrows, patterns: actual.into_iter().zip(supposed).map(compared).collect() }))
    }

    /// The cascade of the most telling pattern, or else of the first that may apply.
    fn cascade<'a>(&self, LoadedPatterns { library, .. }: &'a LoadedPatterns) -> Result<Option<Cascade<'a>>> {
        if self.item.state != StateView::Open {
            return Ok(None);
        }
        let unmet = self.patterns.iter().map(|finding| &finding.pattern).filter(|&id| id != REMINDING);
        if let Some(pattern) = self.named.iter().chain(unmet).find_map(|id| library.get(id)) {
            return Ok(Some(Cascade::new(library.cone(pattern))?));
        }
        for pattern in library.patterns().filter(|pattern| pattern.observe_if().and(pattern.observe_then()).is_some()) {
            let cascade = Cascade::new(library.cone(pattern))?;
            if AnswerView::from(cascade.applies(&self.observed)?).probability > Some(0.0) {
                return Ok(Some(cascade));
            }
        }
        Ok(None)
    }
}

impl WhatIf {
    /// SVG with the supposed values, in which each box links to the address given for it. `None` if it is too large.
    pub fn drawing(
        &self,
        switch_link: impl Fn(&Switch) -> String,
        pattern_link: impl Fn(&Compared) -> String,
    ) -> Option<String> {
        let boxed = |label: &str, value: String, fill, hint: String, link| {
            let lines = textwrap::wrap(label, LABEL_COLUMNS).into_iter().map(String::from).collect();
            PictureBox { lines, value: Some(value), fill, hint, link: Some(link) }
        };
        let inputs = self.inputs.iter().map(|input| {
            let hint = format!("Suppose that this is {}", if input.is_on { "not so" } else { "so" });
            boxed(input.meaning, input.value(), FACT_FILL, hint, switch_link(input))
        });
        let patterns = self.patterns.iter().map(|pattern @ Compared { title, conclusion, supposed, .. }| {
            let fill = match supposed.probability {
                None => UNKNOWN_FILL,
                Some(_) if supposed.is_likely() => UNMET_FILL,
                Some(_) => FINE_FILL,
            };
            let hint = conclusion.as_ref().unwrap_or(title).clone();
            boxed(title, supposed.as_verdict(), fill, hint, pattern_link(pattern))
        });
        Picture { boxes: inputs.chain(patterns).collect(), arrows: self.arrows.clone(), key: Vec::new() }.svg().ok()
    }
}

impl Switch {
    pub fn value(&self) -> String {
        let value = if self.is_on { "yes" } else { "no" };
        match self.reading {
            _ if self.is_flipped => format!("{value}, switched"),
            0.0 | 1.0 => value.to_owned(),
            chance => format!("{:.0}% likely", chance * 100.0),
        }
    }
}

impl AnswerView {
    /// In words, where the question was whether a pattern is unmet.
    pub fn as_verdict(&self) -> String {
        match self.probability {
            Some(1.0) => "unmet".to_owned(),
            Some(0.0) => "fine".to_owned(),
            Some(chance) if self.is_likely() => format!("unmet, {:.0}% sure", (chance * 100.0).min(99.0)),
            Some(chance) => format!("fine, {:.0}% sure", (100.0 - chance * 100.0).min(99.0)),
            None => "unknown".to_owned(),
        }
    }
}

fn unmet<'a>(cascade: &'a Cascade<'_>, observed: &Observations) -> Result<Vec<(&'a Pattern, AnswerView)>> {
    let above = cascade.above(observed).take(PROBLEMS_MAX);
    let above = above.map(|problem| problem.map(|problem| (problem.member.pattern, problem.unmet.into())));
    let own = (cascade.pattern(), cascade.unmet(observed)?.into());
    Ok([Ok(own)].into_iter().chain(above).collect::<Result<_, _>>()?)
}

/// From each input to the patterns that name it, and from each pattern to the problems that it answers.
fn arrows(inputs: &[Switch], patterns: &[&Pattern]) -> Vec<(usize, usize)> {
    let mut arrows = Vec::new();
    for (own, pattern) in (inputs.len()..).zip(patterns) {
        let names = pattern.observables();
        let named = inputs.iter().enumerate().filter(|(_, input)| names.iter().any(|name| name == input.name));
        arrows.extend(named.map(|(input, _)| (input, own)));
        let answered = (inputs.len()..).zip(patterns).filter(|(_, it)| pattern.why.ids.contains(&it.id));
        arrows.extend(answered.filter(|&(problem, _)| problem != own).map(|(problem, _)| (own, problem)));
    }
    arrows
}
