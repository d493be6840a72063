//! The inner join with VALUES, or with a pattern that has to be evaluated apart, such as an aggregate.
//!
//! Holds that whole side, hashed. Costs a constant for each of its rows, each row that probes it, and each match.

use super::distinct::first_of_each;
use crate::engine::execution::{Execution, Sink, until_enough};
use crate::engine::planning::{Operator, Side, Step, Wanted};
use crate::engine::sharing::whole;
use crate::engine::table::{HashedTable, IdTable, Repeats, gather};
use crate::engine::variables::Vars;
use crate::engine::{Flow, Halt};
use std::sync::{Arc, PoisonError};

pub fn join(
    execution: Execution<'_>,
    table: &IdTable,
    side: &Side<'_>,
    seed: Vars,
    wanted: Wanted,
    sink: Sink<'_>,
) -> Flow {
    if let Some(values) = side.table.filter(|_| table.is_unit()) {
        return sink(values.clone());
    }
    let right = if seed.is_empty() {
        hashed(execution, side)?
    } else {
        Arc::new(HashedTable::new(whole(execution, &side.steps, &first_of_each(table, seed))?))
    };
    join_tables(execution, table, &right, wanted, sink)
}

/// It is made once, by the first thread that needs it.
pub fn hashed(execution: Execution<'_>, side: &Side<'_>) -> Flow<Arc<HashedTable>> {
    let mut made = side.made.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(table) = made.get(&execution.graph.name()) {
        return Ok(table.clone());
    }
    let table = match side.table {
        Some(table) => table.clone(),
        None => whole(execution, &side.steps, &IdTable::unit())?,
    };
    Ok(made.entry(execution.graph.name()).or_insert(Arc::new(HashedTable::new(table))).clone())
}

/// Makes the sides that these steps will need, while every core is still free to help.
pub fn prepare(execution: Execution<'_>, steps: &[Step<'_>]) -> Flow {
    for step in steps {
        match &step.operator {
            Operator::Join { seed, .. } if !seed.is_empty() => {}
            Operator::Join { side, .. } | Operator::Minus { side, .. } => drop(hashed(execution, side)?),
            Operator::Graph { .. } => {}
            other => other.inner().into_iter().try_for_each(|steps| prepare(execution, steps))?,
        }
    }
    Ok(())
}

pub fn join_tables(
    execution: Execution<'_>,
    left: &IdTable,
    right: &HashedTable,
    wanted: Wanted,
    sink: Sink<'_>,
) -> Flow {
    let matcher = right.matcher(left);
    let (left, right) = (left.only(wanted.columns), right.table.only(wanted.columns));
    let one_is_enough = wanted.repeats == Repeats::Ignored && left.complete_vars(right.vars()) == right.vars();
    let mut batch_rows = execution.batch_rows();
    let mut pairs = RowPairs::default();
    for row in 0..left.len() {
        if one_is_enough {
            until_enough(|| {
                matcher.for_each(row, |other| {
                    pairs.push(row, other);
                    Err(Halt::Enough)
                })
            })?;
            continue;
        }
        matcher.for_each(row, |other| {
            pairs.push(row, other);
            if pairs.lefts.len() < batch_rows {
                return Ok(());
            }
            batch_rows = execution.next_batch_rows();
            sink(pairs.take_table(&left, &right))
        })?;
    }
    sink(pairs.take_table(&left, &right))
}

#[derive(Default)]
struct RowPairs {
    lefts: Vec<u32>,
    rights: Vec<u32>,
}

impl RowPairs {
    #[inline]
    fn push(&mut self, left: usize, right: u32) {
        self.lefts.push(left as u32);
        self.rights.push(right);
    }

    fn take_table(&mut self, left: &IdTable, right: &IdTable) -> IdTable {
        let mut found = left.gather(&self.lefts);
        for (var, column) in right.columns() {
            found = found.with_merged(var, gather(column, &self.rights));
        }
        if let Some(weights) = right.weights() {
            found = found.times(gather(weights, &self.rights));
        }
        self.lefts.clear();
        self.rights.clear();
        found
    }
}
