//! Solutions, as one column of term ids for each variable. A variable without a column is unbound.

use super::variables::{Var, Vars};
use crate::index::{TermId, UNBOUND};
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

pub type Column = Vec<TermId>;

/// Below this many rows, handing work to other threads costs more than it saves.
pub const PARALLEL_ROWS: usize = 1 << 15;

/// Cloning one shares its columns.
#[derive(Clone, Debug, Default)]
pub struct Table {
    len: usize,
    columns: Vec<(Var, Arc<Column>)>,
}

impl Table {
    pub fn with_len(len: usize) -> Self {
        Self { len, columns: Vec::new() }
    }

    /// One row that binds nothing.
    pub fn unit() -> Self {
        Self::with_len(1)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn vars(&self) -> Vars {
        self.columns.iter().map(|(var, _)| *var).collect()
    }

    pub fn columns(&self) -> impl Iterator<Item = (Var, &[TermId])> {
        self.columns.iter().map(|(var, column)| (*var, column.as_slice()))
    }

    pub fn get(&self, var: Var) -> Option<&[TermId]> {
        self.columns().find(|(known, _)| *known == var).map(|(_, column)| column)
    }

    pub fn column(&self, var: Var) -> Cow<'_, [TermId]> {
        self.get(var).map_or_else(|| vec![UNBOUND; self.len].into(), Cow::Borrowed)
    }

    pub fn with(mut self, var: Var, column: Column) -> Self {
        debug_assert_eq!(column.len(), self.len);
        self.columns.retain(|(known, _)| *known != var);
        self.columns.push((var, column.into()));
        self
    }

    pub fn with_copy(mut self, var: Var, of: Var) -> Self {
        let copy = self.columns.iter().find(|(known, _)| *known == of).map(|(_, column)| (var, column.clone()));
        self.columns.extend(copy);
        self
    }

    pub fn only(&self, vars: Vars) -> Self {
        Self { len: self.len, columns: self.columns.iter().filter(|(var, _)| vars.contains(*var)).cloned().collect() }
    }

    /// These rows, in this order.
    pub fn gather(&self, rows: &[u32]) -> Self {
        if rows.len() == self.len && rows.iter().zip(0..).all(|(&row, at)| row == at) {
            return self.clone();
        }
        Self {
            len: rows.len(),
            columns: self.columns().map(|(var, column)| (var, gather(column, rows).into())).collect(),
        }
    }

    pub fn slice(self, start: usize, length: usize) -> Self {
        let range = start.min(self.len)..start.saturating_add(length).min(self.len);
        if range.len() == self.len {
            return self;
        }
        Self {
            len: range.len(),
            columns: self.columns().map(|(var, column)| (var, column[range.clone()].to_vec().into())).collect(),
        }
    }

    pub fn concat(tables: &[Self]) -> Self {
        let len = tables.iter().map(Self::len).sum();
        let vars = tables.iter().fold(Vars::default(), |vars, table| vars | table.vars());
        vars.iter().fold(Self::with_len(len), |all, var| {
            all.with(var, tables.iter().map(|table| table.column(var)).collect::<Vec<_>>().concat())
        })
    }
}

pub fn gather(column: &[TermId], rows: &[u32]) -> Column {
    if rows.len() < PARALLEL_ROWS * 4 {
        return rows.iter().map(|&row| column[row as usize]).collect();
    }
    rows.par_iter().with_min_len(PARALLEL_ROWS).map(|&row| column[row as usize]).collect()
}

/// The results of `work` on consecutive stretches of `0..len`, on every core if there are several.
pub fn in_stretches<T: Send>(len: usize, least: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    if len / 2 < least {
        return vec![work(0..len)];
    }
    let size = len.div_ceil(rayon::current_num_threads() * 2).max(least);
    (0..len.div_ceil(size)).into_par_iter().map(|at| work(at * size..len.min((at + 1) * size))).collect()
}

/// The parts one after another, without copying the first.
pub fn joined<T>(parts: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let join = |mut all: Vec<T>, mut part: Vec<T>| {
        all.append(&mut part);
        all
    };
    parts.into_iter().reduce(join).unwrap_or_default()
}

/// The positions in `0..len` that pass a test.
pub fn positions(len: usize, passes: impl Fn(usize) -> bool) -> Vec<u32> {
    // Writing always and advancing sometimes spares the processor a branch that it cannot predict.
    let (mut rows, mut count) = (vec![0; len], 0);
    for row in 0..len {
        rows[count] = row as u32;
        count += usize::from(passes(row));
    }
    rows.truncate(count);
    rows
}
