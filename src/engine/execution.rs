//! Running a pipeline on one thread: each step pushes batches of rows into the next.

use super::environment::Environment;
use super::operators::{
    describe, distinct, extend, filter, graph, group, join, key, minus, optional, order, path, per_row, scan,
    semi_join, slice, squeeze, union,
};
use super::planning::{GraphChoice, Operator, Step};
use super::table::IdTable;
use super::terms::Terms;
use super::{Flow, Halt};
use crate::index::GraphView;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A few columns of this length stay in a core's own cache.
pub const BATCH_ROWS: usize = 1 << 15;

/// Where a step's rows go.
pub type Sink<'s> = &'s mut dyn FnMut(IdTable) -> Flow;

#[derive(Clone, Copy)]
pub struct Execution<'a> {
    pub environment: &'a Environment,
    pub terms: &'a Terms,
    /// The default graph, or the one that `GRAPH ?g` has come to.
    pub graph: &'a Arc<GraphView>,
    /// Under a LIMIT: the size of a batch, which starts small and grows.
    pub pace: Option<&'a AtomicUsize>,
}

impl<'a> Execution<'a> {
    pub fn new(environment: &'a Environment) -> Self {
        Self { environment, terms: &environment.terms, graph: &environment.default_graph, pace: None }
    }

    /// For what has to be complete, whatever the LIMIT.
    pub fn unhurried(self) -> Self {
        Self { pace: None, ..self }
    }

