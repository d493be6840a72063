//! The pairs of one predicate in one direction: sorted keys, each with its sorted values.

use super::base::Base;
use super::batch::{BATCH, Places};
use super::file::{IndexFileWriter, Span};
use super::packed::{Packed, PackedEntry, word_at};
use super::{TermId, UNBOUND};
use serde::{Deserialize, Serialize};
use std::io;
use std::ops::RangeInclusive;

/// Keys get a bitmap, which finds one in a single read, while that costs at most 16 bytes a key.
const SPARSEST_BITMAP: usize = 64;

#[derive(Debug, Serialize, Deserialize)]
pub struct AdjacencyEntry {
    keys: KeysEntry,
    pub key_count: usize,
    /// Absent when each key has one value.
    starts: Option<PackedEntry>,
    pub values: PackedEntry,
}

#[derive(Debug, Serialize, Deserialize)]
enum KeysEntry {
    /// A word for every 32 ids from `first`: which are keys, and above that how many came before.
    Bitmap {
        first: TermId,
        span: Span,
    },
    List(PackedEntry),
}

#[derive(Clone, Copy)]
enum Keys<'a> {
    Bitmap { first: TermId, words: &'a [u8] },
    List(Packed<'a>, usize),
}

#[derive(Clone, Copy)]
pub struct Adjacency<'a> {
    keys: Keys<'a>,
    starts: Option<Packed<'a>>,
    pub values: Packed<'a>,
    pub len: usize,
    key_count: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PairCount {
    pub keys: usize,
    pub pairs: usize,
}

/// The bytes of [`KeysEntry::Bitmap`].
fn bitmap(offsets: impl Iterator<Item = usize>, greatest: usize) -> Vec<u8> {
    let mut words = vec![0_u32; greatest / 32 + 1];
    for offset in offsets {
        words[offset / 32] |= 1 << (offset % 32);
    }
    let mut bytes = Vec::with_capacity(words.len() * 8);
    let mut keys_before = 0_u32;
    for word in words {
        bytes.extend(word.to_le_bytes());
        bytes.extend(keys_before.to_le_bytes());
        keys_before += word.count_ones();
    }
    bytes
}

impl AdjacencyEntry {
    /// `pairs` are sorted, distinct and not empty, with the key in the upper half.
    pub fn write(pairs: &[u64], out: &mut IndexFileWriter) -> io::Result<Self> {
        let key_at = |at: usize| (pairs[at] >> 32) as TermId;
        let starts: Vec<u32> =
            (0..pairs.len()).filter(|&at| at == 0 || key_at(at - 1) != key_at(at)).map(|at| at as u32).collect();
        let keys = starts.iter().map(|&at| key_at(at as usize));
        let first = key_at(0);
        let extent = (key_at(pairs.len() - 1) - first) as usize;
        let keys = if extent / SPARSEST_BITMAP < starts.len() {
            KeysEntry::Bitmap { first, span: out.append(&bitmap(keys.map(|key| (key - first) as usize), extent))? }
        } else {
            KeysEntry::List(PackedEntry::write(keys, out)?)
        };
        let bounds = starts.iter().copied().chain([pairs.len() as u32]);
        Ok(Self {
            keys,
            key_count: starts.len(),
            starts: (starts.len() < pairs.len()).then(|| PackedEntry::write(bounds, out)).transpose()?,
            values: PackedEntry::write(pairs.iter().map(|&pair| pair as TermId), out)?,
        })
    }

    pub fn open<'a>(&self, base: &'a Base) -> Option<Adjacency<'a>> {
        let keys = match &self.keys {
            KeysEntry::Bitmap { first, span } => Keys::Bitmap { first: *first, words: base.read(span.clone())? },
            KeysEntry::List(list) => Keys::List(list.open(base)?, list.len),
        };
        let starts = match &self.starts {
            Some(starts) => Some(starts.open(base)?),
            None => None,
        };
        Some(Adjacency {
            keys,
            starts,
            values: self.values.open(base)?,
            len: self.values.len,
            key_count: self.key_count,
        })
    }
}

impl Default for Adjacency<'_> {
    fn default() -> Self {
        Self { keys: Keys::List(Packed::default(), 0), starts: None, values: Packed::default(), len: 0, key_count: 0 }
    }
}

