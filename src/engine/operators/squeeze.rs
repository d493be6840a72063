//! Merges equal rows into one, which stands for them all, between the hops of a path or a chain of patterns.
//!
//! Holds as many rows as the memory can spare, and passes them on when that is full. Costs a constant for each row.

use super::aggregate::Partition;
use super::distinct::first_of_each;
use crate::engine::Flow;
use crate::engine::classes::Classes;
use crate::engine::execution::{Sink, Upstream};
use crate::engine::holder::Pile;
use crate::engine::table::{IdTable, Repeats};

pub fn squeeze(upstream: Upstream<'_, '_>, sink: Sink<'_>) -> Flow {
    let Upstream { execution, taker, .. } = upstream;
    let squeezed = |table: IdTable| upstream.timed(|| merged(&table, taker.wanted.repeats));
    let most_cells = execution.environment.spare_cells() / 4;
    // Under a LIMIT the first rows must not wait for the last.
    let mut due_at = if execution.pace.is_some() { execution.batch_rows() * 4 } else { most_cells };
    let mut pile = Pile::default();
    execution.run(upstream.steps, upstream.input, &mut |table| {
        pile.push(table);
        if pile.cells < due_at {
            return Ok(());
        }
        let table = squeezed(pile.take());
        if table.cells() < due_at / 2 {
            pile.push(table);
            return Ok(());
        }
        due_at = (due_at * 4).min(most_cells);
        sink(table)
    })?;
    sink(squeezed(pile.take()))
}

fn merged(table: &IdTable, repeats: Repeats) -> IdTable {
    if repeats == Repeats::Ignored {
        return first_of_each(table, table.vars());
    }
    let classes = Classes::of(&table.ids_of(table.vars()), table.len()).sorted_by(|row| row);
    let sizes = Partition::of(&classes).sizes(table.weights());
    table.clone().unweighted().gather(&classes.firsts).times(sizes)
}
