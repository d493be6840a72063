//! EXISTS and NOT EXISTS: the semi join, the anti join, and the answer as a column.

use crate::engine::Declined;
use crate::engine::execution::{Execution, Outcome};
use crate::engine::planning::Branch;
use crate::engine::table::{Table, positions};
use crate::engine::variables::{Var, Vars};

fn matched(execution: &mut Execution<'_>, table: &Table, branch: &Branch<'_>) -> Result<Vec<bool>, Declined> {
    let mut matched = vec![false; table.len()];
    execution.run_branch(branch, table)?.column(branch.row).iter().for_each(|&row| matched[row as usize] = true);
    Ok(matched)
}

pub fn semi_join(
    execution: &mut Execution<'_>,
    table: &Table,
    branch: &Branch<'_>,
    negated: bool,
    keep: Vars,
) -> Outcome {
    let matched = matched(execution, table, branch)?;
    Ok(table.only(keep).gather(&positions(table.len(), |row| matched[row] != negated)))
}

pub fn mark(execution: &mut Execution<'_>, table: Table, branch: &Branch<'_>, var: Var) -> Outcome {
    let (matched, booleans) = (matched(execution, &table, branch)?, execution.terms.booleans());
    Ok(table.with(var, matched.into_iter().map(|matched| booleans[usize::from(matched)]).collect()))
}
