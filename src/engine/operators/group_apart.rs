//! GROUP BY with DISTINCT over several variables. One grouping would hold each combination of their values.
//!
//! Holds as many rows as the memory can spare and, beyond that, a grouping for each variable. Costs what those do.

use super::group::{Groups, of_solutions};
use crate::engine::Flow;
use crate::engine::classes::Classes;
use crate::engine::execution::Upstream;
use crate::engine::holder::{Holder, Pile};
use crate::engine::planning::Grouping;
use crate::engine::table::IdTable;
use crate::engine::variables::Vars;
use crate::index::UNBOUND;

/// `parts` have the keys of the `whole`, and share out its aggregates.
pub fn group_apart(upstream: Upstream<'_, '_>, whole: &Grouping, parts: &[Grouping]) -> Flow<IdTable> {
    let mut holder = GroupsApart { upstream, parts, waiting: Pile::default(), groups: Vec::new() };
    upstream.fill(&mut holder)?;
    if holder.groups.is_empty() {
        return upstream.timed(|| of_solutions(upstream.execution.terms, whole, &holder.waiting.take()));
    }
    holder.share_out()?;
    upstream.timed(|| {
        let keys = whole.keys.iter().copied().collect();
        let mut all = holder.groups.remove(0).finish()?;
        for groups in holder.groups {
            all = side_by_side(all, &groups.finish()?, keys);
        }
        Ok(all)
    })
}

/// Both have the same groups, in any order.
fn side_by_side(mut first: IdTable, second: &IdTable, keys: Vars) -> IdTable {
    let both = IdTable::concat(vec![first.only(keys), second.only(keys)]);
    let classes = Classes::of(&both.ids_of(keys), both.len());
    for (var, values) in second.columns().filter(|(var, _)| !keys.contains(*var)) {
        let mut column = vec![UNBOUND; first.len()];
        for (&class, &value) in classes.of_row[first.len()..].iter().zip(values) {
            column[classes.firsts[class as usize] as usize] = value;
        }
        first = first.with(var, column);
    }
    first
}

struct GroupsApart<'s, 'n> {
    upstream: Upstream<'s, 'n>,
    parts: &'s [Grouping],
    waiting: Pile,
    /// One for each part, once the rows are many.
    groups: Vec<Groups<'s, 'n>>,
}

impl GroupsApart<'_, '_> {
    fn share_out(&mut self) -> Flow {
        if self.groups.is_empty() {
            self.groups = self.parts.iter().map(|part| Groups::new(self.upstream, part)).collect();
        }
        for table in std::mem::take(&mut self.waiting).tables {
            for (groups, part) in self.groups.iter_mut().zip(self.parts) {
                groups.add(table.only(part.inputs()))?;
            }
        }
        Ok(())
    }
}

impl Holder for GroupsApart<'_, '_> {
    fn empty(&self) -> Self {
        Self { waiting: Pile::default(), groups: Vec::new(), ..*self }
    }

    fn add(&mut self, table: IdTable) -> Flow {
        self.waiting.push(table);
        let is_few = self.groups.is_empty() && self.waiting.cells <= self.upstream.execution.environment.spare_cells();
        if is_few { Ok(()) } else { self.share_out() }
    }

    fn absorb(&mut self, later: Self) -> Flow {
        if !later.groups.is_empty() {
            self.share_out()?;
        }
        for (groups, later) in self.groups.iter_mut().zip(later.groups) {
            groups.absorb(later)?;
        }
        later.waiting.tables.into_iter().try_for_each(|table| self.add(table))
    }
}
