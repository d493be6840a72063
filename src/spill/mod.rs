//! What is too large for memory waits in a nameless file: in bins, or in sorted runs that are merged.

mod bins;
mod runs;
mod totals;

pub use bins::{Bin, Spill};
pub use runs::{Runs, SortedRun};
pub use totals::{Summand, Totals};

/// What stands before a text in an entry.
pub fn length_prefix(text: &[u8]) -> std::io::Result<[u8; 4]> {
    let length = u32::try_from(text.len());
    length.map(u32::to_le_bytes).map_err(|_| std::io::Error::other("a text is longer than the limit of 4 GB"))
}

/// A thread's share of a budget.
pub fn per_thread(budget: usize) -> usize {
    // Little in tests, so that they spill too.
    if cfg!(test) { budget >> 14 } else { budget / rayon::current_num_threads().min(16) }
}
