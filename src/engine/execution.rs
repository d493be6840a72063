//! Running a pipeline: each step turns one table into the next.

use super::operators::{
    distinct, extend, filter, group, join, minus, optional, order, path, scan, semi_join, slice, subquery, union,
};
use super::planning::{Branch, Operator, Step};
use super::table::IdTable;
use super::terms::Terms;
use super::variables::Vars;
use super::{Allowance, Declined};
use std::time::Instant;

pub type Evaluated = Result<IdTable, Declined>;

pub struct Execution<'a> {
    pub terms: &'a mut Terms,
    settings: Allowance,
    /// Under a LIMIT, steps may stop at this many rows: a prefix of their input gives a prefix of the answer.
    pub cap: usize,
    /// Whether any step has stopped there.
    pub is_cut: bool,
}

impl<'a> Execution<'a> {
    pub fn new(terms: &'a mut Terms, settings: Allowance) -> Self {
        Self { terms, settings, cap: usize::MAX, is_cut: false }
    }

    /// The most rows that a table with these columns may have, beside the row numbers that it is made from.
    pub fn room(&self, columns: Vars) -> usize {
        if columns.is_empty() {
            usize::MAX - 1
        } else {
            (self.settings.most_cells / (columns.iter().count() + 1)).min(u32::MAX as usize - 1)
        }
    }

    /// For what has to be complete whatever the cap, such as the right side of an OPTIONAL.
    pub fn uncapped(&mut self, work: impl FnOnce(&mut Self) -> Evaluated) -> Evaluated {
        let outer = (self.cap, self.is_cut);
        (self.cap, self.is_cut) = (usize::MAX, false);
        let outcome = work(self);
        (self.cap, self.is_cut) = outer;
        outcome
    }

    pub fn run_whole(&mut self, steps: &[Step<'_>], input: IdTable) -> Evaluated {
        self.uncapped(|execution| execution.run(steps, input))
    }

    /// What a branch makes of a table, in whole.
    pub fn run_branch(&mut self, branch: &Branch<'_>, table: &IdTable) -> Evaluated {
        let input = table.only(branch.input).unweighted();
        self.run_whole(&branch.steps, input.with(branch.row, (0..table.len() as u32).collect()))
    }

    pub fn run(&mut self, steps: &[Step<'_>], mut table: IdTable) -> Evaluated {
        for step in steps {
            let started = Instant::now();
            // A table without columns is only a count, which can be too large to number its rows.
            if table.len() > self.settings.most_cells {
                return Err(Declined::TooLarge);
            }
            table = self.step(step, table)?.only(step.wanted.columns);
            if table.vars().is_empty() {
                table = IdTable::of_count(table.solutions(), step.wanted.repeats);
            }
            if table.len() > self.cap {
                (table, self.is_cut) = (table.slice(0, self.cap), true);
            }
            if self.settings.explain {
                let time = started.elapsed();
                step.record(table.solutions(), time);
            }
        }
        Ok(table)
    }

    fn step(&mut self, step: &Step<'_>, table: IdTable) -> Evaluated {
        let (wanted, keep) = (step.wanted, step.wanted.columns);
        match &step.operator {
            Operator::Group(grouping) => group::group(self.terms, &table, grouping),
            _ if table.len() == 0 && !matches!(step.operator, Operator::Slice { .. }) => Ok(table),
            Operator::Scan { pattern, bounds } => scan::scan(self, &table, *pattern, *bounds, wanted),
            Operator::Path(pattern) => path::path(self, &table, pattern, wanted),
            Operator::Values(values) => join::join(self, &table, values, wanted),
            Operator::Subquery { seed, steps, .. } => subquery::subquery(self, &table, *seed, steps, wanted),
            Operator::Optional(branch) => optional::optional(self, &table, branch, wanted),
            Operator::Exists(branch, mark) => semi_join::mark(self, table, branch, *mark),
            Operator::SemiJoin { branch, negated } => semi_join::semi_join(self, &table, branch, *negated, wanted),
            Operator::Minus { shared, steps } => minus::minus(self, &table, *shared, steps),
            Operator::Union(branches) => union::union(self, &table, branches, keep),
            Operator::Filter(condition) => Ok(filter::filter(self.terms, &table, condition, wanted)),
            Operator::Extend(var, expression) => Ok(extend::extend(self.terms, table, *var, expression)),
            Operator::Distinct(vars) => Ok(distinct::distinct(&table, *vars)),
            Operator::Order { keys, limit } => Ok(order::order(self.terms, &table, keys, *limit, keep)),
            Operator::Slice { steps, start, length } => slice::slice(self, steps, *start, *length),
        }
    }
}
