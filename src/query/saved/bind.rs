//! Binding a parameter wherever its variable stands: in subqueries, filters and SERVICE too.

use crate::sparql::algebra;
use oxigraph::model::{Literal, Term, Variable};
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern};
use spargebra::term::{NamedNodePattern, TermPattern};
use std::mem::take;

/// One term takes the variable's place. With several, the query matches any of them.
pub fn bind(query: &mut Query, variable: &Variable, terms: &[Term]) {
    let bindings = terms.iter().map(|term| vec![algebra::ground(term.clone())]).collect();
    let binder =
        Binder { variable, terms, values: GraphPattern::Values { variables: vec![variable.clone()], bindings } };
    algebra::rewrite(algebra::root_mut(query), &mut |node| binder.node(node));
    if let Query::Construct { template, pattern, .. } = query
        && algebra::in_scope(&GraphPattern::Bgp { patterns: template.clone() }).contains(variable)
    {
        binder.provide(pattern);
    }
}

struct Binder<'a> {
    variable: &'a Variable,
    terms: &'a [Term],
    values: GraphPattern,
}

impl Binder<'_> {
    /// Makes sure that the pattern's solutions bind the variable.
    fn provide(&self, pattern: &mut GraphPattern) {
        if let GraphPattern::OrderBy { inner, .. } | GraphPattern::Slice { inner, .. } = pattern {
            return self.provide(inner);
        }
        if !algebra::certain(pattern).contains(self.variable) {
            *pattern = algebra::join(self.values.clone(), take(pattern));
        }
    }

    /// What is within the node has been bound already.
    fn node(&self, node: &mut GraphPattern) {
        if let [term] = self.terms {
            self.substitute(node, term);
        }
        let is_used = algebra::expressions(node).into_iter().any(|expression| self.is_in(expression));
        match node {
            GraphPattern::Bgp { .. } | GraphPattern::Path { .. } | GraphPattern::Values { .. }
                if algebra::in_scope(node).contains(self.variable) =>
            {
                *node = algebra::join(self.values.clone(), take(node));
            }
            GraphPattern::Graph { name, .. } | GraphPattern::Service { name, .. }
                if *name == self.variable.clone().into() =>
            {
                *node = algebra::join(self.values.clone(), take(node));
            }
            // A join would repeat a row that passes for two of the values.
            GraphPattern::Filter { expr: condition, inner }
            | GraphPattern::LeftJoin { expression: Some(condition), right: inner, .. } => {
                if !is_used || algebra::certain(inner).contains(self.variable) {
                    return;
                }
                let each = self.terms.iter().map(|term| {
                    let mut condition = condition.clone();
                    self.substitute_in(&mut condition, term);
                    condition
                });
                *condition = each
                    .reduce(|a, b| Expression::Or(a.into(), b.into()))
                    .unwrap_or_else(|| Literal::from(false).into());
            }
            GraphPattern::Project { inner, variables } | GraphPattern::Group { inner, variables, .. }
                if variables.contains(self.variable) =>
            {
                self.provide(inner)
            }
            other if is_used => algebra::children_mut(other).into_iter().take(1).for_each(|inner| self.provide(inner)),
            _ => {}
        }
    }

    fn is_in(&self, expression: &Expression) -> bool {
        let mut found = false;
        algebra::visit_expression(expression, &mut |part| {
            found |= matches!(part, Expression::Variable(name) | Expression::Bound(name) if name == self.variable)
        });
        found
    }

    fn substitute(&self, node: &mut GraphPattern, term: &Term) {
        let in_term = |place: &mut TermPattern| {
            if algebra::is_variable(place, self.variable) {
                *place = term.clone().into();
            }
        };
        let in_name = |place: &mut NamedNodePattern| match term {
            Term::NamedNode(iri) if *place == self.variable.clone().into() => *place = iri.clone().into(),
            _ => {}
        };
        match node {
            GraphPattern::Bgp { patterns } => {
                for triple in patterns {
                    in_term(&mut triple.subject);
                    in_name(&mut triple.predicate);
                    in_term(&mut triple.object);
                }
            }
            GraphPattern::Path { subject, object, .. } => [subject, object].into_iter().for_each(in_term),
            GraphPattern::Graph { name, .. } | GraphPattern::Service { name, .. } => in_name(name),
            other => {
                algebra::expressions_mut(other).into_iter().for_each(|expression| self.substitute_in(expression, term))
            }
        }
    }

    fn substitute_in(&self, expression: &mut Expression, term: &Term) {
        algebra::rewrite_expression(expression, &mut |part| match (&*part, term) {
            (Expression::Bound(name), _) if name == self.variable => *part = Literal::from(true).into(),
            (Expression::Variable(name), Term::NamedNode(iri)) if name == self.variable => *part = iri.clone().into(),
            (Expression::Variable(name), Term::Literal(literal)) if name == self.variable => {
                *part = literal.clone().into()
            }
            _ => {}
        });
    }
}
