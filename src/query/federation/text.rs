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
    algebra::rewrite(&mut pattern, &mut |node| {
        algebra::expressions_mut(node)
            .into_iter()
            .for_each(|expression| algebra::rewrite_expression(expression, &mut bracket_operands));
        if let GraphPattern::Project { inner, .. } = node {
            keep_apart(inner);
        }
        let open_ended: Vec<&mut GraphPattern> = match node {
            GraphPattern::LeftJoin { left, right, .. } => vec![left, right],
            GraphPattern::Join { left, .. } | GraphPattern::Minus { left, .. } | GraphPattern::Lateral { left, .. } => {
                vec![left]
            }
            GraphPattern::Extend { inner, .. } => vec![inner],
            _ => Vec::new(),
        };
        // A FILTER would reach to the end of the group; joined with the empty pattern, it gets braces.
        for child in open_ended.into_iter().filter(|child| matches!(child, GraphPattern::Filter { .. })) {
            *child = GraphPattern::Join { left: Box::default(), right: std::mem::take(child).into() };
        }
    });
    algebra::select(pattern).to_string()
}

/// A subquery's DISTINCT, ORDER BY or LIMIT would be printed as those of the SELECT around it.
fn keep_apart(body: &mut GraphPattern) {
    match body {
        GraphPattern::OrderBy { inner, .. } | GraphPattern::Extend { inner, .. } => keep_apart(inner),
        GraphPattern::Project { .. }
        | GraphPattern::Distinct { .. }
        | GraphPattern::Reduced { .. }
        | GraphPattern::Slice { .. } => {
            *body = GraphPattern::Join { left: Box::default(), right: std::mem::take(body).into() };
        }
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
    use Expression::{Add, Divide, Multiply, Not, Subtract, UnaryMinus, UnaryPlus};
    if matches!(expression, Add(..) | Subtract(..) | Multiply(..) | Divide(..) | UnaryMinus(_) | UnaryPlus(_) | Not(_))
    {
        for operand in algebra::operands_mut(expression) {
            if matches!(
                operand,
                Add(..) | Subtract(..) | Multiply(..) | Divide(..) | UnaryMinus(_) | UnaryPlus(_) | Not(_)
            ) {
                *operand = Expression::Coalesce(vec![operand.clone()]);
            }
        }
    }
}
