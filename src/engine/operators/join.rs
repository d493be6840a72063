//! The inner join of two tables: a hash table of the right, probed by each row of the left.

use crate::engine::Declined;
use crate::engine::execution::{Evaluated, Execution};
use crate::engine::planning::Wanted;
use crate::engine::stretches::{PARALLEL_ROWS, in_stretches, joined};
use crate::engine::table::{IdTable, gather};
use crate::index::{TermId, UNBOUND};

const END: u32 = u32::MAX;

type ColumnPair<'t> = (&'t [TermId], &'t [TermId]);

/// Finds the rows of the right table that are compatible with a row of the left.
pub struct Matcher<'t> {
    pub shared: Vec<ColumnPair<'t>>,
    /// Those of the shared columns that are hashed.
    keys: Vec<ColumnPair<'t>>,
    heads: Vec<u32>,
    next: Vec<u32>,
    /// Rows of the right table with an unbound key.
    loose: Vec<u32>,
}

/// `None` if a key is unbound.
#[inline]
fn hash(mut ids: impl Iterator<Item = TermId>) -> Option<u64> {
    ids.try_fold(0_u64, |hash, id| {
        (id != UNBOUND).then(|| (hash.rotate_left(26) ^ u64::from(id)).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    })
}

impl<'t> Matcher<'t> {
    pub fn new(left: &'t IdTable, right: &'t IdTable) -> Self {
        let shared: Vec<ColumnPair<'_>> =
            left.columns().filter_map(|(var, column)| Some((column, right.get(var)?))).collect();
        let mut keys: Vec<_> =
            shared.iter().copied().filter(|(a, b)| !a.contains(&UNBOUND) && !b.contains(&UNBOUND)).collect();
        if keys.is_empty() {
            keys.extend(shared.first());
        }
        let heads = vec![END; (right.len() * 2).next_power_of_two().max(2)];
        let mut matcher = Self { shared, keys, heads, next: vec![END; right.len()], loose: Vec::new() };
        for row in (0..right.len()).rev() {
            match hash(matcher.keys.iter().map(|(_, column)| column[row])).map(|hash| matcher.bucket(hash)) {
                Some(bucket) => matcher.next[row] = std::mem::replace(&mut matcher.heads[bucket], row as u32),
                None => matcher.loose.push(row as u32),
            }
        }
        matcher
    }

    fn bucket(&self, hash: u64) -> usize {
        (hash >> (64 - self.heads.len().trailing_zeros())) as usize
    }

    /// Visits each compatible row, while `visit` returns true.
    #[inline]
    pub fn all(&self, row: usize, mut visit: impl FnMut(u32) -> bool) -> bool {
        let mut visit = |other: u32| {
            let agrees = |(a, b): &ColumnPair<'_>| {
                a[row] == b[other as usize] || a[row] == UNBOUND || b[other as usize] == UNBOUND
            };
            !self.shared.iter().all(agrees) || visit(other)
        };
        let Some(hash) = hash(self.keys.iter().map(|(column, _)| column[row])) else {
            return (0..self.next.len() as u32).all(visit);
        };
        let mut other = self.heads[self.bucket(hash)];
        while other != END {
            if !visit(other) {
                return false;
            }
            other = self.next[other as usize];
        }
        self.loose.iter().copied().all(visit)
    }
}

pub fn join(execution: &Execution<'_>, left: &IdTable, right: &IdTable, wanted: Wanted) -> Evaluated {
    if left.is_unit() {
        return Ok(right.clone());
    }
    let columns = (left.vars() | right.vars()) & wanted.columns;
    let (room, cap) = (execution.room(columns.with(0).with(1)), execution.cap);
    if (left.vars() & right.vars()).is_empty() {
        if columns.is_empty() {
            return Ok(IdTable::of_count(left.solutions().saturating_mul(right.solutions()), wanted.repeats));
        } else if left.len().saturating_mul(right.len()).min(cap) > room {
            return Err(Declined::TooLarge);
        }
    }
    let matcher = Matcher::new(left, right);
    let parts = in_stretches(left.len(), if cap == usize::MAX { PARALLEL_ROWS / 2 } else { usize::MAX }, |mut rows| {
        let most = (if rows.len() == left.len() { room } else { room / 2 }).min(cap);
        let (mut lefts, mut rights) = (Vec::new(), Vec::new());
        let is_whole = rows.all(|row| {
            matcher.all(row, |other| {
                lefts.push(row as u32);
                rights.push(other);
                lefts.len() <= most
            })
        });
        (is_whole || most == cap).then_some((lefts, rights))
    });
    let (lefts, rights): (Vec<_>, Vec<_>) =
        parts.into_iter().collect::<Option<Vec<_>>>().ok_or(Declined::TooLarge)?.into_iter().unzip();
    let (lefts, rights) = (joined(lefts), joined(rights));
    let mut found = left.only(columns).gather(&lefts);
    for (var, column) in right.only(columns).columns() {
        let mut column = gather(column, &rights);
        column.iter_mut().zip(found.get(var).unwrap_or_default()).for_each(|(id, &other)| *id = other.max(*id));
        found = found.with(var, column);
    }
    Ok(right.weights().into_iter().fold(found, |found, weights| found.times(gather(weights, &rights))))
}
