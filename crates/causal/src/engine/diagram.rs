//! A reduced, ordered binary decision diagram with shared nodes and negated edges. Equal functions get equal edges, so
//! "impossible" and "certain" are read off the structure and never from a rounded number.

use super::edge::Edge;
use crate::{Error, Probability};

/// An edge cannot point at more nodes than this, whatever the budget.
const NODES_MAX: usize = 1 << 30;
/// Joining diagrams can take long without making nodes, so the steps have a budget too.
const STEPS_PER_NODE: usize = 8;

pub(super) struct Diagram {
    /// Children precede their parents.
    nodes: Vec<Node>,
    /// Finds a node by its content: open addressing, at most half full, with 0 for an empty slot.
    slots: Vec<u32>,
    /// Recent results of `and`, as two operands and their conjunction. A collision overwrites.
    memo: Vec<[Edge; 3]>,
    steps: usize,
    budget: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node {
    level: u32,
    low: Edge,
    /// This edge is never negated, which gives each function one form.
    high: Edge,
}

enum Task {
    Join(Edge, Edge),
    /// Both branches of this join are on the stack of results.
    Finish(Edge, Edge, u32),
}

impl Diagram {
    pub(super) fn new(budget: usize) -> Self {
        let constant = Node { level: u32::MAX, low: Edge::TRUE, high: Edge::TRUE };
        Self {
            nodes: vec![constant],
            slots: vec![0; 64],
            memo: vec![[Edge::TRUE; 3]; 32],
            steps: 0,
            budget: budget.min(NODES_MAX),
        }
    }

    pub(super) fn coin(&mut self, level: u32) -> Result<Edge, Error> {
        self.node(level, Edge::FALSE, Edge::TRUE)
    }

    pub(super) fn level(&self, edge: Edge) -> u32 {
        self.nodes[edge.node()].level
    }

    pub(super) fn and(&mut self, left: Edge, right: Edge) -> Result<Edge, Error> {
        let (mut tasks, mut results) = (vec![Task::Join(left, right)], Vec::new());
        while let Some(task) = tasks.pop() {
            match task {
                Task::Join(left, right) => {
                    let (left, right) = (left.min(right), left.max(right));
                    if let Some(known) = self.known(left, right) {
                        results.push(known);
                        continue;
                    }
                    self.steps += 1;
                    if self.steps / STEPS_PER_NODE > self.budget {
                        return Err(Error::OverBudget(self.budget));
                    }
                    let level = self.level(left).min(self.level(right));
                    let (lefts, rights) = (self.branches(left, level), self.branches(right, level));
                    tasks.push(Task::Finish(left, right, level));
                    tasks.extend([Task::Join(lefts.0, rights.0), Task::Join(lefts.1, rights.1)]);
                }
                Task::Finish(left, right, level) => {
                    let (low, high) = results.pop().zip(results.pop()).unwrap_or_default();
                    let joined = self.node(level, low, high)?;
                    let slot = self.memo_slot(left, right);
                    self.memo[slot] = [left, right, joined];
                    results.push(joined);
                }
            }
        }
        Ok(results.pop().unwrap_or_default())
    }

    /// The probability of each root, or `None` where it turns on a level whose chance is unknown.
    pub(super) fn weigh<const N: usize>(self, roots: [Edge; N], chances: &[Option<f64>]) -> [Option<Probability>; N] {
        drop((self.slots, self.memo));
        let nodes = self.nodes;
        let mut is_reached = vec![false; nodes.len()];
        roots.iter().for_each(|root| is_reached[root.node()] = true);
        for (number, node) in nodes.iter().enumerate().rev() {
            if is_reached[number] {
                is_reached[node.low.node()] = true;
                is_reached[node.high.node()] = true;
            }
        }
        // A node's negation is weighed too, since subtracting from 1 would lose a tiny probability.
        let mut weights = vec![[Probability::ONE, Probability::ZERO]; nodes.len()];
        let mut is_unknown = vec![false; nodes.len()];
        let weight = |weights: &[[Probability; 2]], edge: Edge| weights[edge.node()][usize::from(edge.is_negated())];
        for (number, &Node { level, low, high }) in nodes.iter().enumerate().skip(1).filter(|node| is_reached[node.0]) {
            match chances[level as usize].filter(|_| !is_unknown[low.node()] && !is_unknown[high.node()]) {
                Some(chance) => {
                    let (heads, tails) = (Probability::from(chance), Probability::from(1.0 - chance));
                    weights[number] = [(low, high), (!low, !high)]
                        .map(|(low, high)| tails * weight(&weights, low) + heads * weight(&weights, high));
                }
                None => is_unknown[number] = true,
            }
        }
        roots.map(|root| (!is_unknown[root.node()]).then(|| weight(&weights, root)))
    }

    /// `left` is the lesser edge, so it is the constant if either is.
    fn known(&self, left: Edge, right: Edge) -> Option<Edge> {
        if left == Edge::FALSE || left == !right {
            return Some(Edge::FALSE);
        }
        if left == Edge::TRUE || left == right {
            return Some(right);
        }
        let [first, second, joined] = self.memo[self.memo_slot(left, right)];
        (first == left && second == right).then_some(joined)
    }

    /// What the function is when the coin at `level` is false, and when it is true.
    fn branches(&self, edge: Edge, level: u32) -> (Edge, Edge) {
        let node = self.nodes[edge.node()];
        match node.level == level {
            true => (node.low.negated_if(edge.is_negated()), node.high.negated_if(edge.is_negated())),
            false => (edge, edge),
        }
    }

    fn node(&mut self, level: u32, low: Edge, high: Edge) -> Result<Edge, Error> {
        if low == high {
            return Ok(low);
        }
        let negated = high.is_negated();
        let node = Node { level, low: low.negated_if(negated), high: high.negated_if(negated) };
        let slot = self.slot(node);
        if self.slots[slot] != 0 {
            return Ok(Edge::to(self.slots[slot] as usize).negated_if(negated));
        }
        let number = self.nodes.len();
        if number > self.budget {
            return Err(Error::OverBudget(self.budget));
        }
        self.nodes.push(node);
        self.slots[slot] = number as u32;
        if self.nodes.len() * 2 > self.slots.len() {
            self.grow();
        }
        Ok(Edge::to(number).negated_if(negated))
    }

    /// The slot that holds the node, or the empty one where it belongs.
    fn slot(&self, node: Node) -> usize {
        let mut slot = spread(node.low, node.high, node.level, self.slots.len());
        while self.slots[slot] != 0 && self.nodes[self.slots[slot] as usize] != node {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    fn memo_slot(&self, left: Edge, right: Edge) -> usize {
        spread(left, right, 0, self.memo.len())
    }

    fn grow(&mut self) {
        self.slots = vec![0; self.slots.len() * 2];
        for number in 1..self.nodes.len() {
            let slot = self.slot(self.nodes[number]);
            self.slots[slot] = number as u32;
        }
        for entry in std::mem::replace(&mut self.memo, vec![[Edge::TRUE; 3]; self.slots.len() / 2]) {
            let slot = self.memo_slot(entry[0], entry[1]);
            self.memo[slot] = entry;
        }
    }
}

/// A multiplicative hash into a table whose length is a power of two.
fn spread(first: Edge, second: Edge, level: u32, length: usize) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (first.bits() << 32 | second.bits()).wrapping_mul(ODD);
    ((mixed ^ mixed >> 32 ^ u64::from(level)).wrapping_mul(ODD) >> (64 - length.trailing_zeros())) as usize
}
