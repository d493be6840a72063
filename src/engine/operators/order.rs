//! ORDER BY. Rows that tie keep their order.
//!
//! Holds all rows and costs a sort of them; or, for the first few, holds a few batches and costs little for each row.

use super::ranks::ranks;
use crate::engine::Flow;
use crate::engine::execution::{BATCH_ROWS, Upstream};
use crate::engine::holder::Condenser;
use crate::engine::planning::SortKey;
use crate::engine::stretches::{PARALLEL_ROWS, may_share, positions};
use crate::engine::table::{IdTable, gather};
use crate::engine::terms::Terms;
use rayon::slice::ParallelSliceMut;
use std::collections::BinaryHeap;

pub fn order(upstream: Upstream<'_, '_>, keys: &[SortKey], limit: Option<usize>) -> Flow<IdTable> {
    let limit = limit.unwrap_or(usize::MAX);
    let sort = |table: IdTable| {
        upstream.timed(|| table.gather(&first_in_order(upstream.execution.terms, &table, keys, limit)))
    };
    let mut rows = Condenser::new(limit.saturating_mul(4).max(BATCH_ROWS), &sort);
    upstream.fill(&mut rows)?;
    Ok(rows.finish())
}

/// The rank and the row of the last among the first `count` in order.
fn last_of_first(ranks: &[u64], count: usize) -> (u64, usize) {
    let mut first: BinaryHeap<_> = ranks.iter().copied().zip(0..count).collect();
    let mut last = first.peek().copied().unwrap_or_default();
    for (row, &rank) in ranks.iter().enumerate().skip(count) {
        if rank < last.0 {
            first.pop();
            first.push((rank, row));
            last = first.peek().copied().unwrap_or_default();
        }
    }
    last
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
            let (last_rank, last_row) = last_of_first(&ranks, limit);
            let has_further_keys = keys.len() > 1;
            rows = positions(ranks.len(), |row| {
                ranks[row] < last_rank || (ranks[row] == last_rank && (has_further_keys || row <= last_row))
            });
            ranks = gather(&ranks, &rows);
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
