//! MINUS where a shared variable may be unbound; otherwise it is planned as an anti join.

use super::join::Matcher;
use crate::engine::execution::{Evaluated, Execution};
use crate::engine::planning::Step;
use crate::engine::stretches::positions;
use crate::engine::table::IdTable;
use crate::engine::variables::Vars;
use crate::index::UNBOUND;

pub fn minus(execution: &mut Execution<'_>, table: &IdTable, shared: Vars, steps: &[Step<'_>]) -> Evaluated {
    let (left, right) = (table.only(shared), execution.run_whole(steps, IdTable::unit())?.only(shared));
    let matcher = Matcher::new(&left, &right);
    let stays = |row: usize| {
        let overlaps =
            |other: u32| matcher.shared.iter().any(|(a, b)| a[row] != UNBOUND && b[other as usize] != UNBOUND);
        matcher.shared.iter().all(|(own, _)| own[row] == UNBOUND) || matcher.all(row, |other| !overlaps(other))
    };
    Ok(table.gather(&positions(table.len(), stays)))
}
