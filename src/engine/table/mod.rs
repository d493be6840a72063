//! Solutions, as one column of term ids for each variable. A variable without a column is unbound.

mod hashed;
mod weights;

pub use hashed::HashedTable;
pub use weights::Repeats;

use super::stretches::{for_each_row, joined, positions};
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

    /// Its ids, with one more for each row.
    pub fn cells(&self) -> usize {
        self.len.saturating_mul(self.columns.len() + 1)
    }

    /// Those of `among` that every row binds.
    pub fn complete_vars(&self, among: Vars) -> Vars {
        among.iter().filter(|&var| self.get(var).is_some_and(|column| !column.contains(&UNBOUND))).collect()
    }

    /// The columns that it has of these.
    pub fn ids_of(&self, vars: Vars) -> Vec<&[TermId]> {
        vars.iter().filter_map(|var| self.get(var)).collect()
    }

    /// With each row's position as the value of `var`.
    pub fn numbered(self, var: Var) -> Self {
        let positions = (0..self.len as u32).collect();
        self.with(var, positions)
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

    /// With a column that fills the gaps in its own. The two agree wherever both are bound.
    pub fn with_merged(self, var: Var, mut column: Column) -> Self {
        // `UNBOUND` is the least id.
        for (id, &own) in column.iter_mut().zip(self.get(var).unwrap_or_default()) {
            *id = own.max(*id);
        }
        self.with(var, column)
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

    pub fn slice(&self, start: usize, length: usize) -> Self {
        let range = start.min(self.len)..start.saturating_add(length).min(self.len);
        if range.len() == self.len {
            return self.clone();
        }
        Self {
            len: range.len(),
            columns: self.columns().map(|(var, column)| (var, column[range.clone()].to_vec().into())).collect(),
            weights: self.weights().map(|weights| weights[range.clone()].to_vec().into()),
        }
    }

    pub fn concat(mut tables: Vec<Self>) -> Self {
        if tables.len() == 1 {
            return tables.remove(0);
        }
        let mut all = Self::with_len(tables.iter().map(Self::len).sum());
        if tables.iter().any(|table| table.weights.is_some()) {
            all.weights = Some(joined(tables.iter().map(Self::weights_or_ones)).into());
        }
        for var in tables.iter().flat_map(|table| table.vars().iter()).collect::<Vars>().iter() {
            let mut column = Vec::with_capacity(all.len);
            // Each part is freed once it is copied, so the rows are never held twice.
            for table in &mut tables {
                column.extend_from_slice(&table.column(var));
                table.columns.retain(|(known, _)| *known != var);
            }
            all = all.with(var, column);
        }
        all
    }

    /// Its rows, in tables that each bind any of these variables either in every row or, having no column for it, in none.
    pub fn split_by_binding(&self, vars: Vars) -> Vec<Self> {
        let is_partial = |&var: &Var| self.get(var).is_some_and(|column| column.contains(&UNBOUND));
        let Some(var) = vars.iter().find(is_partial) else { return vec![self.clone()] };
        let column = self.column(var);
        let bound = self.gather(&positions(self.len, |row| column[row] != UNBOUND));
        let unbound = self.only(self.vars().without(var)).gather(&positions(self.len, |row| column[row] == UNBOUND));
        [bound, unbound].iter().filter(|part| part.len > 0).flat_map(|part| part.split_by_binding(vars)).collect()
    }
}

pub fn gather<T: Copy + Send + Sync>(column: &[T], rows: &[u32]) -> Vec<T> {
    for_each_row(rows.len(), move |at| column[rows[at] as usize])
}
