//! Makes oxigraph's ORDER BY total. Left alone, it compares an integer with a string by spelling
//! and with another integer by value, and its sort panics on the contradiction.

use crate::sparql::algebra;
use crate::sparql::functions::Function;
use crate::sparql::order::kind;
use oxigraph::model::{BlankNode, Literal, NamedNodeRef, Variable};
use spargebra::algebra::{self as sparql, Expression, GraphPattern, OrderExpression};

const KIND: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("urn:offprint:kind");

pub const KIND_FUNCTION: (NamedNodeRef<'static>, Function) =
    (KIND, |arguments| Some(Literal::from(kind(&arguments.first()?.clone().into())).into()));

/// Sorts by each key's kind of term first. Keys are computed once a row, not once a comparison.
pub fn make_total(pattern: &mut GraphPattern) {
    algebra::rewrite(pattern, &mut |node| {
        let GraphPattern::OrderBy { inner, expression: keys } = node else { return };
        let mut computed = |expression: Expression| {
            if matches!(expression, Expression::Variable(_)) {
                return expression;
            }
            let variable = Variable::new_unchecked(BlankNode::default().as_str());
            **inner = GraphPattern::Extend { inner: std::mem::take(inner), variable: variable.clone(), expression };
            variable.into()
        };
        for key in std::mem::take(keys) {
            let (direction, key): (fn(Expression) -> OrderExpression, _) = match key {
                OrderExpression::Asc(key) => (OrderExpression::Asc, computed(key)),
                OrderExpression::Desc(key) => (OrderExpression::Desc, computed(key)),
            };
            let kind = computed(Expression::FunctionCall(sparql::Function::Custom(KIND.into()), vec![key.clone()]));
            keys.extend([direction(kind), direction(key)]);
        }
    });
}
