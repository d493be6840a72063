//! One predicate's pairs as they are now: the base's, with the patch's changes.

use super::adjacency::{Adjacency, PairCount};
use super::batch::{BATCH, Batch, CopiedBatch, Places};
use super::changes::Changes;
use super::packed::Packed;
use super::{ALL_IDS, TermId};
use std::convert::Infallible;
use std::ops::RangeInclusive;

/// Fewer unchanged keys between changed ones are not worth a batch of their own.
const SHORTEST_RUN: usize = 16;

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

#[derive(Clone, Copy, Default)]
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

    /// Visits the keys with their values, in batches, until `visit` fails. It is also told where each batch starts among
    /// the keys.
    pub fn batches_of<E>(
        &self,
        keys: &[TermId],
        mut visit: impl FnMut(usize, Batch<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut places = Places::new();
        let mut copied = CopiedBatch::default();
        let mut at = 0;
        while at < keys.len() {
            let next = &keys[at..keys.len().min(at + BATCH)];
            let changed = self.changes.and_then(|changes| next.iter().position(|&key| changes.may_have(key)));
            let unchanged = &next[..changed.unwrap_or(next.len())];
            if changed.is_none() || unchanged.len() >= SHORTEST_RUN {
                self.base.locate(unchanged, &mut places);
                visit(at, self.stored(unchanged, &places))?;
                at += unchanged.len();
                continue;
            }
            let count =
                next.iter().take(SHORTEST_RUN * 4).take_while(|&&key| copied.push(key, self.values(key))).count();
            if count == 0 {
                self.alone(next[0], |batch| visit(at, batch))?;
            }
            copied.flush(|batch| visit(at, batch))?;
            at += count.max(1);
        }
        Ok(())
    }

    /// Visits the keys of a range in order, in batches, until `visit` fails. A key may have no values.
    pub fn batches_within<E>(
        &self,
        range: RangeInclusive<TermId>,
        mut visit: impl FnMut(Batch<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut keys = [0; BATCH];
        let mut places = Places::new();
        let mut copied = CopiedBatch::default();
        let mut from = Some(*range.start());
        // Between two changed keys, the base is as it was.
        for changed in self.changed_within(&range).iter().copied().map(Some).chain([None]) {
            let to = changed.map_or(*range.end(), |key| key - 1);
            while let Some(least) = from.filter(|&least| least <= to)
                && let count @ 1.. = self.base.list(least, to, &mut keys, &mut places)
            {
                copied.flush(&mut visit)?;
                visit(self.stored(&keys[..count], &places))?;
                from = keys[count - 1].checked_add(1);
            }
            if let Some(key) = changed {
                from = key.checked_add(1);
                if !copied.push(key, self.values(key)) {
                    copied.flush(&mut visit)?;
                    self.alone(key, &mut visit)?;
                }
            }
        }
        copied.flush(visit)
    }

    fn changed_within(&self, range: &RangeInclusive<TermId>) -> &[TermId] {
        self.changes.map_or(&[], |changes| changes.keys_within(range))
    }

    pub fn may_have_keys_within(&self, range: &RangeInclusive<TermId>) -> bool {
        self.base.count_within(range).keys > 0 || !self.changed_within(range).is_empty()
    }

    /// How many keys of a range have values, and how many pairs they have, without reading the base's.
    pub fn count_within(&self, range: &RangeInclusive<TermId>) -> PairCount {
        let mut count = self.base.count_within(range);
        for &key in self.changed_within(range) {
            let (start, end) = self.base.bounds(key);
            let now = self.values(key).len();
            count.keys = count.keys + usize::from(now > 0) - usize::from(end > start);
            count.pairs = count.pairs + now - (end - start);
        }
        count
    }

    fn stored<'r>(&'r self, keys: &'r [TermId], places: &'r Places) -> Batch<'r> {
        let values = Values::Packed(&self.base.values, 0, self.base.len);
        Batch { keys, starts: &places.starts[..keys.len()], lens: &places.lens[..keys.len()], values }
    }

    fn alone<T>(&self, key: TermId, visit: impl FnOnce(Batch<'_>) -> T) -> T {
        let values = self.values(key);
        visit(Batch { keys: &[key], starts: &[0], lens: &[values.len() as u32], values })
    }

    /// The first key of a range by which it has had that many of the base's pairs, or else its last.
    pub fn key_after(&self, range: &RangeInclusive<TermId>, pairs: usize) -> TermId {
        let (mut low, mut high) = (*range.start(), *range.end());
        while low < high {
            let middle = low.midpoint(high);
            if self.base.count_within(&(*range.start()..=middle)).pairs < pairs {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// Visits each key that has values, in order.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(TermId, Values<'_>)) {
        let Ok(()) = self.batches_within(ALL_IDS, |batch| {
            for at in (0..batch.keys.len()).filter(|&at| batch.lens[at] > 0) {
                visit(batch.keys[at], batch.values_at(at));
            }
            Ok::<_, Infallible>(())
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
