//! A plan: steps that each turn a table into the next.

use super::node::{Grouping, PathPattern, Place, SortKey};
use crate::engine::expression::Expression;
use crate::engine::table::Table;
use crate::engine::variables::{Var, Vars};
use std::cell::Cell;
use std::time::Duration;

pub struct Step<'n> {
    pub operator: Operator<'n>,
    /// The columns that later steps need.
    pub keep: Vars,
    pub estimate: f64,
    /// The rows of its last run, and the time of all its runs.
    pub(super) actual: Cell<Option<(usize, Duration)>>,
}

pub enum Operator<'n> {
    /// With `once`, one match for a row is enough.
    Scan {
        pattern: [Place; 3],
        once: bool,
    },
    Path(&'n PathPattern),
    Values(&'n Table),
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
        Self { operator, keep: Vars::default(), estimate, actual: Cell::new(None) }
    }

    pub fn record(&self, rows: usize, time: Duration) {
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

    /// Whether it needs nothing from its input but the number of rows.
    pub fn only_counts(&self) -> bool {
        matches!(self, Self::Group(grouping) if grouping.keys.is_empty() && grouping.aggregates.iter().all(|a| a.input.is_none() && a.distinct.is_none()))
    }
}
