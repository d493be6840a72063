//! Encoded terms in memory, each with its position among them.

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Default)]
pub struct TermSet {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each position has part of its term's hash beside it, so that growing reads no term again.
    table: HashTable<(u32, u32)>,
}

impl TermSet {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// About the memory that it takes.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.len() * 32
    }

    pub fn get(&self, position: u32) -> &[u8] {
        let position = position as usize;
        let start = if position == 0 { 0 } else { self.ends[position - 1] };
        &self.bytes[start..self.ends[position]]
    }

    /// A new term comes last.
    pub fn position(&mut self, term: &[u8]) -> u32 {
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = xxh3_64(term) as u32;
        let is_same = |&(known, position): &(u32, u32)| known == hash && self.get(position) == term;
        if let Some(&(_, position)) = self.table.find(widen(hash), is_same) {
            return position;
        }
        let position = self.len() as u32;
        self.bytes.extend_from_slice(term);
        self.ends.push(self.bytes.len());
        self.table.insert_unique(widen(hash), (hash, position), |&(hash, _)| widen(hash));
        position
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
        self.table.clear();
    }
}
