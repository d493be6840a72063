//! A repeated path or a negated set, walked from whichever end is known. It gives each pair of ends once.
//!
//! Holds the ends of the walks for a batch, as far as the memory can spare them. Costs a walk for each different start.
//! Rows that leave an end unbound come after the others of their batch.

use super::join::join_tables;
use super::probe::Known;
use super::walk::Walk;
use crate::engine::Flow;
use crate::engine::execution::{Execution, Sink};
use crate::engine::planning::{PathPattern, Wanted};
use crate::engine::table::{Column, HashedTable, IdTable};
use crate::index::TermId;
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::ops::Range;

pub fn path(execution: Execution<'_>, table: &IdTable, pattern: &PathPattern, wanted: Wanted, sink: Sink<'_>) -> Flow {
    for table in &table.split_by_binding(pattern.vars()) {
        match pattern.subject.var() {
            Some(subject)
                if Known::of(pattern.subject, table).is_free() && Known::of(pattern.object, table).is_free() =>
            {
                let starts = every_start(execution, pattern);
                let starts = HashedTable::new(IdTable::with_len(starts.len()).with(subject, starts));
                let walk_on = &mut |rows| walk_rows(execution, &rows, pattern, wanted, sink);
                join_tables(execution, table, &starts, wanted.and(pattern.vars()), walk_on)?;
            }
            _ => walk_rows(execution, table, pattern, wanted, sink)?,
        }
    }
    Ok(())
}

fn every_start(execution: Execution<'_>, pattern: &PathPattern) -> Column {
    let graph = execution.graph_for(&pattern.graph);
    let walk = Walk::open(&pattern.route, graph);
    let mut starts = Vec::new();
    if walk.may_stay() {
        Walk::anywhere(graph).starts(&mut starts);
    } else {
        walk.starts(&mut starts);
    }
    starts.sort_unstable();
    starts.dedup();
    starts
}

/// At least one end is known.
fn walk_rows(execution: Execution<'_>, table: &IdTable, pattern: &PathPattern, wanted: Wanted, sink: Sink<'_>) -> Flow {
    let graph = execution.graph_for(&pattern.graph);
    let (subject, object) = (Known::of(pattern.subject, table), Known::of(pattern.object, table));
    // One walk from a constant serves every row.
    let goes_back = subject.is_free() || matches!((subject, object), (Known::Column(_), Known::Term(_)));
    let (start, end, end_place) =
        if goes_back { (object, subject, pattern.subject) } else { (subject, object, pattern.object) };
    let walk = Walk::open(&if goes_back { pattern.route.reversed() } else { pattern.route.clone() }, graph);
    // A path of no steps leads from a constant to itself, but a variable has to be a node of the graph.
    let anywhere = OnceCell::new();
    let may_start = |node| {
        matches!(start, Known::Term(_))
            || walk.leaves(node)
            || (walk.may_stay() && anywhere.get_or_init(|| Walk::anywhere(graph)).leaves(node))
    };

    let carried = table.only(wanted.columns);
    let new_end = end_place.var().filter(|_| end.is_free());
    let mut emit = |rows: &mut Vec<u32>, ends: &mut Column| {
        let found = carried.gather(&std::mem::take(rows));
        let ends = std::mem::take(ends);
        match new_end {
            Some(var) => sink(found.with(var, ends)),
            None => sink(found),
        }
    };
    let mut reached = Reached::default();
    let mut rows = Vec::new();
    let mut ends = Vec::new();
    for row in 0..table.len() {
        let Some(from) = start.at(row).filter(|&from| may_start(from)) else { continue };
        let found = reached.by(&walk, from, execution)?;
        match end.at(row) {
            Some(end) if found.binary_search(&end).is_ok() => rows.push(row as u32),
            Some(_) => {}
            None => {
                ends.extend_from_slice(found);
                rows.resize(ends.len(), row as u32);
            }
        }
        if rows.len() >= execution.batch_rows() {
            execution.next_batch_rows();
            emit(&mut rows, &mut ends)?;
        }
    }
    emit(&mut rows, &mut ends)
}

/// The ends of the walks so far.
#[derive(Default)]
struct Reached {
    ends: Column,
    spans: FxHashMap<TermId, Range<usize>>,
}

impl Reached {
    /// Sorted, and each once.
    fn by(&mut self, walk: &Walk<'_>, start: TermId, execution: Execution<'_>) -> Flow<&[TermId]> {
        if !self.spans.contains_key(&start) {
            if self.spans.len().is_multiple_of(64) {
                execution.environment.check_time()?;
            }
            if self.ends.len() > execution.environment.spare_cells() {
                *self = Self::default();
            }
            let mut found = Vec::new();
            walk.ends(start, &mut found);
            found.sort_unstable();
            found.dedup();
            self.spans.insert(start, self.ends.len()..self.ends.len() + found.len());
            self.ends.extend(found);
        }
        Ok(&self.ends[self.spans[&start].clone()])
    }
}
