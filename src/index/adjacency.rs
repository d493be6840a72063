//! The pairs of one predicate in one direction: sorted keys, each with its sorted values.

use super::TermId;
use super::file::{Base, Output, Span};
use super::packed::{Packed, PackedEntry, word_at};
use serde::{Deserialize, Serialize};
use std::io;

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
}

impl AdjacencyEntry {
    /// `pairs` are sorted, distinct and not empty, with the key in the upper half.
    pub fn write(pairs: &[u64], out: &mut Output) -> io::Result<Self> {
        let key_at = |at: usize| (pairs[at] >> 32) as TermId;
        let starts: Vec<u32> =
            (0..pairs.len()).filter(|&at| at == 0 || key_at(at - 1) != key_at(at)).map(|at| at as u32).collect();
        let keys = starts.iter().map(|&at| key_at(at as usize));
        let first = key_at(0);
        let extent = (key_at(pairs.len() - 1) - first) as usize;
        let keys = if extent / SPARSEST_BITMAP < starts.len() {
            let mut words = vec![0_u64; extent / 32 + 1];
            for (rank, key) in (0_u64..).zip(keys) {
                let word = &mut words[(key - first) as usize / 32];
                *word |= (1 << ((key - first) % 32)) | if *word == 0 { rank << 32 } else { 0 };
            }
            KeysEntry::Bitmap {
                first,
                span: out.append(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?,
            }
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
        Some(Adjacency { keys, starts, values: self.values.open(base)? })
    }
}

impl Default for Adjacency<'_> {
    fn default() -> Self {
        Self { keys: Keys::List(Packed::default(), 0), starts: None, values: Packed::default() }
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

    /// A key that about this share of the keys come before.
    pub fn key_at(&self, share: f64) -> TermId {
        match self.keys {
            Keys::List(_, 0) => 0,
            Keys::List(list, len) => list.get((share * len as f64) as usize),
            Keys::Bitmap { first, words } => first.saturating_add((share * (words.len() * 4) as f64) as TermId),
        }
    }

    /// Visits each key from `least` to `greatest` with its bounds, while `visit` returns true.
    #[inline(always)]
    pub fn all(&self, least: TermId, greatest: TermId, mut visit: impl FnMut(TermId, (usize, usize)) -> bool) -> bool {
        match self.keys {
            Keys::List(list, len) => (list.first_from(least, len)..len)
                .map(|rank| (list.get(rank), rank))
                .take_while(|&(key, _)| key <= greatest)
                .all(|(key, rank)| visit(key, self.bounds_at(rank))),
            Keys::Bitmap { first, words } => {
                let end = greatest.checked_sub(first).map_or(0, |offset| offset as usize / 32 + 1);
                for at in least.saturating_sub(first) as usize / 32..end.min(words.len() / 8) {
                    let word = word_at(words, at * 8);
                    let (mut bits, mut rank) = (word as u32, (word >> 32) as usize);
                    while bits != 0 {
                        let key = first + at as u32 * 32 + bits.trailing_zeros();
                        if (least..=greatest).contains(&key) && !visit(key, self.bounds_at(rank)) {
                            return false;
                        }
                        (bits, rank) = (bits & (bits - 1), rank + 1);
                    }
                }
                true
            }
        }
    }
}
