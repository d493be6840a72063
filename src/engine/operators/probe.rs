//! A scan's way through the index, for each combination of known and free places.

use super::matches::{MatchStart, Matches};
use crate::engine::Flow;
use crate::engine::expression::KeyRange;
use crate::engine::planning::Place;
use crate::engine::table::IdTable;
use crate::index::{ALL_IDS, BATCH, Direction, GraphView, Relation, TermId, Values};

const EVERY_KEY: &[KeyRange] = &[KeyRange { ids: ALL_IDS, are_alike: false }];
const LEAST_SIFTED_ROWS: usize = 16;

/// What is known of one place of a pattern.
#[derive(Clone, Copy)]
pub enum Known<'t> {
    Term(TermId),
    Column(&'t [TermId]),
    Nothing,
}

impl<'t> Known<'t> {
    /// The table binds the place in all its rows, or has no column for it.
    pub fn of(place: Place, table: &'t IdTable) -> Self {
        match place {
            Place::Term(id) => Self::Term(id),
            Place::Var(var) => table.get(var).map_or(Self::Nothing, Self::Column),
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

/// One predicate's pairs, from the end that is called the key.
struct ProbedPairs<'a> {
    predicate: TermId,
    relation: Relation<'a>,
}

pub struct Probe<'a> {
    graph: &'a GraphView,
    /// Sorted by predicate.
    sources: Vec<ProbedPairs<'a>>,
    key: Known<'a>,
    predicate: Known<'a>,
    value: Known<'a>,
    /// Where a free key may lie.
    key_ranges: &'a [KeyRange],
}

/// Some keys of one source.
pub struct Piece {
    source: usize,
    keys: KeyRange,
}

impl<'a> Probe<'a> {
    /// The key is free only if the value is too.
    pub fn new(
        graph: &'a GraphView,
        direction: Direction,
        places: [Known<'a>; 3],
        key_ranges: Option<&'a [KeyRange]>,
    ) -> Self {
        let [key, predicate, value] = places;
        let predicates = if let Known::Term(id) = predicate { vec![id] } else { graph.predicates() };
        let source = |predicate| ProbedPairs { predicate, relation: graph.relation(predicate, direction) };
        let sources = predicates.into_iter().map(source).collect();
        Self { graph, sources, key, predicate, value, key_ranges: key_ranges.unwrap_or(EVERY_KEY) }
    }

    pub fn run(&self, rows: usize, matches: &mut Matches<'_>) -> Flow {
        if let (Known::Column(keys), Known::Term(predicate), Known::Nothing) = (self.key, self.predicate, self.value) {
            let relation = &self.sources[0].relation;
            return relation
                .batches_of(keys, |start, batch| matches.add_batch(move |at| (start + at) as u32, predicate, batch));
        }
        if let (Known::Column(keys), Known::Nothing) = (self.key, self.predicate)
            && rows >= LEAST_SIFTED_ROWS
        {
            return self.run_sifted(keys, matches);
        }
        for row in 0..rows {
            for source in self.sources_of(row) {
                self.add(row, source, matches)?;
            }
        }
        Ok(())
    }

    /// A key has few of the predicates. Which those are is found for many keys at once, which is far quicker.
    fn run_sifted(&self, all_keys: &[TermId], matches: &mut Matches<'_>) -> Flow {
        let mut sources_of_key: Vec<Vec<&ProbedPairs<'_>>> = vec![Vec::new(); BATCH];
        for (number, keys) in all_keys.chunks(BATCH).enumerate() {
            let span = keys.iter().copied().min().unwrap_or(0)..=keys.iter().copied().max().unwrap_or(0);
            for source in self.sources.iter().filter(|source| source.relation.may_have_keys_within(&span)) {
                source.relation.batches_of(keys, |start, batch| {
                    for (at, _) in batch.lens.iter().enumerate().filter(|(_, len)| **len > 0) {
                        sources_of_key[start + at].push(source);
                    }
                    Flow::Ok(())
                })?;
            }
            for (at, sources) in sources_of_key.iter_mut().enumerate() {
                for source in sources.drain(..) {
                    self.add(number * BATCH + at, source, matches)?;
                }
            }
        }
        Ok(())
    }

    fn sources_of(&self, row: usize) -> &[ProbedPairs<'a>] {
        let Known::Column(predicates) = self.predicate else { return &self.sources };
        let found = self.sources.binary_search_by_key(&predicates[row], |source| source.predicate);
        found.map_or(&[], |at| &self.sources[at..=at])
    }

    #[inline]
    fn add(&self, row: usize, source: &ProbedPairs<'_>, matches: &mut Matches<'_>) -> Flow {
        let start = |key| MatchStart { row: row as u32, key, predicate: source.predicate };
        match (self.key.at(row), self.value.at(row)) {
            (Some(key), None) => matches.add(start(key), source.relation.values(key)),
            (Some(key), Some(value)) if source.relation.values(key).contains(value) => {
                matches.add(start(key), Values::Listed(&[value]))
            }
            (Some(_), Some(_)) => Ok(()),
            (None, _) if !matches.reads_ends() => matches.add_count(start(0), self.graph.size(source.predicate)),
            (None, _) => self.key_ranges.iter().try_for_each(|keys| add_range(row, source, keys, matches)),
        }
    }

    /// The keys of all sources in order, in about equal shares of at least that many triples.
    pub fn shares(&self, least: usize) -> Vec<Vec<Piece>> {
        let size_of = |source: &ProbedPairs<'_>, keys: &KeyRange| {
            if keys.are_alike { 1 } else { source.relation.count_within(&keys.ids).pairs }
        };
        let total: usize =
            self.sources.iter().flat_map(|source| self.key_ranges.iter().map(|keys| size_of(source, keys))).sum();
        let share_size = total.div_ceil(rayon::current_num_threads() * 2).max(least);
        let mut shares = vec![Vec::new()];
        let mut room = share_size;
        for (at, source) in self.sources.iter().enumerate() {
            for keys in self.key_ranges {
                let mut rest = Some(keys.clone());
                while let Some(mut keys) = rest.take() {
                    if room == 0 {
                        shares.push(Vec::new());
                        room = share_size;
                    }
                    if size_of(source, &keys) > room {
                        let (first, last) = (*keys.ids.start(), *keys.ids.end());
                        let cut = source.relation.key_after(&keys.ids, room);
                        if cut < last {
                            rest = Some(KeyRange { ids: cut + 1..=last, are_alike: false });
                        }
                        keys.ids = first..=cut;
                    }
                    room = room.saturating_sub(size_of(source, &keys));
                    let share = shares.len() - 1;
                    shares[share].push(Piece { source: at, keys });
                }
            }
        }
        shares
    }

