//! Rewrites that both engines get: each spells out what the standard, or a user, means in plainer algebra.

use crate::sparql::{algebra, functions};
use oxigraph::model::BlankNode;
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern, PropertyPathExpression};
use spargebra::term::{TermPattern, TriplePattern};
use std::mem::take;

pub fn standardise(query: &mut Query) {
    if let Query::Describe { pattern, .. } = query {
        describe_constants_always(pattern);
    }
    let pattern = algebra::root_mut(query);
    algebra::rewrite(pattern, &mut |node| {
        if let GraphPattern::Path { subject, path, object } = node {
            *node = spelt_out(subject.clone(), path, object.clone());
        }
    });
    name_rows(pattern);
}

/// The parser binds the IRIs that DESCRIBE lists in each solution, but they are described even if there is none.
fn describe_constants_always(pattern: &mut GraphPattern) {
    let columns = algebra::columns(pattern);
    let mut variables = Vec::new();
    let mut iris = Vec::new();
    algebra::visit(pattern, &mut |node| {
        if let GraphPattern::Extend { variable, expression: Expression::NamedNode(iri), .. } = node
            && columns.contains(variable)
            && algebra::is_generated(variable.as_str())
        {
            variables.push(variable.clone());
            iris.push(Some(iri.clone().into()));
        }
    });
    if !variables.is_empty() {
        let listed = GraphPattern::Values { variables, bindings: vec![iris] };
        *pattern = algebra::project(GraphPattern::Union { left: listed.into(), right: take(pattern).into() }, columns);
    }
}

/// Leaves as a path only what has each pair once: a repetition, or a negated set. An alternative is a UNION.
fn spelt_out(subject: TermPattern, path: &PropertyPathExpression, object: TermPattern) -> GraphPattern {
    match path {
        PropertyPathExpression::NamedNode(predicate) => {
            GraphPattern::Bgp { patterns: vec![TriplePattern { subject, predicate: predicate.clone().into(), object }] }
        }
        PropertyPathExpression::Reverse(inner) => spelt_out(object, inner, subject),
        PropertyPathExpression::Sequence(first, second) => {
            let middle = TermPattern::from(BlankNode::default());
            algebra::join(spelt_out(subject, first, middle.clone()), spelt_out(middle, second, object))
        }
        PropertyPathExpression::Alternative(left, right) => GraphPattern::Union {
            left: spelt_out(subject.clone(), left, object.clone()).into(),
            right: spelt_out(subject, right, object).into(),
        },
        _ => GraphPattern::Path { subject, path: path.clone(), object },
    }
}

/// `BNODE("a")` is one node within a solution, and another in the next. So each solution first gets a node of its own,
/// below a whole run of BINDs, from which the others are derived.
fn name_rows(pattern: &mut GraphPattern) {
    let mut row = None;
    let mut node = pattern;
    loop {
        for expression in algebra::expressions_mut(node) {
            algebra::tested_mut(expression).into_iter().for_each(name_rows);
            algebra::rewrite_expression(expression, &mut |part| {
                if let Expression::FunctionCall(Function::BNode, label) = part
                    && let Some(label) = label.pop()
                {
                    let row = row.get_or_insert_with(algebra::fresh_variable).clone();
                    *part = Expression::FunctionCall(
                        Function::Custom(functions::NODE_OF_ROW.into()),
                        vec![row.into(), label],
                    );
                }
            });
        }
        if !matches!(node, GraphPattern::Extend { inner, .. } if matches!(**inner, GraphPattern::Extend { .. })) {
            break;
        }
        node = algebra::children_mut(node).remove(0);
    }
    for child in algebra::children_mut(node) {
        name_rows(child);
        if let Some(variable) = row.take() {
            let expression = Expression::FunctionCall(Function::BNode, Vec::new());
            *child = GraphPattern::Extend { inner: take(child).into(), variable, expression };
        }
    }
}

/// Lets HAVING use the names that SELECT gives, as SQL and most endpoints do. By the standard they are unbound there.
pub fn show_aliases_to_having(pattern: &mut GraphPattern) {
    algebra::rewrite(pattern, &mut |node| {
        let GraphPattern::Extend { inner, variable, expression } = node else { return };
        let Some(condition) = having_below(inner) else { return };
        algebra::rewrite_expression(condition, &mut |part| match part {
            Expression::Variable(name) if name == variable => *part = expression.clone(),
            Expression::Bound(name) if name == variable => {
                let has_value = Expression::SameTerm(expression.clone().into(), expression.clone().into());
                *part = Expression::Coalesce(vec![has_value, oxigraph::model::Literal::from(false).into()]);
            }
            _ => {}
        });
    });
}

/// Only HAVING gives a filter right on a group.
fn having_below(pattern: &mut GraphPattern) -> Option<&mut Expression> {
    match pattern {
        GraphPattern::Filter { expr, inner } if matches!(**inner, GraphPattern::Group { .. }) => Some(expr),
        // The join is with a closing VALUES.
        GraphPattern::Extend { inner, .. } | GraphPattern::Join { left: inner, .. } => having_below(inner),
        _ => None,
    }
}
