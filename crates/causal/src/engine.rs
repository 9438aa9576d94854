//! Exact inference by knowledge compilation.
//!
//! The actual world and the imagined one become one circuit over the same coins (`worlds`). What the query does not
//! depend on is dropped and nested gates are merged (`plan`), the coins are ordered by the circuit's structure
//! (`order`), and the rest is compiled to a decision diagram (`compile`, `diagram`), whose weight is the probability.

mod circuit;
mod compile;
mod diagram;
mod edge;
mod order;
mod plan;
mod worlds;

use self::compile::Compiler;
use self::edge::Edge;
use self::order::{Order, Weave};
use self::plan::Plan;
use self::worlds::Worlds;
use crate::{Error, Model, Probability, QueryAnswer};

/// A query, with numbers in place of names.
pub(crate) struct Question {
    pub(crate) outcome: usize,
    /// Sorted by variable.
    pub(crate) evidence: Vec<(usize, f64)>,
    /// One for each variable.
    pub(crate) interventions: Vec<Option<bool>>,
    pub(crate) budget: usize,
}

/// The answer, and the probability of the evidence where it has one.
pub(crate) fn solve(model: &Model, question: &Question) -> Result<(QueryAnswer, Option<Probability>), Error> {
    let worlds = Worlds::of(model, question);
    let plan = Plan::of(&worlds);
    // No one order suits every model, so a second is tried before giving up.
    let attempt = |weave| solve_in_order(&plan, &Order::of(&plan, weave), question.budget);
    let (answer, evidence) = attempt(Weave::BetweenRoots).or_else(|_| attempt(Weave::Everywhere))?;
    Ok((answer, evidence.zip(worlds.seen_inputs).map(|(effects, inputs)| effects * inputs)))
}

fn solve_in_order(plan: &Plan<'_>, order: &Order, budget: usize) -> Result<(QueryAnswer, Option<Probability>), Error> {
    let mut compiler = Compiler::new(plan, order, budget)?;
    let related = compiler.all(&order.related)?;
    let unrelated = compiler.all(&order.unrelated)?;
    if related == Edge::FALSE || unrelated == Edge::FALSE {
        return Ok((QueryAnswer::Impossible, None));
    }
    let outcome = compiler.all(&[plan.outcome])?;
    let mut diagram = compiler.diagram;
    let joint = diagram.and(related, outcome)?;
    let chances: Vec<Option<f64>> = order.coins.iter().map(|&coin| plan.circuit.chance(coin)).collect();
    let [joint_weight, related_weight, unrelated_weight] = diagram.weigh([joint, related, unrelated], &chances);
    let answer = match joint_weight.zip(related_weight) {
        _ if joint == Edge::FALSE => QueryAnswer::No,
        _ if joint == related => QueryAnswer::Yes,
        Some((joint, related)) => QueryAnswer::Chance(joint / related),
        None => QueryAnswer::Undetermined,
    };
    Ok((answer, related_weight.zip(unrelated_weight).map(|(related, unrelated)| related * unrelated)))
}
