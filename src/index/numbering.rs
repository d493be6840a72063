//! Numbers for encoded terms as they come, and at the end their ids. To bound memory, terms go to
//! disk in sorted runs, so one term may get a number in each run.

use super::TermId;
use hashbrown::HashTable;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

/// Small in tests, so that they merge several runs.
const RUN_BYTES: usize = if cfg!(test) { 1 << 16 } else { 1 << 27 };

pub struct Numbering {
    folder: PathBuf,
    recent: Recent,
    runs: Vec<File>,
}

#[derive(Default)]
struct Recent {
    first: TermId,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each number has part of its term's hash beside it, so that growing reads no term again.
    table: HashTable<(u32, TermId)>,
}

impl Recent {
    fn get(&self, number: TermId) -> &[u8] {
        let at = (number - self.first) as usize;
        &self.bytes[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]]
    }

    fn end(&self) -> TermId {
        self.first + self.ends.len() as TermId
    }
}

impl Numbering {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), recent: Recent::default(), runs: Vec::new() }
    }

    pub fn number(&mut self, term: &[u8]) -> io::Result<TermId> {
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let (recent, hash) = (&mut self.recent, xxh3_64(term) as u32);
        let is_same = |&(known, number): &(u32, TermId)| known == hash && recent.get(number) == term;
        if let Some(&(_, number)) = recent.table.find(widen(hash), is_same) {
            return Ok(number);
        }
        let number = recent.end();
        // The ids above the dictionary's are for a query's own terms.
        if number >= super::FIRST_INLINE / 2 {
            return Err(io::Error::other("the graph has more than the read index's limit of 2^30 terms"));
        }
        recent.bytes.extend_from_slice(term);
        recent.ends.push(recent.bytes.len());
        recent.table.insert_unique(widen(hash), (hash, number), |&(hash, _)| widen(hash));
        if recent.bytes.len() >= RUN_BYTES {
            self.write_run()?;
        }
        Ok(number)
    }

    fn write_run(&mut self) -> io::Result<()> {
        let next = Recent { first: self.recent.end(), ..Recent::default() };
        let recent = std::mem::replace(&mut self.recent, next);
        let mut order: Vec<_> = (recent.first..recent.end()).collect();
        order.par_sort_unstable_by(|&a, &b| recent.get(a).cmp(recent.get(b)));
        let mut run = BufWriter::new(tempfile::tempfile_in(&self.folder)?);
        for number in order {
            let term = recent.get(number);
            run.write_all(&(u64::from(number) << 32 | term.len() as u64).to_le_bytes())?;
            run.write_all(term)?;
        }
        let mut run = run.into_inner()?;
        run.rewind()?;
        self.runs.push(run);
        Ok(())
    }

    /// Visits each different term in order, and returns the id of each number.
    pub fn finish(mut self, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<Vec<TermId>> {
        self.write_run()?;
        let mut runs: Vec<_> = self.runs.into_iter().map(|run| BufReader::with_capacity(1 << 18, run)).collect();
        let mut heads = BinaryHeap::new();
        for (at, run) in runs.iter_mut().enumerate() {
            let mut term = Vec::new();
            heads.extend(read_next(run, &mut term)?.map(|number| Reverse((term, number, at))));
        }
        let (mut ids, mut id, mut last) = (vec![0; self.recent.end() as usize], 0, Vec::new());
        while let Some(mut head) = heads.peek_mut() {
            let Reverse((term, number, at)) = &mut *head;
            if *term != last {
                visit(term)?;
                id += 1;
                std::mem::swap(term, &mut last);
            }
            ids[*number as usize] = id;
            match read_next(&mut runs[*at], term)? {
                Some(next) => *number = next,
                None => drop(PeekMut::pop(head)),
            }
        }
        Ok(ids)
    }
}

/// Reads a run's next term into `term`, and returns its number.
fn read_next(run: &mut BufReader<File>, term: &mut Vec<u8>) -> io::Result<Option<TermId>> {
    if run.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut head = [0; 8];
    run.read_exact(&mut head)?;
    let head = u64::from_le_bytes(head);
    term.resize(head as u32 as usize, 0);
    run.read_exact(term)?;
    Ok(Some((head >> 32) as TermId))
}
