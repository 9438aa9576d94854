//! Builds the diagram of each gate from those of its operands.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::diagram::Diagram;
use super::edge::Edge;
use super::order::Order;
use super::plan::Plan;
use crate::Error;

pub(super) struct Compiler<'a> {
    plan: &'a Plan<'a>,
    pub(super) diagram: Diagram,
    /// For each node of the circuit, its place in the diagram.
    compiled: Vec<Edge>,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, order: &Order, budget: usize) -> Result<Self, Error> {
        let mut compiler =
            Self { plan, diagram: Diagram::new(budget), compiled: vec![Edge::TRUE; plan.operands.len()] };
        for (level, &coin) in (0..).zip(&order.coins) {
            compiler.compiled[coin] = compiler.diagram.coin(level)?;
        }
        for (gate, operands) in plan.operands.iter().enumerate().filter(|(_, operands)| !operands.is_empty()) {
            compiler.compiled[gate] = compiler.all(operands)?;
        }
        Ok(compiler)
    }

    /// Joining two diagrams may copy both, so the two smallest are joined each time, and among equals the lowest.
    pub(super) fn all(&mut self, operands: &[Edge]) -> Result<Edge, Error> {
        let part = |diagram: &Diagram, size: usize, edge: Edge| (Reverse(size), diagram.level(edge), edge);
        let compiled = |operand: &Edge| {
            let edge = self.compiled[operand.node()].negated_if(operand.is_negated());
            part(&self.diagram, self.plan.sizes[operand.node()], edge)
        };
        let mut parts: BinaryHeap<_> = operands.iter().map(compiled).collect();
        while let Some((Reverse(size), _, edge)) = parts.pop() {
            let Some((Reverse(other_size), _, other)) = parts.pop() else { return Ok(edge) };
            let joined = self.diagram.and(edge, other)?;
            parts.push(part(&self.diagram, size + other_size, joined));
        }
        Ok(Edge::TRUE)
    }
}
