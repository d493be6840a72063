//! What an expression of one variable gave for the ids of earlier batches.

use crate::index::{TermId, UNBOUND};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

const SLOTS: usize = 1 << 18;
/// Fewer rows do not pay for the slots.
const LEAST_ROWS: usize = SLOTS / 16;

/// Each id has one slot, which holds the id and its result together, so threads need no lock.
#[derive(Default)]
pub struct Memo {
    rows_seen: AtomicUsize,
    slots: OnceLock<Box<[AtomicU64]>>,
}

impl Memo {
    /// The result for each id. `compute` is given the ids whose results are not known.
    pub fn results(&self, ids: &[TermId], compute: impl FnOnce(&[TermId]) -> Vec<u32>) -> Vec<u32> {
        if self.rows_seen.fetch_add(ids.len(), Relaxed) + ids.len() < LEAST_ROWS {
            return compute(ids);
        }
        let slots = self.slots.get_or_init(|| (0..SLOTS).map(|_| AtomicU64::default()).collect());
        let mut results = vec![0; ids.len()];
        let mut unknown_rows = Vec::new();
        for (row, &id) in ids.iter().enumerate() {
            let slot = slots[id as usize % SLOTS].load(Relaxed);
            results[row] = slot as u32;
            if (slot >> 32) as TermId != id || id == UNBOUND {
                unknown_rows.push(row);
            }
        }
        let computed = compute(&unknown_rows.iter().map(|&row| ids[row]).collect::<Vec<_>>());
        for (row, result) in unknown_rows.into_iter().zip(computed) {
            results[row] = result;
            slots[ids[row] as usize % SLOTS].store(u64::from(ids[row]) << 32 | u64::from(result), Relaxed);
        }
        results
    }
}
