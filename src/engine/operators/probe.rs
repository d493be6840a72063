//! A scan's way through the index, for each combination of known and free places.

use super::matches::Matches;
use super::scan::Known;
use crate::engine::expression::Bounds;
use crate::engine::stretches::PARALLEL_ROWS;
use crate::index::{ALL_IDS, Direction, Index, Relation, TermId, Values};
use std::ops::RangeInclusive;

/// One predicate's pairs, from the end that is called the key.
struct ProbedPairs<'a> {
    predicate: TermId,
    triples: usize,
    relation: Relation<'a>,
}

pub struct Probe<'a> {
    sources: Vec<ProbedPairs<'a>>,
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
        let source = |predicate| ProbedPairs {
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
        if let (Known::Column(keys), Known::Term(predicate), Known::Nothing, [ProbedPairs { relation, .. }]) =
            (self.key, self.predicate, self.value, &self.sources[..])
        {
            let first = rows.start;
            relation.batches_of(&keys[rows], |start, batch| {
                matches.add_batch(move |at| (first + start + at) as u32, predicate, batch)
            });
            return matches;
        }
        let _ =
            rows.into_iter().all(|row| self.sources_of(row).iter().all(|source| self.add(row, source, &mut matches)));
        matches
    }

    fn sources_of(&self, row: usize) -> &[ProbedPairs<'a>] {
        let Known::Column(predicates) = self.predicate else { return &self.sources };
        let found = self.sources.binary_search_by_key(&predicates[row], |source| source.predicate);
        found.map_or(&[], |at| &self.sources[at..=at])
    }

    #[inline]
    fn add(&self, row: usize, source: &ProbedPairs<'_>, matches: &mut Matches) -> bool {
        let shared = |key| [row as u32, key, source.predicate];
        match (self.key.at(row), self.value.at(row)) {
            (Some(key), None) => matches.add(shared(key), source.relation.values(key)),
            (Some(key), Some(value)) => {
                !source.relation.values(key).contains(value) || matches.add(shared(key), Values::Listed(&[value]))
            }
            (None, _) if !matches.reads_ends() => {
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
            || !matches.reads_ends()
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

fn add_range(row: usize, source: &ProbedPairs<'_>, keys: RangeInclusive<TermId>, matches: &mut Matches) -> bool {
    source.relation.batches_within(keys, |batch| matches.add_batch(move |_| row as u32, source.predicate, batch))
}
