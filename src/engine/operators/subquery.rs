//! Joins a table with a pattern that has to be evaluated apart, such as an aggregate.

use super::distinct::distinct;
use super::join::join;
use crate::engine::execution::{Evaluated, Execution};
use crate::engine::planning::{Step, Wanted};
use crate::engine::table::IdTable;
use crate::engine::variables::Vars;

/// The steps start from the table's values of `seed`, so that they make only the groups that can match.
pub fn subquery(
    execution: &mut Execution<'_>,
    table: &IdTable,
    seed: Vars,
    steps: &[Step<'_>],
    wanted: Wanted,
) -> Evaluated {
    let input = if seed.is_empty() { IdTable::unit() } else { distinct(table, seed) };
    let found = execution.run_whole(steps, input)?;
    join(execution, table, &found, wanted)
}
