//! The engine against its plain twin, which visits every world.

use owed_causal::{Query, QueryAnswer};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::glue;

const INPUTS: usize = 5;
const NOISE: f64 = 0.7;

#[derive(Debug, Clone)]
enum Term {
    Earlier(Index),
    Not(Box<Term>),
    And(Vec<Term>),
    Or(Vec<Term>),
}

#[derive(Debug)]
struct Puzzle {
    priors: Vec<Option<f64>>,
    /// Each with whether it only works with probability [`NOISE`].
    equations: Vec<(Term, bool)>,
    evidence: Vec<(Index, f64)>,
    intervention: Vec<(Index, bool)>,
    outcome: Index,
}

impl Term {
    fn text(&self, earlier: usize) -> String {
        let join = |terms: &[Term], by| terms.iter().map(|term| term.text(earlier)).collect::<Vec<_>>().join(by);
        match self {
            Self::Earlier(index) => format!("v{}", index.index(earlier)),
            Self::Not(term) => format!("not ({})", term.text(earlier)),
            Self::And(terms) => join(terms, " and "),
            Self::Or(terms) => format!("({})", join(terms, " or ")),
        }
    }

    fn holds(&self, values: &[bool]) -> bool {
        match self {
            Self::Earlier(index) => *index.get(values),
            Self::Not(term) => !term.holds(values),
            Self::And(terms) => terms.iter().all(|term| term.holds(values)),
            Self::Or(terms) => terms.iter().any(|term| term.holds(values)),
        }
    }
}

impl Puzzle {
    fn count(&self) -> usize {
        INPUTS + self.equations.len()
    }

    fn set_to(&self, variable: usize) -> Option<bool> {
        self.intervention.iter().find(|(index, _)| index.index(self.count()) == variable).map(|&(_, value)| value)
    }

    fn by_engine(&self) -> QueryAnswer {
        let mut text = String::new();
        for (number, (term, is_noisy)) in (INPUTS..self.count()).zip(&self.equations).rev() {
            let noise = if *is_noisy { format!(" and {NOISE}") } else { String::new() };
            text += &format!("v{number} = {}{noise}\n", term.text(number));
        }
        for (number, prior) in self.priors.iter().enumerate() {
            text += &format!("inputs: v{number}{}\n", prior.map(|prior| format!(" = {prior}")).unwrap_or_default());
        }
        let name = |index: &Index| format!("v{}", index.index(self.count()));
        let mut query = Query::of(name(&self.outcome));
        for (index, reading) in &self.evidence {
            query = query.given(name(index), *reading);
        }
        for (number, value) in (0..self.count()).filter_map(|number| Some((number, self.set_to(number)?))) {
            query = query.had(format!("v{number}"), value);
        }
        glue(&text).unwrap().answer(&query).unwrap()
    }

    /// Bit `n` of a world is input `n`, or the noise of equation `n`.
    fn values(&self, world: u32, is_imagined: bool) -> Vec<bool> {
        let mut values = Vec::new();
        for number in 0..self.count() {
            let bit = world >> number & 1 == 1;
            let natural = bit && (number < INPUTS || self.equations[number - INPUTS].0.holds(&values));
            values.push(self.set_to(number).filter(|_| is_imagined).unwrap_or(natural));
        }
        values
    }

    /// The weight of the worlds where the outcome fails, and of those where it holds.
    fn by_enumeration(&self, missing_prior: f64) -> [f64; 2] {
        let chance = |probability: f64, happens: bool| if happens { probability } else { 1.0 - probability };
        let was_read = |number: usize| self.evidence.iter().any(|(index, _)| index.index(self.count()) == number);
        let prior = |(number, prior): (usize, &Option<f64>)| {
            prior.unwrap_or(if was_read(number) { 0.5 } else { missing_prior })
        };
        let noises = self.equations.iter().map(|(_, is_noisy)| if *is_noisy { NOISE } else { 1.0 });
        let coins: Vec<f64> = self.priors.iter().enumerate().map(prior).chain(noises).collect();
        let mut weights = [0.0; 2];
        for world in 0..1_u32 << self.count() {
            let weight: f64 = (0..).zip(&coins).map(|(bit, &coin)| chance(coin, world >> bit & 1 == 1)).product();
            if weight > 0.0 {
                let actual = self.values(world, false);
                let fit: f64 =
                    self.evidence.iter().map(|(index, reading)| chance(*reading, *index.get(&actual))).product();
                weights[usize::from(*self.outcome.get(&self.values(world, true)))] += weight * fit;
            }
        }
        weights
    }
}

fn puzzle() -> impl Strategy<Value = Puzzle> {
    let term = any::<Index>().prop_map(Term::Earlier).prop_recursive(3, 10, 3, |term| {
        let terms = || vec(term.clone(), 2..4);
        prop_oneof![
            term.clone().prop_map(|term| Term::Not(term.into())),
            terms().prop_map(Term::And),
            terms().prop_map(Term::Or)
        ]
    });
    let prior = prop_oneof![8 => (0.05..0.95).prop_map(Some), 1 => select(&[None, None, Some(0.0), Some(1.0)])];
    let reading = prop_oneof![select(&[0.0, 1.0]), 0.05..0.95];
    let (evidence, intervention) = (vec((any::<Index>(), reading), 0..4), vec(any::<(Index, bool)>(), 0..3));
    (vec(prior, INPUTS), vec((term, any::<bool>()), 1..7), evidence, intervention, any::<Index>()).prop_map(
        |(priors, equations, evidence, intervention, outcome)| Puzzle {
            priors,
            equations,
            evidence,
            intervention,
            outcome,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1500))]

    #[test]
    fn the_engine_equals_enumeration(puzzle in puzzle()) {
        let answer = puzzle.by_engine();
        // An answer must hold whatever the inputs that have no probability turn out to have.
        for missing_prior in [0.2, 0.9] {
            match puzzle.by_enumeration(missing_prior) {
                [0.0, 0.0] => prop_assert_eq!(answer, QueryAnswer::Impossible),
                [0.0, _] => prop_assert_eq!(answer, QueryAnswer::Yes),
                [_, 0.0] => prop_assert_eq!(answer, QueryAnswer::No),
                [fails, holds] => match answer {
                    QueryAnswer::Chance(chance) => prop_assert!((chance.value() - holds / (fails + holds)).abs() < 1e-12),
                    _ => prop_assert!(answer == QueryAnswer::Undetermined && puzzle.priors.contains(&None), "{answer:?}"),
                },
            }
        }
    }
}
