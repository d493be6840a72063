//! Many lists of entries in one file.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const CHUNK_BYTES: usize = if cfg!(test) { 1 << 8 } else { 1 << 15 };

pub struct Spill {
    file: File,
    end: AtomicU64,
}

/// A list of entries. They are read back in chunks, and no entry lies across two.
#[derive(Default)]
pub struct Bin {
    spilled: Vec<Range<u64>>,
    recent: Vec<u8>,
}

impl Spill {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile_in(folder)?, end: AtomicU64::new(0) })
    }

    /// Appends one entry, given in parts.
    #[inline]
    pub fn push(&self, bin: &mut Bin, entry: &[&[u8]]) -> io::Result<()> {
        for part in entry {
            bin.recent.extend_from_slice(part);
        }
        if bin.recent.len() >= CHUNK_BYTES { self.write_chunk(bin) } else { Ok(()) }
    }

    fn write_chunk(&self, bin: &mut Bin) -> io::Result<()> {
        let length = bin.recent.len() as u64;
        let start = self.end.fetch_add(length, Relaxed);
        self.file.write_all_at(&bin.recent, start)?;
        bin.spilled.push(start..start + length);
        bin.recent.clear();
        Ok(())
    }

    /// Appends the bin's chunk of this number to `bytes`, and returns whether it has one.
    pub fn read_chunk(&self, bin: &Bin, number: usize, bytes: &mut Vec<u8>) -> io::Result<bool> {
        if let Some(span) = bin.spilled.get(number) {
            let start = bytes.len();
            bytes.resize(start + (span.end - span.start) as usize, 0);
            self.file.read_exact_at(&mut bytes[start..], span.start)?;
            return Ok(true);
        }
        let is_recent = number == bin.spilled.len() && !bin.recent.is_empty();
        if is_recent {
            bytes.extend_from_slice(&bin.recent);
        }
        Ok(is_recent)
    }

    /// Visits the entries of a bin in which each has `N` bytes.
    pub fn for_each<const N: usize>(&self, bin: &Bin, mut visit: impl FnMut([u8; N])) -> io::Result<()> {
        let mut chunk = Vec::new();
        let mut number = 0;
        while self.read_chunk(bin, number, &mut chunk)? {
            for &entry in chunk.as_chunks().0 {
                visit(entry);
            }
            chunk.clear();
            number += 1;
        }
        Ok(())
    }

    pub fn append_whole(&self, bin: &Bin, bytes: &mut Vec<u8>) -> io::Result<()> {
        let mut number = 0;
        while self.read_chunk(bin, number, bytes)? {
            number += 1;
        }
        Ok(())
    }
}

impl Bin {
    pub fn size(&self) -> usize {
        self.recent.len() + self.spilled.iter().map(|span| (span.end - span.start) as usize).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bins_that_are_filled_in_turns_each_give_back_their_own_entries() {
        let spill = Spill::new(&std::env::temp_dir()).unwrap();
        let mut bins: [Bin; 3] = Default::default();
        for number in 0..1000_u32 {
            spill.push(&mut bins[number as usize % 2], &[&number.to_le_bytes(), &[7]]).unwrap();
        }
        let read = |bin| {
            let mut numbers = Vec::new();
            spill.for_each(bin, |[number @ .., _]: [u8; 5]| numbers.push(u32::from_le_bytes(number))).unwrap();
            numbers
        };
        assert!(read(&bins[1]).into_iter().eq((1..1000).step_by(2)));
        assert_eq!((bins[0].size(), read(&bins[2]).len()), (2500, 0));
    }
}
