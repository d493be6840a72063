//! From nodes to steps: which patterns are run on the rows found so far, and which are made apart and hashed.

use super::join_order::{PartialPlan, best_order, possible_in};
use super::node::{Correlated, Formula, JoinKey, Node, NodeKind, Place};
use super::pipeline::{Branch, Operator, Scan, Side, Step};
use super::refine;
use crate::engine::execution::BATCH_ROWS;
use crate::engine::variables::Vars;

/// A scan with more rows than this is read again for each row of a product, instead of being held.
const MOST_HELD_TRIPLES: f64 = 100_000.0;

pub fn plan(node: &Node) -> Vec<Step<'_>> {
    Planner::from(PartialPlan::unit()).finish(node)
}

struct Planner<'n> {
    steps: Vec<Step<'n>>,
    state: PartialPlan,
    /// The state before the last step, while that is a scan.
    before_scan: Option<PartialPlan>,
}

impl From<PartialPlan> for Planner<'_> {
    fn from(state: PartialPlan) -> Self {
        Self { steps: Vec::new(), state, before_scan: None }
    }
}

impl<'n> Planner<'n> {
    fn finish(mut self, node: &'n Node) -> Vec<Step<'n>> {
        self.add(node);
        self.steps
    }

    fn push(&mut self, operator: Operator<'n>) {
        self.state.is_unit = false;
        self.before_scan = None;
        self.steps.push(Step::new(operator, self.state.profile.rows));
    }

    /// Adds the steps that join the rows with a node.
    fn add(&mut self, node: &'n Node) {
        // What shares nothing with the rows is better made once than once for each of them.
        let is_apart = match node.kind {
            NodeKind::Values(_) | NodeKind::PerRow(_) => false,
            NodeKind::Scan(_) if node.profile.rows > MOST_HELD_TRIPLES => false,
            _ => !node.possible.meets(self.state.possible),
        };
        if self.state.is_unit || (node.accepts(self.state.possible) && !is_apart && !self.state.prefers_hashing(node)) {
            return self.inline(node);
        }
        let seeded = self.seeded(node);
        let seed = seeded.as_ref().map(|seeded| seeded.certain).unwrap_or_default();
        let mut inner = Planner::from(seeded.unwrap_or_else(PartialPlan::unit));
        inner.inline(node);
        let shared = self.state.possible & node.possible;
        self.state = self.state.joined(node);
        self.push(Operator::Join { side: Side::made_by(inner.steps), shared, seed });
    }

    /// The start of a subquery that makes only the groups that a batch can match, if those are few in all batches together.
    fn seeded(&self, node: &Node) -> Option<PartialPlan> {
        let keys = node.partitioned_by() & self.state.certain;
        let profile = self.state.profile.grouped(keys);
        let rows = self.state.profile.rows;
        let seeds = (profile.rows * (rows / BATCH_ROWS as f64).max(1.0)).min(rows);
        let narrows = !keys.is_empty() && seeds * 2.0 < node.profile.grouped(keys).rows;
        narrows.then_some(PartialPlan { certain: keys, possible: keys, profile, is_unit: false })
    }

    /// The same, where the node's own steps can run on the rows.
    fn inline(&mut self, node: &'n Node) {
        let after = self.state.joined(node);
        let operator = match &node.kind {
            NodeKind::Scan(pattern) => {
                let before = std::mem::replace(&mut self.state, after);
                self.push(Operator::Scan(Scan::of(pattern)));
                self.before_scan = Some(before);
                return;
            }
            NodeKind::Path(path) => Operator::Path(path),
            NodeKind::PerRow(pattern) => Operator::PerRow(pattern),
            NodeKind::Values(table) => Operator::Join {
                side: Side::given(table),
                shared: self.state.possible & node.possible,
                seed: Vars::default(),
            },
            NodeKind::Join(operands, filters) => return self.join(operands, filters),
            NodeKind::Union(branches) => Operator::Union(branches.iter().map(|branch| self.aside(branch)).collect()),
            NodeKind::Graph(inner, name) => Operator::Graph { name: *name, steps: self.aside(inner) },
            NodeKind::Lateral(left, right) => {
                self.add(left);
                return self.add(right);
            }
            NodeKind::Optional(left, right) => {
                self.add(left);
                let branch = self.branch(right);
                self.state = PartialPlan { profile: self.state.profile.left_join(&right.node.profile), ..after };
                return self.push(Operator::Optional(branch));
            }
            NodeKind::Minus(left, right) => {
                self.add(left);
                Operator::Minus { shared: left.possible & right.possible, side: Side::made_by(plan(right)) }
            }
            NodeKind::Extend(inner, var, formula) => {
                self.add(inner);
                self.tests(formula);
                self.state = PartialPlan { profile: self.state.profile.clone().extended(*var, formula), ..after };
                return self.push(Operator::Extend(*var, &formula.expression));
            }
            NodeKind::Keyed(inner, keys) => {
                self.add(inner);
                self.state = after;
                return self.keys(keys);
            }
            NodeKind::Group(inner, grouping) => self.after(inner, Operator::Group(grouping)),
            NodeKind::Distinct(inner, vars) => self.after(inner, Operator::Distinct { vars: *vars, limit: None }),
            NodeKind::Order(inner, keys) => self.after(inner, Operator::Order { keys, limit: None }),
            NodeKind::Describe(inner, resources, triple) => {
                self.after(inner, Operator::Describe { resources: *resources, triple: *triple })
            }
            NodeKind::Slice(inner, start, length) => {
                let mut steps = plan(inner);
                refine::limit(&mut steps, start.saturating_add(length.unwrap_or(usize::MAX)));
                Operator::Slice { steps, start: *start, length: *length }
            }
        };
        self.state = after;
        self.push(operator);
    }

    /// The steps that would join the rows with a node.
    fn aside(&self, node: &'n Node) -> Vec<Step<'n>> {
        Planner::from(self.state.clone()).finish(node)
    }

    fn after(&mut self, inner: &'n Node, operator: Operator<'n>) -> Operator<'n> {
        self.add(inner);
        operator
    }

    fn keys(&mut self, keys: &'n [JoinKey]) {
        for key in keys {
            if !self.state.certain.contains(key.var) {
                let values = self.state.profile.grouped(key.expression.vars()).rows;
                self.state.profile = self.state.profile.clone().with_values(key.var, values);
                self.state.certain = self.state.certain.with(key.var);
                self.state.possible = self.state.possible.with(key.var);
            }
            self.push(Operator::Key(key.var, &key.expression));
        }
    }

    fn join(&mut self, operands: &'n [Node], filters: &'n [Formula]) {
        let mut waiting: Vec<_> = filters.iter().collect();
        let order = best_order(&self.state, operands, filters);
        for (done, &at) in order.iter().enumerate() {
            self.add(&operands[at]);
            let later = &order[done + 1..];
            let still_to_join = possible_in(operands, later);
            let is_due = |filter: &Formula| {
                // An EXISTS costs more than a join, so it waits while a later point has about as few rows.
                let is_worthwhile = filter.tests.is_empty() || self.state.only_grows(operands, later);
                is_worthwhile && self.state.can_apply(filter, still_to_join)
            };
            let mut ready: Vec<_> = waiting.extract_if(.., |filter| is_due(filter)).collect();
            ready.sort_by_key(|filter| (filter.tests.len(), !filter.expression.is_cheap()));
            for filter in ready {
                self.filter(filter);
            }
        }
        waiting.sort_by_key(|filter| filter.tests.len());
        for filter in waiting {
            self.filter(filter);
        }
    }

    fn filter(&mut self, filter: &'n Formula) {
        if self.leave_to_scan(filter) {
            return;
        }
        let operator = match (&filter.tests[..], filter.expression.as_test()) {
            ([(mark, test)], Some((var, negated))) if var == *mark => {
                Operator::SemiJoin { branch: self.branch(test), negated }
            }
            _ => {
                self.tests(filter);
                Operator::Filter(&filter.expression)
            }
        };
        self.state.profile = self.state.profile.clone().filtered();
        self.push(operator);
    }

    /// `?a != ?b`, right after a scan that finds the subjects `?b` of known objects, leaves out one match at most. The scan
    /// can count the others without listing them. A subject is no literal, so it equals only itself.
    fn leave_to_scan(&mut self, filter: &Formula) -> bool {
        let Some((before, unequal)) = self.before_scan.as_ref().zip(filter.expression.as_inequality()) else {
            return false;
        };
        let Some(Step { operator: Operator::Scan(scan), .. }) = self.steps.last_mut() else { return false };
        let [Place::Var(subject), Place::Term(_), Place::Var(object)] = scan.pattern.places else { return false };
        let Some(other) = unequal.without(subject).iter().next() else { return false };
        let fits = unequal.contains(subject)
            && !before.possible.contains(subject)
            && Vars::of(object).with(other).is_subset(before.certain)
            && scan.other_than.is_none();
        if fits {
            scan.other_than = Some(other);
        }
        fits
    }

    fn tests(&mut self, formula: &'n Formula) {
        for (mark, test) in &formula.tests {
            self.push(Operator::Exists(self.branch(test), *mark));
        }
    }

    fn branch(&self, correlated: &'n Correlated) -> Branch<'n> {
        let mut inner = Planner::from(PartialPlan { is_unit: false, ..self.state.clone() });
        inner.keys(&correlated.keys);
        inner.add(&correlated.node);
        for condition in &correlated.conditions {
            inner.filter(condition);
        }
        Branch { steps: inner.steps, row: correlated.row, input: Vars::default(), output: correlated.node.possible }
    }
}
