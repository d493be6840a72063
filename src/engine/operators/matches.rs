//! What a scan has found, written straight into columns.

use crate::engine::stretches::joined;
use crate::engine::table::{Column, Repeats};
use crate::index::{BATCH, Batch, TermId, Values};
use std::iter::repeat_n;

const KEY: usize = 1;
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
    /// For each match of a batch, the position of its key.
    owners: Vec<u16>,
}

impl Matches {
    pub fn new(is_wanted: [bool; 4], repeats: Repeats, expected: usize, most: usize) -> Self {
        let columns = is_wanted.map(|wanted| wanted.then(|| Vec::with_capacity(expected.min(most))));
        let repeats = if is_wanted[VALUE] { Repeats::Listed } else { repeats };
        Self { len: 0, most, columns, repeats, weights: Vec::new(), owners: Vec::new() }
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

    /// Adds the columns that `count` matches share, and returns how many rows that made.
    #[inline(always)]
    pub fn add_shared(&mut self, shared: [TermId; 3], count: usize) -> usize {
        if self.repeats == Repeats::Counted && count > 1 {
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
        let most_of_a_key = if self.repeats == Repeats::Listed { u32::MAX } else { 1 };
        let total: usize = batch.lens.iter().map(|&len| len.min(most_of_a_key) as usize).sum();
        if batch.keys.len() < 8 || total > (batch.keys.len() * 16).min(self.most - self.len) {
            return (0..batch.keys.len())
                .all(|at| self.add([row_of(at), batch.keys[at], predicate], batch.values_at(at)));
        }
        // A loop over each key's few values would end where the processor cannot predict. Instead each
        // key marks its first match, which the next overwrites if it has none, and the marks are spread.
        let (mut shifts, mut next) = ([0; BATCH], 0);
        self.owners.clear();
        self.owners.resize(total + 1, 0);
        for (((owner, shift), start), len) in (0..).zip(&mut shifts).zip(batch.starts).zip(batch.lens) {
            (self.owners[next as usize], *shift) = (owner, start.wrapping_sub(next));
            next += len.min(&most_of_a_key);
        }
        self.owners[..total].iter_mut().fold(0, |last, owner| {
            *owner = last.max(*owner);
            *owner
        });

        let owners = self.owners[..total].iter().map(|&owner| usize::from(owner));
        if self.repeats == Repeats::Counted && batch.lens.iter().any(|&len| len > 1) {
            self.weights.resize(self.len, 1);
            self.weights.extend(owners.clone().map(|at| u64::from(batch.lens[at])));
        }
        let [rows, keys, predicates, values] = &mut self.columns;
        rows.iter_mut().for_each(|rows| rows.extend(owners.clone().map(&row_of)));
        keys.iter_mut().for_each(|keys| keys.extend(owners.clone().map(|at| batch.keys[at])));
        predicates.iter_mut().for_each(|predicates| predicates.extend(repeat_n(predicate, total)));
        let positions = owners.enumerate().map(|(at, owner)| shifts[owner % BATCH].wrapping_add(at as u32) as usize);
        values.iter_mut().for_each(|values| batch.values.gather_into(positions.clone(), values));
        self.len += total;
        !self.is_full()
    }
}
