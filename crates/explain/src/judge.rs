//! Finds the patterns that some observations leave unmet, and evaluates the cone above each.

use std::cmp::Reverse;

use owed_engine::Result;
use owed_patterns::{Cascade, Library, Observations, Pattern};
use serde::Serialize;

use crate::causal::AnswerView;

/// One word of a title scores about this much; less is a chance overlap.
const SCORE_MIN: f64 = 4.0;
const QUERY_BYTES_MAX: usize = 2000;
/// A deep library would otherwise bury the pattern under its ancestry.
pub(crate) const PROBLEMS_MAX: usize = 20;

/// One pattern, held against one item.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub pattern: String,
    pub title: String,
    /// Whether its IF holds.
    pub applies: AnswerView,
    pub unmet: AnswerView,
    /// Nearest first.
    pub above: Vec<ProblemView>,
    pub todo: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct ProblemView {
    pub pattern: String,
    pub title: String,
    /// No pattern in the cone answers it, whether or not its own IF holds.
    pub unanswered: AnswerView,
    pub unmet: AnswerView,
    pub unmet_had_it_been_met: AnswerView,
    /// The patterns outside the cone that also answer it.
    pub outside: Vec<String>,
}

pub(crate) struct Judge<'a> {
    pub(crate) library: &'a Library,
    pinned: Option<Cascade<'a>>,
    /// The patterns whose IF and THEN are both bound, the one with the narrowest IF first.
    bound: Vec<Cascade<'a>>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(library: &'a Library, pinned: Option<&'a Pattern>) -> Result<Self> {
        let narrowness =
            |pattern: &Pattern| pattern.observe_then().and(pattern.observe_if()).map(|it| it.observables.len());
        let mut bound: Vec<&Pattern> = library.patterns().filter(|pattern| narrowness(pattern).is_some()).collect();
        bound.sort_by_key(|pattern| Reverse(narrowness(pattern)));
        let compile = |pattern: &'a Pattern| Cascade::new(library.cone(pattern));
        let bound = bound.into_iter().map(compile).collect::<Result<_, _>>()?;
        Ok(Self { library, pinned: pinned.map(compile).transpose()?, bound })
    }

    pub(crate) fn pinned(&self) -> Option<&'a Pattern> {
        self.pinned.as_ref().map(Cascade::pattern)
    }

    /// The pinned pattern whatever its state, then those that are likely unmet. A method comes after the pattern that
    /// it carries out.
    pub(crate) fn findings(&self, observed: &Observations) -> Result<Vec<Finding>> {
        let mut unmet: Vec<&Cascade<'_>> = Vec::new();
        for cascade in &self.bound {
            if AnswerView::from(cascade.unmet(observed)?).is_likely() {
                unmet.push(cascade);
            }
        }
        let methods: Vec<&String> = unmet.iter().flat_map(|cascade| &cascade.pattern().how.ids).collect();
        let failing: Vec<&String> = unmet.iter().map(|cascade| &cascade.pattern().id).collect();
        unmet.retain(|cascade| self.pinned().is_none_or(|pinned| pinned.id != cascade.pattern().id));
        unmet.sort_by_key(|cascade| methods.contains(&&cascade.pattern().id));
        self.pinned.iter().chain(unmet).map(|cascade| self.finding(cascade, observed, &failing)).collect()
    }

    fn finding(&self, cascade: &Cascade<'_>, observed: &Observations, failing: &[&String]) -> Result<Finding> {
        let mut above = Vec::new();
        for problem in cascade.above(observed).take(PROBLEMS_MAX) {
            let problem = problem?;
            above.push(ProblemView {
                pattern: problem.member.pattern.id.clone(),
                title: problem.member.pattern.title().to_owned(),
                unanswered: problem.unanswered.into(),
                unmet: problem.unmet.into(),
                unmet_had_it_been_met: problem.unmet_otherwise.into(),
                outside: problem.member.outside.iter().map(|pattern| pattern.id.clone()).collect(),
            });
        }
        let pattern = cascade.pattern();
        Ok(Finding {
            pattern: pattern.id.clone(),
            title: pattern.title().to_owned(),
            applies: cascade.applies(observed)?.into(),
            unmet: cascade.unmet(observed)?.into(),
            above,
            todo: self.todo(pattern, failing),
        })
    }

    /// The pattern's instructions, and those of its methods that could help: the unmet ones, and those that cannot be
    /// observed. With neither, every method, or else its THEN.
    fn todo(&self, pattern: &Pattern, failing: &[&String]) -> Vec<String> {
        let methods = || pattern.how.ids.iter().filter_map(|id| self.library.get(id));
        let could_help = |method: &&Pattern| failing.contains(&&method.id) || method.observe_then().is_none();
        let mut todo = pattern.how.prose.clone();
        todo.extend(methods().filter(could_help).map(instruction));
        if todo.is_empty() {
            todo.extend(methods().map(instruction));
        }
        if todo.is_empty() {
            todo.extend(pattern.section("THEN"));
        }
        todo
    }
}

fn instruction(method: &Pattern) -> String {
    let said = method.how.prose.first().cloned().or_else(|| method.conclusion().map(str::to_owned));
    said.or_else(|| method.section("THEN")).unwrap_or_else(|| method.title().to_owned())
}

/// The pattern whose words fit the text best, unless the fit is poor. A problem that only its answers can meet is
/// passed over.
pub(crate) fn closest<'a>(library: &'a Library, text: &str) -> Option<&'a Pattern> {
    let found = library.search(&text[..text.floor_char_boundary(QUERY_BYTES_MAX)]);
    let best = found.into_iter().find(|(it, _)| it.observe_if().is_none() || it.observe_then().is_some());
    best.filter(|&(_, score)| score >= SCORE_MIN).map(|(pattern, _)| pattern)
}
