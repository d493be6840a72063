//! EXISTS and NOT EXISTS: the semi join, the anti join, and the answer as a column.

use super::tally::Tally;
use crate::engine::execution::{Execution, Outcome};
use crate::engine::planning::{Branch, Wanted};
use crate::engine::stretches::{PARALLEL_ROWS, in_stretches, joined};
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
    Ok(table
        .only(wanted.columns)
        .repeated(wanted.repeats, |rows| tally.converted(rows, |count| ((count > 0) != negated).into())))
}

pub fn mark(execution: &mut Execution<'_>, table: Table, branch: &Branch<'_>, var: Var) -> Outcome {
    let (index, booleans) = (execution.terms.index.clone(), execution.terms.booleans());
    let tally = Tally::of_branch(execution, &index, &table, branch)?;
    let marks = in_stretches(table.len(), PARALLEL_ROWS, |rows| {
        tally.converted(rows, |count| booleans[usize::from(count > 0)])
    });
    Ok(table.with(var, joined(marks)))
}
