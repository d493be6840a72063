//! Choosing the order of joins, and which patterns are run on the rows found so far.

use super::estimate::Profile;
use super::node::{Correlated, Formula, Node, NodeKind};
use super::pipeline::{Branch, Operator, Step};
use super::refine;
use crate::engine::variables::Vars;

/// With more operands than this, a join starts from its smallest instead of trying each.
const MOST_STARTS: usize = 12;

pub fn plan(node: &Node) -> Vec<Step<'_>> {
    Planner::from(PartialPlan::unit()).finish(node)
}

/// What is known about the table at some point of a pipeline.
#[derive(Clone)]
struct PartialPlan {
    certain: Vars,
    possible: Vars,
    profile: Profile,
    /// Whether it is still the one empty row.
    is_unit: bool,
}

impl PartialPlan {
    fn unit() -> Self {
        Self { certain: Vars::default(), possible: Vars::default(), profile: Profile::unit(), is_unit: true }
    }

    fn joined(&self, node: &Node) -> Self {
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
        let is_narrowed =
            !self.is_unit && (node.accepts(self.possible) || !(node.partitioned_by() & self.certain).is_empty());
        let share = if is_narrowed { (rows / node.profile.rows.max(1.0)).min(1.0) } else { 1.0 };
        rows + (node.profile.work - node.profile.rows).max(0.0) * share
    }

    fn can_apply(&self, filter: &Formula) -> bool {
        filter.tests.is_empty() && filter.vars.is_subset(self.certain)
    }
}

struct Planner<'n> {
    steps: Vec<Step<'n>>,
    state: PartialPlan,
}

impl From<PartialPlan> for Planner<'_> {
    fn from(state: PartialPlan) -> Self {
        Self { steps: Vec::new(), state }
    }
}

impl<'n> Planner<'n> {
    fn finish(mut self, node: &'n Node) -> Vec<Step<'n>> {
        self.add(node);
        self.steps
    }

    fn push(&mut self, operator: Operator<'n>) {
        self.steps.push(Step::new(operator, self.state.profile.rows));
    }

    /// Adds the steps that join the table with a node.
    fn add(&mut self, node: &'n Node) {
        // What shares nothing with the table is better made once than once for each row.
        let is_apart = (node.possible & self.state.possible).is_empty() && !matches!(node.kind, NodeKind::Values(_));
        if self.state.is_unit || (node.accepts(self.state.possible) && !is_apart) {
            return self.inline(node);
        }
        let keys = node.partitioned_by() & self.state.certain;
        let seeded =
            PartialPlan { certain: keys, possible: keys, profile: self.state.profile.grouped(keys), is_unit: false };
        let narrows = !keys.is_empty() && seeded.profile.rows * 2.0 < node.profile.grouped(keys).rows;
        let mut inner = Planner::from(if narrows { seeded } else { PartialPlan::unit() });
        inner.inline(node);
        let shared = self.state.possible & node.possible;
        self.state = self.state.joined(node);
        self.push(Operator::Subquery {
            shared,
            seed: if narrows { keys } else { Vars::default() },
            steps: inner.steps,
        });
    }

    /// The same, where the node's own steps can run on the table.
    fn inline(&mut self, node: &'n Node) {
        let after = self.state.joined(node);
        let operator = match &node.kind {
            NodeKind::Scan(pattern) => Operator::Scan { pattern: *pattern, bounds: None },
            NodeKind::Path(path) => Operator::Path(path),
            NodeKind::Values(table) => Operator::Values(table),
            NodeKind::Join(operands, filters) => return self.join(operands, filters),
            NodeKind::Union(branches) => Operator::Union(
                branches.iter().map(|branch| Planner::from(self.state.clone()).finish(branch)).collect(),
            ),
            NodeKind::Optional(left, right) => {
                self.add(left);
                let branch = self.branch(right);
                self.state = PartialPlan { profile: self.state.profile.left_join(&right.node.profile), ..after };
                return self.push(Operator::Optional(branch));
            }
            NodeKind::Minus(left, right) => {
                self.add(left);
                Operator::Minus { shared: left.possible & right.possible, steps: plan(right) }
            }
            NodeKind::Extend(inner, var, formula) => {
                self.add(inner);
                self.tests(formula);
                self.state = PartialPlan { profile: self.state.profile.clone().extended(*var), ..after };
                return self.push(Operator::Extend(*var, &formula.expression));
            }
            NodeKind::Group(inner, grouping) => self.after(inner, Operator::Group(grouping)),
            NodeKind::Distinct(inner, vars) => self.after(inner, Operator::Distinct(*vars)),
            NodeKind::Order(inner, keys) => self.after(inner, Operator::Order { keys, limit: None }),
            NodeKind::Slice(inner, start, length) => {
                let mut steps = plan(inner);
                length.iter().for_each(|length| refine::limit_order(&mut steps, start.saturating_add(*length)));
                Operator::Slice { steps, start: *start, length: *length }
            }
        };
        self.state = after;
        self.push(operator);
    }

    fn after(&mut self, inner: &'n Node, operator: Operator<'n>) -> Operator<'n> {
        self.add(inner);
        operator
    }

