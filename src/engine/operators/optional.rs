//! The left join: each row with each of its matches, or alone.
//!
//! Holds the matches of some rows at a time, to put them in order. Costs what its branch does, and at most as much again
//! for finding how many rows it can take at once.

use super::counts::MatchCounts;
use crate::engine::execution::{BATCH_ROWS, Execution, Sink, until_enough};
use crate::engine::holder::Pile;
use crate::engine::planning::{Branch, Wanted};
use crate::engine::table::{IdTable, Repeats};
use crate::engine::{Flow, Halt};
use crate::index::UNBOUND;

const MOST_MATCHES: usize = BATCH_ROWS * 8;
const NO_MATCH: u32 = u32::MAX;

pub fn optional(
    execution: Execution<'_>,
    table: &IdTable,
    branch: &Branch<'_>,
    wanted: Wanted,
    sink: Sink<'_>,
) -> Flow {
    let added = wanted.columns & branch.output;
    if wanted.repeats != Repeats::Listed && table.complete_vars(added) == added {
        if wanted.repeats == Repeats::Ignored {
            return sink(table.clone());
        }
        let counts = MatchCounts::of_branch(execution, table, branch)?;
        return sink(
            table.only(wanted.columns).repeated(wanted.repeats, |rows| counts.converted(rows, |count| count.max(1))),
        );
    }
    let mut start = 0;
    let mut window = table.len();
    while start < table.len() {
        let rows = table.slice(start, window);
        let input = branch.input_from(&rows);
        let joined = |matches: &IdTable| {
            with_matches(&rows.only(wanted.columns), &matches.column(branch.row), &matches.only(added))
        };
        let mut pile = Pile::default();
        let are_too_many = until_enough(|| {
            execution.unhurried().run(&branch.steps, &input, &mut |matches| {
                pile.push(matches);
                if pile.rows > MOST_MATCHES { Err(Halt::Enough) } else { Ok(()) }
            })
        })?;
        if !are_too_many {
            if pile.rows < MOST_MATCHES / 4 {
                window *= 2;
            }
            sink(joined(&pile.take()))?;
        } else if rows.len() == 1 {
            execution.run(&branch.steps, &input, &mut |matches| sink(joined(&matches)))?;
        } else {
            window = rows.len().div_ceil(8);
            continue;
        }
        start += rows.len();
    }
    Ok(())
}

/// `owners` has the table's row of each match.
fn with_matches(table: &IdTable, owners: &[u32], matches: &IdTable) -> IdTable {
    let mut order: Vec<u32> = (0..owners.len() as u32).collect();
    if !owners.is_sorted() {
        order.sort_by_key(|&at| owners[at as usize]);
    }
    let mut order = order.into_iter().peekable();
    let mut rows = Vec::with_capacity(table.len());
    let mut partners = Vec::with_capacity(table.len());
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
    let mut found = table.gather(&rows);
    for (var, column) in matches.columns() {
        let ids: Vec<_> = partners.iter().map(|&at| column.get(at as usize).copied().unwrap_or(UNBOUND)).collect();
        found = found.with_merged(var, ids);
    }
    match matches.weights() {
        Some(weights) => {
            found.times(partners.iter().map(|&at| weights.get(at as usize).copied().unwrap_or(1)).collect())
        }
        None => found,
    }
}
