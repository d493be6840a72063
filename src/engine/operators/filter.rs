//! FILTER.

use crate::engine::expression::Expression;
use crate::engine::table::{Table, positions};
use crate::engine::terms::Terms;
use crate::engine::variables::Vars;

pub fn filter(terms: &Terms, table: &Table, condition: &Expression, keep: Vars) -> Table {
    let (verdicts, classes) =
        condition.evaluate(terms, table, |value, context| value.and_then(|value| context.truth(value)) == Some(true));
    let rows = match classes {
        Some(classes) => positions(table.len(), |row| verdicts[classes[row] as usize]),
        None => positions(table.len(), |row| verdicts[row]),
    };
    table.only(keep).gather(&rows)
}
