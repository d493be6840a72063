//! Rewrites of the algebra that change no answer, and leave the planner more choice.

use crate::sparql::algebra::{self, Variables};
use oxigraph::model::{Literal, Variable};
use spargebra::algebra::{Expression, GraphPattern};
use std::borrow::Cow;

/// BINDs that each read the one before twice would otherwise double a condition's size again and again.
const LARGEST_CONDITION: usize = 64;
/// Each branch compiles the condition anew.
const MOST_BRANCHES: usize = 8;
/// Each runs the pattern anew.
const MOST_EQUALITIES: usize = 4;

/// The pattern with the condition moved below a BIND that it reads, whose expression takes the variable's place. It can
/// then be applied as soon as that expression's own variables are bound.
pub fn past_bind(pattern: &GraphPattern, condition: &Expression) -> Option<GraphPattern> {
    if !is_plain(condition) {
        return None;
    }
    let read = algebra::used_by(condition);
    let mut route = Vec::new();
    let (variable, expression) = find_bind(pattern, &read, &mut route)?;
    let condition = substituted(condition, variable, expression)?;

    let mut rewritten = pattern.clone();
    let mut below = &mut rewritten;
    for child in route {
        below = algebra::children_mut(below).swap_remove(child);
    }
    *below = GraphPattern::Filter { expr: condition, inner: std::mem::take(below).into() };
    Some(rewritten)
}

/// A BIND of one of the variables that are `read`, down to which a filter on them could sink. `route` gets the positions
/// of the children that lead to what is below it.
fn find_bind<'p>(
    pattern: &'p GraphPattern,
    read: &Variables,
    route: &mut Vec<usize>,
) -> Option<(&'p Variable, &'p Expression)> {
    let is_settled_by =
        |own: &GraphPattern, other: &GraphPattern| (read & &algebra::in_scope(other)).is_subset(&algebra::certain(own));
    let binds = |side: &GraphPattern| {
        algebra::contains(side, |part| matches!(part, GraphPattern::Extend { variable, .. } if read.contains(variable)))
    };
    let (position, child) = match pattern {
        GraphPattern::Extend { inner, variable, expression } if read.contains(variable) => {
            route.push(0);
            // With one triple, or after a grouping, there is no earlier place.
            let is_worthwhile = algebra::triple_patterns(inner).len() > 1
                && !algebra::contains(inner, |part| matches!(part, GraphPattern::Group { .. }));
            return (is_worthwhile && is_plain(expression)).then_some((variable, expression));
        }
        GraphPattern::Extend { inner, .. }
        | GraphPattern::Filter { inner, .. }
        | GraphPattern::Minus { left: inner, .. } => (0, inner),
        GraphPattern::Join { left, right } | GraphPattern::LeftJoin { left, right, .. }
            if binds(left) && is_settled_by(left, right) =>
        {
            (0, left)
        }
        GraphPattern::Join { left, right } if binds(right) && is_settled_by(right, left) => (1, right),
        _ => return None,
    };
    route.push(position);
    find_bind(child, read, route)
}

/// The branches of a small UNION, if the condition may be applied to each instead. It may then narrow their scans.
pub fn branches_for<'p>(pattern: &'p GraphPattern, condition: &Expression) -> Option<Vec<&'p GraphPattern>> {
    let mut branches = Vec::new();
    let mut rest = pattern;
    while let GraphPattern::Union { left, right } = rest {
        branches.push(&**right);
        rest = left;
    }
    branches.push(rest);
    branches.reverse();
    ((2..=MOST_BRANCHES).contains(&branches.len()) && is_plain(condition)).then_some(branches)
}

/// The sides of an equality, if each reads variables of its own.
pub fn equated(condition: &Expression) -> Option<[&Expression; 2]> {
    let (a, b) = match condition {
        Expression::Equal(a, b) | Expression::SameTerm(a, b) => (&**a, &**b),
        Expression::In(a, list) if let [b] = &list[..] => (&**a, b),
        _ => return None,
    };
    let (read_by_a, read_by_b) = (algebra::used_by(a), algebra::used_by(b));
    (!read_by_a.is_empty() && !read_by_b.is_empty() && read_by_a.is_disjoint(&read_by_b)).then_some([a, b])
}

/// The alternatives of a condition, if they are a few equalities that could each be a join.
fn equalities(condition: &Expression) -> Option<Vec<Expression>> {
    let mut equalities = Vec::new();
    for alternative in algebra::disjuncts(condition) {
        match alternative {
            Expression::In(value, list) if list.len() <= MOST_EQUALITIES => {
                equalities.extend(list.iter().map(|item| Expression::Equal(value.clone(), item.clone().into())));
            }
            other if equated(other).is_some() => equalities.push(other.clone()),
            _ => return None,
        }
    }
    let are_joins = equalities.iter().all(|equality| equated(equality).is_some() && is_plain(equality));
    (are_joins && (2..=MOST_EQUALITIES).contains(&equalities.len())).then_some(equalities)
}

