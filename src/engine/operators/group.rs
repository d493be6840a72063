//! GROUP BY. Groups come in no particular order.
//!
//! Holds the groups, the different values of each aggregate with DISTINCT, and the parts of a GROUP_CONCAT. Costs a
//! constant for each row.
//!
//! Each thread sums up its rows in *partial* groups, which are merged at the end. A partial group is a row with the keys,
//! one value of each aggregate with DISTINCT, the other aggregates so far, and the number of its solutions as its weight.

use super::aggregate::{Members, Partition, aggregate, means};
use super::distinct::distinct;
use super::group_apart::group_apart;
use crate::engine::classes::{Classes, first_rows};
use crate::engine::execution::Upstream;
use crate::engine::holder::{Holder, Pile};
use crate::engine::planning::{Aggregate, Grouping, Operator, Place};
use crate::engine::stretches::positions;
use crate::engine::table::{Column, IdTable, Repeats, gather};
use crate::engine::terms::Terms;
use crate::engine::variables::Vars;
use crate::engine::{Flow, Halt};
use crate::index::{ALL_IDS, Direction};
use spargebra::algebra::AggregateFunction;

/// This many of a batch's rows show whether summing it up at once is worthwhile.
const SAMPLE_ROWS: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Solutions,
    Partial,
}

pub fn group(upstream: Upstream<'_, '_>, grouping: &Grouping) -> Flow<IdTable> {
    let terms = upstream.execution.terms;
    if let Some(counted) = upstream.timed(|| from_statistics(upstream, grouping)) {
        return Ok(counted);
    }
    // The parts of a text keep their order, and are as long as any sum of them.
    if grouping.aggregates.iter().any(|aggregate| matches!(aggregate.function, AggregateFunction::GroupConcat { .. })) {
        let mut pile = Pile::default();
        match grouping.repeats() {
            Repeats::Ignored => pile.push(distinct(upstream, grouping.inputs(), None)?),
            _ => upstream.fill(&mut pile)?,
        }
        return upstream.timed(|| finished(terms, grouping, &pile.take(), Stage::Solutions));
    }
    if let parts @ [_, _, ..] = &grouping.by_distinct()[..] {
        return group_apart(upstream, grouping, parts);
    }
    let mut groups = Groups::new(upstream, grouping);
    upstream.fill(&mut groups)?;
    upstream.timed(|| groups.finish())
}

/// The number of different subjects or objects of a lone triple pattern, which the index has at hand.
fn from_statistics(upstream: Upstream<'_, '_>, grouping: &Grouping) -> Option<IdTable> {
    let [Aggregate { var, function: AggregateFunction::Count, distinct: Some(counted), .. }] = grouping.aggregates[..]
    else {
        return None;
    };
    let [step] = upstream.steps else { return None };
    let Operator::Scan(scan) = &step.operator else { return None };
    let [Place::Var(subject), predicate, Place::Var(object)] = scan.pattern.places else { return None };
    if !grouping.keys.is_empty() || !upstream.input.is_unit() {
        return None;
    }
    let direction = if counted == Vars::of(subject) {
        Direction::Forward
    } else if counted == Vars::of(object) {
        Direction::Backward
    } else {
        return None;
    };
    let graph = upstream.execution.graph_for(&scan.pattern.graph);
    let count = match predicate {
        Place::Term(predicate) => graph.relation(predicate, direction).count_within(&ALL_IDS).keys,
        Place::Var(_) => graph.counted_keys(direction)?,
    };
    Some(IdTable::unit().with(var, vec![upstream.execution.terms.integer(count as i64)]))
}

pub struct Groups<'s, 'n> {
    upstream: Upstream<'s, 'n>,
    grouping: &'s Grouping,
    solutions: Pile,
    partial: Pile,
    /// The sizes at which the solutions are next summed up, and the partial groups merged.
    sum_at: usize,
    merge_at: usize,
}

impl<'s, 'n> Groups<'s, 'n> {
    pub fn new(upstream: Upstream<'s, 'n>, grouping: &'s Grouping) -> Self {
        let merge_at = upstream.execution.environment.spare_cells();
        Self { upstream, grouping, solutions: Pile::default(), partial: Pile::default(), sum_at: merge_at, merge_at }
    }

    fn is_repetitive(&self, table: &IdTable) -> bool {
        let sample = table.only(self.grouping.telling()).unweighted().slice(0, SAMPLE_ROWS);
        sample.len() == SAMPLE_ROWS && first_rows(&sample.ids_of(sample.vars()), SAMPLE_ROWS).len() < SAMPLE_ROWS / 4
    }

    /// Whether most rows are groups of their own. A share of the groups is counted, each with all of its rows.
    fn hardly_repeats(&self, table: &IdTable) -> bool {
        let telling = table.only(self.grouping.telling()).unweighted();
        let columns = telling.ids_of(telling.vars());
        let mixed = |row: usize| columns.iter().fold(0_u32, |mixed, ids| (mixed ^ ids[row]).wrapping_mul(0x9E37_79B9));
        let sample = telling.gather(&positions(table.len(), |row| mixed(row) >> 26 == 1));
        first_rows(&sample.ids_of(sample.vars()), sample.len()).len() * 3 > sample.len() * 2
    }

    fn sum_up(&mut self, solutions: &IdTable) -> Flow {
        self.partial.push(summed_up(self.upstream.execution.terms, self.grouping, solutions, Stage::Solutions)?);
        Ok(())
    }

