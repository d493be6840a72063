//! What a scan has found, written straight into columns and handed on a batch at a time.

use crate::engine::Flow;
use crate::engine::execution::Execution;
use crate::engine::table::{Column, Repeats};
use crate::index::{BATCH, Batch, TermId, Values};
use std::iter::repeat_n;

/// Only the columns that are wanted.
#[derive(Default)]
pub struct MatchColumns {
    pub len: usize,
    /// Positions in the scan's input.
    pub rows: Option<Vec<u32>>,
    pub keys: Option<Column>,
    pub predicates: Option<Column>,
    pub values: Option<Column>,
    /// Up to the last that is not 1.
    pub weights: Vec<u64>,
}

/// What the matches of one key have in common.
#[derive(Clone, Copy)]
pub struct MatchStart {
    pub row: u32,
    pub key: TermId,
    pub predicate: TermId,
}

pub struct Matches<'a> {
    execution: Execution<'a>,
    found: MatchColumns,
    batch_rows: usize,
    /// Of matches that differ only in a value that is not wanted.
    repeats: Repeats,
    emit: &'a mut dyn FnMut(MatchColumns) -> Flow,
}

impl<'a> Matches<'a> {
    pub fn new(
        execution: Execution<'a>,
        found: MatchColumns,
        repeats: Repeats,
        emit: &'a mut dyn FnMut(MatchColumns) -> Flow,
    ) -> Self {
        let repeats = if found.values.is_some() { Repeats::Listed } else { repeats };
        Self { execution, found, batch_rows: execution.batch_rows(), repeats, emit }
    }

    pub fn reads_values(&self) -> bool {
        self.found.values.is_some()
    }

    pub fn reads_ends(&self) -> bool {
        self.found.keys.is_some() || self.reads_values()
    }

    /// Hands on what is left.
    pub fn flush(self) -> Flow {
        (self.emit)(self.found)
    }

    #[inline(always)]
    fn hand_on_if_full(&mut self) -> Flow {
        if self.found.len < self.batch_rows { Ok(()) } else { self.hand_on() }
    }

    #[cold]
    fn hand_on(&mut self) -> Flow {
        self.batch_rows = self.execution.next_batch_rows();
        let emptied = |column: &Option<Column>| column.as_ref().map(|column| Vec::with_capacity(column.len() + BATCH));
        let MatchColumns { rows, keys, predicates, values, .. } = &self.found;
        let next = MatchColumns {
            rows: emptied(rows),
            keys: emptied(keys),
            predicates: emptied(predicates),
            values: emptied(values),
            ..MatchColumns::default()
        };
        (self.emit)(std::mem::replace(&mut self.found, next))
    }

    /// Whether a match of this row would look like the last. Merging those leaves no more matches than rows.
    fn repeats_last(&self, row: u32) -> bool {
        let MatchColumns { len, rows, keys, predicates, .. } = &self.found;
        *len > 0 && keys.is_none() && predicates.is_none() && rows.as_ref().is_none_or(|rows| rows.last() == Some(&row))
    }

    #[inline(always)]
    fn push(&mut self, start: MatchStart, copies: usize) {
        let push_to = |column: &mut Option<Column>, id| match (column, copies) {
            (Some(column), 1) => column.push(id),
            (Some(column), _) => column.extend(repeat_n(id, copies)),
            (None, _) => {}
        };
        push_to(&mut self.found.rows, start.row);
        push_to(&mut self.found.keys, start.key);
        push_to(&mut self.found.predicates, start.predicate);
        self.found.len += copies;
    }

    /// Adds matches whose values are not wanted.
    #[inline]
    pub fn add_count(&mut self, start: MatchStart, mut count: usize) -> Flow {
        match self.repeats {
            _ if count == 0 => {}
            Repeats::Listed => {
                while count > 0 {
                    let copies = count.min(self.batch_rows - self.found.len);
                    self.push(start, copies);
                    self.hand_on_if_full()?;
                    count -= copies;
                }
            }
            Repeats::Counted if self.repeats_last(start.row) => {
                self.found.weights.resize(self.found.len, 1);
                let last = &mut self.found.weights[self.found.len - 1];
                *last = last.saturating_add(count as u64);
            }
            Repeats::Counted if count > 1 => {
                self.found.weights.resize(self.found.len, 1);
                self.found.weights.push(count as u64);
                self.push(start, 1);
            }
            Repeats::Counted | Repeats::Ignored => self.push(start, 1),
        }
        self.hand_on_if_full()
    }

    #[inline(always)]
    pub fn add(&mut self, start: MatchStart, values: Values<'_>) -> Flow {
        if !self.reads_values() {
            return self.add_count(start, values.len());
        }
        let mut done = 0;
        while done < values.len() {
            let copies = (values.len() - done).min(self.batch_rows - self.found.len);
            self.push(start, copies);
            if let Some(column) = &mut self.found.values {
                values.part(done, copies).append_to(column);
            }
            self.hand_on_if_full()?;
            done += copies;
        }
        Ok(())
    }

    /// Adds the matches of several keys, given the input's row of each.
    pub fn add_batch(&mut self, row_of: impl Fn(usize) -> u32, predicate: TermId, batch: Batch<'_>) -> Flow {
        let keys = batch.keys.len();
        let most_of_a_key = if self.repeats == Repeats::Listed { u32::MAX } else { 1 };
        let total: usize = batch.lens.iter().map(|&len| len.min(most_of_a_key) as usize).sum();
        if keys < 8 || total > (keys * 16).min(self.batch_rows) {
            let start = |at| MatchStart { row: row_of(at), key: batch.keys[at], predicate };
            return (0..keys).try_for_each(|at| self.add(start(at), batch.values_at(at)));
        }
        if total == keys && !batch.lens.contains(&0) {
            self.extend(row_of, predicate, batch, 0..keys, batch.starts.iter().map(|&start| start as usize));
            return self.hand_on_if_full();
        }
        // A loop over each key's few values would end where the processor cannot predict. Instead each
        // key marks its first match, which the next overwrites if it has none, and the marks are spread.
        let mut owners = vec![0_u16; total + 1];
        let mut shifts = [0; BATCH];
        let mut next = 0;
        for (at, shift) in shifts[..keys].iter_mut().enumerate() {
            owners[next as usize] = at as u16;
            *shift = batch.starts[at].wrapping_sub(next);
            next += batch.lens[at].min(most_of_a_key);
        }
        let mut last_mark = 0;
        for owner in &mut owners {
            last_mark = last_mark.max(*owner);
            *owner = last_mark;
        }
        let owners = owners[..total].iter().map(|&owner| usize::from(owner));
        let positions = owners.clone().enumerate().map(|(at, owner)| shifts[owner].wrapping_add(at as u32) as usize);
        self.extend(row_of, predicate, batch, owners, positions);
        self.hand_on_if_full()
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
        let found = &mut self.found;
        if self.repeats == Repeats::Counted && lens.iter().fold(0, |bits, len| bits | len) > 1 {
            found.weights.resize(found.len, 1);
            found.weights.extend(owners.clone().map(move |at| u64::from(lens[at])));
        }
        if let Some(column) = &mut found.rows {
            column.extend(owners.clone().map(row_of));
        }
        if let Some(column) = &mut found.keys {
            column.extend(owners.clone().map(move |at| keys[at]));
        }
        if let Some(column) = &mut found.predicates {
            column.extend(repeat_n(predicate, owners.len()));
        }
        if let Some(column) = &mut found.values {
            values.gather_into(positions, column);
        }
        found.len += owners.len();
    }
}
