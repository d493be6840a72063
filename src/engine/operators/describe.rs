//! DESCRIBE: the triples of each resource, and those of the blank nodes that they lead to.
//!
//! Holds the resources. Costs a probe of every predicate for each.

use super::scan::scan;
use crate::engine::Flow;
use crate::engine::execution::{Sink, Upstream};
use crate::engine::planning::{Place, Scan, ScanPattern};
use crate::engine::table::IdTable;
use crate::engine::variables::{Var, Vars};
use crate::index::{TermId, UNBOUND};
use crate::term;
use rustc_hash::FxHashSet;

pub fn describe(upstream: Upstream<'_, '_>, resources: Vars, triple: [Var; 3], sink: Sink<'_>) -> Flow {
    let execution = upstream.execution;
    let [subject, _, object] = triple;
    let mut seen = FxHashSet::default();
    let mut waiting = Vec::new();
    execution.run(upstream.steps, upstream.input, &mut |table| {
        waiting.extend(table.ids_of(resources).concat().into_iter().filter(|&id| id != UNBOUND && seen.insert(id)));
        Ok(())
    })?;
    let pattern = ScanPattern { places: triple.map(Place::Var), graph: None };
    let is_blank = |id: &TermId| execution.terms.kind(*id) == term::BLANK;
    while !waiting.is_empty() {
        let subjects = IdTable::with_len(waiting.len()).with(subject, std::mem::take(&mut waiting));
        upstream.timed(|| {
            scan(execution, &subjects, &Scan::of(&pattern), upstream.taker.wanted, &mut |triples| {
                waiting.extend(triples.column(object).iter().copied().filter(is_blank).filter(|&id| seen.insert(id)));
                sink(triples)
            })
        })?;
    }
    Ok(())
}
