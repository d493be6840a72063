//! What is too large for memory waits in a nameless file: in bins, or in sorted runs that are merged.

mod bins;
mod runs;
mod totals;

pub use bins::{Bin, Spill};
pub use runs::{Runs, SortedRun};
pub use totals::{Summand, Totals};

/// A thread's share of a budget.
pub fn per_thread(budget: usize) -> usize {
    // Little in tests, so that they spill too.
    if cfg!(test) { budget >> 14 } else { budget / rayon::current_num_threads().min(16) }
}
