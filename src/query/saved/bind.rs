//! Binding a parameter wherever its variable stands: in subqueries, filters and SERVICE too.

use crate::sparql::algebra;
use oxigraph::model::{Literal, Term, Variable};
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern, OrderExpression};
use spargebra::term::{NamedNodePattern, TermPattern};
use std::mem::take;

/// One term takes the variable's place. With several, the query matches any of them, and gives each row once.
pub fn bind(query: &mut Query, variable: &Variable, terms: &[Term]) {
    let bindings = terms.iter().map(|term| vec![algebra::ground(term.clone())]).collect();
    let values = GraphPattern::Values { variables: vec![variable.clone()], bindings };
    let is_local = terms.len() > 1 && places_of(query, variable) == 1;
    let binder = Binder { variable, terms, values, is_local };
    if is_local {
        algebra::rewrite(algebra::root_mut(query), &mut algebra::name_blank_nodes);
    }
    algebra::rewrite(algebra::root_mut(query), &mut |node| binder.node(node));
    if let Query::Select { pattern, .. } = query
        && terms.len() > 1
    {
        binder.drop_repeats(pattern);
    }
    if let Query::Construct { template, pattern, .. } = query
        && algebra::in_scope(&GraphPattern::Bgp { patterns: template.clone() }).contains(variable)
    {
        binder.provide(pattern);
    }
}

/// How many patterns, expressions and lists of a query have the variable.
fn places_of(query: &Query, variable: &Variable) -> usize {
    let mut places = 0;
    if let Query::Construct { template, .. } = query {
        places += usize::from(algebra::in_scope(&GraphPattern::Bgp { patterns: template.clone() }).contains(variable));
    }
    algebra::visit(algebra::root(query), &mut |node| {
        let has_it = match node {
            GraphPattern::Project { variables, .. } | GraphPattern::Group { variables, .. } => {
                variables.contains(variable)
            }
            GraphPattern::Graph { name, .. } | GraphPattern::Service { name, .. } => *name == variable.clone().into(),
            leaf => algebra::children(leaf).is_empty() && algebra::in_scope(leaf).contains(variable),
        };
        places += usize::from(has_it)
            + algebra::expressions(node).into_iter().filter(|expression| reads(expression, variable)).count();
    });
    places
}

/// Not within an EXISTS.
fn reads(expression: &Expression, variable: &Variable) -> bool {
    let mut found = false;
    algebra::visit_expression(expression, &mut |part| {
        found |= matches!(part, Expression::Variable(name) | Expression::Bound(name) if name == variable)
    });
    found
}

struct Binder<'a> {
    variable: &'a Variable,
    terms: &'a [Term],
    values: GraphPattern,
    /// Whether there are several terms, and nothing else needs to know which of them a pattern matched.
    is_local: bool,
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
        let is_read = |node: &GraphPattern| {
            algebra::expressions(node).into_iter().any(|expression| reads(expression, self.variable))
        };
        if is_read(node)
            && !algebra::children(node).into_iter().any(|child| algebra::certain(child).contains(self.variable))
        {
            for expression in algebra::expressions_mut(node) {
                self.list_terms(expression);
            }
        }
        let is_used = is_read(node);
        match node {
            GraphPattern::Bgp { .. } | GraphPattern::Path { .. } | GraphPattern::Values { .. }
                if algebra::in_scope(node).contains(self.variable) =>
            {
                let mut others = algebra::in_scope(node);
                others.remove(self.variable);
                *node = algebra::join(self.values.clone(), take(node));
                if self.is_local && !others.is_empty() {
                    *node = algebra::distinct(algebra::project(take(node), others));
                }
            }
            GraphPattern::OrderBy { inner, expression: keys }
                if is_used && !algebra::certain(inner).contains(self.variable) =>
            {
                for key in take(keys) {
                    match key {
                        OrderExpression::Asc(key) if reads(&key, self.variable) => {
                            keys.extend(self.each_in(&key).map(OrderExpression::Asc))
                        }
                        OrderExpression::Desc(key) if reads(&key, self.variable) => {
                            keys.extend(self.each_in(&key).map(OrderExpression::Desc))
                        }
                        other => keys.push(other),
                    }
                }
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
                *condition = self
                    .each_in(condition)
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

    /// Two values may lead to the same row.
    fn drop_repeats(&self, pattern: &mut GraphPattern) {
        match pattern {
            GraphPattern::Slice { inner, .. } => self.drop_repeats(inner),
            GraphPattern::Project { inner, .. } if algebra::in_scope(inner).contains(self.variable) => {
                *pattern = algebra::distinct(take(pattern));
            }
            _ => {}
        }
    }

    fn each_in(&self, expression: &Expression) -> impl Iterator<Item = Expression> {
        self.terms.iter().map(move |term| {
            let mut expression = expression.clone();
            self.substitute_in(&mut expression, term);
            expression
        })
    }

    /// `IN` lists all the terms, so that `NOT IN` excludes them all. So does `!=`.
    fn list_terms(&self, expression: &mut Expression) {
        let own = Expression::from(self.variable.clone());
        algebra::rewrite_expression(expression, &mut |part| match part {
            Expression::In(_, list) if list.contains(&own) => {
                list.retain(|item| *item != own);
                list.extend(self.each_in(&own));
            }
            Expression::Not(inner)
                if let Expression::Equal(a, b) = &**inner
                    && (**a == own) != (**b == own) =>
            {
                **inner = Expression::In(if **a == own { b.clone() } else { a.clone() }, self.each_in(&own).collect());
            }
            _ => {}
        });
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
