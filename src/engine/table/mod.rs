//! Solutions, as one column of term ids for each variable. A variable without a column is unbound.

mod weights;

pub use weights::Repeats;

use super::stretches::{for_each_row, joined};
use super::variables::{Var, Vars};
use crate::index::{TermId, UNBOUND};
use std::borrow::Cow;
use std::sync::Arc;

pub type Column = Vec<TermId>;

/// Cloning one shares its columns.
#[derive(Clone, Debug, Default)]
pub struct IdTable {
    len: usize,
    columns: Vec<(Var, Arc<Column>)>,
    weights: Option<Arc<Vec<u64>>>,
}

impl IdTable {
    pub fn with_len(len: usize) -> Self {
        Self { len, ..Self::default() }
    }

    /// One row that binds nothing.
    pub fn unit() -> Self {
        Self::with_len(1)
    }

    pub fn is_unit(&self) -> bool {
        self.len == 1 && self.columns.is_empty() && self.weights.is_none()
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
        let columns = self.columns.iter().filter(|(var, _)| vars.contains(*var)).cloned().collect();
        Self { len: self.len, columns, weights: self.weights.clone() }
    }

    /// These rows, in this order.
    pub fn gather(&self, rows: &[u32]) -> Self {
        if rows.len() == self.len && rows.iter().zip(0..).all(|(&row, at)| row == at) {
            return self.clone();
        }
        Self {
            len: rows.len(),
            columns: self.columns().map(|(var, column)| (var, gather(column, rows).into())).collect(),
            weights: self.weights().map(|weights| gather(weights, rows).into()),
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
            weights: self.weights().map(|weights| weights[range.clone()].to_vec().into()),
        }
    }

    pub fn concat(tables: &[Self]) -> Self {
        let len = tables.iter().map(Self::len).sum();
        let vars = tables.iter().fold(Vars::default(), |vars, table| vars | table.vars());
        let is_weighted = tables.iter().any(|table| table.weights.is_some());
        let weights = is_weighted.then(|| joined(tables.iter().map(Self::weights_or_ones)).into());
        vars.iter().fold(Self { weights, ..Self::with_len(len) }, |all, var| {
            all.with(var, tables.iter().map(|table| table.column(var)).collect::<Vec<_>>().concat())
        })
    }
}

pub fn gather<T: Copy + Send + Sync>(column: &[T], rows: &[u32]) -> Vec<T> {
    for_each_row(rows.len(), move |at| column[rows[at] as usize])
}
