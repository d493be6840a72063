//! A pattern as the text of a query for another endpoint.

use crate::sparql::algebra;
use oxigraph::model::Variable;
use spargebra::algebra::{Expression, GraphPattern};
use xxhash_rust::xxh3::xxh3_64;

/// spargebra prints the algebra without the braces and parentheses that some nestings need, so
/// those are first given a form that it prints rightly.
pub fn select(mut pattern: GraphPattern, variables: &[Variable]) -> String {
    let is_whole_query = algebra::columns(&pattern).len() == variables.len()
        && matches!(pattern, GraphPattern::Project { .. } | GraphPattern::Distinct { .. } | GraphPattern::Slice { .. });
    if !is_whole_query {
        pattern = algebra::project(pattern, variables.iter().cloned());
    }
    algebra::rewrite(&mut pattern, &mut lean_left);
    algebra::rewrite(&mut pattern, &mut name_blank_nodes);
    algebra::rewrite(&mut pattern, &mut add_brackets);
    algebra::select(pattern).to_string()
}

fn add_brackets(node: &mut GraphPattern) {
    for expression in algebra::expressions_mut(node) {
        algebra::rewrite_expression(expression, &mut bracket_operands);
    }
    match node {
        GraphPattern::Project { inner, .. } => keep_apart(inner),
        GraphPattern::LeftJoin { left, right, .. } => {
            close_filter(left);
            close_filter(right);
        }
        GraphPattern::Join { left, .. } | GraphPattern::Minus { left, .. } | GraphPattern::Lateral { left, .. } => {
            close_filter(left);
        }
        GraphPattern::Extend { inner, .. } => close_filter(inner),
        _ => {}
    }
}

/// Joined with the empty pattern, it is printed in braces.
fn brace(pattern: &mut GraphPattern) {
    *pattern = GraphPattern::Join { left: Box::default(), right: std::mem::take(pattern).into() };
}

/// A FILTER would reach to the end of the group.
fn close_filter(pattern: &mut GraphPattern) {
    if matches!(pattern, GraphPattern::Filter { .. }) {
        brace(pattern);
    }
}

/// A subquery's DISTINCT, ORDER BY or LIMIT would be printed as those of the SELECT around it.
fn keep_apart(body: &mut GraphPattern) {
    match body {
        GraphPattern::OrderBy { inner, .. } | GraphPattern::Extend { inner, .. } => keep_apart(inner),
        GraphPattern::Project { .. }
        | GraphPattern::Distinct { .. }
        | GraphPattern::Reduced { .. }
        | GraphPattern::Slice { .. } => brace(body),
        _ => {}
    }
}

/// VALUES may have come between two uses of a blank node, which SPARQL does not allow.
fn name_blank_nodes(node: &mut GraphPattern) {
    algebra::name_blank_nodes_by(node, |label| format!("blank_{:x}", xxh3_64(label.as_bytes())));
}

/// Only the last operand of a join gets braces, so every operand but the first is made a last one.
fn lean_left(node: &mut GraphPattern) {
    if let GraphPattern::Join { left, right } = node
        && let GraphPattern::Join { left: middle, right: last } = &mut **right
    {
        **left = GraphPattern::Join { left: std::mem::take(left), right: std::mem::take(middle) };
        lean_left(left);
        *right = std::mem::take(last);
    }
}

/// `COALESCE(x)` is `x`, with brackets.
fn bracket_operands(expression: &mut Expression) {
    if !needs_brackets(expression) {
        return;
    }
    for operand in algebra::operands_mut(expression) {
        if needs_brackets(operand) {
            *operand = Expression::Coalesce(vec![operand.clone()]);
        }
    }
}

/// The operators that spargebra prints without them.
fn needs_brackets(expression: &Expression) -> bool {
    use Expression::{Add, Divide, Multiply, Not, Subtract, UnaryMinus, UnaryPlus};
    matches!(expression, Add(..) | Subtract(..) | Multiply(..) | Divide(..) | UnaryMinus(_) | UnaryPlus(_) | Not(_))
}