    fn join(&mut self, operands: &'n [Node], filters: &'n [Formula]) {
        let mut waiting: Vec<_> = filters.iter().collect();
        for at in self.order(operands, filters) {
            self.add(&operands[at]);
            let mut ready: Vec<_> = waiting.extract_if(.., |filter| self.state.can_apply(filter)).collect();
            ready.sort_by_key(|filter| !filter.expression.is_cheap());
            ready.into_iter().for_each(|filter| self.filter(filter));
        }
        waiting.sort_by_key(|filter| filter.tests.len());
        waiting.into_iter().for_each(|filter| self.filter(filter));
    }

    /// The cheapest of the greedy orders from each start. It depends on counts, not on how the query was written.
    fn order(&self, operands: &[Node], filters: &[Formula]) -> Vec<usize> {
        let greedy = |mut start: Option<usize>| {
            let (mut state, mut order, mut total) = (self.state.clone(), Vec::new(), 0.0);
            let (mut left, mut waiting): (Vec<_>, Vec<_>) = ((0..operands.len()).collect(), filters.iter().collect());
            while !left.is_empty() {
                let promise = |at: usize| {
                    let node = &operands[at];
                    let applies = waiting
                        .iter()
                        .any(|filter| filter.vars.is_subset(state.certain | node.certain) && filter.tests.is_empty());
                    state.cost(node) * if applies { 0.5 } else { 1.0 }
                };
                let best = || {
                    (0..left.len())
                        .map(|at| (promise(left[at]), at))
                        .min_by(|a, b| a.0.total_cmp(&b.0))
                        .map_or(0, |(_, at)| at)
                };
                let next = left.remove(start.take().unwrap_or_else(best));
                total += state.cost(&operands[next]);
                state = state.joined(&operands[next]);
                for _ in waiting.extract_if(.., |filter| state.can_apply(filter)).collect::<Vec<_>>() {
                    state.profile = state.profile.filtered();
                }
                order.push(next);
            }
            (total, order)
        };
        let starts = if (2..=MOST_STARTS).contains(&operands.len()) {
            (0..operands.len()).map(Some).collect()
        } else {
            vec![None]
        };
        starts.into_iter().map(greedy).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
    }

    fn filter(&mut self, filter: &'n Formula) {
        let operator = match (&filter.tests[..], filter.expression.as_test()) {
            ([(mark, test)], Some((var, negated))) if var == *mark => {
                Operator::SemiJoin { branch: self.branch(test), negated }
            }
            _ => {
                self.tests(filter);
                Operator::Filter(&filter.expression)
            }
        };
        (self.state.profile, self.state.is_unit) = (self.state.profile.clone().filtered(), false);
        self.push(operator);
    }

    fn tests(&mut self, formula: &'n Formula) {
        for (mark, test) in &formula.tests {
            self.push(Operator::Exists(self.branch(test), *mark));
            self.state.is_unit = false;
        }
    }

    fn branch(&self, correlated: &'n Correlated) -> Branch<'n> {
        let mut inner = Planner::from(PartialPlan { is_unit: false, ..self.state.clone() });
        inner.add(&correlated.node);
        correlated.conditions.iter().for_each(|condition| inner.filter(condition));
        Branch { steps: inner.steps, row: correlated.row, input: Vars::default(), output: correlated.node.possible }
    }
}
