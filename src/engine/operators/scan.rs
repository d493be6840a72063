//! Joins rows with a triple pattern by probing the index.
//!
//! Holds nothing. Costs a constant for each row and each match; matches that are only counted cost nothing. Rows that
//! leave a variable of the pattern unbound come after the others of their batch.

use super::counts::MatchCounts;
use super::matches::{MatchColumns, Matches};
use super::probe::{Known, Piece, Probe};
use crate::engine::Flow;
use crate::engine::execution::{Execution, Sink};
use crate::engine::planning::{Place, Scan, Wanted};
use crate::engine::stretches::positions;
use crate::engine::table::{IdTable, Repeats};
use crate::engine::variables::{Var, Vars};
use crate::index::Direction;

pub fn scan(execution: Execution<'_>, table: &IdTable, scan: &Scan<'_>, wanted: Wanted, sink: Sink<'_>) -> Flow {
    for table in &table.split_by_binding(scan.pattern.vars()) {
        let free = scan.pattern.vars() - table.vars();
        let adds_nothing = !free.meets(wanted.columns) && (wanted.repeats != Repeats::Listed || free.is_empty());
        if adds_nothing && let Some(counts) = MatchCounts::of_scan(execution, table, scan) {
            sink(table.only(wanted.columns).repeated(wanted.repeats, |rows| counts.of(rows)))?;
        } else if let Some((subject, other)) = scan.pattern.places[0].var().zip(scan.other_than) {
            let opened = OpenScan::new(execution, table, scan, wanted.and(Vars::of(subject).with(other)));
            opened.run(None, &mut |found| sink(where_different(&found, subject, other)))?;
        } else {
            OpenScan::new(execution, table, scan, wanted).run(None, sink)?;
        }
    }
    Ok(())
}

fn where_different(table: &IdTable, a: Var, b: Var) -> IdTable {
    let (a, b) = (table.column(a), table.column(b));
    table.gather(&positions(table.len(), |row| a[row] != b[row]))
}

/// A scan of whole predicates for one row, cut up for threads into shares of at least that many triples.
pub fn shares(
    execution: Execution<'_>,
    table: &IdTable,
    scan: &Scan<'_>,
    wanted: Wanted,
    least: usize,
) -> Option<Vec<Vec<Piece>>> {
    let [Place::Var(_), _, Place::Var(_)] = scan.pattern.places else { return None };
    if table.len() != 1 || scan.only_loops || scan.pattern.vars().meets(table.vars()) {
        return None;
    }
    let opened = OpenScan::new(execution, table, scan, wanted);
    let reads_ends = opened.new_key.is_some() || opened.new_value.is_some();
    reads_ends.then(|| opened.probe.shares(least)).filter(|shares| shares.len() > 1)
}

pub fn scan_pieces(
    execution: Execution<'_>,
    table: &IdTable,
    scan: &Scan<'_>,
    wanted: Wanted,
    pieces: &[Piece],
    sink: Sink<'_>,
) -> Flow {
    OpenScan::new(execution, table, scan, wanted).run(Some(pieces), sink)
}

/// A scan that has chosen its direction, for rows that all bind the same of its variables.
struct OpenScan<'a> {
    execution: Execution<'a>,
    probe: Probe<'a>,
    /// As much of the rows as is wanted.
    carried: IdTable,
    repeats: Repeats,
    only_loops: bool,
    /// The variables that it binds, if they are wanted.
    new_key: Option<Var>,
    new_predicate: Option<Var>,
    new_value: Option<Var>,
}

impl<'a> OpenScan<'a> {
    fn new(execution: Execution<'a>, table: &'a IdTable, scan: &'a Scan<'_>, wanted: Wanted) -> Self {
        let [subject, predicate, object] = scan.pattern.places;
        let is_free = |place| Known::of(place, table).is_free();
        let new = |place: Place| place.var().filter(|&var| is_free(place) && wanted.columns.contains(var));
        let ranges_of =
            |place| scan.narrowed.as_ref().filter(|(var, _)| place == Place::Var(*var)).map(|(_, ranges)| &ranges[..]);
        // With both ends free, going by object gives it in runs when it alone is wanted.
        let wants_only_object = new(subject).is_none() && new(object).is_some();
        let by_object = is_free(subject) && (!is_free(object) || ranges_of(object).is_some() || wants_only_object);
        let (direction, key, value) =
            if by_object { (Direction::Backward, object, subject) } else { (Direction::Forward, subject, object) };
        let graph = execution.graph_for(&scan.pattern.graph);
        Self {
            execution,
            probe: Probe::new(
                graph,
                direction,
                [key, predicate, value].map(|place| Known::of(place, table)),
                ranges_of(key),
            ),
            carried: table.only(wanted.columns),
            repeats: wanted.repeats,
            only_loops: scan.only_loops && table.len() == 1 && !scan.pattern.vars().meets(table.vars()),
            new_key: new(key),
            new_predicate: new(predicate),
            new_value: new(value),
        }
    }

    fn run(&self, pieces: Option<&[Piece]>, sink: Sink<'_>) -> Flow {
        let needs_rows = !self.carried.vars().is_empty() || self.carried.weights().is_some();
        let columns = MatchColumns {
            rows: needs_rows.then(Vec::new),
            keys: self.new_key.map(|_| Vec::new()),
            predicates: self.new_predicate.map(|_| Vec::new()),
            values: self.new_value.map(|_| Vec::new()),
            ..MatchColumns::default()
        };
        let mut emit = |found| sink(self.table_of(found));
        let mut matches = Matches::new(self.execution, columns, self.repeats, &mut emit);
        match pieces {
            Some(pieces) => self.probe.run_pieces(pieces, &mut matches)?,
            None if self.only_loops => self.probe.run_loops(&mut matches)?,
            None => self.probe.run(self.carried.len(), &mut matches)?,
        }
        matches.flush()
    }

    fn table_of(&self, mut found: MatchColumns) -> IdTable {
        let mut table = found.rows.map_or_else(|| IdTable::with_len(found.len), |rows| self.carried.gather(&rows));
        for (var, column) in
            [(self.new_key, found.keys), (self.new_predicate, found.predicates), (self.new_value, found.values)]
        {
            if let Some((var, column)) = var.zip(column) {
                table = table.with(var, column);
            }
        }
        if found.weights.is_empty() {
            return table;
        }
        found.weights.resize(found.len, 1);
        table.times(found.weights)
    }
}
