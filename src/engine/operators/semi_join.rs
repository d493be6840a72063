//! EXISTS and NOT EXISTS: the semi join, the anti join, and the answer as a column.
//!
//! Holds a flag for each row. Costs what its branch does for each different row. Where the branch begins with many
//! candidates for a row, it tries a few, and more only for the rows that still have no witness.

use super::counts::MatchCounts;
use crate::engine::classes::Classes;
use crate::engine::execution::{BATCH_ROWS, Execution, until_enough};
use crate::engine::planning::{Branch, Operator, Place, Step, Wanted};
use crate::engine::table::IdTable;
use crate::engine::variables::Var;
use crate::engine::{Flow, Halt};
use crate::index::{Direction, Relation, TermId};
use std::sync::atomic::AtomicUsize;

/// How many candidates are tried first, and by how much that grows.
const FIRST_TRIES: usize = 4;

pub fn semi_join(
    execution: Execution<'_>,
    table: &IdTable,
    branch: &Branch<'_>,
    negated: bool,
    wanted: Wanted,
) -> Flow<IdTable> {
    let counts = witnesses(execution, table, branch)?;
    let copies = |rows| counts.converted(rows, |count| ((count > 0) != negated).into());
    Ok(table.only(wanted.columns).repeated(wanted.repeats, copies))
}

pub fn mark(execution: Execution<'_>, table: &IdTable, branch: &Branch<'_>, var: Var) -> Flow<IdTable> {
    let marks =
        witnesses(execution, table, branch)?.converted(0..table.len(), |count| execution.terms.boolean(count > 0));
    Ok(table.clone().with(var, marks))
}

/// More than 0 for the rows that have a match.
fn witnesses<'a>(execution: Execution<'a>, table: &'a IdTable, branch: &'a Branch<'_>) -> Flow<MatchCounts<'a>> {
    if let Some(counts) = MatchCounts::of_lone_scan(execution, table, branch) {
        return Ok(counts);
    }
    let classes = Classes::of(&table.ids_of(branch.input), table.len());
    let input = branch.input_from(&table.only(branch.input).gather(&classes.firsts));
    let mut search = Search {
        execution: execution.unhurried(),
        row: branch.row,
        found: vec![false; input.len()],
        missing: input.len(),
    };
    until_enough(|| match Candidates::of(execution, &input, &branch.steps) {
        Some(candidates) => search.try_ever_more(&input, &candidates, &branch.steps),
        // With few rows, the last witness may come long before the last match.
        None if input.len() < 8 => {
            let pace = AtomicUsize::new(64);
            Execution { pace: Some(&pace), ..execution }
                .run(&branch.steps, &input, &mut |matches| search.note(&matches))
        }
        None => search.run(&branch.steps, &input),
    })?;
    Ok(MatchCounts::Listed(classes.of_row.iter().map(|&class| search.found[class as usize].into()).collect()))
}

/// A first scan that gives each row many values for later steps to test.
struct Candidates<'a> {
    relation: Relation<'a>,
    keys: &'a [TermId],
    var: Var,
}

impl<'a> Candidates<'a> {
    fn of(execution: Execution<'a>, input: &'a IdTable, steps: &'a [Step<'_>]) -> Option<Self> {
        let [Step { operator: Operator::Scan(scan), wanted, .. }, _, ..] = steps else { return None };
        let [Place::Var(subject), Place::Term(predicate), Place::Var(object)] = scan.pattern.places else {
            return None;
        };
        let (direction, key, var) = if input.get(subject).is_some() {
            (Direction::Forward, subject, object)
        } else {
            (Direction::Backward, object, subject)
        };
        let is_plain = scan.other_than.is_none() && input.get(var).is_none() && wanted.columns.contains(var);
        if !is_plain || !input.complete_vars(scan.pattern.vars()).contains(key) {
            return None;
        }
        let relation = execution.graph_for(&scan.pattern.graph).relation(predicate, direction);
        let keys = input.get(key)?;
        let sample: Vec<_> = keys.iter().step_by(keys.len() / 32 + 1).map(|&key| relation.values(key).len()).collect();
        (sample.iter().sum::<usize>() > sample.len() * FIRST_TRIES * 2).then_some(Self { relation, keys, var })
    }
}

struct Search<'a> {
    execution: Execution<'a>,
    row: Var,
    found: Vec<bool>,
    missing: usize,
}

impl Search<'_> {
    fn note(&mut self, matches: &IdTable) -> Flow {
        for &row in matches.column(self.row).iter() {
            self.missing -= usize::from(!self.found[row as usize]);
            self.found[row as usize] = true;
        }
        if self.missing == 0 { Err(Halt::Enough) } else { Ok(()) }
    }

    fn run(&mut self, steps: &[Step<'_>], input: &IdTable) -> Flow {
        self.execution.run(steps, input, &mut |matches| self.note(&matches))
    }

    /// Does the work of the first step itself.
    fn try_ever_more(&mut self, input: &IdTable, candidates: &Candidates<'_>, steps: &[Step<'_>]) -> Flow {
        let mut open: Vec<u32> = (0..input.len() as u32).collect();
        let mut tried = 0;
        while !open.is_empty() {
            let tries = (tried * FIRST_TRIES).clamp(FIRST_TRIES, BATCH_ROWS);
            for some_rows in open.chunks(BATCH_ROWS.div_ceil(tries)) {
                let mut rows = Vec::new();
                let mut ids = Vec::new();
                for &row in some_rows {
                    let values = candidates.relation.values(candidates.keys[row as usize]);
                    values.part(tried, tries.min(values.len() - tried)).append_to(&mut ids);
                    rows.resize(ids.len(), row);
                }
                let execution = self.execution;
                let test = &mut |table| self.run(&steps[1..], &table);
                execution.as_step(&steps[0], test, |sink| sink(input.gather(&rows).with(candidates.var, ids)))?;
            }
            tried += tries;
            let has_more = |row: usize| candidates.relation.values(candidates.keys[row]).len() > tried;
            open.retain(|&row| !self.found[row as usize] && has_more(row as usize));
        }
        Ok(())
    }
}
