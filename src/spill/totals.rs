//! Sums by key, to which any number of threads add. Each thread writes its own as a sorted run when they grow large.

use super::{Runs, per_thread};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use std::io;
use std::path::Path;
use thread_local::ThreadLocal;

const MEMORY: usize = 1 << 26;
/// About what a key takes in a map, beside its bytes.
const ENTRY_BYTES: usize = 80;

pub trait Summand: Default + Send + Serialize + DeserializeOwned {
    fn absorb(&mut self, other: Self);

    /// About the memory that it points at.
    fn size(&self) -> usize {
        0
    }
}

impl Summand for i64 {
    fn absorb(&mut self, other: Self) {
        *self += other;
    }
}

pub struct Totals<V: Send> {
    runs: Runs,
    shares: ThreadLocal<RefCell<Subtotals<V>>>,
    budget: usize,
}

#[derive(Default)]
struct Subtotals<V> {
    values: FxHashMap<Vec<u8>, V>,
    size: usize,
}

impl<V: Summand> Totals<V> {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { runs: Runs::new(folder)?, shares: ThreadLocal::new(), budget: per_thread(MEMORY) })
    }

    pub fn add(&self, key: Vec<u8>, value: V) -> io::Result<()> {
        let mut share = self.shares.get_or_default().borrow_mut();
        share.size += key.len() + ENTRY_BYTES + value.size();
        share.values.entry(key).or_default().absorb(value);
        if share.size >= self.budget { write_run(&self.runs, std::mem::take(&mut share)) } else { Ok(()) }
    }

    /// Visits each key once, in order.
    pub fn for_each<E: From<io::Error>>(self, mut visit: impl FnMut(&[u8], V) -> Result<(), E>) -> Result<(), E> {
        let shares: Vec<_> = self.shares.into_iter().map(RefCell::into_inner).collect();
        shares.into_par_iter().try_for_each(|share| write_run(&self.runs, share))?;
        let mut last_key = Vec::new();
        let mut total: Option<V> = None;
        self.runs.merge(|key, bytes| {
            let value = postcard::from_bytes(bytes).map_err(io::Error::other)?;
            if let Some(total) = total.as_mut().filter(|_| key == last_key) {
                total.absorb(value);
                return Ok(());
            }
            if let Some(finished) = total.replace(value) {
                visit(&last_key, finished)?;
            }
            key.clone_into(&mut last_key);
            Ok::<_, E>(())
        })?;
        total.map_or(Ok(()), |total| visit(&last_key, total))
    }
}

fn write_run<V: Summand>(runs: &Runs, share: Subtotals<V>) -> io::Result<()> {
    let mut sorted: Vec<_> = share.values.into_iter().collect();
    sorted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let mut bytes = Vec::new();
    runs.add(|run| {
        for (key, value) in sorted {
            bytes.clear();
            postcard::to_io(&value, &mut bytes).map_err(io::Error::other)?;
            run.push(&key, &bytes)?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_many_threads_add_in_many_runs_is_summed_by_key() {
        let totals = Totals::new(&std::env::temp_dir()).unwrap();
        (0..10_000_i64).into_par_iter().for_each(|number| totals.add(vec![(number % 100) as u8], number).unwrap());
        let mut found = Vec::new();
        totals
            .for_each(|key, total| {
                found.push((i64::from(key[0]), total));
                io::Result::Ok(())
            })
            .unwrap();
        assert!(found.into_iter().eq((0..100).map(|key| (key, 495_000 + 100 * key))));
    }
}