/// The position of a condition like `?a = ?b || ?c = ?d`, and cases of which exactly one holds where it does.
pub fn equality_cases(pattern: &GraphPattern, conditions: &[&Expression]) -> Option<(usize, Vec<Expression>)> {
    let (at, equalities) =
        conditions.iter().enumerate().find_map(|(at, condition)| Some((at, equalities(condition)?)))?;
    // Each case has the pattern anew, which has to give the same solutions, and must not be split again.
    let is_unfit = |part: &GraphPattern| {
        let expressions = algebra::expressions(part);
        matches!(part, GraphPattern::Slice { .. } | GraphPattern::Group { .. })
            || expressions.iter().any(|expression| algebra::is_volatile(expression) || has_equalities(expression))
    };
    if algebra::contains(pattern, is_unfit) {
        return None;
    }
    let mut cases = Vec::new();
    for (position, equality) in equalities.iter().enumerate() {
        let mut case = equality.clone();
        for earlier in &equalities[..position] {
            let held = Expression::Coalesce(vec![earlier.clone(), Literal::from(false).into()]);
            case = Expression::And(case.into(), Expression::Not(held.into()).into());
        }
        cases.push(case);
    }
    Some((at, cases))
}

fn has_equalities(condition: &Expression) -> bool {
    algebra::conjuncts(condition).into_iter().any(|part| equalities(part).is_some())
}

/// Variables without which a condition does not hold.
pub fn needed_by(condition: &Expression) -> Vec<&Variable> {
    if let Expression::Bound(variable) = condition { vec![variable] } else { fails_without(condition) }
}

fn fails_without(expression: &Expression) -> Vec<&Variable> {
    use Expression::{And, Coalesce, If, In, Or};
    match expression {
        Expression::Variable(variable) => vec![variable],
        And(..) | Or(..) | Coalesce(_) | If(..) | In(..) => Vec::new(),
        other => algebra::operands(other).into_iter().flat_map(fails_without).collect(),
    }
}

/// The pattern with a join in place of the OPTIONAL that alone binds a variable, for a reader that needs it bound.
pub fn with_required(pattern: &GraphPattern, variable: &Variable) -> Option<GraphPattern> {
    let binds = |side: &GraphPattern| algebra::in_scope(side).contains(variable);
    let (position, child) = match pattern {
        GraphPattern::LeftJoin { left, right, expression } if binds(right) && !binds(left) => {
            let joined = GraphPattern::Join { left: left.clone(), right: right.clone() };
            return Some(match expression {
                Some(condition) => GraphPattern::Filter { expr: condition.clone(), inner: joined.into() },
                None => joined,
            });
        }
        GraphPattern::Join { left, right } | GraphPattern::LeftJoin { left, right, .. } if !binds(right) => (0, left),
        GraphPattern::Join { left, right } if !binds(left) => (1, right),
        GraphPattern::Extend { variable: own, .. } if own == variable => return None,
        GraphPattern::Extend { inner, .. }
        | GraphPattern::Filter { inner, .. }
        | GraphPattern::Minus { left: inner, .. } => (0, inner),
        _ => return None,
    };
    let child = with_required(child, variable)?;
    let mut rewritten = pattern.clone();
    *algebra::children_mut(&mut rewritten).swap_remove(position) = child;
    Some(rewritten)
}

/// Whether it has the same value wherever it stands and however often it is computed.
fn is_plain(expression: &Expression) -> bool {
    let mut has_exists = false;
    algebra::visit_expression(expression, &mut |part| has_exists |= matches!(part, Expression::Exists(_)));
    !has_exists && !algebra::is_volatile(expression)
}

/// An unbound variable and an expression that fails are alike to everything but BOUND.
fn substituted(condition: &Expression, variable: &Variable, expression: &Expression) -> Option<Expression> {
    let mut result = condition.clone();
    let mut asks_if_bound = false;
    algebra::rewrite_expression(&mut result, &mut |part| match part {
        Expression::Variable(name) if name == variable => *part = expression.clone(),
        Expression::Bound(name) => asks_if_bound |= name == variable,
        _ => {}
    });
    let mut size = 0;
    algebra::visit_expression(&result, &mut |_| size += 1);
    (!asks_if_bound && size <= LARGEST_CONDITION).then_some(result)
}

/// Patterns of which one matches exactly if this one does. A UNION is split if a branch has a filter, which then stands
/// at the top of its own pattern, where it can read the outer row. So is a choice of equalities.
pub fn alternatives(pattern: &GraphPattern) -> Vec<Cow<'_, GraphPattern>> {
    let has_filter = || algebra::contains(pattern, |part| matches!(part, GraphPattern::Filter { .. }));
    match pattern {
        GraphPattern::Union { left, right } if has_filter() => [alternatives(left), alternatives(right)].concat(),
        GraphPattern::Filter { expr, inner } if let branches @ [_, _, ..] = &alternatives(inner)[..] => {
            let filtered = |branch: &Cow<'_, GraphPattern>| GraphPattern::Filter {
                expr: expr.clone(),
                inner: Box::new(branch.clone().into_owned()),
            };
            branches.iter().map(filtered).map(Cow::Owned).collect()
        }
        GraphPattern::Filter { expr, inner }
            if let Some((at, cases)) = equality_cases(inner, &algebra::conjuncts(expr)) =>
        {
            let mut others = algebra::conjuncts(expr);
            others.remove(at);
            let filtered = |case: Expression| {
                let expr = others.iter().fold(case, |all, &other| Expression::And(all.into(), other.clone().into()));
                Cow::Owned(GraphPattern::Filter { expr, inner: inner.clone() })
            };
            cases.into_iter().map(filtered).collect()
        }
        _ => vec![Cow::Borrowed(pattern)],
    }
}
