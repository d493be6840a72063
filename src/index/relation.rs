//! One predicate's pairs as they are now: the base's, with the patch's changes.

use super::adjacency::Adjacency;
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

    /// Visits each key that has values, in order, while `visit` returns true.
    #[inline]
    pub fn all(&self, visit: impl FnMut(TermId, Values<'_>) -> bool) -> bool {
        self.all_within(ALL_IDS, visit)
    }

    #[inline]
    pub fn all_within(&self, keys: RangeInclusive<TermId>, mut visit: impl FnMut(TermId, Values<'_>) -> bool) -> bool {
        let changed = self.changes.into_iter().flat_map(Changes::keys).filter(|key| keys.contains(key));
        let mut from = Some(*keys.start());
        // Between two changed keys, the base is as it was.
        changed.map(Some).chain([None]).all(|changed| {
            let to = changed.map_or(*keys.end(), |key| key - 1);
            let stored = |key, (start, end)| visit(key, Values::Packed(&self.base.values, start, end));
            from.is_none_or(|from| self.base.all(from, to, stored))
                && changed.is_none_or(|key| {
                    from = key.checked_add(1);
                    self.values(key).is_empty() || visit(key, self.values(key))
                })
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

    /// The first `count` of them.
    #[inline]
    pub fn take(self, count: usize) -> Self {
        match self {
            Self::Packed(packed, start, _) => Self::Packed(packed, start, start + count.min(self.len())),
            Self::Listed(values) => Self::Listed(&values[..count.min(values.len())]),
        }
    }

    #[inline(always)]
    pub fn append_to(self, column: &mut Vec<TermId>) {
        match self {
            Self::Packed(packed, start, end) if end - start == 1 => column.push(packed.get(start)),
            Self::Packed(packed, start, end) => column.extend((start..end).map(|at| packed.get(at))),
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
