//! BIND. An error leaves the variable unbound.
//!
//! Holds each new term until the query ends. Costs an evaluation for each different input in a batch.

use crate::engine::expression::Expression;
use crate::engine::table::IdTable;
use crate::engine::terms::Terms;
use crate::engine::variables::Var;

pub fn extend(terms: &Terms, table: &IdTable, var: Var, expression: &Expression) -> IdTable {
    match expression.as_variable() {
        Some(source) => table.clone().with_copy(var, source),
        None => table.clone().with(var, expression.ids(terms, table)),
    }
}
