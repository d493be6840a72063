//! Numbers for encoded terms as they come, and at the end their ids. To bound memory, each thread's terms go to disk in
//! sorted runs, so one term may get a number in each run.

use super::term_set::TermSet;
use super::{TermId, limits};
use crate::spill::{self, Runs, SortedRun};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const MEMORY: usize = 1 << 27;

pub struct Numbering {
    runs: Runs,
    next: AtomicU32,
    run_bytes: usize,
}

/// One thread's terms since its last run.
#[derive(Default)]
pub struct RecentTerms {
    terms: TermSet,
    numbers: Vec<TermId>,
}

impl Numbering {
    /// The numbers below `first` are the caller's, who adds their terms by [`Numbering::add_sorted`].
    pub fn new(folder: &Path, first: TermId) -> io::Result<Self> {
        Ok(Self { runs: Runs::new(folder)?, next: first.into(), run_bytes: spill::per_thread(MEMORY) })
    }

    pub fn number(&self, term: &[u8], recent: &mut RecentTerms) -> io::Result<TermId> {
        let position = recent.terms.position(term) as usize;
        if let Some(&number) = recent.numbers.get(position) {
            return Ok(number);
        }
        let number = self.next.fetch_add(1, Relaxed);
        limits::check_number(number)?;
        recent.numbers.push(number);
        if recent.terms.size() >= self.run_bytes {
            self.write_run(recent)?;
        }
        Ok(number)
    }

    pub fn write_run(&self, recent: &mut RecentTerms) -> io::Result<()> {
        let mut sorted: Vec<_> =
            (0..).zip(&recent.numbers).map(|(at, &number)| (recent.terms.get(at), number)).collect();
        sorted.sort_unstable();
        self.add_sorted(|run| sorted.into_iter().try_for_each(|(term, number)| run.push(term, number)))?;
        recent.terms.clear();
        recent.numbers.clear();
        Ok(())
    }

    pub fn add_sorted(&self, write: impl FnOnce(&mut NumberedRun<'_, '_>) -> io::Result<()>) -> io::Result<()> {
        self.runs.add(|run| write(&mut NumberedRun(run)))
    }

    /// Visits each different term in order, and returns the id of each number.
    pub fn finish(self, mut visit: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<Vec<TermId>> {
        let mut ids = vec![0; self.next.into_inner() as usize];
        let mut count = 0;
        let mut last = Vec::new();
        self.runs.merge(|term, number| {
            if term != last {
                visit(term)?;
                count += 1;
                term.clone_into(&mut last);
            }
            ids[TermId::from_le_bytes(number.as_chunks().0[0]) as usize] = limits::last_id(count)?;
            io::Result::Ok(())
        })?;
        Ok(ids)
    }
}

pub struct NumberedRun<'r, 's>(&'r mut SortedRun<'s>);

impl NumberedRun<'_, '_> {
    pub fn push(&mut self, term: &[u8], number: TermId) -> io::Result<()> {
        self.0.push(term, &number.to_le_bytes())
    }
}
