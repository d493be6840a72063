//! A checksum for each page of `records.redb`, tested whenever redb reads the page.
//!
//! redb has checksums of its own, but tests them only all at once. A checksum within each entry would not do: a changed
//! key or pointer hides an entry instead of changing it.
//!
//! The sums are a file beside it, and need no commit of their own. redb never writes over a page that a commit can
//! reach, and syncs the pages of a commit, and so their sums, before the header that names them. The header is changed in
//! place, and its commits have their own checksums. Its sum is only of the part that never changes.

use redb::backends::FileBackend;
use redb::{BackendError, StorageBackend};
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::ops::{Bound, Range};
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const PAGE: usize = 4096;
const SUM: usize = 8;
/// The sizes of pages and regions. With others, redb would read sound pages in place of the right ones.
const GEOMETRY: Range<usize> = 12..24;

#[derive(Debug)]
pub struct SummedPages {
    pages: FileBackend,
    sums: File,
    has_unsynced_sums: AtomicBool,
}

impl SummedPages {
    pub fn new(pages: File, sums: File) -> io::Result<Self> {
        let mut header = [0; PAGE];
        pages.read_exact_at(&mut header, 0)?;
        check(&sums, 0, &header)?;
        Ok(Self { pages: FileBackend::new(pages), sums, has_unsynced_sums: false.into() })
    }
}

/// Writes the sums of a file as it is.
pub fn write_sums(mut pages: &File, sums: &File) -> io::Result<()> {
    let mut out = BufWriter::new(sums);
    let mut stretch = Vec::new();
    let mut offset = 0;
    while (&mut pages).take(PAGE as u64 * 256).read_to_end(&mut stretch)? > 0 {
        out.write_all(&sums_of(offset, &stretch))?;
        offset += stretch.len() as u64;
        stretch.clear();
    }
    out.flush()?;
    sums.sync_all()
}

/// Each is seeded with its place, so that a page in another's place fails too.
fn sums_of(offset: u64, pages: &[u8]) -> Vec<u8> {
    let mut sums = Vec::new();
    for (number, page) in (offset / PAGE as u64..).zip(pages.chunks(PAGE)) {
        let summed = if number == 0 { &page[GEOMETRY] } else { page };
        sums.extend(xxh3_64_with_seed(summed, number).to_le_bytes());
    }
    sums
}

fn check(sums: &File, offset: u64, pages: &[u8]) -> io::Result<()> {
    let found = sums_of(offset, pages);
    let mut kept = vec![0; found.len()];
    sums.read_exact_at(&mut kept, place(offset))?;
    if kept != found {
        let fault = format!("the page at byte {offset} does not match its checksum");
        return Err(io::Error::new(ErrorKind::InvalidData, fault));
    }
    Ok(())
}

/// Where the sums of the pages from this offset on lie.
fn place(offset: u64) -> u64 {
    offset / PAGE as u64 * SUM as u64
}

/// Otherwise they are of the header.
fn are_pages(offset: u64, length: usize) -> io::Result<bool> {
    if offset + length as u64 <= PAGE as u64 {
        return Ok(false);
    }
    if !offset.is_multiple_of(PAGE as u64) || !length.is_multiple_of(PAGE) {
        return Err(io::Error::new(ErrorKind::InvalidData, "its header names pages of another size"));
    }
    Ok(true)
}

type Outcome<T> = Result<T, BackendError>;

impl StorageBackend for SummedPages {
    fn read(&self, offset: u64, out: &mut [u8]) -> Outcome<()> {
        self.pages.read(offset, out)?;
        if are_pages(offset, out.len())? {
            check(&self.sums, offset, out)?;
        }
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Outcome<()> {
        if are_pages(offset, data.len())? {
            self.sums.write_all_at(&sums_of(offset, data), place(offset))?;
            self.has_unsynced_sums.store(true, Relaxed);
        }
        self.pages.write(offset, data)
    }

    fn sync_data(&self) -> Outcome<()> {
        if self.has_unsynced_sums.swap(false, Relaxed) {
            self.sums.sync_data()?;
        }
        self.pages.sync_data()
    }

    fn len(&self) -> Outcome<u64> {
        self.pages.len()
    }

    fn set_len(&self, len: u64) -> Outcome<()> {
        self.pages.set_len(len)
    }

    fn close(&self) -> Outcome<()> {
        self.pages.close()
    }

    fn try_lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Outcome<bool> {
        self.pages.try_lock_range(start, end)
    }

    fn try_lock_shared_range(&self, start: Bound<u64>, end: Bound<u64>) -> Outcome<bool> {
        self.pages.try_lock_shared_range(start, end)
    }

    fn lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Outcome<()> {
        self.pages.lock_range(start, end)
    }

    fn lock_shared_range(&self, start: Bound<u64>, end: Bound<u64>) -> Outcome<()> {
        self.pages.lock_shared_range(start, end)
    }

    fn unlock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Outcome<()> {
        self.pages.unlock_range(start, end)
    }

    fn query_lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Outcome<bool> {
        self.pages.query_lock_range(start, end)
    }
}
