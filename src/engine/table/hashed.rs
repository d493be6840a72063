//! The right side of a join: a whole table, in which the rows that are compatible with another row are found by hashing.

use super::IdTable;
use crate::engine::Flow;
use crate::engine::variables::Vars;
use crate::index::{TermId, UNBOUND};
use std::sync::{Arc, Mutex, PoisonError};

const END: u32 = u32::MAX;

pub struct HashedTable {
    pub table: IdTable,
    /// The columns that are bound in every row.
    complete: Vars,
    /// Which columns are worth hashing depends on what the other side binds, so there may be several.
    buckets: Mutex<Vec<Arc<Buckets>>>,
}

/// Rows in chains, each in the table's order.
struct Buckets {
    keys: Vars,
    heads: Vec<u32>,
    next: Vec<u32>,
    /// The rows with an unbound key.
    loose: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct ColumnPair<'t> {
    pub left: &'t [TermId],
    pub right: &'t [TermId],
}

/// A hashed table, ready for the rows of one other.
pub struct RowMatcher<'t> {
    pub shared: Vec<ColumnPair<'t>>,
    left_keys: Vec<&'t [TermId]>,
    buckets: Arc<Buckets>,
}

/// `None` if a key is unbound.
#[inline]
fn hash(keys: &[&[TermId]], row: usize) -> Option<u64> {
    let mut hash = 0_u64;
    for column in keys {
        if column[row] == UNBOUND {
            return None;
        }
        hash = (hash.rotate_left(26) ^ u64::from(column[row])).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
    Some(hash)
}

impl HashedTable {
    pub fn new(table: IdTable) -> Self {
        Self { complete: table.complete_vars(table.vars()), table, buckets: Mutex::default() }
    }

    pub fn matcher<'t>(&'t self, left: &'t IdTable) -> RowMatcher<'t> {
        let shared = left.vars() & self.table.vars();
        let mut keys = left.complete_vars(shared & self.complete);
        if keys.is_empty() {
            // One column still helps the rows that bind it. One that this table always binds is preferred.
            keys = (shared & self.complete).iter().chain(shared.iter()).take(1).collect();
        }
        let mut known = self.buckets.lock().unwrap_or_else(PoisonError::into_inner);
        let buckets = known.iter().find(|buckets| buckets.keys == keys).cloned().unwrap_or_else(|| {
            let buckets = Arc::new(Buckets::of(&self.table, keys));
            known.push(buckets.clone());
            buckets
        });
        let pair = |var| Some(ColumnPair { left: left.get(var)?, right: self.table.get(var)? });
        RowMatcher { shared: shared.iter().filter_map(pair).collect(), left_keys: left.ids_of(keys), buckets }
    }
}

impl Buckets {
    fn of(table: &IdTable, keys: Vars) -> Self {
        let columns = table.ids_of(keys);
        let heads = vec![END; (table.len() * 2).next_power_of_two().max(2)];
        let mut buckets = Self { keys, heads, next: vec![END; table.len()], loose: Vec::new() };
        for row in (0..table.len()).rev() {
            let Some(hash) = hash(&columns, row) else {
                buckets.loose.push(row as u32);
                continue;
            };
            let bucket = buckets.bucket(hash);
            buckets.next[row] = buckets.heads[bucket];
            buckets.heads[bucket] = row as u32;
        }
        buckets
    }

    fn bucket(&self, hash: u64) -> usize {
        (hash >> (64 - self.heads.len().trailing_zeros())) as usize
    }
}

impl RowMatcher<'_> {
    /// Visits each row of the hashed table that is compatible with this row of the other, until `visit` fails.
    #[inline]
    pub fn for_each(&self, row: usize, mut visit: impl FnMut(u32) -> Flow) -> Flow {
        let mut visit_if_compatible = |other: u32| {
            let agrees = |pair: &ColumnPair<'_>| {
                let (left, right) = (pair.left[row], pair.right[other as usize]);
                left == right || left == UNBOUND || right == UNBOUND
            };
            if self.shared.iter().all(agrees) { visit(other) } else { Ok(()) }
        };
        let buckets = &*self.buckets;
        let Some(hash) = hash(&self.left_keys, row) else {
            return (0..buckets.next.len() as u32).try_for_each(visit_if_compatible);
        };
        let mut other = buckets.heads[buckets.bucket(hash)];
        while other != END {
            visit_if_compatible(other)?;
            other = buckets.next[other as usize];
        }
        buckets.loose.iter().copied().try_for_each(visit_if_compatible)
    }
}
