//! A patch's pairs of one predicate in one direction, arranged for probing.

use super::layer::{ChangedPairs, Pair};
use super::{Direction, TermId, Values};
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

const FILTER_WORDS: usize = 1 << 12;

pub struct Changes {
    /// A bit for each key's remainder, which spares most keys the search.
    filter: Box<[u64; FILTER_WORDS]>,
    keys: SortedKeys,
    added: ValuesByKey,
    removed: ValuesByKey,
    /// For each key: its values now, once they have been merged with stored ones.
    merged: Vec<OnceLock<Box<[TermId]>>>,
}

impl Changes {
    pub fn new(pairs: &ChangedPairs, direction: Direction) -> Self {
        let (added, removed) = (by_key(&pairs.added, direction), by_key(&pairs.removed, direction));
        let keys = SortedKeys::new(added.iter().chain(&removed).map(|(key, _)| *key).collect());
        let mut filter = Box::new([0; FILTER_WORDS]);
        for &key in &keys.ids {
            filter[key as usize / 64 % FILTER_WORDS] |= 1 << (key % 64);
        }
        Self {
            filter,
            added: ValuesByKey::new(&added, &keys.ids),
            removed: ValuesByKey::new(&removed, &keys.ids),
            merged: vec![OnceLock::new(); keys.ids.len()],
            keys,
        }
    }

    pub fn keys_within(&self, range: &RangeInclusive<TermId>) -> &[TermId] {
        let ids = &self.keys.ids;
        let start = ids.partition_point(|key| key < range.start());
        &ids[start..ids.partition_point(|key| key <= range.end()).max(start)]
    }

    /// A key's values, if they are no longer the `stored` ones.
    #[inline]
    pub fn apply(&self, key: TermId, stored: Values<'_>) -> Option<&[TermId]> {
        if self.may_have(key) { self.merged(key, stored) } else { None }
    }

    #[inline]
    pub fn may_have(&self, key: TermId) -> bool {
        self.filter[key as usize / 64 % FILTER_WORDS] & (1 << (key % 64)) != 0
    }

    #[inline(never)]
    fn merged(&self, key: TermId, stored: Values<'_>) -> Option<&[TermId]> {
        let position = self.keys.position(key)?;
        let added = self.added.of(position);
        if stored.is_empty() {
            return Some(added);
        }
        Some(self.merged[position].get_or_init(|| {
            let removed = self.removed.of(position);
            let kept = stored.iter().filter(|value| removed.binary_search(value).is_err());
            let mut values: Vec<_> = kept.chain(added.iter().copied()).collect();
            values.sort();
            values.into()
        }))
    }
}

/// Key and value, sorted.
fn by_key(pairs: &[Pair], direction: Direction) -> Vec<Pair> {
    let turned =
        |&(subject, object): &Pair| if direction == Direction::Forward { (subject, object) } else { (object, subject) };
    let mut pairs: Vec<_> = pairs.iter().map(turned).collect();
    pairs.sort_unstable();
    pairs
}

/// Keys that are close are found close by in memory, as they would not be in a hash table.
struct SortedKeys {
    ids: Vec<TermId>,
    /// How many low bits the keys of one bucket may differ in, so that there are about as many buckets as keys.
    bucket_bits: u32,
    /// Where each bucket starts among the keys, and where the last one ends.
    bucket_starts: Vec<u32>,
}

impl SortedKeys {
    fn new(mut ids: Vec<TermId>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        let greatest = ids.last().map_or(0, |&id| id as usize);
        let bucket_bits = (greatest / ids.len().max(1)).max(1).ilog2();
        let mut bucket_starts = Vec::new();
        for (position, &id) in (0..).zip(&ids) {
            bucket_starts.resize((id >> bucket_bits) as usize + 1, position);
        }
        bucket_starts.push(ids.len() as u32);
        Self { ids, bucket_bits, bucket_starts }
    }

    fn position(&self, key: TermId) -> Option<usize> {
        let bucket = (key >> self.bucket_bits) as usize;
        let within = span(self.bucket_starts.get(bucket..bucket + 2)?);
        Some(within.start + self.ids[within].binary_search(&key).ok()?)
    }
}

/// Each key's values side by side, and sorted.
struct ValuesByKey {
    values: Vec<TermId>,
    /// For each key, and for the end.
    starts: Vec<u32>,
}

impl ValuesByKey {
    /// Both are sorted, and each pair has one of the keys.
    fn new(pairs: &[Pair], keys: &[TermId]) -> Self {
        let mut starts = vec![0];
        let mut end = 0;
        for &key in keys {
            end += pairs[end..].iter().take_while(|(own, _)| *own == key).count();
            starts.push(end as u32);
        }
        Self { values: pairs.iter().map(|(_, value)| *value).collect(), starts }
    }

    fn of(&self, position: usize) -> &[TermId] {
        &self.values[span(&self.starts[position..])]
    }
}

/// From the first of these starts to the second.
fn span(starts: &[u32]) -> Range<usize> {
    starts[0] as usize..starts[1] as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_found_and_no_other() {
        for ids in [vec![], vec![7], vec![1, 2, 3, 900, 901], vec![5, 6, 1 << 31, TermId::MAX]] {
            let keys = SortedKeys::new(ids.clone());
            for key in (0..1000).chain([1 << 31, TermId::MAX - 1, TermId::MAX]) {
                assert_eq!(keys.position(key), ids.iter().position(|&id| id == key), "{key} in {ids:?}");
            }
        }
    }

    #[test]
    fn a_changed_key_has_its_stored_values_with_the_added_and_without_the_removed() {
        let pairs = ChangedPairs { added: vec![(1, 10), (1, 30), (2, 10)], removed: vec![(1, 20), (3, 40)] };
        let forward = Changes::new(&pairs, Direction::Forward);
        assert_eq!(forward.apply(1, Values::Listed(&[20, 25])), Some(&[10, 25, 30][..]));
        assert_eq!(forward.apply(3, Values::Listed(&[40])), Some(&[][..]));
        assert_eq!(forward.apply(4, Values::Listed(&[40])), None);
        assert_eq!(Changes::new(&pairs, Direction::Backward).apply(10, Values::Listed(&[])), Some(&[1, 2][..]));
    }
}
