//! From SPARQL's conditions to ours, with each EXISTS taken out as a pattern of its own.

use super::lower::{Lowering, one_of, union};
use super::node::{Correlated, Formula, JoinKey, Node, NodeKind};
use super::{equality, rewrite};
use crate::engine::Flow;
use crate::engine::environment::Environment;
use crate::engine::expression::{self, Binding, Expression as Compiled};
use crate::engine::table::IdTable;
use crate::engine::variables::{Var, Vars};
use crate::sparql::algebra::{self, Variables};
use oxigraph::model::Variable;
use spargebra::algebra::{Expression, GraphPattern};
use std::borrow::Cow;

impl From<Compiled> for Formula {
    fn from(expression: Compiled) -> Self {
        Self { tests: Vec::new(), vars: expression.vars(), expression }
    }
}

struct ExpressionScope<'l, 'a> {
    lowering: &'l mut Lowering<'a>,
    visible: Vars,
    tests: Vec<(Var, Correlated)>,
}

impl expression::Scope for ExpressionScope<'_, '_> {
    fn environment(&self) -> &Environment {
        self.lowering.environment
    }

    fn variable(&mut self, variable: &Variable) -> Flow<Binding> {
        let var = self.lowering.variable(variable)?;
        Ok(match self.lowering.given.get(&var) {
            Some(&id) => Binding::Given(id),
            None if self.visible.contains(var) => Binding::Column(var),
            None => Binding::Unbound,
        })
    }

    fn exists(&mut self, pattern: &GraphPattern) -> Flow<Vec<Var>> {
        let mut marks = Vec::new();
        for alternative in rewrite::alternatives(pattern) {
            let mark = self.lowering.fresh()?;
            self.tests.push((mark, self.lowering.test(&alternative, self.visible)?));
            marks.push(mark);
        }
        Ok(marks)
    }
}

/// Whether putting the outer row's values into the pattern is the same as joining it with that row.
fn is_joinable(pattern: &GraphPattern, outer: &Variables) -> bool {
    let children = algebra::children(pattern);
    let mut read: Variables = algebra::expressions(pattern).into_iter().flat_map(algebra::used_by).collect();
    match pattern {
        GraphPattern::LeftJoin { right, .. }
        | GraphPattern::Minus { right, .. }
        | GraphPattern::Lateral { right, .. } => {
            read.extend(algebra::mentioned(right));
        }
        GraphPattern::Extend { variable, .. } if outer.contains(variable) => return false,
        GraphPattern::Group { variables: keys, .. } => {
            read = &algebra::mentioned(pattern) & outer;
            if !read.iter().all(|variable| keys.contains(variable)) {
                return false;
            }
        }
        GraphPattern::Slice { .. } => return algebra::mentioned(pattern).is_disjoint(outer),
        GraphPattern::Service { .. } => return true,
        _ => {}
    }
    let is_fixed = children.first().is_none_or(|first| (&read & outer).is_subset(&algebra::certain(first)));
    is_fixed && children.into_iter().all(|child| is_joinable(child, outer))
}

