//! The actual world and the imagined one as a single circuit. They share every coin, which is what makes a query
//! counterfactual, and every gate that the interventions do not reach.

use super::Question;
use super::circuit::Circuit;
use super::edge::Edge;
use crate::formula::Instruction;
use crate::model::Mechanism;
use crate::{Model, Probability};

pub(super) struct Worlds {
    pub(super) circuit: Circuit,
    /// In the imagined world.
    pub(super) outcome: Edge,
    /// What the evidence requires of the actual world.
    pub(super) constraints: Vec<Edge>,
    /// How likely the inputs that were seen for sure were to be so. They are constants in the circuit.
    pub(super) seen_inputs: Option<Probability>,
}

impl Worlds {
    pub(super) fn of(model: &Model, question: &Question) -> Self {
        let (circuit, seen_inputs) = (Circuit::new(), Some(Probability::ONE));
        let mut worlds = Self { circuit, outcome: Edge::TRUE, constraints: Vec::new(), seen_inputs };
        let mut actual = vec![Edge::TRUE; model.variables.len()];
        let mut imagined = actual.clone();
        let (mut noise, mut stack) = (Vec::new(), Vec::new());
        for &number in &model.causes_first {
            let variable = &model.variables[number];
            let first = question.evidence.partition_point(|&(seen, _)| seen < number);
            let readings = question.evidence[first..].iter().take_while(|&&(seen, _)| seen == number);
            let readings: Vec<f64> = readings.map(|&(_, reading)| reading).collect();
            noise.clear();
            noise.extend(variable.steps().iter().filter_map(|step| match step {
                Instruction::Chance(chance) => Some(worlds.circuit.coin(Some(*chance))),
                _ => None,
            }));
            actual[number] = match variable.mechanism {
                Mechanism::Input(prior) => worlds.input(prior, &readings),
                Mechanism::Equation { .. } => {
                    let value = worlds.evaluate(variable.steps(), &actual, &noise, &mut stack);
                    worlds.observe(value, &readings)
                }
            };
            imagined[number] = match question.interventions[number] {
                Some(value) => Edge::constant(value),
                None if variable.causes().all(|cause| imagined[cause] == actual[cause]) => actual[number],
                None => worlds.evaluate(variable.steps(), &imagined, &noise, &mut stack),
            };
        }
        Self { outcome: imagined[question.outcome], ..worlds }
    }

    fn input(&mut self, prior: Option<f64>, readings: &[f64]) -> Edge {
        let sure = readings.iter().find(|&&reading| is_sure(reading)).map(|&reading| reading == 1.0);
        let (value, readings) = match (sure, prior, readings) {
            (Some(value), ..) if !prior.is_some_and(is_sure) => {
                let likelihood = prior.map(|prior| Probability::from(if value { prior } else { 1.0 - prior }));
                self.seen_inputs = self.seen_inputs.zip(likelihood).map(|(others, this)| others * this);
                (Edge::constant(value), readings)
            }
            (_, None, [first, rest @ ..]) => {
                self.seen_inputs = None;
                (self.circuit.coin(Some(*first)), rest)
            }
            _ => (self.circuit.coin(prior), readings),
        };
        self.observe(value, readings)
    }

    /// Each reading is a coin that came up equal to the value. Returns what effects should read in the value's place:
    /// a constant where it was seen for sure, which cuts the circuit there.
    fn observe(&mut self, value: Edge, readings: &[f64]) -> Edge {
        let mut known = value;
        for &reading in readings {
            let coin = self.circuit.coin(Some(reading));
            self.constraints.push(self.circuit.equal(value, coin));
            if is_sure(reading) {
                known = coin;
            }
        }
        known
    }

    fn evaluate(
        &mut self,
        steps: &[Instruction<usize>],
        values: &[Edge],
        noise: &[Edge],
        stack: &mut Vec<Edge>,
    ) -> Edge {
        let mut noise = noise.iter().copied();
        for step in steps {
            let value = match *step {
                Instruction::Variable(variable) => Some(values[variable]),
                Instruction::Chance(_) => noise.next(),
                Instruction::Not => stack.pop().map(|operand| !operand),
                Instruction::And(count) => Some(self.circuit.and(stack.drain(stack.len() - count..))),
                Instruction::Or(count) => {
                    Some(!self.circuit.and(stack.drain(stack.len() - count..).map(|operand| !operand)))
                }
            };
            stack.extend(value);
        }
        stack.pop().unwrap_or_default()
    }
}

fn is_sure(probability: f64) -> bool {
    probability == 0.0 || probability == 1.0
}
