//! EXISTS and NOT EXISTS: the semi join, the anti join, and the answer as a column.

use super::tally::Tally;
use crate::engine::execution::{Execution, Outcome};
use crate::engine::planning::{Branch, Wanted};
use crate::engine::stretches::for_each_row;
use crate::engine::table::Table;
use crate::engine::variables::Var;

pub fn semi_join(
    execution: &mut Execution<'_>,
    table: &Table,
    branch: &Branch<'_>,
    negated: bool,
    wanted: Wanted,
) -> Outcome {
    let index = execution.terms.index.clone();
    let tally = Tally::of_branch(execution, &index, table, branch)?;
    Ok(table.only(wanted.columns).repeated(wanted.repeats, |row| ((tally.at(row) > 0) != negated).into()))
}

pub fn mark(execution: &mut Execution<'_>, table: Table, branch: &Branch<'_>, var: Var) -> Outcome {
    let (index, booleans) = (execution.terms.index.clone(), execution.terms.booleans());
    let tally = Tally::of_branch(execution, &index, &table, branch)?;
    let marks = for_each_row(table.len(), |row| booleans[usize::from(tally.at(row) > 0)]);
    Ok(table.with(var, marks))
}
