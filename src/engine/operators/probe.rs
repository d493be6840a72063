//! A scan's inner loops: reading the index's values into columns.

use super::scan::Known;
use crate::engine::expression::Bounds;
use crate::engine::stretches::{PARALLEL_ROWS, joined};
use crate::engine::table::{Column, Repeats};
use crate::index::{ALL_IDS, Direction, Index, Relation, TermId, Values};
use std::iter::repeat_n;
use std::ops::RangeInclusive;

const KEY: usize = 1;
const VALUE: usize = 3;

/// Matches, with only the columns that are wanted: the input's row, the key, the predicate and the value.
pub struct Matches {
    len: usize,
    most: usize,
    columns: [Option<Column>; 4],
    /// Of matches that differ only in a value that is not wanted.
    repeats: Repeats,
    /// Up to the last that is not 1.
    weights: Vec<u64>,
}

impl Matches {
    pub fn new(is_wanted: [bool; 4], repeats: Repeats, expected: usize, most: usize) -> Self {
        let columns = is_wanted.map(|wanted| wanted.then(|| Vec::with_capacity(expected.min(most))));
        let repeats = if is_wanted[VALUE] { Repeats::Listed } else { repeats };
        Self { len: 0, most, columns, repeats, weights: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_full(&self) -> bool {
        self.len == self.most
    }

    pub fn take_column(&mut self, at: usize) -> Column {
        self.columns[at].take().unwrap_or_default()
    }

    /// `None` if all are 1.
    pub fn weights(parts: Vec<Self>) -> Option<Vec<u64>> {
        let padded = |mut part: Self| {
            part.weights.resize(part.len, 1);
            part.weights
        };
        parts.iter().any(|part| !part.weights.is_empty()).then(|| joined(parts.into_iter().map(padded)))
    }

    /// Adds the columns that `count` matches share, and returns how many rows that made.
    #[inline(always)]
    fn add_shared(&mut self, shared: [TermId; 3], count: usize) -> usize {
        if self.repeats == Repeats::Counted && count > 1 {
            self.weights.resize(self.len, 1);
            self.weights.push(count as u64);
        }
        let rows = count.min(if self.repeats == Repeats::Listed { self.most - self.len } else { 1 });
        for (column, id) in self.columns.iter_mut().zip(shared) {
            match (column, rows) {
                (Some(column), 1) => column.push(id),
                (Some(column), 2..) => column.extend(repeat_n(id, rows)),
                _ => {}
            }
        }
        self.len += rows;
        rows
    }

    /// Returns whether there is room for more.
    #[inline(always)]
    fn add(&mut self, shared: [TermId; 3], values: Values<'_>) -> bool {
        let rows = self.add_shared(shared, values.len());
        if let Some(column) = &mut self.columns[VALUE] {
            values.take(rows).append_to(column);
        }
        !self.is_full()
    }
}

/// One predicate's pairs, from the end that is called the key.
struct Source<'a> {
    predicate: TermId,
    triples: usize,
    relation: Relation<'a>,
}

pub struct Probe<'a> {
    sources: Vec<Source<'a>>,
    key: Known<'a>,
    predicate: Known<'a>,
    value: Known<'a>,
    /// Where a free key may lie.
    key_ranges: &'a [RangeInclusive<TermId>],
}

/// The position of a source, and some of its keys.
pub struct Piece(usize, RangeInclusive<TermId>);

impl<'a> Probe<'a> {
    /// `predicates` are sorted. The key is free only if the value is too.
    pub fn new(
        index: &'a Index,
        predicates: Vec<TermId>,
        direction: Direction,
        [key, predicate, value]: [Known<'a>; 3],
        bounds: Option<&'a Bounds>,
    ) -> Self {
        let source = |predicate| Source {
            predicate,
            triples: index.statistics(predicate).triples,
            relation: index.relation(predicate, direction),
        };
        let key_ranges = bounds.map_or(&[ALL_IDS][..], |bounds| &bounds.ranges);
        Self { sources: predicates.into_iter().map(source).collect(), key, predicate, value, key_ranges }
    }

    pub fn has_keys(&self) -> bool {
        !self.key.is_free()
    }

    pub fn run(&self, rows: std::ops::Range<usize>, mut matches: Matches) -> Matches {
        if let (Known::Column(keys), Known::Term(predicate), Known::Nothing, [Source { relation, .. }]) =
            (self.key, self.predicate, self.value, &self.sources[..])
        {
            // The commonest join has a loop of its own, without the choices below.
            let _ =
                rows.into_iter().all(|row| matches.add([row as u32, keys[row], predicate], relation.values(keys[row])));
            return matches;
        }
        let _ =
            rows.into_iter().all(|row| self.sources_of(row).iter().all(|source| self.add(row, source, &mut matches)));
        matches
    }

    fn sources_of(&self, row: usize) -> &[Source<'a>] {
        let Known::Column(predicates) = self.predicate else { return &self.sources };
        let found = self.sources.binary_search_by_key(&predicates[row], |source| source.predicate);
        found.map_or(&[], |at| &self.sources[at..=at])
    }

    #[inline]
    fn add(&self, row: usize, source: &Source<'_>, matches: &mut Matches) -> bool {
        let shared = |key| [row as u32, key, source.predicate];
        match (self.key.at(row), self.value.at(row)) {
            (Some(key), None) => matches.add(shared(key), source.relation.values(key)),
            (Some(key), Some(value)) => {
                !source.relation.values(key).contains(value) || matches.add(shared(key), Values::Listed(&[value]))
            }
            (None, _) if !reads_ends(matches) => {
                matches.add_shared(shared(0), source.triples);
                !matches.is_full()
            }
            (None, _) => self.key_ranges.iter().all(|keys| add_range(row, source, keys.clone(), matches)),
        }
    }

    /// A single row's scan of whole predicates, cut up for threads. Empty for any other scan.
    pub fn pieces(&self, matches: &Matches) -> Vec<Piece> {
        let triples: usize = self.sources.iter().map(|source| source.triples).sum();
        if self.has_keys()
            || matches!(self.predicate, Known::Column(_))
            || !reads_ends(matches)
            || triples < PARALLEL_ROWS * 4
        {
            return Vec::new();
        }
        let threads = rayon::current_num_threads();
        let mut pieces = Vec::new();
        for (at, source) in self.sources.iter().enumerate() {
            for cut in source.relation.cut_up((source.triples * threads).div_ceil(triples)) {
                let within =
                    |keys: &RangeInclusive<TermId>| *keys.start().max(cut.start())..=*keys.end().min(cut.end());
                pieces.extend(
                    self.key_ranges.iter().map(within).filter(|keys| !keys.is_empty()).map(|keys| Piece(at, keys)),
                );
            }
        }
        pieces
    }

    pub fn run_piece(&self, Piece(at, keys): &Piece, mut matches: Matches) -> Matches {
        add_range(0, &self.sources[*at], keys.clone(), &mut matches);
        matches
    }
}

fn reads_ends(matches: &Matches) -> bool {
    matches.columns[KEY].is_some() || matches.columns[VALUE].is_some()
}

fn add_range(row: usize, source: &Source<'_>, keys: RangeInclusive<TermId>, matches: &mut Matches) -> bool {
    source.relation.all_within(keys, |key, values| matches.add([row as u32, key, source.predicate], values))
}