    /// The graph that a pattern is matched in.
    pub fn graph_for(self, choice: &'a GraphChoice) -> &'a Arc<GraphView> {
        choice.as_ref().unwrap_or(self.graph)
    }

    pub fn batch_rows(self) -> usize {
        self.pace.map_or(BATCH_ROWS, |rows| rows.load(Relaxed))
    }

    /// The size of the batch that follows a full one.
    pub fn next_batch_rows(self) -> usize {
        if let Some(rows) = self.pace {
            rows.store((rows.load(Relaxed) * 2).min(BATCH_ROWS), Relaxed);
        }
        self.batch_rows()
    }

    /// Pushes what the steps make of `input` into the sink.
    pub fn run(self, steps: &[Step<'_>], input: &IdTable, sink: Sink<'_>) -> Flow {
        let (gathering, streaming) = split_after_gathering(steps);
        self.gather(gathering, input, &mut |table| self.stream(streaming, &table, sink))
    }

    /// Runs steps of which the last, if there is one, takes in all that the others make.
    pub fn gather(self, steps: &[Step<'_>], input: &IdTable, sink: Sink<'_>) -> Flow {
        let Some((step, before)) = steps.split_last() else { return sink(input.clone()) };
        let sink = &mut |table| pass_on(self, step, table, sink);
        let upstream = Upstream { execution: self, steps: before, input, taker: step };
        match &step.operator {
            Operator::Group(grouping) => sink(group::group(upstream, grouping)?),
            Operator::Distinct { vars, limit } => sink(distinct::distinct(upstream, *vars, *limit)?),
            Operator::Order { keys, limit } => sink(order::order(upstream, keys, *limit)?),
            Operator::Describe { resources, triple } => describe::describe(upstream, *resources, *triple, sink),
            Operator::Squeeze => squeeze::squeeze(upstream, sink),
            _ => unreachable!("this step does not gather"),
        }
    }

    /// Runs steps of which none gathers, a batch at a time.
    pub fn stream(self, steps: &[Step<'_>], table: &IdTable, sink: Sink<'_>) -> Flow {
        let Some((step, later)) = steps.split_first() else { return sink(table.clone()) };
        let mut start = 0;
        while start < table.len() {
            let rows = if start == 0 { self.batch_rows() } else { self.next_batch_rows() };
            self.apply(step, &table.slice(start, rows), &mut |found| self.stream(later, &found, sink))?;
            start += rows;
        }
        Ok(())
    }

    /// Runs one step that does not gather.
    pub fn apply(self, step: &Step<'_>, table: &IdTable, sink: Sink<'_>) -> Flow {
        let wanted = step.wanted;
        self.as_step(step, sink, |sink| match &step.operator {
            Operator::Scan(scan) => scan::scan(self, table, scan, wanted, sink),
            Operator::Path(pattern) => path::path(self, table, pattern, wanted, sink),
            Operator::Join { side, seed, .. } => join::join(self, table, side, *seed, wanted, sink),
            Operator::Optional(branch) => optional::optional(self, table, branch, wanted, sink),
            Operator::Exists(branch, mark) => sink(semi_join::mark(self, table, branch, *mark)?),
            Operator::SemiJoin { branch, negated } => {
                sink(semi_join::semi_join(self, table, branch, *negated, wanted)?)
            }
            Operator::Minus { side, shared } => sink(minus::minus(self, table, side, *shared)?),
            Operator::Union(branches) => union::union(self, table, branches, sink),
            Operator::Graph { name, steps } => graph::each_graph(self, table, *name, steps, sink),
            Operator::PerRow(pattern) => per_row::per_row(self, table, pattern, sink),
            Operator::Filter(condition) => sink(filter::filter(self.terms, table, condition, wanted)),
            Operator::Extend(var, expression) => sink(extend::extend(self.terms, table, *var, expression)),
            Operator::Key(var, expression) => sink(key::key(self.terms, table, *var, expression)),
            Operator::Slice { steps, start, length } => slice::slice(self, steps, *start, *length, sink),
            _ => unreachable!("this step gathers"),
        })
    }

    /// Does a step's work on one batch, within the time limit, and books its time without that of the steps after it.
    pub fn as_step(self, step: &Step<'_>, sink: Sink<'_>, work: impl FnOnce(Sink<'_>) -> Flow) -> Flow {
        self.environment.check_time()?;
        if !self.environment.allowance.explain {
            return work(&mut |table| pass_on(self, step, table, sink));
        }
        let started = Instant::now();
        let mut later = Duration::ZERO;
        let outcome = work(&mut |table| {
            let handed_over = Instant::now();
            let outcome = pass_on(self, step, table, sink);
            later += handed_over.elapsed();
            outcome
        });
        step.actual.add_time(started.elapsed().saturating_sub(later));
        outcome
    }
}

/// The steps whose rows a gathering step takes in.
#[derive(Clone, Copy)]
pub struct Upstream<'s, 'n> {
    pub execution: Execution<'s>,
    pub steps: &'s [Step<'n>],
    pub input: &'s IdTable,
    pub taker: &'s Step<'n>,
}

impl Upstream<'_, '_> {
    /// Books some work to the gathering step.
    pub fn timed<T>(self, work: impl FnOnce() -> T) -> T {
        let started = self.execution.environment.allowance.explain.then(Instant::now);
        let outcome = work();
        if let Some(started) = started {
            self.taker.actual.add_time(started.elapsed());
        }
        outcome
    }
}

pub fn split_after_gathering<'s, 'n>(steps: &'s [Step<'n>]) -> (&'s [Step<'n>], &'s [Step<'n>]) {
    steps.split_at(steps.iter().rposition(|step| step.operator.gathers()).map_or(0, |last| last + 1))
}

/// Runs `work`, which may stop the rows once it has enough. Returns whether it did.
pub fn until_enough(work: impl FnOnce() -> Flow) -> Flow<bool> {
    match work() {
        Ok(()) => Ok(false),
        Err(Halt::Enough) => Ok(true),
        Err(other) => Err(other),
    }
}

/// Hands over as much of a step's rows as is wanted.
fn pass_on(execution: Execution<'_>, step: &Step<'_>, table: IdTable, sink: Sink<'_>) -> Flow {
    let mut table = table.only(step.wanted.columns);
    if table.vars().is_empty() {
        table = IdTable::of_count(table.solutions(), step.wanted.repeats);
    }
    if execution.environment.allowance.explain {
        step.actual.add_rows(table.solutions());
    }
    execution.environment.check_time()?;
    if table.len() == 0 { Ok(()) } else { sink(table) }
}
