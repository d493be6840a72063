//! Choosing the order of a join's operands, by what is known of the rows at each point.

use super::estimate::Profile;
use super::node::{Formula, Node, NodeKind};
use crate::engine::variables::Vars;

/// With more operands than this, a join starts from its smallest instead of trying each.
const MOST_STARTS: usize = 12;

/// What is known about the rows at some point of a pipeline.
#[derive(Clone)]
pub struct PartialPlan {
    pub certain: Vars,
    pub possible: Vars,
    pub profile: Profile,
    /// Whether it is still the one empty row.
    pub is_unit: bool,
}

impl PartialPlan {
    pub fn unit() -> Self {
        Self { certain: Vars::default(), possible: Vars::default(), profile: Profile::unit(), is_unit: true }
    }

    pub fn joined(&self, node: &Node) -> Self {
        Self {
            certain: self.certain | node.certain,
            possible: self.possible | node.possible,
            profile: self.profile.join(&node.profile),
            is_unit: false,
        }
    }

    /// The rows that joining a node makes, its own work included.
    fn cost(&self, node: &Node) -> f64 {
        let rows = self.profile.rows_of_join(&node.profile);
        if let NodeKind::Keyed(inner, _) = &node.kind {
            return self.cost(inner).min(rows + inner.profile.work + inner.profile.rows);
        }
        let is_narrowed = !self.is_unit && (node.accepts(self.possible) || node.partitioned_by().meets(self.certain));
        let share = if is_narrowed { (rows / node.profile.rows.max(1.0)).min(1.0) } else { 1.0 };
        rows + (node.profile.work - node.profile.rows).max(0.0) * share
    }

    /// Whether hashing all of a keyed node costs less than finding its rows in the index, and comparing keys afterwards.
    pub fn prefers_hashing(&self, node: &Node) -> bool {
        matches!(&node.kind, NodeKind::Keyed(inner, _) if self.cost(node) < self.cost(inner))
    }

    /// Whether a filter would see the values that it sees at the end, when only these variables are still to be joined.
    pub fn can_apply(&self, filter: &Formula, still_to_join: Vars) -> bool {
        !filter.expression.is_volatile() && !(filter.vars - self.certain).meets(still_to_join)
    }

    /// Whether joining these operands in turn ends with far more rows, and never has far fewer.
    pub fn only_grows(&self, operands: &[Node], positions: &[usize]) -> bool {
        let mut profile = self.profile.clone();
        for &at in positions {
            profile = profile.join(&operands[at].profile);
            if profile.rows < self.profile.rows / 2.0 {
                return false;
            }
        }
        profile.rows > self.profile.rows * 2.0
    }
}

pub fn possible_in(operands: &[Node], positions: &[usize]) -> Vars {
    positions.iter().fold(Vars::default(), |vars, &at| vars | operands[at].possible)
}

struct JoinOrder {
    positions: Vec<usize>,
    cost: f64,
}

/// The cheapest of the greedy orders from each start. It depends on counts, not on how the query was written.
pub fn best_order(state: &PartialPlan, operands: &[Node], filters: &[Formula]) -> Vec<usize> {
    if !(2..=MOST_STARTS).contains(&operands.len()) {
        return greedy_order(state.clone(), operands, filters, None).positions;
    }
    let orders = (0..operands.len()).map(|start| greedy_order(state.clone(), operands, filters, Some(start)));
    orders.min_by(|a, b| a.cost.total_cmp(&b.cost)).map(|order| order.positions).unwrap_or_default()
}

fn greedy_order(mut state: PartialPlan, operands: &[Node], filters: &[Formula], mut start: Option<usize>) -> JoinOrder {
    let mut order = JoinOrder { positions: Vec::new(), cost: 0.0 };
    let mut remaining: Vec<_> = (0..operands.len()).collect();
    let mut waiting: Vec<_> = filters.iter().collect();
    while let Some(next) = start.take().or_else(|| most_promising(&state, operands, &remaining, &waiting)) {
        remaining.retain(|&at| at != next);
        order.cost += state.cost(&operands[next]);
        order.positions.push(next);
        state = state.joined(&operands[next]);
        let still_to_join = possible_in(operands, &remaining);
        let waited = waiting.len();
        waiting.retain(|filter| !(filter.may_move() && state.can_apply(filter, still_to_join)));
        for _ in waiting.len()..waited {
            state.profile = state.profile.filtered();
        }
    }
    order
}

fn most_promising(state: &PartialPlan, operands: &[Node], remaining: &[usize], waiting: &[&Formula]) -> Option<usize> {
    let promise = |node: &Node| {
        let frees_filter =
            waiting.iter().any(|filter| filter.may_move() && filter.vars.is_subset(state.certain | node.certain));
        state.cost(node) * if frees_filter { 0.5 } else { 1.0 }
    };
    let best = remaining.iter().map(|&at| (at, promise(&operands[at]))).min_by(|a, b| a.1.total_cmp(&b.1));
    best.map(|(at, _)| at)
}
