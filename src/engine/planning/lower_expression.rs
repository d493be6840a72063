//! From SPARQL's expressions to ours, with each EXISTS taken out as a pattern of its own.

use super::lower::{Lowered, Lowering};
use super::node::{Correlated, Formula, Node};
use crate::engine::Declined;
use crate::engine::expression::{self, Expression as Compiled};
use crate::engine::terms::Terms;
use crate::engine::variables::{Var, Vars};
use crate::sparql::algebra::{self, Variables};
use oxigraph::model::{Literal, Term, Variable};
use oxiri::Iri;
use spargebra::algebra::{Expression, GraphPattern};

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
    fn terms(&mut self) -> &mut Terms {
        self.lowering.terms
    }

    fn variable(&mut self, variable: &Variable) -> Lowered<Option<Var>> {
        Ok(Some(self.lowering.variable(variable)?).filter(|&var| self.visible.contains(var)))
    }

    fn exists(&mut self, mut pattern: &GraphPattern) -> Lowered<Var> {
        let mut conditions = Vec::new();
        while let GraphPattern::Filter { expr, inner } = pattern {
            conditions.push(expr);
            pattern = inner;
        }
        let mut outer = Variables::new();
        for variable in algebra::mentioned(pattern) {
            outer.extend(self.variable(&variable)?.map(|_| variable));
        }
        if !is_joinable(pattern, &outer) {
            return Err(Declined::NotCovered(
                "an EXISTS with an inner OPTIONAL, FILTER, MINUS or subquery that depends on the outer row",
            ));
        }
        let node = self.lowering.pattern(pattern)?;
        let test = (self.lowering.fresh()?, self.lowering.correlated(self.visible, node, conditions)?);
        self.tests.push(test);
        Ok(self.tests[self.tests.len() - 1].0)
    }

    fn now(&mut self) -> Term {
        self.lowering.now.get_or_insert_with(|| Literal::from(oxsdatatypes::DateTime::now()).into()).clone()
    }

    fn base(&self) -> Option<&Iri<String>> {
        self.lowering.base
    }
}

/// Whether putting the outer row's values into the pattern is the same as joining it with that row.
fn is_joinable(pattern: &GraphPattern, outer: &Variables) -> bool {
    let children = algebra::children(pattern);
    let mut read: Variables = algebra::expressions(pattern).into_iter().flat_map(algebra::used_by).collect();
    match pattern {
        GraphPattern::LeftJoin { right, .. } => read.extend(algebra::mentioned(right)),
        GraphPattern::Minus { .. } => return false,
        GraphPattern::Extend { variable, .. } if outer.contains(variable) => return false,
        GraphPattern::Slice { .. } | GraphPattern::Group { .. } => {
            return algebra::mentioned(pattern).is_disjoint(outer);
        }
        GraphPattern::Service { .. } => return true,
        _ => {}
    }
    let is_fixed = children.first().is_none_or(|first| (&read & outer).is_subset(&algebra::certain(first)));
    is_fixed && children.into_iter().all(|child| is_joinable(child, outer))
}

impl Lowering<'_> {
    /// Any variable that is not `visible` is unbound to it.
    pub(super) fn formula(&mut self, expression: &Expression, visible: Vars) -> Lowered<Formula> {
        let mut scope = ExpressionScope { lowering: self, visible, tests: Vec::new() };
        let expression = Compiled::compile(expression, &mut scope)?;
        let marks: Vars = scope.tests.iter().map(|(mark, _)| *mark).collect();
        // A test's own variables count too: a table that bound them would narrow it.
        let vars = scope.tests.iter().fold(expression.vars() - marks, |vars, (_, test)| vars | test.vars());
        Ok(Formula { tests: scope.tests, expression, vars })
    }

    pub(super) fn correlated(
        &mut self,
        outer: Vars,
        mut node: Node,
        conditions: Vec<&Expression>,
    ) -> Lowered<Correlated> {
        let mut shared = Vec::new();
        for condition in conditions.into_iter().flat_map(algebra::conjuncts) {
            let formula = self.formula(condition, outer | node.possible)?;
            if formula.vars.is_subset(node.certain) {
                node = node.filtered(formula);
            } else {
                shared.push(formula);
            }
        }
        Ok(Correlated { node, conditions: shared, row: self.fresh()? })
    }
}
