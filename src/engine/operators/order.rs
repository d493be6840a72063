//! ORDER BY, and its first rows in linear time. Rows that tie keep their order.

use super::ranks::ranks;
use crate::engine::planning::SortKey;
use crate::engine::stretches::{PARALLEL_ROWS, positions};
use crate::engine::table::{IdTable, gather};
use crate::engine::terms::Terms;
use crate::engine::variables::Vars;
use rayon::slice::ParallelSliceMut;

pub fn order(terms: &Terms, table: &IdTable, keys: &[SortKey], limit: Option<usize>, keep: Vars) -> IdTable {
    let limit = limit.unwrap_or(usize::MAX);
    let mut rows: Vec<u32> = (0..table.len() as u32).collect();
    let mut columns: Vec<Vec<u64>> = Vec::new();
    for (key, column) in keys.iter().filter_map(|key| Some((key, table.get(key.var)?))) {
        let (mut ranks, _) =
            if rows.len() == table.len() { ranks(terms, column) } else { ranks(terms, &gather(column, &rows)) };
        ranks.iter_mut().filter(|_| key.descending).for_each(|rank| *rank = !*rank);
        // The first key alone rules out most rows, whose other keys are then never looked at.
        if columns.is_empty() && limit < rows.len() / 2 {
            let last = nth_least(&ranks, limit);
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
    if order.len() < PARALLEL_ROWS / 4 {
        order.sort_unstable_by(compare)
    } else {
        order.par_sort_unstable_by(compare)
    }
    table.only(keep).gather(&order.into_iter().map(|at| rows[at]).collect::<Vec<_>>())
}

fn nth_least(ranks: &[u64], n: usize) -> u64 {
    *ranks.to_vec().select_nth_unstable(n).1
}
