//! A file of the index: sections, then a directory of them with a checksum for each chunk of the file.

use super::damaged;
use super::packed::word_at;
use memmap2::{Mmap, UncheckedAdvice};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Seeds every checksum, so that an index of another layout counts as damaged and is rebuilt.
const LAYOUT: u64 = 3;
const CHUNK: usize = 1 << 16;
/// How much of a large file stays in memory while all of it is checked.
const RELEASED_AFTER: usize = 1 << 27;

pub type Span = Range<usize>;

pub fn checksum(bytes: &[u8]) -> u64 {
    xxh3_64_with_seed(bytes, LAYOUT)
}

/// A file that takes its name once it is whole.
pub fn temporary_file(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

/// Shares a file with another generation, or copies it where there are no hard links.
pub fn link_or_copy(source: &Path, link: &Path) -> io::Result<()> {
    fs::hard_link(source, link).or_else(|_| fs::copy(source, link).map(drop))
}

pub struct IndexFileWriter {
    file: File,
    pending: Vec<u8>,
    checksums: Vec<u64>,
}

impl IndexFileWriter {
    pub fn new(file: File) -> Self {
        Self { file, pending: Vec::with_capacity(CHUNK), checksums: Vec::new() }
    }

    pub fn position(&self) -> usize {
        self.checksums.len() * CHUNK + self.pending.len()
    }

    pub fn append(&mut self, mut bytes: &[u8]) -> io::Result<Span> {
        let start = self.position();
        while !bytes.is_empty() {
            let (fitting, rest) = bytes.split_at(bytes.len().min(CHUNK - self.pending.len()));
            self.pending.extend_from_slice(fitting);
            if self.pending.len() == CHUNK {
                self.write_chunk()?;
            }
            bytes = rest;
        }
        Ok(start..self.position())
    }

    fn write_chunk(&mut self) -> io::Result<()> {
        self.checksums.push(checksum(&self.pending));
        self.file.write_all(&self.pending)?;
        self.pending.clear();
        Ok(())
    }

    /// Returns the checksum that names this file.
    pub fn finish(mut self, directory: &impl Serialize) -> io::Result<u64> {
        self.write_chunk()?;
        let footer = postcard::to_stdvec(&(directory, &self.checksums)).map_err(io::Error::other)?;
        let name = checksum(&footer);
        self.file.write_all(&[&footer[..], &(footer.len() as u64).to_le_bytes(), &name.to_le_bytes()].concat())?;
        Ok(name)
    }
}

pub struct IndexFile<D> {
    map: Mmap,
    sections_end: usize,
    pub directory: D,
    pub checksum: u64,
    chunks: Vec<CheckedChunk>,
    damaged: AtomicBool,
}

struct CheckedChunk {
    checksum: u64,
    is_verified: AtomicBool,
}

impl<D: DeserializeOwned> IndexFile<D> {
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::map(&File::open(path)?)
    }

    pub fn map(file: &File) -> io::Result<Self> {
        // SAFETY: the file is written under another name and never changed once it has this one.
        #[allow(unsafe_code)]
        let map = unsafe { Mmap::map(file)? };
        let tail = map.len().checked_sub(16).ok_or_else(damaged)?;
        let name = word_at(&map, tail + 8);
        let sections_end = tail.checked_sub(word_at(&map, tail) as usize).ok_or_else(damaged)?;
        let footer = &map[sections_end..tail];
        if checksum(footer) != name {
            return Err(damaged());
        }
        let (directory, checksums): (D, Vec<u64>) = postcard::from_bytes(footer).map_err(|_| damaged())?;
        let chunks = checksums
            .into_iter()
            .map(|sum| CheckedChunk { checksum: sum, is_verified: AtomicBool::new(false) })
            .collect();
        Ok(Self { map, sections_end, directory, checksum: name, chunks, damaged: AtomicBool::new(false) })
    }

    /// `None`, and damaged from then on, if a checksum fails.
    #[inline(always)]
    pub fn read(&self, span: Span) -> Option<&[u8]> {
        if span.start / CHUNK == span.end / CHUNK && self.chunks[span.start / CHUNK].is_verified.load(Relaxed) {
            return Some(&self.map[span]);
        }
        let is_sound = |chunk: usize| self.chunks[chunk].is_verified.load(Relaxed) || self.verify(chunk);
        (span.start / CHUNK..span.end.div_ceil(CHUNK)).all(is_sound).then(|| &self.map[span])
    }

    /// One of several items, given the section that says where each starts and the last one ends. Empty if damaged.
    #[inline(always)]
    pub(super) fn item(&self, bounds: &Span, number: usize) -> &[u8] {
        let at = bounds.start + number * 8;
        let Some(ends) = self.read(at..at + 16) else { return &[] };
        self.read(word_at(ends, 0) as usize..word_at(ends, 8) as usize).unwrap_or_default()
    }

    /// For a reader that has [`IndexFile::read`] check each span first.
    pub fn unchecked_sections(&self) -> &[u8] {
        &self.map[..self.sections_end]
    }

    #[cold]
    fn verify(&self, chunk: usize) -> bool {
        let bytes = self.map.get(chunk * CHUNK..self.sections_end.min((chunk + 1) * CHUNK));
        let is_sound = !self.is_damaged() && bytes.is_some_and(|bytes| checksum(bytes) == self.chunks[chunk].checksum);
        if is_sound {
            self.chunks[chunk].is_verified.store(true, Relaxed);
        } else {
            self.damaged.store(true, Relaxed);
        }
        is_sound
    }

    pub fn touch_all(&self) {
        for start in (0..self.sections_end).step_by(RELEASED_AFTER) {
            self.read(start..self.sections_end.min(start + RELEASED_AFTER));
            self.release_pages();
        }
    }

    pub fn is_damaged(&self) -> bool {
        self.damaged.load(Relaxed)
    }

    /// Stops what has been read of a large file from counting as this process's memory.
    pub fn release_pages(&self) {
        if self.map.len() <= RELEASED_AFTER {
            return;
        }
        // SAFETY: the pages of a file that never changes come back as they were.
        #[allow(unsafe_code)]
        let _ = unsafe { self.map.unchecked_advise(UncheckedAdvice::DontNeed) };
    }
}
