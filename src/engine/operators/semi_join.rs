//! EXISTS and NOT EXISTS: the semi join, the anti join, and the answer as a column.

use super::accumulator::Accumulator;
use crate::engine::execution::{Evaluated, Execution};
use crate::engine::planning::{Branch, Wanted};
use crate::engine::stretches::{PARALLEL_ROWS, in_stretches, joined};
use crate::engine::table::IdTable;
use crate::engine::variables::Var;

pub fn semi_join(
    execution: &mut Execution<'_>,
    table: &IdTable,
    branch: &Branch<'_>,
    negated: bool,
    wanted: Wanted,
) -> Evaluated {
    let index = execution.terms.index.clone();
    let tally = Accumulator::of_branch(execution, &index, table, branch)?;
    Ok(table
        .only(wanted.columns)
        .repeated(wanted.repeats, |rows| tally.converted(rows, |count| ((count > 0) != negated).into())))
}

pub fn mark(execution: &mut Execution<'_>, table: IdTable, branch: &Branch<'_>, var: Var) -> Evaluated {
    let (index, booleans) = (execution.terms.index.clone(), execution.terms.booleans());
    let tally = Accumulator::of_branch(execution, &index, &table, branch)?;
    let marks = in_stretches(table.len(), PARALLEL_ROWS, |rows| {
        tally.converted(rows, |count| booleans[usize::from(count > 0)])
    });
    Ok(table.with(var, joined(marks)))
}