    /// For one row that knows no variable: the triples whose ends are the same. The end with fewer terms is tried.
    pub fn run_loops(&self, matches: &mut Matches<'_>) -> Flow {
        for &ProbedPairs { predicate, .. } in &self.sources {
            let counts = self.graph.statistics(predicate);
            let direction = if counts.subjects < counts.objects { Direction::Forward } else { Direction::Backward };
            let mut loops = Vec::new();
            self.graph.relation(predicate, direction).for_each(|key, values| {
                if values.contains(key) {
                    loops.push(key);
                }
            });
            for key in loops {
                matches.add(MatchStart { row: 0, key, predicate }, Values::Listed(&[key]))?;
            }
        }
        Ok(())
    }

    pub fn run_pieces(&self, pieces: &[Piece], matches: &mut Matches<'_>) -> Flow {
        pieces.iter().try_for_each(|piece| add_range(0, &self.sources[piece.source], &piece.keys, matches))
    }
}

fn add_range(row: usize, source: &ProbedPairs<'_>, keys: &KeyRange, matches: &mut Matches<'_>) -> Flow {
    let ProbedPairs { predicate, relation } = source;
    if keys.are_alike && !matches.reads_values() {
        let stand_in = MatchStart { row: row as u32, key: *keys.ids.start(), predicate: *predicate };
        return matches.add_count(stand_in, relation.count_within(&keys.ids).pairs);
    }
    relation.batches_within(keys.ids.clone(), |batch| matches.add_batch(move |_| row as u32, *predicate, batch))
}
