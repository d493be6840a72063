//! Functions of ours in place of the operators that oxigraph gets wrong: products and quotients of decimals, REPLACE,
//! comparisons of dates, and its sort, which panics on the contradictions of its own order.

use crate::sparql::functions::{self, Function as Implementation};
use crate::sparql::number::{Arithmetic, Number};
use crate::sparql::order::Rank;
use crate::sparql::{algebra, calendar};
use oxigraph::model::{Literal, NamedNodeRef, Term, Variable};
use spareval::{ExpressionTerm, QueryEvaluator};
use spargebra::algebra::{Expression, Function, GraphPattern, OrderExpression};
use std::mem::take;
use std::sync::LazyLock;

const fn named(iri: &'static str) -> NamedNodeRef<'static> {
    NamedNodeRef::new_unchecked(iri)
}

const MULTIPLY: NamedNodeRef<'static> = named("urn:offprint:multiply");
const DIVIDE: NamedNodeRef<'static> = named("urn:offprint:divide");
const REPLACE: NamedNodeRef<'static> = named("urn:offprint:replace");
const EQUAL: NamedNodeRef<'static> = named("urn:offprint:equal");
const FIRST_DAY: NamedNodeRef<'static> = named("urn:offprint:first-day");
/// One for each part of a [`Rank`].
const RANK_PARTS: [NamedNodeRef<'static>; 4] = [
    named("urn:offprint:kind"),
    named("urn:offprint:roughly"),
    named("urn:offprint:exactly"),
    named("urn:offprint:spelling"),
];

pub const FUNCTIONS: [(NamedNodeRef<'static>, Implementation); 9] = [
    (MULTIPLY, |operands| calculate(Arithmetic::Multiply, operands)),
    (DIVIDE, |operands| calculate(Arithmetic::Divide, operands)),
    (REPLACE, functions::replace),
    (EQUAL, equal),
    (FIRST_DAY, first_day),
    (RANK_PARTS[0], |term| Some(Literal::from(rank(term)?.kind).into())),
    (RANK_PARTS[1], |term| Some(Literal::from(rank(term)?.roughly).into())),
    (RANK_PARTS[2], |term| Some(Literal::from(rank(term)?.exactly).into())),
    (RANK_PARTS[3], |term| Some(Literal::from(rank(term)?.spelling).into())),
];

fn call(name: NamedNodeRef<'_>, operands: Vec<Expression>) -> Expression {
    Expression::FunctionCall(Function::Custom(name.into()), operands)
}

pub fn mend(pattern: &mut GraphPattern) {
    algebra::rewrite(pattern, &mut |node| {
        for expression in algebra::expressions_mut(node) {
            algebra::rewrite_expression(expression, &mut mend_operator);
        }
        sort_by_rank(node);
    });
}

fn mend_operator(expression: &mut Expression) {
    use Expression::{Divide, Equal, FunctionCall, Greater, GreaterOrEqual, In, Less, LessOrEqual, Multiply, Or};
    let operands = |a: &Expression, b: &Expression| vec![a.clone(), b.clone()];
    match expression {
        Multiply(a, b) => *expression = call(MULTIPLY, operands(a, b)),
        Divide(a, b) => *expression = call(DIVIDE, operands(a, b)),
        FunctionCall(Function::Replace, arguments) => *expression = call(REPLACE, take(arguments)),
        Equal(a, b) if may_be_date(a) && may_be_date(b) => *expression = call(EQUAL, operands(a, b)),
        Less(a, b) | LessOrEqual(a, b) | Greater(a, b) | GreaterOrEqual(a, b) if may_be_date(a) && may_be_date(b) => {
            **a = call(FIRST_DAY, vec![(**a).clone()]);
            **b = call(FIRST_DAY, vec![(**b).clone()]);
        }
        In(_, list) if list.is_empty() => *expression = Literal::from(false).into(),
        In(value, list) if may_be_date(value) && list.iter().any(may_be_date) => {
            let tests = list.iter().map(|item| call(EQUAL, operands(value, item)));
            *expression = tests.fold(Literal::from(false).into(), |any, test| Or(any.into(), test.into()));
        }
        _ => {}
    }
}

/// Other comparisons stay oxigraph's, whose optimiser knows them.
fn may_be_date(expression: &Expression) -> bool {
    match expression {
        Expression::Literal(literal) => calendar::seconds(&Term::from(literal.clone()).into()).is_some(),
        Expression::NamedNode(_) => false,
        Expression::FunctionCall(function, _) => !matches!(function, Function::Str | Function::LCase | Function::Lang),
        _ => true,
    }
}

/// Each key is computed once a row, not once a comparison.
fn sort_by_rank(node: &mut GraphPattern) {
    let GraphPattern::OrderBy { inner, expression: keys } = node else { return };
    let mut computed = |expression: Expression| {
        let variable = algebra::fresh_variable();
        **inner = GraphPattern::Extend { inner: take(inner), variable: variable.clone(), expression };
        Expression::from(variable)
    };
    for key in take(keys) {
        let (direction, key): (fn(Expression) -> OrderExpression, _) = match key {
            OrderExpression::Asc(key) => (OrderExpression::Asc, computed(key)),
            OrderExpression::Desc(key) => (OrderExpression::Desc, computed(key)),
        };
        keys.extend(RANK_PARTS.map(|part| direction(computed(call(part, vec![key.clone()])))));
    }
}

fn rank(arguments: &[Term]) -> Option<Rank> {
    Some(Rank::of(&arguments.first()?.clone().into()))
}

fn calculate(operation: Arithmetic, operands: &[Term]) -> Option<Term> {
    let [a, b] = operands else { return None };
    Some(Number::of(&a.clone().into())?.apply(operation, Number::of(&b.clone().into())?)?.into())
}

fn first_day(arguments: &[Term]) -> Option<Term> {
    let term = arguments.first()?;
    Some(calendar::first_day(&term.clone().into()).map_or_else(|| term.clone(), |day| Literal::from(day).into()))
}

fn equal(operands: &[Term]) -> Option<Term> {
    static NAMES: LazyLock<[Variable; 2]> = LazyLock::new(|| ["a", "b"].map(Variable::new_unchecked));
    static OXIGRAPHS: LazyLock<sparopt::algebra::Expression> =
        LazyLock::new(|| sparopt::algebra::Expression::equal(NAMES[0].clone().into(), NAMES[1].clone().into()));
    let [a, b] = operands else { return None };
    if a.is_named_node() || b.is_named_node() {
        return Some(Literal::from(a == b).into());
    }
    match calendar::compare(&ExpressionTerm::from(a.clone()), &ExpressionTerm::from(b.clone())) {
        Some(order) => Some(Literal::from(order?.is_eq()).into()),
        None => QueryEvaluator::new().evaluate_expression(&OXIGRAPHS, NAMES.iter().zip(operands.iter().cloned())),
    }
}
