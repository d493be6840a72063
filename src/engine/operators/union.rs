//! UNION: all the rows that one branch makes of the table, then the next one's.

use crate::engine::Declined;
use crate::engine::execution::{Evaluated, Execution};
use crate::engine::planning::Step;
use crate::engine::table::IdTable;
use crate::engine::variables::Vars;

pub fn union(execution: &mut Execution<'_>, table: &IdTable, branches: &[Vec<Step<'_>>], keep: Vars) -> Evaluated {
    let (mut parts, mut rows, mut columns) = (Vec::new(), 0_usize, Vars::default());
    for steps in branches {
        let part = execution.run(steps, table.clone())?.only(keep);
        (rows, columns) = (rows.saturating_add(part.len()), columns | part.vars());
        if rows > execution.room(columns) {
            return Err(Declined::TooLarge);
        }
        parts.push(part);
        // What follows a branch that was cut short would not continue it.
        if execution.is_cut {
            break;
        }
    }
    Ok(IdTable::concat(&parts))
}
