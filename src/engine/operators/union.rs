//! UNION: all the rows that one branch makes of a batch, then the next one's.
//!
//! Holds nothing. Costs what its branches do.

use crate::engine::Flow;
use crate::engine::execution::{Execution, Sink};
use crate::engine::planning::Step;
use crate::engine::table::IdTable;

pub fn union(execution: Execution<'_>, table: &IdTable, branches: &[Vec<Step<'_>>], sink: Sink<'_>) -> Flow {
    branches.iter().try_for_each(|steps| execution.run(steps, table, sink))
}
