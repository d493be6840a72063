//! ORDER BY. Rows that tie keep their order.
//!
//! Holds all rows and costs a sort of them; or, for the first few, holds a few batches and costs a constant for each row.

use super::ranks::ranks;
use crate::engine::Flow;
use crate::engine::execution::{BATCH_ROWS, Source};
use crate::engine::holder::Condenser;
use crate::engine::planning::SortKey;
use crate::engine::stretches::{PARALLEL_ROWS, may_share, positions};
use crate::engine::table::{IdTable, gather};
use crate::engine::terms::Terms;
use rayon::slice::ParallelSliceMut;

pub fn order(source: Source<'_, '_>, keys: &[SortKey], limit: Option<usize>) -> Flow<IdTable> {
    let limit = limit.unwrap_or(usize::MAX);
    let sort =
        |table: IdTable| source.timed(|| table.gather(&first_in_order(source.execution.terms, &table, keys, limit)));
    let mut rows = Condenser::new(limit.saturating_mul(4).max(BATCH_ROWS), &sort);
    source.fill(&mut rows)?;
    Ok(rows.finish())
}

fn first_in_order(terms: &Terms, table: &IdTable, keys: &[SortKey], limit: usize) -> Vec<u32> {
    let mut rows: Vec<u32> = (0..table.len() as u32).collect();
    let mut columns: Vec<Vec<u64>> = Vec::new();
    for key in keys {
        let Some(column) = table.get(key.var) else { continue };
        let mut ranks =
            if rows.len() == table.len() { ranks(terms, column) } else { ranks(terms, &gather(column, &rows)) };
        if key.descending {
            for rank in &mut ranks {
                *rank = !*rank;
            }
        }
        // The first key alone rules out most rows, whose other keys are then never looked at.
        if columns.is_empty() && limit < rows.len() / 2 {
            let last = *ranks.clone().select_nth_unstable(limit).1;
            rows = positions(ranks.len(), |row| ranks[row] <= last);
            ranks.retain(|&rank| rank <= last);
        }
        columns.push(ranks);
    }
    let compare = |&a: &usize, &b: &usize| {
        columns.iter().map(|ranks| ranks[a].cmp(&ranks[b])).find(|order| order.is_ne()).unwrap_or(a.cmp(&b))
    };
    let mut order: Vec<usize> = (0..rows.len()).collect();
    if limit < order.len() {
        order.select_nth_unstable_by(limit, compare);
        order.truncate(limit);
    }
    if order.len() >= PARALLEL_ROWS / 4 && may_share() {
        order.par_sort_unstable_by(compare);
    } else {
        order.sort_unstable_by(compare);
    }
    order.into_iter().map(|at| rows[at]).collect()
}
