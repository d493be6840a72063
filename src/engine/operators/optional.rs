//! The left join: each row with each of its matches, or alone.

use super::accumulator::Accumulator;
use crate::engine::Declined;
use crate::engine::execution::{Evaluated, Execution};
use crate::engine::planning::{Branch, Wanted};
use crate::engine::table::{IdTable, Repeats};
use crate::index::UNBOUND;

const NO_MATCH: u32 = u32::MAX;

pub fn optional(execution: &mut Execution<'_>, table: &IdTable, branch: &Branch<'_>, wanted: Wanted) -> Evaluated {
    let keep = wanted.columns;
    let is_bound = |var| table.get(var).is_some_and(|column| !column.contains(&UNBOUND));
    if wanted.repeats != Repeats::Listed && (keep & branch.output).iter().all(is_bound) {
        if wanted.repeats == Repeats::Ignored {
            return Ok(table.clone());
        }
        let index = execution.terms.index.clone();
        let tally = Accumulator::of_branch(execution, &index, table, branch)?;
        return Ok(table.only(keep).repeated(wanted.repeats, |rows| tally.converted(rows, |count| count.max(1))));
    }
    let matches = execution.run_branch(branch, table)?;
    let owners = matches.column(branch.row);
    let mut order: Vec<u32> = (0..matches.len() as u32).collect();
    // Only a union in the branch changes the order of rows.
    if !owners.is_sorted() {
        order.sort_by_key(|&at| owners[at as usize]);
    }
    let (mut rows, mut partners) = (Vec::with_capacity(table.len()), Vec::with_capacity(table.len()));
    let mut order = order.into_iter().peekable();
    for row in 0..table.len() as u32 {
        let before = rows.len();
        while let Some(at) = order.next_if(|&at| owners[at as usize] == row) {
            rows.push(row);
            partners.push(at);
        }
        if rows.len() == before {
            rows.push(row);
            partners.push(NO_MATCH);
        }
    }
    if rows.len() > execution.room((table.vars() | matches.vars()) & keep) {
        return Err(Declined::TooLarge);
    }
    let mut found = table.only(keep).gather(&rows);
    for (var, column) in matches.only(keep & branch.output).columns() {
        // A match agrees with its row wherever that is bound.
        let own = found.get(var);
        if own.is_none_or(|own| own.contains(&UNBOUND)) {
            let id = |(row, &at): (usize, &u32)| {
                column.get(at as usize).copied().unwrap_or_else(|| own.map_or(UNBOUND, |own| own[row]))
            };
            let column = partners.iter().enumerate().map(id).collect();
            found = found.with(var, column);
        }
    }
    let weights_of = |weights: &[u64]| partners.iter().map(|&at| weights.get(at as usize).map_or(1, |&n| n)).collect();
    Ok(matches.weights().map(weights_of).into_iter().fold(found, IdTable::times))
}
