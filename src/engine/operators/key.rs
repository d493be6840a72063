//! Gives each row the key of an expression's value, which is the same for any two values that `=` takes for equal. Rows
//! without a value are dropped, and so are those that have another key already.
//!
//! Holds each new key until the query ends. Costs what a BIND does.

use super::extend::extend;
use crate::engine::expression::Expression;
use crate::engine::stretches::positions;
use crate::engine::table::IdTable;
use crate::engine::terms::Terms;
use crate::engine::variables::Var;
use crate::index::{Cursor, TermId, UNBOUND, integer_of};
use crate::sparql::calendar;
use crate::sparql::number::Number;
use crate::term;
use oxigraph::model::Literal;
use rustc_hash::FxHashMap;
use spareval::ExpressionTerm;

/// A float holds every integer up to this one.
const GREATEST_EXACT: i64 = 1 << 24;

pub fn key(terms: &Terms, table: &IdTable, var: Var, expression: &Expression) -> IdTable {
    let values = extend(terms, &table.only(expression.vars()), var, expression);
    let mut known = FxHashMap::default();
    let key_of = |&id: &TermId| {
        let is_own_key =
            id == UNBOUND || integer_of(id).map_or_else(|| terms.kind(id) < term::TYPED, |n| n.abs() <= GREATEST_EXACT);
        if is_own_key { id } else { *known.entry(id).or_insert_with(|| key_of_value(terms, id).unwrap_or(id)) }
    };
    let keys: Vec<_> = values.column(var).iter().map(key_of).collect();
    let earlier = table.get(var).unwrap_or(&keys);
    let kept = positions(table.len(), |row| keys[row] != UNBOUND && keys[row] == earlier[row]);
    table.clone().with(var, keys).gather(&kept)
}

/// `None` for a term that equals only itself.
fn key_of_value(terms: &Terms, id: TermId) -> Option<TermId> {
    let term = terms.term(id, &mut Cursor::default())?;
    if term.is_triple() {
        return Some(terms.integer(0));
    }
    let term = ExpressionTerm::from(term);
    let Some(number) = Number::of(&term) else { return Some(terms.intern(Literal::from(calendar::seconds(&term)?))) };
    // Beside a float, a number is compared as one.
    let rounded = number.as_double() as f32;
    let is_small_integer = rounded.fract() == 0.0 && rounded.abs() <= GREATEST_EXACT as f32;
    Some(if is_small_integer { terms.integer(rounded as i64) } else { terms.intern(Literal::from(rounded)) })
}
