//! A plan: steps that each turn rows into the next step's rows.

use super::node::{Grouping, PathPattern, RowPattern, ScanPattern, SortKey};
use crate::engine::expression::{Expression, KeyRange};
use crate::engine::table::{HashedTable, IdTable, Repeats};
use crate::engine::variables::{Var, Vars};
use crate::index::TermId;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub struct Step<'n> {
    pub operator: Operator<'n>,
    pub wanted: Wanted,
    pub estimate: f64,
    pub actual: Actual,
}

/// What a step has done, on all threads together. Kept only for `--explain`.
#[derive(Default)]
pub struct Actual {
    has_run: AtomicBool,
    rows: AtomicU64,
    nanoseconds: AtomicU64,
}

/// What later steps need of the rows.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub columns: Vars,
    pub repeats: Repeats,
}

pub enum Operator<'n> {
    Scan(Scan<'n>),
    Path(&'n PathPattern),
    /// With a `seed`, the side is made for each batch, from its distinct values of those variables.
    Join {
        side: Side<'n>,
        shared: Vars,
        seed: Vars,
    },
    Optional(Branch<'n>),
    /// Adds a column that says whether the branch matches.
    Exists(Branch<'n>, Var),
    SemiJoin {
        branch: Branch<'n>,
        negated: bool,
    },
    Minus {
        side: Side<'n>,
        shared: Vars,
    },
    Union(Vec<Vec<Step<'n>>>),
    Graph {
        name: Var,
        steps: Vec<Step<'n>>,
    },
    PerRow(&'n RowPattern),
    Filter(&'n Expression),
    Extend(Var, &'n Expression),
    Key(Var, &'n Expression),
    /// Of what `steps` make from nothing.
    Slice {
        steps: Vec<Step<'n>>,
        start: usize,
        length: Option<usize>,
    },
    Group(&'n Grouping),
    /// With a `limit`, here and in a sort, no later row is read.
    Distinct {
        vars: Vars,
        limit: Option<usize>,
    },
    Order {
        keys: &'n [SortKey],
        limit: Option<usize>,
    },
    Describe {
        resources: Vars,
        triple: [Var; 3],
    },
    /// Merges equal rows.
    Squeeze,
}

pub struct Scan<'n> {
    pub pattern: &'n ScanPattern,
    /// What the steps just after it need of one of its ends.
    pub narrowed: Option<(Var, Vec<KeyRange>)>,
    /// Whether a filter just after it keeps only the triples whose subject is their object.
    pub only_loops: bool,
    /// A variable whose value the subject must not have.
    pub other_than: Option<Var>,
}

/// The right side of a join: a table of the query's, or the steps that make one.
pub struct Side<'n> {
    pub table: Option<&'n IdTable>,
    pub steps: Vec<Step<'n>>,
    /// For each graph that it has been needed in.
    pub made: Mutex<FxHashMap<TermId, Arc<HashedTable>>>,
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
        Self { operator, wanted: Wanted::default(), estimate, actual: Actual::default() }
    }

    /// These steps and all within them.
    pub fn count(steps: &[Self]) -> usize {
        steps.len() + steps.iter().flat_map(|step| step.operator.inner()).map(Self::count).sum::<usize>()
    }

    /// Whether the last step has all its rows in memory before it gives the first.
    pub fn holds_answer(steps: &[Self]) -> bool {
        match steps.last().map(|step| &step.operator) {
            Some(Operator::Slice { steps, .. }) => Self::holds_answer(steps),
            last => matches!(last, Some(Operator::Group(_) | Operator::Distinct { .. } | Operator::Order { .. })),
        }
    }
}

impl Actual {
    pub fn add_rows(&self, rows: u64) {
        self.rows.update(Relaxed, Relaxed, |before| before.saturating_add(rows));
    }

    pub fn add_time(&self, time: Duration) {
        self.has_run.store(true, Relaxed);
        self.nanoseconds.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    /// `None` if it never ran.
    pub(super) fn rows_and_time(&self) -> Option<(u64, Duration)> {
        self.has_run
            .load(Relaxed)
            .then(|| (self.rows.load(Relaxed), Duration::from_nanos(self.nanoseconds.load(Relaxed))))
    }
}

impl Wanted {
    pub fn and(self, columns: Vars) -> Self {
        Self { columns: self.columns | columns, ..self }
    }

    /// Which combinations of these there are, however often.
    pub(super) fn any_of(columns: Vars) -> Self {
        Self { columns, repeats: Repeats::Ignored }
    }
}

impl<'n> Operator<'n> {
    /// Whether it takes in the rows of all the steps before it, instead of working on one batch at a time.
    pub fn gathers(&self) -> bool {
        matches!(
            self,
            Self::Group(_) | Self::Distinct { .. } | Self::Order { .. } | Self::Describe { .. } | Self::Squeeze
        )
    }

    /// The pipelines within it.
    pub fn inner(&self) -> Vec<&[Step<'n>]> {
        match self {
            Self::Join { side, .. } | Self::Minus { side, .. } => vec![&side.steps],
            Self::Optional(branch) | Self::Exists(branch, _) | Self::SemiJoin { branch, .. } => vec![&branch.steps],
            Self::Union(branches) => branches.iter().map(Vec::as_slice).collect(),
            Self::Graph { steps, .. } | Self::Slice { steps, .. } => vec![steps],
            _ => Vec::new(),
        }
    }
}

impl<'n> Scan<'n> {
    pub fn of(pattern: &'n ScanPattern) -> Self {
        Self { pattern, narrowed: None, only_loops: false, other_than: None }
    }
}

impl<'n> Side<'n> {
    pub(super) fn given(table: &'n IdTable) -> Self {
        Self { table: Some(table), ..Self::made_by(Vec::new()) }
    }

    pub(super) fn made_by(steps: Vec<Step<'n>>) -> Self {
        Self { table: None, steps, made: Mutex::default() }
    }
}

impl Branch<'_> {
    /// What its steps start from.
    pub fn input_from(&self, table: &IdTable) -> IdTable {
        table.only(self.input).unweighted().numbered(self.row)
    }
}
