//! MINUS where a shared variable may be unbound; otherwise it is planned as an anti join.
//!
//! Holds its whole right side, hashed. Costs a constant for each row of either side, or all the right side for a row that
//! leaves the hashed variable unbound.

use super::join::hashed;
use crate::engine::execution::Execution;
use crate::engine::planning::Side;
use crate::engine::stretches::positions;
use crate::engine::table::IdTable;
use crate::engine::variables::Vars;
use crate::engine::{Flow, Halt};
use crate::index::UNBOUND;

pub fn minus(execution: Execution<'_>, table: &IdTable, side: &Side<'_>, shared: Vars) -> Flow<IdTable> {
    let left = table.only(shared);
    let right = hashed(execution, side)?;
    let matcher = right.matcher(&left);
    let stays = |row: usize| {
        let stop_at_overlap = |other: u32| {
            let overlaps =
                matcher.shared.iter().any(|pair| pair.left[row] != UNBOUND && pair.right[other as usize] != UNBOUND);
            if overlaps { Err(Halt::Enough) } else { Ok(()) }
        };
        matcher.shared.iter().all(|pair| pair.left[row] == UNBOUND) || matcher.for_each(row, stop_at_overlap).is_ok()
    };
    Ok(table.gather(&positions(table.len(), stays)))
}
