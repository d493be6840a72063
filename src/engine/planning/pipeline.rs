//! A plan: steps that each turn a table into the next.

use super::node::{Grouping, PathPattern, Place, SortKey};
use crate::engine::expression::{Bounds, Expression};
use crate::engine::table::{IdTable, Repeats};
use crate::engine::variables::{Var, Vars};
use std::cell::Cell;
use std::time::Duration;

pub struct Step<'n> {
    pub operator: Operator<'n>,
    pub wanted: Wanted,
    pub estimate: f64,
    /// The solutions of its last run, and the time of all its runs.
    pub(super) actual: Cell<Option<(u64, Duration)>>,
}

/// What later steps need of a table.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub columns: Vars,
    pub repeats: Repeats,
}

impl Wanted {
    pub(super) fn and(self, columns: Vars) -> Self {
        Self { columns: self.columns | columns, ..self }
    }

    /// Which combinations of these there are, however often.
    pub(super) fn any_of(columns: Vars) -> Self {
        Self { columns, repeats: Repeats::Ignored }
    }
}

pub enum Operator<'n> {
    /// A later filter drops whatever lies outside the `bounds`.
    Scan {
        pattern: [Place; 3],
        bounds: Option<&'n Bounds>,
    },
    Path(&'n PathPattern),
    Values(&'n IdTable),
    /// Joins with what `steps` make of the table's distinct values of `seed`.
    Subquery {
        shared: Vars,
        seed: Vars,
        steps: Vec<Step<'n>>,
    },
    Optional(Branch<'n>),
    /// Adds a column that says whether the branch matches.
    Exists(Branch<'n>, Var),
    SemiJoin {
        branch: Branch<'n>,
        negated: bool,
    },
    Minus {
        shared: Vars,
        steps: Vec<Step<'n>>,
    },
    Union(Vec<Vec<Step<'n>>>),
    Filter(&'n Expression),
    Extend(Var, &'n Expression),
    Group(&'n Grouping),
    Distinct(Vars),
    Order {
        keys: &'n [SortKey],
        limit: Option<usize>,
    },
    /// Of what `steps` make from nothing.
    Slice {
        steps: Vec<Step<'n>>,
        start: usize,
        length: Option<usize>,
    },
}

/// Steps that run on some columns of a table, with its rows numbered under `row`.
pub struct Branch<'n> {
    pub steps: Vec<Step<'n>>,
    pub row: Var,
    /// What the steps need from the table.
    pub input: Vars,
    /// What they may bind.
    pub output: Vars,
}

impl<'n> Step<'n> {
    pub(super) fn new(operator: Operator<'n>, estimate: f64) -> Self {
        Self { operator, wanted: Wanted::default(), estimate, actual: Cell::new(None) }
    }

    pub fn record(&self, rows: u64, time: Duration) {
        self.actual.set(Some((rows, self.actual.get().map_or(time, |(_, earlier)| earlier + time))));
    }
}

impl Operator<'_> {
    /// Whether it needs all of its input before its first row.
    pub fn is_blocking(&self) -> bool {
        match self {
            Self::Group(_) | Self::Order { .. } | Self::Slice { .. } => true,
            Self::Union(branches) => branches.iter().flatten().any(|step| step.operator.is_blocking()),
            _ => false,
        }
    }
}
