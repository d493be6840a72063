//! An external sort: each thread writes what it has as a sorted run, and the runs are merged.

use super::{Bin, Spill, length_prefix};
use std::cmp::Ordering;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

pub struct Runs {
    spill: Spill,
    finished: Mutex<Vec<Bin>>,
}

pub struct SortedRun<'a> {
    spill: &'a Spill,
    bin: Bin,
}

impl SortedRun<'_> {
    /// Keys come in order.
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> io::Result<()> {
        self.spill.push(&mut self.bin, &[&length_prefix(key)?, &length_prefix(value)?, key, value])
    }
}

impl Runs {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { spill: Spill::new(folder)?, finished: Mutex::default() })
    }

    pub fn add(&self, write: impl FnOnce(&mut SortedRun<'_>) -> io::Result<()>) -> io::Result<()> {
        let mut run = SortedRun { spill: &self.spill, bin: Bin::default() };
        write(&mut run)?;
        self.finished.lock().unwrap_or_else(PoisonError::into_inner).push(run.bin);
        Ok(())
    }

    /// Visits every key with its value, in the order of the keys.
    pub fn merge<E: From<io::Error>>(self, mut visit: impl FnMut(&[u8], &[u8]) -> Result<(), E>) -> Result<(), E> {
        let mut readers = BinaryHeap::new();
        for bin in self.finished.into_inner().unwrap_or_else(PoisonError::into_inner) {
            let mut reader = Box::new(RunReader { bin, ..RunReader::default() });
            if reader.advance(&self.spill)? {
                readers.push(reader);
            }
        }
        while let Some(mut least) = readers.peek_mut() {
            visit(least.key(), &least.chunk[least.value.clone()])?;
            if !least.advance(&self.spill)? {
                PeekMut::pop(least);
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct RunReader {
    bin: Bin,
    chunks_read: usize,
    chunk: Vec<u8>,
    key: Range<usize>,
    value: Range<usize>,
}

impl RunReader {
    fn key(&self) -> &[u8] {
        &self.chunk[self.key.clone()]
    }

    /// Returns whether there is another entry.
    fn advance(&mut self, spill: &Spill) -> io::Result<bool> {
        let mut start = self.value.end;
        if start == self.chunk.len() {
            self.chunk.clear();
            if !spill.read_chunk(&self.bin, self.chunks_read, &mut self.chunk)? {
                return Ok(false);
            }
            self.chunks_read += 1;
            start = 0;
        }
        let lengths = self.chunk[start..].as_chunks().0;
        self.key = start + 8..start + 8 + u32::from_le_bytes(lengths[0]) as usize;
        self.value = self.key.end..self.key.end + u32::from_le_bytes(lengths[1]) as usize;
        Ok(true)
    }
}

/// Reversed, since a heap gives its greatest.
impl Ord for RunReader {
    fn cmp(&self, other: &Self) -> Ordering {
        other.key().cmp(self.key())
    }
}

impl PartialOrd for RunReader {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for RunReader {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for RunReader {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_has_every_entry_of_every_run_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let runs = Runs::new(&std::env::temp_dir()).unwrap();
        let mut expected = Vec::new();
        for count in [0, 1, 300, 40] {
            let mut entries: Vec<_> =
                (0..count).map(|_| (vec![random.u8(..9); random.usize(..3)], vec![1; random.usize(..400)])).collect();
            entries.sort();
            runs.add(|run| entries.iter().try_for_each(|(key, value)| run.push(key, value))).unwrap();
            expected.extend(entries);
        }
        let mut merged = Vec::new();
        runs.merge(|key, value| {
            merged.push((key.to_vec(), value.to_vec()));
            io::Result::Ok(())
        })
        .unwrap();
        assert!(merged.is_sorted_by_key(|(key, _)| key));
        merged.sort();
        expected.sort();
        assert_eq!(merged, expected);
    }
}
