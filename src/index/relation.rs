//! One predicate's pairs as they are now: the base's, with the patch's changes.

use super::adjacency::Adjacency;
use super::batch::{BATCH, Batch, Places};
use super::packed::Packed;
use super::patch::Changes;
use super::{ALL_IDS, TermId};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From subjects to objects.
    Forward,
    Backward,
}

impl Direction {
    pub fn reversed(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }
}

#[derive(Clone, Copy)]
pub struct Relation<'a> {
    base: Adjacency<'a>,
    changes: Option<&'a Changes>,
}

/// The sorted values of one key.
#[derive(Clone, Copy)]
pub enum Values<'r> {
    Packed(&'r Packed<'r>, usize, usize),
    Listed(&'r [TermId]),
}

impl<'a> Relation<'a> {
    pub(super) fn new(base: Adjacency<'a>, changes: Option<&'a Changes>) -> Self {
        Self { base, changes }
    }

    #[inline(always)]
    pub fn values(&self, key: TermId) -> Values<'_> {
        let (start, end) = self.base.bounds(key);
        let stored = Values::Packed(&self.base.values, start, end);
        self.changes.and_then(|changes| changes.apply(key, stored)).map_or(stored, Values::Listed)
    }

    /// Visits the keys with their values, in batches, while `visit` returns true. It is also told
    /// where each batch starts among the keys.
    pub fn batches_of(&self, keys: &[TermId], mut visit: impl FnMut(usize, Batch<'_>) -> bool) -> bool {
        let (mut places, mut at) = (Places::new(), 0);
        while at < keys.len() {
            let next = &keys[at..keys.len().min(at + BATCH)];
            let changed = self.changes.and_then(|changes| next.iter().position(|&key| changes.may_have(key)));
            let goes_on = match &next[..changed.unwrap_or(next.len())] {
                [] => self.alone(next[0], |batch| visit(at, batch)),
                stored => {
                    self.base.locate(stored, &mut places);
                    visit(at, self.stored(stored, &places))
                }
            };
            if !goes_on {
                return false;
            }
            at += changed.map_or(next.len(), |before| before.max(1));
        }
        true
    }

    /// Visits the keys of a range in order, in batches, while `visit` returns true. A key may have no values.
    pub fn batches_within(&self, range: RangeInclusive<TermId>, mut visit: impl FnMut(Batch<'_>) -> bool) -> bool {
        let changed = self.changes.into_iter().flat_map(Changes::keys).filter(|key| range.contains(key));
        let (mut keys, mut places, mut from) = ([0; BATCH], Places::new(), Some(*range.start()));
        // Between two changed keys, the base is as it was.
        changed.map(Some).chain([None]).all(|changed| {
            let to = changed.map_or(*range.end(), |key| key - 1);
            while let Some(least) = from.filter(|&least| least <= to)
                && let count @ 1.. = self.base.list(least, to, &mut keys, &mut places)
            {
                if !visit(self.stored(&keys[..count], &places)) {
                    return false;
                }
                from = keys[count - 1].checked_add(1);
            }
            changed.is_none_or(|key| {
                from = key.checked_add(1);
                self.alone(key, &mut visit)
            })
        })
    }

    fn stored<'r>(&'r self, keys: &'r [TermId], places: &'r Places) -> Batch<'r> {
        let values = Values::Packed(&self.base.values, 0, self.base.len);
        Batch { keys, starts: &places.starts[..keys.len()], lens: &places.lens[..keys.len()], values }
    }

    fn alone(&self, key: TermId, visit: impl FnOnce(Batch<'_>) -> bool) -> bool {
        let values = self.values(key);
        visit(Batch { keys: &[key], starts: &[0], lens: &[values.len() as u32], values })
    }

    /// Visits each key that has values, in order, while `visit` returns true.
    pub fn all(&self, mut visit: impl FnMut(TermId, Values<'_>) -> bool) -> bool {
        self.batches_within(ALL_IDS, |batch| {
            (0..batch.keys.len()).all(|at| batch.lens[at] == 0 || visit(batch.keys[at], batch.values_at(at)))
        })
    }

    /// All ids, in about that many ranges with a like share of the keys.
    pub fn cut_up(&self, pieces: usize) -> Vec<RangeInclusive<TermId>> {
        let mut ends: Vec<_> = (1..pieces).map(|piece| self.base.key_at(piece as f64 / pieces as f64)).collect();
        ends.push(TermId::MAX);
        ends.dedup();
        let starts = [0].into_iter().chain(ends.clone());
        starts.zip(ends).map(|(before, end)| before + 1..=end).collect()
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(TermId, Values<'_>)) {
        self.all(|key, values| {
            visit(key, values);
            true
        });
    }
}

impl<'r> Values<'r> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Packed(_, start, end) => end - start,
            Self::Listed(values) => values.len(),
        }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn contains(self, value: TermId) -> bool {
        match self {
            Self::Packed(packed, start, end) => packed.find(value, start, end).is_some(),
            Self::Listed(values) => values.binary_search(&value).is_ok(),
        }
    }

    /// `count` of them, after the first `skipped`.
    #[inline]
    pub fn part(self, skipped: usize, count: usize) -> Self {
        match self {
            Self::Packed(packed, start, _) => Self::Packed(packed, start + skipped, start + skipped + count),
            Self::Listed(values) => Self::Listed(&values[skipped..][..count]),
        }
    }

    /// Appends those at some positions.
    #[inline]
    pub fn gather_into(self, positions: impl Iterator<Item = usize>, column: &mut Vec<TermId>) {
        match self {
            Self::Packed(&packed, start, _) => column.extend(positions.map(move |at| packed.get(start + at))),
            Self::Listed(values) => column.extend(positions.map(|at| values[at])),
        }
    }

    #[inline(always)]
    pub fn append_to(self, column: &mut Vec<TermId>) {
        match self {
            Self::Packed(packed, start, end) if end - start == 1 => column.push(packed.get(start)),
            Self::Packed(&packed, start, end) => column.extend((start..end).map(move |at| packed.get(at))),
            Self::Listed(values) => column.extend_from_slice(values),
        }
    }

    pub fn iter(self) -> impl Iterator<Item = TermId> + use<'r> {
        (0..self.len()).map(move |at| match self {
            Self::Packed(packed, start, _) => packed.get(start + at),
            Self::Listed(values) => values[at],
        })
    }
}
