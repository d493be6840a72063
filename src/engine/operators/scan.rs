//! Joins a table with a triple pattern by probing the index, in constant time for a row and a match.

use super::accumulator::Accumulator;
use super::join::join;
use super::matches::Matches;
use super::probe::Probe;
use crate::engine::Declined;
use crate::engine::execution::{Evaluated, Execution};
use crate::engine::expression::Bounds;
use crate::engine::planning::{Place, Wanted};
use crate::engine::stretches::{PARALLEL_ROWS, in_stretches, joined};
use crate::engine::table::{IdTable, Repeats};
use crate::engine::variables::Vars;
use crate::index::{Direction, TermId, UNBOUND};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What is known of one place of a pattern.
#[derive(Clone, Copy)]
pub enum Known<'t> {
    Term(TermId),
    Column(&'t [TermId]),
    Nothing,
}

impl<'t> Known<'t> {
    /// `None` if a column binds the place in only some rows.
    pub fn of(place: Place, table: &'t IdTable) -> Option<Self> {
        match place {
            Place::Term(id) => Some(Self::Term(id)),
            Place::Var(var) => table
                .get(var)
                .map_or(Some(Self::Nothing), |column| (!column.contains(&UNBOUND)).then_some(Self::Column(column))),
        }
    }

    #[inline]
    pub fn at(self, row: usize) -> Option<TermId> {
        match self {
            Self::Term(id) => Some(id),
            Self::Column(column) => Some(column[row]),
            Self::Nothing => None,
        }
    }

    pub fn is_free(self) -> bool {
        matches!(self, Self::Nothing)
    }
}

/// Matches outside the `bounds` may be left out.
pub fn scan(
    execution: &mut Execution<'_>,
    table: &IdTable,
    pattern: [Place; 3],
    bounds: Option<&Bounds>,
    wanted: Wanted,
) -> Evaluated {
    let (index, carried) = (execution.terms.index.clone(), table.only(wanted.columns));
    let vars: Vars = pattern.iter().filter_map(|place| place.var()).collect();
    let free = vars - table.vars();
    let adds_nothing = (free & wanted.columns).is_empty() && (wanted.repeats != Repeats::Listed || free.is_empty());
    if adds_nothing && let Some(tally) = Accumulator::of_pattern(&index, table, pattern) {
        return Ok(carried.repeated(wanted.repeats, |rows| tally.counts(rows)));
    }
    let [Some(subject), Some(predicate), Some(object)] = pattern.map(|place| Known::of(place, table)) else {
        let whole = Wanted { columns: vars, ..wanted };
        let all = execution.uncapped(|execution| scan(execution, &IdTable::unit(), pattern, bounds, whole))?;
        return join(execution, table, &all, wanted);
    };

    let new = |at: usize| pattern[at].var().filter(|&var| (free & wanted.columns).contains(var));
    let bounds_of = |at: usize| bounds.filter(|bounds| pattern[at] == Place::Var(bounds.var));
    // With both ends free, going by object gives it in runs when it alone is wanted.
    let by_object =
        subject.is_free() && (!object.is_free() || bounds_of(2).is_some() || (new(0).is_none() && new(2).is_some()));
    let (direction, key_at, key, value) =
        if by_object { (Direction::Backward, 2, object, subject) } else { (Direction::Forward, 0, subject, object) };
    let predicates = if let Known::Term(id) = predicate { vec![id] } else { index.predicates() };
    let probe = Probe::new(&index, predicates, direction, [key, predicate, value], bounds_of(key_at));

    let new = [new(key_at), new(1), new(2 - key_at)];
    let needs_rows = !carried.vars().is_empty() || carried.weights().is_some();
    let is_wanted = [needs_rows, new[0].is_some(), new[1].is_some(), new[2].is_some()];
    let room = execution.room(carried.vars() | (free & wanted.columns));
    let mut parts = run(&probe, table.len(), execution.cap, room, |expected, most| {
        Matches::new(is_wanted, wanted.repeats, expected, most)
    })?;

    let len = parts.iter().map(Matches::len).sum();
    let mut column = |at: usize| joined(parts.iter_mut().map(|part| part.take_column(at)));
    let found = if needs_rows { carried.gather(&column(0)) } else { IdTable::with_len(len) };
    let found = (1..)
        .zip(new)
        .filter_map(|(at, var)| Some((var?, column(at))))
        .fold(found, |found, (var, ids)| found.with(var, ids));
    Ok(Matches::weights(parts).into_iter().fold(found, IdTable::times))
}

/// The matches of all rows in order, in as many parts as threads found them in.
fn run(
    probe: &Probe<'_>,
    rows: usize,
    cap: usize,
    room: usize,
    start: impl Fn(usize, usize) -> Matches + Sync,
) -> Result<Vec<Matches>, Declined> {
    let most = room.min(cap) + 1;
    let pieces = if cap == usize::MAX && rows == 1 { probe.pieces(&start(0, most)) } else { Vec::new() };
    let parts = if pieces.len() > 1 {
        let left = AtomicUsize::new(most);
        let run_piece = |piece| {
            let part = probe.run_piece(piece, start(0, left.load(Relaxed).max(1)));
            left.update(Relaxed, Relaxed, |left| left.saturating_sub(part.len()));
            part
        };
        pieces.par_iter().map(run_piece).collect()
    } else {
        let least = if cap == usize::MAX && probe.has_keys() { PARALLEL_ROWS / 4 } else { usize::MAX };
        in_stretches(rows, least, |stretch| {
            // Stretches share the room, within a factor that allows for skew.
            let most = if stretch.len() == rows { most } else { most / 2 };
            probe.run(stretch.clone(), start(stretch.len(), most))
        })
    };
    let is_cut_short = parts.len() > 1 && parts.iter().any(Matches::is_full);
    if is_cut_short || parts.iter().map(Matches::len).sum::<usize>() > room {
        return Err(Declined::TooLarge);
    }
    Ok(parts)
}
