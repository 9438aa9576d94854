//! The part of a circuit that a query depends on, with nested `and`s merged into wide ones.

use std::cmp::Reverse;

use super::circuit::Circuit;
use super::edge::Edge;
use super::worlds::Worlds;

pub(super) struct Plan<'a> {
    pub(super) circuit: &'a Circuit,
    pub(super) outcome: Edge,
    /// No constraint is an `and`, since those are split into their operands.
    pub(super) constraints: Vec<Edge>,
    /// For each gate that is needed, its operands, largest first. Empty for every other node.
    pub(super) operands: Vec<Vec<Edge>>,
    /// For each node, roughly how many coins lie under it. A gate is larger than any of its operands.
    pub(super) sizes: Vec<usize>,
}

impl<'a> Plan<'a> {
    pub(super) fn of(worlds: &'a Worlds) -> Self {
        let circuit = &worlds.circuit;
        let constraints = split(circuit, &worlds.constraints);
        let roots = || constraints.iter().chain([&worlds.outcome]).map(|root| root.node());
        let (uses, sizes) = (uses(circuit, roots()), sizes(circuit));
        let mut is_needed = vec![false; circuit.node_count()];
        roots().for_each(|root| is_needed[root] = true);
        let mut operands = vec![Vec::new(); circuit.node_count()];
        for node in (1..circuit.node_count()).rev() {
            if is_needed[node] {
                operands[node] = merge(circuit, node, &uses);
                operands[node].sort_by_key(|operand| Reverse(sizes[operand.node()]));
                operands[node].iter().for_each(|operand| is_needed[operand.node()] = true);
            }
        }
        Self { circuit, outcome: worlds.outcome, constraints, operands, sizes }
    }
}

fn is_and(circuit: &Circuit, edge: Edge) -> bool {
    !edge.is_negated() && !circuit.is_coin(edge.node())
}

fn split(circuit: &Circuit, constraints: &[Edge]) -> Vec<Edge> {
    let mut is_split = vec![false; circuit.node_count()];
    let (mut pending, mut parts) = (constraints.to_vec(), Vec::new());
    while let Some(edge) = pending.pop() {
        if !is_and(circuit, edge) {
            parts.push(edge);
        } else if !std::mem::replace(&mut is_split[edge.node()], true) {
            pending.extend(circuit.operands(edge.node()));
        }
    }
    parts
}

/// The gate's operands, with any `and` that only it uses replaced by its own.
fn merge(circuit: &Circuit, gate: usize, uses: &[usize]) -> Vec<Edge> {
    let (mut pending, mut operands) = (circuit.operands(gate).to_vec(), Vec::new());
    while let Some(edge) = pending.pop() {
        if is_and(circuit, edge) && uses[edge.node()] == 1 {
            pending.extend(circuit.operands(edge.node()));
        } else {
            operands.push(edge);
        }
    }
    operands
}

fn uses(circuit: &Circuit, roots: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut uses = vec![0; circuit.node_count()];
    roots.for_each(|root| uses[root] += 1);
    for node in (1..circuit.node_count()).rev() {
        if uses[node] > 0 {
            circuit.operands(node).iter().for_each(|operand| uses[operand.node()] += 1);
        }
    }
    uses
}

fn sizes(circuit: &Circuit) -> Vec<usize> {
    let mut sizes = vec![1; circuit.node_count()];
    for node in 1..circuit.node_count() {
        let operands = circuit.operands(node).iter().map(|operand| sizes[operand.node()]);
        let (sum, largest) = operands.fold((0, 0), |(sum, largest), size| (sum + size, size.max(largest)));
        // Shared gates are counted once for each path, which can double at every level.
        sizes[node] = sum.min(circuit.node_count()).max(largest + 1);
    }
    sizes
}
