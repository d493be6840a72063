//! The keys of many terms, and each one's rank among them. No key starts with another, so quads of ranks sort as
//! oxigraph's keys of quads do.

use super::encoding::{KeyEncoder, Texts};
use crate::index::{Cursor, DEFAULT_GRAPH, Index, TermId};
use crate::store::locked;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::io;
use std::sync::Mutex;

/// The length of an IRI's key and of a string's.
const SHORT: usize = 17;
const LONG: u8 = u8::MAX;
/// How many terms one core encodes at a time.
const STRETCH: usize = 1 << 16;

#[derive(Clone, Copy)]
struct KeyEntry {
    /// For a long key only its type, and then its position among the long ones. A type's keys are all long or all short.
    bytes: [u8; SHORT],
    length: u8,
    id: TermId,
}

impl KeyEntry {
    fn order(&self) -> (u8, u128) {
        let [kind, rest @ ..] = self.bytes;
        (kind, u128::from_be_bytes(rest))
    }

    fn position(&self) -> usize {
        self.order().1 as usize
    }

    fn set_position(&mut self, position: usize) {
        self.bytes[1..].copy_from_slice(&(position as u128).to_be_bytes());
    }
}

pub struct KeyList {
    entries: Mutex<Vec<KeyEntry>>,
    long: Mutex<Vec<Box<[u8]>>>,
}

impl KeyList {
    pub fn with_capacity(terms: usize) -> Self {
        let mut entries = Vec::with_capacity(terms + 1);
        entries.push(KeyEntry { bytes: [0; SHORT], length: 0, id: DEFAULT_GRAPH });
        Self { entries: entries.into(), long: Mutex::default() }
    }

    pub fn add_terms(&self, index: &Index, ids: &[TermId], texts: &Texts<'_>) -> io::Result<()> {
        ids.par_chunks(STRETCH).try_for_each(|stretch| {
            let mut cursor = Cursor::default();
            let mut encoder = KeyEncoder::default();
            let mut entries = Vec::with_capacity(stretch.len());
            for &id in stretch {
                let term = index.encoded(id, &mut cursor);
                index.check()?;
                entries.push(self.entry(id, encoder.encode(&term, texts)?));
            }
            locked(&self.entries).extend(entries);
            index.release_pages();
            Ok(())
        })
    }

    fn entry(&self, id: TermId, key: &[u8]) -> KeyEntry {
        let mut entry = KeyEntry { bytes: [0; SHORT], length: LONG, id };
        if key.len() <= SHORT {
            entry.bytes[..key.len()].copy_from_slice(key);
            entry.length = key.len() as u8;
        } else {
            let mut long = locked(&self.long);
            entry.bytes[0] = key[0];
            entry.set_position(long.len());
            long.push(key.into());
        }
        entry
    }

    /// All ids below `dense` have a key.
    pub fn ranked(self, dense: TermId) -> RankedKeys {
        let mut entries = std::mem::take(&mut *locked(&self.entries));
        let long = std::mem::take(&mut *locked(&self.long));
        entries.par_sort_unstable_by(|a, b| match (a.length, b.length) {
            (LONG, LONG) => long[a.position()].cmp(&long[b.position()]),
            _ => a.order().cmp(&b.order()),
        });
        let mut keys = RankedKeys { entries, long, listed: vec![0; dense as usize], others: FxHashMap::default() };
        let mut rank = 0;
        for position in 0..keys.entries.len() as u32 {
            // Two spellings of one value have one key.
            if keys.key(position) != keys.key(rank) {
                rank = position;
            }
            let id = keys.entries[position as usize].id;
            match keys.listed.get_mut(id as usize) {
                Some(listed) => *listed = rank,
                None => {
                    keys.others.insert(id, rank);
                }
            }
        }
        keys
    }
}

pub struct RankedKeys {
    entries: Vec<KeyEntry>,
    long: Vec<Box<[u8]>>,
    /// The ranks, by id.
    listed: Vec<u32>,
    others: FxHashMap<TermId, u32>,
}

impl RankedKeys {
    #[inline]
    pub fn rank(&self, id: TermId) -> u32 {
        self.listed.get(id as usize).copied().unwrap_or_else(|| self.others[&id])
    }

    /// A copy of fixed length needs no call, and does not wait for the entry to arrive from memory.
    #[inline]
    pub fn append_key(&self, rank: u32, bytes: &mut Vec<u8>) {
        let entry = &self.entries[rank as usize];
        if entry.length == LONG {
            return bytes.extend_from_slice(&self.long[entry.position()]);
        }
        let end = bytes.len() + usize::from(entry.length);
        bytes.extend_from_slice(&entry.bytes);
        bytes.truncate(end);
    }

    #[inline]
    fn key(&self, rank: u32) -> &[u8] {
        let entry = &self.entries[rank as usize];
        if entry.length == LONG { &self.long[entry.position()] } else { &entry.bytes[..entry.length.into()] }
    }
}
