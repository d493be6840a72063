//! The changes since the base was built. The file names its generation and its base.

use super::file::checksum;
use super::{Direction, Property, TermId, Values, damaged};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::OnceLock;

/// Subject and object.
pub type Pair = (TermId, TermId);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Contents {
    pub generation: u64,
    pub base: u64,
    /// The encoded terms that the base lacks. Their ids follow the base's.
    pub terms: Vec<Box<[u8]>>,
    /// For each property, the pairs that the base lacks and those that it has but the graph has not.
    pub properties: BTreeMap<Property, (Vec<Pair>, Vec<Pair>)>,
}

impl Contents {
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let bytes = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let mut file = super::builder::temporary_file(path)?;
        file.write_all(&[&bytes[..], &checksum(&bytes).to_le_bytes()].concat())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}

pub struct Patch {
    pub contents: Contents,
    positions: OnceLock<FxHashMap<Box<[u8]>, u32>>,
    changes: FxHashMap<Property, [OnceLock<Changes>; 2]>,
}

impl Patch {
    pub fn open(path: &Path, generation: u64, base: u64) -> io::Result<Self> {
        let bytes = std::fs::read(path)?;
        let (body, _) =
            bytes.split_last_chunk().filter(|(body, sum)| checksum(body).to_le_bytes() == **sum).ok_or_else(damaged)?;
        let contents: Contents = postcard::from_bytes(body).map_err(|_| damaged())?;
        if (contents.generation, contents.base) != (generation, base) {
            return Err(damaged());
        }
        Ok(Self::new(contents))
    }

    pub fn new(contents: Contents) -> Self {
        let changes = contents.properties.keys().map(|&property| (property, Default::default())).collect();
        Self { contents, positions: OnceLock::new(), changes }
    }

    pub fn terms(&self) -> &[Box<[u8]>] {
        &self.contents.terms
    }

    pub fn position(&self, term: &[u8]) -> Option<u32> {
        self.positions.get_or_init(|| self.terms().iter().cloned().zip(0..).collect()).get(term).copied()
    }

    pub fn properties(&self, graph: TermId) -> impl Iterator<Item = Property> {
        let of_graph = Property { graph, predicate: 0 }..=Property { graph, predicate: TermId::MAX };
        self.contents.properties.range(of_graph).map(|(property, _)| *property)
    }

    /// How many triples were added and removed.
    pub fn counts(&self, property: Property) -> (usize, usize) {
        self.contents.properties.get(&property).map_or((0, 0), |(added, removed)| (added.len(), removed.len()))
    }

    pub fn changes(&self, property: Property, direction: Direction) -> Option<&Changes> {
        let slot = &self.changes.get(&property)?[direction as usize];
        Some(slot.get_or_init(|| Changes::new(&self.contents.properties[&property], direction)))
    }
}

const FILTER_WORDS: usize = 1 << 12;

/// The changed keys of one predicate in one direction.
pub struct Changes {
    /// A bit for each key's remainder, which spares most keys the hash table.
    filter: Box<[u64; FILTER_WORDS]>,
    keys: Vec<TermId>,
    by_key: FxHashMap<TermId, KeyChanges>,
    /// The values that are added or removed, each key's side by side and sorted.
    added: Vec<TermId>,
    removed: Vec<TermId>,
    /// For each key: its values now, once they have been merged with stored ones.
    merged: Vec<OnceLock<Box<[TermId]>>>,
}

#[derive(Default)]
struct KeyChanges {
    /// Among the keys.
    position: u32,
    added: Range<u32>,
    removed: Range<u32>,
}

/// The values of some pairs in the order of their keys. `note` is told where each key's are.
fn values_by_key(pairs: &[Pair], direction: Direction, mut note: impl FnMut(TermId, Range<u32>)) -> Vec<TermId> {
    let keyed =
        |&(subject, object): &Pair| if direction == Direction::Forward { (subject, object) } else { (object, subject) };
    let mut pairs: Vec<_> = pairs.iter().map(keyed).collect();
    pairs.sort_unstable();
    let mut start = 0;
    for of_key in pairs.chunk_by(|a, b| a.0 == b.0) {
        note(of_key[0].0, start..start + of_key.len() as u32);
        start += of_key.len() as u32;
    }
    pairs.into_iter().map(|(_, value)| value).collect()
}

impl Changes {
    pub fn new((added, removed): &(Vec<Pair>, Vec<Pair>), direction: Direction) -> Self {
        let mut by_key = FxHashMap::<TermId, KeyChanges>::default();
        let added = values_by_key(added, direction, |key, span| by_key.entry(key).or_default().added = span);
        let removed = values_by_key(removed, direction, |key, span| by_key.entry(key).or_default().removed = span);
        let mut keys: Vec<_> = by_key.keys().copied().collect();
        keys.sort_unstable();
        let mut filter = Box::new([0; FILTER_WORDS]);
        for (position, &key) in (0..).zip(&keys) {
            filter[key as usize / 64 % FILTER_WORDS] |= 1 << (key % 64);
            by_key.entry(key).or_default().position = position;
        }
        Self { filter, merged: vec![OnceLock::new(); keys.len()], keys, by_key, added, removed }
    }

    pub fn keys_within(&self, range: &RangeInclusive<TermId>) -> &[TermId] {
        let start = self.keys.partition_point(|key| key < range.start());
        &self.keys[start..self.keys.partition_point(|key| key <= range.end()).max(start)]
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
        let change = self.by_key.get(&key)?;
        let added = &self.added[change.added.start as usize..change.added.end as usize];
        if stored.is_empty() {
            return Some(added);
        }
        Some(self.merged[change.position as usize].get_or_init(|| {
            let removed = &self.removed[change.removed.start as usize..change.removed.end as usize];
            let kept = stored.iter().filter(|value| removed.binary_search(value).is_err());
            let mut values: Vec<_> = kept.chain(added.iter().copied()).collect();
            values.sort();
            values.into()
        }))
    }
}