    fn keep_small(&mut self) -> Flow {
        if self.solutions.cells > self.sum_at {
            let solutions = self.solutions.take();
            if self.hardly_repeats(&solutions) {
                self.sum_at = solutions.cells() * 2;
                self.solutions.push(solutions);
            } else {
                self.sum_up(&solutions)?;
            }
        }
        if self.partial.cells > self.merge_at {
            let merged = summed_up(self.upstream.execution.terms, self.grouping, &self.partial.take(), Stage::Partial)?;
            self.merge_at = self.merge_at.max(merged.cells() * 3);
            self.partial.push(merged);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Flow<IdTable> {
        let terms = self.upstream.execution.terms;
        if self.partial.rows == 0 {
            return finished(terms, self.grouping, &self.solutions.take(), Stage::Solutions);
        }
        if self.solutions.rows > 0 {
            let solutions = self.solutions.take();
            self.sum_up(&solutions)?;
        }
        finished(terms, self.grouping, &self.partial.take(), Stage::Partial)
    }
}

impl Holder for Groups<'_, '_> {
    fn empty(&self) -> Self {
        Self::new(self.upstream, self.grouping)
    }

    fn add(&mut self, table: IdTable) -> Flow {
        self.upstream.timed(|| {
            if self.is_repetitive(&table) {
                self.sum_up(&table)?;
            } else {
                self.solutions.push(table);
            }
            self.keep_small()
        })
    }

    fn absorb(&mut self, later: Self) -> Flow {
        self.solutions.append(later.solutions);
        self.partial.append(later.partial);
        self.upstream.timed(|| self.keep_small())
    }
}

/// `None` without keys, when there is one group, even of no rows.
fn classes_by(terms: &Terms, table: &IdTable, keys: Vars) -> Flow<Option<Classes>> {
    if i64::try_from(table.solutions()).is_err() {
        return Err(Halt::Uncountable);
    }
    if keys.is_empty() {
        return Ok(None);
    }
    let columns = table.ids_of(keys);
    let classes = Classes::of(&columns, table.len());
    let follows_own_ids = columns.len() > 1 && columns.iter().any(|ids| ids.iter().any(|&id| terms.is_own(id)));
    Ok(Some(if follows_own_ids { classes.sorted_by(|row| row) } else { classes }))
}

fn keys_of(table: &IdTable, keys: Vars, classes: Option<&Classes>) -> IdTable {
    classes.map_or_else(IdTable::unit, |classes| table.only(keys).unweighted().gather(&classes.firsts))
}

/// The partial groups of some rows.
fn summed_up(terms: &Terms, grouping: &Grouping, table: &IdTable, stage: Stage) -> Flow<IdTable> {
    let classes = classes_by(terms, table, grouping.telling())?;
    let partition = classes.as_ref().map_or(Partition::one_of(table.len()), Partition::of);
    let mut groups = keys_of(table, grouping.telling(), classes.as_ref());
    for asked in grouping.aggregates.iter().filter(|asked| asked.distinct.is_none()) {
        if let Some(column) = so_far(terms, asked, table, partition, stage) {
            groups = groups.with(asked.var, column);
        }
    }
    Ok(if grouping.repeats() == Repeats::Ignored { groups } else { groups.times(partition.sizes(table.weights())) })
}

/// An aggregate without DISTINCT, and a sum for an average. `None` for a count of rows, which is the group's size.
fn so_far(terms: &Terms, asked: &Aggregate, table: &IdTable, partition: Partition<'_>, stage: Stage) -> Option<Column> {
    let input = asked.input?;
    Some(match stage {
        Stage::Solutions => aggregate(
            terms,
            &asked.function,
            Members { partition, values: &table.column(input), weights: table.weights() },
        ),
        Stage::Partial => {
            let function =
                if asked.function == AggregateFunction::Count { &AggregateFunction::Sum } else { &asked.function };
            aggregate(terms, function, Members { partition, values: &table.column(asked.var), weights: None })
        }
    })
}

pub fn of_solutions(terms: &Terms, grouping: &Grouping, table: &IdTable) -> Flow<IdTable> {
    finished(terms, grouping, table, Stage::Solutions)
}

fn finished(terms: &Terms, grouping: &Grouping, table: &IdTable, stage: Stage) -> Flow<IdTable> {
    let keys = grouping.keys.iter().copied().collect();
    let classes = classes_by(terms, table, keys)?;
    let partition = classes.as_ref().map_or(Partition::one_of(table.len()), Partition::of);
    let mut groups = keys_of(table, keys, classes.as_ref());
    for asked in &grouping.aggregates {
        let column = match asked.distinct {
            None => result(terms, asked, table, partition, stage),
            Some(vars) => {
                let telling: Vec<_> = partition.of_row.into_iter().chain(table.ids_of(vars)).collect();
                let rows = first_rows(&telling, table.len());
                let of_row = partition.of_row.map(|groups| gather(groups, &rows));
                let different = table.only(asked.input.into_iter().collect()).unweighted().gather(&rows);
                let partition = Partition { rows: rows.len(), of_row: of_row.as_deref(), ..partition };
                result(terms, asked, &different, partition, Stage::Solutions)
            }
        };
        groups = groups.with(asked.var, column);
    }
    Ok(groups)
}

fn result(terms: &Terms, asked: &Aggregate, table: &IdTable, partition: Partition<'_>, stage: Stage) -> Column {
    let sizes = || partition.sizes(table.weights());
    match so_far(terms, asked, table, partition, stage) {
        None => sizes().into_iter().map(|size| terms.integer(size.cast_signed())).collect(),
        Some(sums) if asked.function == AggregateFunction::Avg => means(terms, &sums, &sizes()),
        Some(column) => column,
    }
}
