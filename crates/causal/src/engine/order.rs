//! Orders the coins so that those which meet in a gate lie close together, which keeps a diagram narrow.
//!
//! The outcome is walked depth first. Then each constraint that touches what has been placed is walked, largest first,
//! and its new coins are woven in beside the placed ones that they meet.

use std::collections::BinaryHeap;

use super::edge::Edge;
use super::plan::Plan;

pub(super) struct Order {
    /// From the top of the diagram down.
    pub(super) coins: Vec<usize>,
    /// The constraints that are tied to the outcome through shared coins. Only they can change its probability.
    pub(super) related: Vec<Edge>,
    pub(super) unrelated: Vec<Edge>,
}

/// Which placed nodes draw new coins to their side.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weave {
    /// Those that an earlier root placed.
    BetweenRoots,
    Everywhere,
}

/// The constant's node, which is no coin, stands for both ends of the list of coins.
const ENDS: usize = 0;

struct Weaver<'a> {
    plan: &'a Plan<'a>,
    weave: Weave,
    /// The placed coins, as a linked list.
    next: Vec<usize>,
    /// For each walked node, the number of the walk and the coin at which it left the node.
    walked: Vec<Option<(usize, usize)>>,
    walk_count: usize,
    gates_above: Vec<Vec<usize>>,
    is_constraint: Vec<bool>,
    /// Whether a placed coin lies under the node.
    is_touched: Vec<bool>,
    /// The touched constraints that are yet to be walked: size, node, and the coin that touched it.
    queue: BinaryHeap<(usize, usize, usize)>,
}

impl Order {
    pub(super) fn of(plan: &Plan<'_>, weave: Weave) -> Self {
        let mut weaver = Weaver::new(plan, weave);
        weaver.place_all_tied_to(plan.outcome.node());
        let (related, unrelated): (Vec<Edge>, _) =
            plan.constraints.iter().partition(|edge| weaver.is_touched[edge.node()]);
        unrelated.iter().for_each(|constraint| weaver.place_all_tied_to(constraint.node()));
        let coins = std::iter::successors(Some(weaver.next[ENDS]), |&coin| Some(weaver.next[coin]));
        let mut coins: Vec<usize> = coins.take_while(|&coin| coin != ENDS).collect();
        // With the deepest causes at the bottom, each effect is built on top of its causes' diagrams and shares them.
        coins.reverse();
        Self { coins, related, unrelated }
    }
}

impl<'a> Weaver<'a> {
    fn new(plan: &'a Plan<'a>, weave: Weave) -> Self {
        let count = plan.operands.len();
        let mut gates_above = vec![Vec::new(); count];
        for (gate, operands) in plan.operands.iter().enumerate() {
            operands.iter().for_each(|operand| gates_above[operand.node()].push(gate));
        }
        let mut is_constraint = vec![false; count];
        plan.constraints.iter().for_each(|constraint| is_constraint[constraint.node()] = true);
        Self {
            plan,
            weave,
            next: vec![ENDS; count],
            walked: vec![None; count],
            walk_count: 0,
            gates_above,
            is_constraint,
            is_touched: vec![false; count],
            queue: BinaryHeap::new(),
        }
    }

    fn place_all_tied_to(&mut self, root: usize) {
        self.walk(root, ENDS);
        while let Some((_, constraint, coin)) = self.queue.pop() {
            self.walk(constraint, coin);
        }
    }

    /// Places the new coins under `root`, starting after the coin `cursor`.
    fn walk(&mut self, root: usize, mut cursor: usize) {
        self.walk_count += 1;
        let mut pending = vec![(root, false)];
        while let Some((node, is_leaving)) = pending.pop() {
            match self.walked[node] {
                Some((walk, coin)) if walk < self.walk_count || self.weave == Weave::Everywhere => cursor = coin,
                Some(_) => {}
                None if is_leaving => self.walked[node] = Some((self.walk_count, cursor)),
                None => {
                    if self.plan.circuit.is_coin(node) {
                        self.next[node] = std::mem::replace(&mut self.next[cursor], node);
                        cursor = node;
                        self.touch(node);
                    }
                    pending.push((node, true));
                    pending.extend(self.plan.operands[node].iter().rev().map(|operand| (operand.node(), false)));
                }
            }
        }
    }

    fn touch(&mut self, coin: usize) {
        let mut pending = vec![coin];
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut self.is_touched[node], true) {
                pending.extend(&self.gates_above[node]);
                if self.is_constraint[node] {
                    self.queue.push((self.plan.sizes[node], node, coin));
                }
            }
        }
    }
}