impl Adjacency<'_> {
    /// Where a key's values start and end.
    #[inline(always)]
    pub fn bounds(&self, key: TermId) -> (usize, usize) {
        self.rank(key).map_or((0, 0), |rank| self.bounds_at(rank))
    }

    #[inline(always)]
    fn rank(&self, key: TermId) -> Option<usize> {
        match self.keys {
            Keys::Bitmap { first, words } => {
                let offset = key.checked_sub(first)? as usize;
                let word = (offset / 32 * 8 < words.len()).then(|| word_at(words, offset / 32 * 8))?;
                let bit = 1 << (offset % 32);
                (word & bit != 0).then(|| (word >> 32) as usize + (word & (bit - 1)).count_ones() as usize)
            }
            Keys::List(list, len) => list.find(key, 0, len),
        }
    }

    #[inline(always)]
    fn bounds_at(&self, rank: usize) -> (usize, usize) {
        self.starts.map_or((rank, rank + 1), |starts| (starts.get(rank) as usize, starts.get(rank + 1) as usize))
    }

    /// How many keys are less.
    fn keys_before(&self, key: TermId) -> usize {
        match self.keys {
            Keys::Bitmap { first, words } => {
                let offset = key.saturating_sub(first) as usize;
                if offset / 32 * 8 >= words.len() {
                    return self.key_count;
                }
                let word = word_at(words, offset / 32 * 8);
                (word >> 32) as usize + (word & ((1 << (offset % 32)) - 1)).count_ones() as usize
            }
            Keys::List(list, len) => list.first_from(key, len),
        }
    }

    pub fn count_within(&self, range: &RangeInclusive<TermId>) -> PairCount {
        let first = self.keys_before(*range.start());
        let end = range.end().checked_add(1).map_or(self.key_count, |after| self.keys_before(after)).max(first);
        let pairs_before = |rank| self.starts.map_or(rank, |starts| starts.get(rank) as usize);
        PairCount { keys: end - first, pairs: pairs_before(end) - pairs_before(first) }
    }

    /// Finds the values of at most a batch of keys.
    pub fn locate(&self, keys: &[TermId], places: &mut Places) {
        let found = keys.iter().zip(&mut places.starts).zip(&mut places.lens);
        match self.keys {
            Keys::Bitmap { first, words } => found.for_each(|((key, rank), count)| {
                let offset = key.wrapping_sub(first);
                let word = words.as_chunks().0.get(offset as usize / 32).map_or(0, |word| u64::from_le_bytes(*word));
                // The key's bit becomes the highest, above those of the keys before it.
                let bits = (word as u32) << (31 - offset % 32);
                *count = bits >> 31;
                *rank = ((word >> 32) as u32 + bits.count_ones() - *count) * *count;
            }),
            Keys::List(list, len) => {
                // Few keys are asked for again and again, as classes are.
                let mut recent = [(UNBOUND, None); 32];
                for ((&key, rank), count) in found {
                    let (known, place) = &mut recent[key as usize % 32];
                    if *known != key {
                        (*known, *place) = (key, list.find(key, 0, len).map(|rank| rank as u32));
                    }
                    (*rank, *count) = (place.unwrap_or(0), place.is_some().into());
                }
            }
        }
        let Some(starts) = self.starts else { return };
        for (place, count) in places.starts.iter_mut().zip(&mut places.lens).take(keys.len()) {
            let (start, end) = (starts.get(*place as usize), starts.get(*place as usize + 1));
            (*place, *count) = (start, (end - start) * *count);
        }
    }

    /// Lists the first keys from `least` to `greatest`, finds their values, and returns how many they are.
    pub fn list(&self, least: TermId, greatest: TermId, keys: &mut [TermId; BATCH], places: &mut Places) -> usize {
        let mut count = 0;
        match self.keys {
            Keys::List(list, len) => {
                let ranks = list.first_from(least, len)..len;
                count = ranks.len().min(BATCH);
                keys.iter_mut().zip(ranks).for_each(|(key, rank)| *key = list.get(rank));
            }
            Keys::Bitmap { first, words } => {
                let offset = least.saturating_sub(first) as usize;
                let mut wanted = u32::MAX << (offset % 32);
                for at in offset / 32..words.len() / 8 {
                    let (lowest, mut bits) = (first + at as u32 * 32, word_at(words, at * 8) as u32 & wanted);
                    if lowest > greatest || count + 32 > BATCH {
                        break;
                    }
                    while bits != 0 {
                        keys[count] = lowest + bits.trailing_zeros();
                        count += 1;
                        bits &= bits - 1;
                    }
                    wanted = u32::MAX;
                }
            }
        }
        count = keys[..count].partition_point(|&key| key <= greatest);
        let Some(first_rank) = keys[..count].first().and_then(|&key| self.rank(key)) else { return 0 };
        let found = places.starts.iter_mut().zip(&mut places.lens).zip(first_rank..first_rank + count);
        match self.starts {
            None => found.for_each(|((start, len), rank)| (*start, *len) = (rank as u32, 1)),
            Some(starts) => {
                let mut next = starts.get(first_rank);
                for ((start, len), rank) in found {
                    *start = next;
                    next = starts.get(rank + 1);
                    *len = next - *start;
                }
            }
        }
        count
    }
}