impl Lowering<'_> {
    /// Any variable that is not `visible` is unbound to it.
    pub(super) fn formula(&mut self, expression: &Expression, visible: Vars) -> Flow<Formula> {
        let mut scope = ExpressionScope { lowering: self, visible, tests: Vec::new() };
        let expression = Compiled::compile(expression, &mut scope)?;
        let mut vars = expression.vars();
        for (mark, test) in &scope.tests {
            // A test's own variables count too: a table that bound them would narrow it.
            vars = vars.without(*mark) | test.vars();
        }
        Ok(Formula { tests: scope.tests, expression, vars })
    }

    pub(super) fn filter(&mut self, inner: &GraphPattern, condition: &Expression) -> Flow<Node> {
        if let Some([first, others @ ..]) = rewrite::branches_for(inner, condition).as_deref() {
            let mut all = self.filter(first, condition)?;
            for branch in others {
                all = union(all, self.filter(branch, condition)?);
            }
            return Ok(all);
        }
        let conditions = algebra::conjuncts(condition);
        let Some((at, cases)) = rewrite::equality_cases(inner, &conditions) else {
            return self.filter_by_all(inner, &conditions);
        };
        let mut branches = Vec::new();
        for case in &cases {
            let conditions = [&conditions[..at], &algebra::conjuncts(case), &conditions[at + 1..]].concat();
            branches.push(self.filter_by_all(inner, &conditions)?);
        }
        Ok(branches.into_iter().reduce(union).unwrap_or_else(|| Node::values(IdTable::default())))
    }

    fn filter_by_all(&mut self, inner: &GraphPattern, conditions: &[&Expression]) -> Flow<Node> {
        let mut inner = Cow::Borrowed(inner);
        // A value that is given is bound, whatever an OPTIONAL finds.
        if self.given.is_empty() {
            for variable in conditions.iter().flat_map(|condition| rewrite::needed_by(condition)) {
                if let Some(rewritten) = rewrite::with_required(&inner, variable) {
                    inner = Cow::Owned(rewritten);
                }
            }
        }
        let mut staying = Vec::new();
        for &condition in conditions {
            match rewrite::past_bind(&inner, condition) {
                Some(rewritten) => inner = Cow::Owned(rewritten),
                None => staying.push(condition),
            }
        }
        let mut node = self.pattern(&inner)?;
        for condition in &staying {
            node = self.keep_unmatched(node, condition)?;
        }
        for condition in &staying {
            let filter = self.formula(condition, node.possible)?;
            match filter.expression.as_membership().filter(|(var, _)| node.certain.contains(*var)) {
                // Asking that a variable be one of a few IRIs or strings is a join, which can start from them.
                Some((var, ids)) => node = Node::join(vec![one_of(var, ids.to_vec()), node], Vec::new()),
                None if filter.expression.is_true() => {}
                None => node.filter(filter),
            }
        }
        self.join_on_equalities(&mut node, &staying)?;
        Ok(node)
    }

    /// An OPTIONAL under a condition that it found nothing is an anti join.
    fn keep_unmatched(&mut self, node: Node, condition: &Expression) -> Flow<Node> {
        let Expression::Not(negated) = condition else { return Ok(node) };
        let Expression::Bound(variable) = &**negated else { return Ok(node) };
        let var = self.variable(variable)?;
        match node.kind {
            NodeKind::Optional(left, right) if right.node.certain.contains(var) && !left.possible.contains(var) => {
                self.anti_join(*left, *right)
            }
            kind => Ok(Node { kind, ..node }),
        }
    }

    fn join_on_equalities(&mut self, node: &mut Node, conditions: &[&Expression]) -> Flow {
        for condition in conditions {
            if let Some(keys) = self.keys_of(condition, node.possible)? {
                equality::join_within(node, keys);
            }
        }
        Ok(())
    }

    /// The two sides of an equality between different variables, as keys under one new variable.
    fn keys_of(&mut self, condition: &Expression, visible: Vars) -> Flow<Option<[JoinKey; 2]>> {
        let Some([a, b]) = rewrite::equated(condition) else { return Ok(None) };
        let [a, b] = [self.formula(a, visible)?, self.formula(b, visible)?];
        if a.vars.is_empty() || b.vars.is_empty() || a.vars.meets(b.vars) || !a.may_move() || !b.may_move() {
            return Ok(None);
        }
        let var = self.fresh()?;
        Ok(Some([a, b].map(|side| JoinKey { var, expression: side.expression })))
    }

    /// The pattern of an EXISTS.
    fn test(&mut self, whole: &GraphPattern, visible: Vars) -> Flow<Correlated> {
        let mut pattern = whole;
        let mut conditions = Vec::new();
        while let GraphPattern::Filter { expr, inner } = pattern {
            conditions.push(expr);
            pattern = inner;
        }
        let mut outer = Variables::new();
        for variable in algebra::mentioned(pattern) {
            if visible.contains(self.variable(&variable)?) {
                outer.insert(variable);
            }
        }
        if is_joinable(pattern, &outer) {
            let node = self.pattern(pattern)?;
            return self.correlated(visible, node, conditions);
        }
        let node = self.per_row(algebra::slice(whole.clone(), 0, 1), visible, Variables::new())?;
        self.correlated(visible, node, Vec::new())
    }

    pub(super) fn correlated(&mut self, outer: Vars, mut node: Node, conditions: Vec<&Expression>) -> Flow<Correlated> {
        let visible = outer | node.possible;
        let mut own = Vec::new();
        let mut shared = Vec::new();
        let mut shared_sources = Vec::new();
        for condition in conditions.into_iter().flat_map(algebra::conjuncts) {
            let formula = self.formula(condition, visible)?;
            if node.settles(formula.vars, outer) && !formula.expression.is_volatile() {
                node.filter(formula);
                own.push(condition);
            } else {
                shared.push(formula);
                shared_sources.push(condition);
            }
        }
        self.join_on_equalities(&mut node, &own)?;
        let mut keys = Vec::new();
        for condition in shared_sources {
            if let Some(sides) = self.keys_of(condition, visible)? {
                keys.extend(equality::join_with_outer(&mut node, outer, sides));
            }
        }
        Ok(Correlated { keys, node, conditions: shared, row: self.fresh()? })
    }
}
