//! Independent coins and `and` gates, with negation on the edges. Operands always precede their gate.

use std::ops::Range;

use super::edge::Edge;

pub(super) struct Circuit {
    nodes: Vec<Node>,
    operands: Vec<Edge>,
}

enum Node {
    /// Its probability lies strictly between 0 and 1, or is unknown. So whatever can be true has some weight.
    Coin(Option<f64>),
    And(Range<usize>),
}

impl Circuit {
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node::And(0..0)], operands: Vec::new() }
    }

    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn coin(&mut self, chance: Option<f64>) -> Edge {
        match chance {
            Some(0.0) => Edge::FALSE,
            Some(1.0) => Edge::TRUE,
            _ => self.push(Node::Coin(chance)),
        }
    }

    pub(super) fn and(&mut self, operands: impl IntoIterator<Item = Edge>) -> Edge {
        let start = self.operands.len();
        self.operands.extend(operands.into_iter().filter(|&operand| operand != Edge::TRUE));
        let simpler = match self.operands[start..] {
            [] => Edge::TRUE,
            [only] => only,
            ref several if several.contains(&Edge::FALSE) => Edge::FALSE,
            _ => return self.push(Node::And(start..self.operands.len())),
        };
        self.operands.truncate(start);
        simpler
    }

    pub(super) fn equal(&mut self, left: Edge, right: Edge) -> Edge {
        let (only_left, only_right) = (self.and([left, !right]), self.and([!left, right]));
        self.and([!only_left, !only_right])
    }

    /// Empty for a coin and for the constant.
    pub(super) fn operands(&self, node: usize) -> &[Edge] {
        match &self.nodes[node] {
            Node::Coin(_) => &[],
            Node::And(range) => &self.operands[range.clone()],
        }
    }

    pub(super) fn is_coin(&self, node: usize) -> bool {
        matches!(self.nodes[node], Node::Coin(_))
    }

    pub(super) fn chance(&self, node: usize) -> Option<f64> {
        if let Node::Coin(chance) = self.nodes[node] { chance } else { None }
    }

    fn push(&mut self, node: Node) -> Edge {
        self.nodes.push(node);
        Edge::to(self.nodes.len() - 1)
    }
}
