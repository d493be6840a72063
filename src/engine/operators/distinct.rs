//! DISTINCT: the first of each kind of row.
//!
//! Holds the different rows, and up to three times as many that it has not yet compared. Costs a constant for each row.

use crate::engine::classes::first_rows;
use crate::engine::execution::{BATCH_ROWS, Upstream, until_enough};
use crate::engine::holder::{Condenser, Holder};
use crate::engine::table::IdTable;
use crate::engine::variables::Vars;
use crate::engine::{Flow, Halt};

/// With a `limit` it reads no further than it needs for that many rows, on one thread.
pub fn distinct(upstream: Upstream<'_, '_>, vars: Vars, limit: Option<usize>) -> Flow<IdTable> {
    let condense = |table: IdTable| upstream.timed(|| first_of_each(&table, vars));
    let Some(limit) = limit else {
        let mut rows = Condenser::new(BATCH_ROWS * 4, &condense);
        upstream.fill(&mut rows)?;
        return Ok(rows.finish());
    };
    let mut rows = Condenser::new(limit.min(BATCH_ROWS * 4), &condense);
    until_enough(|| {
        upstream.execution.run(upstream.steps, upstream.input, &mut |table| {
            rows.add(table)?;
            if rows.condensed_rows().is_some_and(|found| found >= limit) { Err(Halt::Enough) } else { Ok(()) }
        })
    })?;
    Ok(rows.finish())
}

pub fn first_of_each(table: &IdTable, vars: Vars) -> IdTable {
    if !table.vars().meets(vars) {
        return IdTable::with_len(table.len().min(1));
    }
    table.only(vars).unweighted().gather(&first_rows(&table.ids_of(vars), table.len()))
}
