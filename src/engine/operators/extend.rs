//! BIND. An error leaves the variable unbound.

use crate::engine::expression::Expression;
use crate::engine::table::{IdTable, gather};
use crate::engine::terms::{Found, Terms};
use crate::engine::variables::Var;
use crate::index::UNBOUND;

pub fn extend(terms: &mut Terms, table: IdTable, var: Var, expression: &Expression) -> IdTable {
    if let Some(source) = expression.as_variable() {
        return table.with_copy(var, source);
    }
    let booleans = terms.booleans();
    let (values, classes) = expression.evaluate(terms, &table, |value, context| {
        value.map_or(Found::Id(UNBOUND), |value| context.find(value, booleans))
    });
    let ids: Vec<_> = values.into_iter().map(|found| terms.number(found)).collect();
    table.with(var, classes.map_or_else(|| ids.clone(), |classes| gather(&ids, &classes)))
}
