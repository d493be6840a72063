//! What a scan has found, written straight into columns.

use crate::engine::stretches::joined;
use crate::engine::table::{Column, Repeats};
use crate::index::{BATCH, Batch, TermId, Values};
use std::iter::repeat_n;

const ROW: usize = 0;
const KEY: usize = 1;
const PREDICATE: usize = 2;
const VALUE: usize = 3;

/// Matches, with only the columns that are wanted: the input's row, the key, the predicate and the value.
pub struct Matches {
    len: usize,
    most: usize,
    columns: [Option<Column>; 4],
    /// Of matches that differ only in a value that is not wanted.
    repeats: Repeats,
    /// Up to the last that is not 1.
    weights: Vec<u64>,
}

impl Matches {
    pub fn new(is_wanted: [bool; 4], repeats: Repeats, expected: usize, most: usize) -> Self {
        let columns = is_wanted.map(|wanted| wanted.then(|| Vec::with_capacity(expected.min(most))));
        let repeats = if is_wanted[VALUE] { Repeats::Listed } else { repeats };
        Self { len: 0, most, columns, repeats, weights: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.len == self.most
    }

    pub fn reads_ends(&self) -> bool {
        self.columns[KEY].is_some() || self.columns[VALUE].is_some()
    }

    pub fn take_column(&mut self, at: usize) -> Column {
        self.columns[at].take().unwrap_or_default()
    }

    /// `None` if all are 1.
    pub fn weights(parts: Vec<Self>) -> Option<Vec<u64>> {
        let padded = |mut part: Self| {
            part.weights.resize(part.len, 1);
            part.weights
        };
        parts.iter().any(|part| !part.weights.is_empty()).then(|| joined(parts.into_iter().map(padded)))
    }

    /// Whether a match of this row would look like the last. Merging those leaves no more matches than rows.
    fn repeats_last(&self, row: u32) -> bool {
        self.columns[KEY..].iter().all(Option::is_none)
            && self.columns[ROW].as_ref().map_or(self.len > 0, |rows| rows.last() == Some(&row))
    }

    /// Adds the columns that `count` matches share, and returns how many rows that made.
    #[inline(always)]
    pub fn add_shared(&mut self, shared: [TermId; 3], count: usize) -> usize {
        if self.repeats == Repeats::Counted && self.repeats_last(shared[ROW]) {
            self.weights.resize(self.len, 1);
            self.weights[self.len - 1] = self.weights[self.len - 1].saturating_add(count as u64);
            return 0;
        } else if self.repeats == Repeats::Counted && count > 1 {
            self.weights.resize(self.len, 1);
            self.weights.push(count as u64);
        }
        let rows = count.min(if self.repeats == Repeats::Listed { self.most - self.len } else { 1 });
        for (column, id) in self.columns.iter_mut().zip(shared) {
            match (column, rows) {
                (Some(column), 1) => column.push(id),
                (Some(column), 2..) => column.extend(repeat_n(id, rows)),
                _ => {}
            }
        }
        self.len += rows;
        rows
    }

    /// Returns whether there is room for more.
    #[inline(always)]
    pub fn add(&mut self, shared: [TermId; 3], values: Values<'_>) -> bool {
        let rows = self.add_shared(shared, values.len());
        if let Some(column) = &mut self.columns[VALUE] {
            values.part(0, rows).append_to(column);
        }
        !self.is_full()
    }

    /// The same for a batch, given the input's row of each of its keys.
    pub fn add_batch(&mut self, row_of: impl Fn(usize) -> u32, predicate: TermId, batch: Batch<'_>) -> bool {
        let (most_of_a_key, keys) = (if self.repeats == Repeats::Listed { u32::MAX } else { 1 }, batch.keys.len());
        let total: usize = batch.lens.iter().map(|&len| len.min(most_of_a_key) as usize).sum();
        if keys < 8 || total > (keys * 16).min(self.most - self.len) {
            return (0..keys).all(|at| self.add([row_of(at), batch.keys[at], predicate], batch.values_at(at)));
        }
        if total == keys && !batch.lens.contains(&0) {
            self.extend(row_of, predicate, batch, 0..keys, batch.starts.iter().map(|&start| start as usize));
            return !self.is_full();
        }
        // A loop over each key's few values would end where the processor cannot predict. Instead each
        // key marks its first match, which the next overwrites if it has none, and the marks are spread.
        let (mut owners, mut shifts, mut next) = (vec![0_u16; total + 1], [0; BATCH], 0);
        for (at, shift) in shifts[..keys].iter_mut().enumerate() {
            (owners[next as usize], *shift) = (at as u16, batch.starts[at].wrapping_sub(next));
            next += batch.lens[at].min(most_of_a_key);
        }
        owners.iter_mut().fold(0, |last, owner| {
            *owner = last.max(*owner);
            *owner
        });
        let (owners, shifts) = (owners[..total].iter().map(|&owner| usize::from(owner)), &shifts);
        let positions =
            owners.clone().enumerate().map(move |(at, owner)| shifts[owner].wrapping_add(at as u32) as usize);
        self.extend(row_of, predicate, batch, owners, positions);
        !self.is_full()
    }

    /// For each match, `owners` has the position of its key in the batch, and `positions` that of its value.
    fn extend(
        &mut self,
        row_of: impl Fn(usize) -> u32,
        predicate: TermId,
        Batch { keys, lens, values, .. }: Batch<'_>,
        owners: impl ExactSizeIterator<Item = usize> + Clone,
        positions: impl Iterator<Item = usize>,
    ) {
        if self.repeats == Repeats::Counted && lens.iter().fold(0, |bits, len| bits | len) > 1 {
            self.weights.resize(self.len, 1);
            self.weights.extend(owners.clone().map(move |at| u64::from(lens[at])));
        }
        if let Some(column) = &mut self.columns[ROW] {
            column.extend(owners.clone().map(row_of));
        }
        if let Some(column) = &mut self.columns[KEY] {
            column.extend(owners.clone().map(move |at| keys[at]));
        }
        if let Some(column) = &mut self.columns[PREDICATE] {
            column.extend(repeat_n(predicate, owners.len()));
        }
        if let Some(column) = &mut self.columns[VALUE] {
            values.gather_into(positions, column);
        }
        self.len += owners.len();
    }
}
