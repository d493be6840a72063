//! Sharing the rows of one table among the cores.

use rayon::prelude::*;
use std::ops::Range;

/// Below this many rows, handing plain work to other threads costs more than it saves.
pub const PARALLEL_ROWS: usize = 1 << 15;

/// A thread that has its share of a pipeline keeps it to itself. It may then wait for a lock without fear of deadlock.
pub fn may_share() -> bool {
    rayon::current_thread_index().is_none()
}

/// `0..len` in consecutive stretches of at least `least`, two for each core if there are enough.
pub fn stretches(len: usize, least: usize) -> Vec<Range<usize>> {
    let size = len.div_ceil(rayon::current_num_threads() * 2).max(least);
    (0..len).step_by(size).map(|start| start..len.min(start + size)).collect()
}

/// The results of `work` on consecutive stretches of `0..len`, on every core if there are several.
pub fn in_stretches<T: Send>(len: usize, least: usize, work: impl Fn(Range<usize>) -> T + Sync + Send) -> Vec<T> {
    if len / 2 < least || !may_share() {
        return vec![work(0..len)];
    }
    stretches(len, least).into_par_iter().map(work).collect()
}

/// The parts one after another, without copying a lone one.
pub fn joined<T>(parts: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let mut parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let mut all = Vec::with_capacity(parts.iter().map(Vec::len).sum());
    for part in parts {
        all.extend(part);
    }
    all
}

/// The value for each of `0..len`.
pub fn for_each_row<T: Send>(len: usize, value: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    if len < PARALLEL_ROWS * 4 || !may_share() {
        return (0..len).map(value).collect();
    }
    (0..len).into_par_iter().with_min_len(PARALLEL_ROWS).map(value).collect()
}

/// The positions in `0..len` that pass a test.
pub fn positions(len: usize, passes: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
    joined(in_stretches(len, PARALLEL_ROWS, |stretch| {
        // Writing always and advancing sometimes spares the processor a branch that it cannot predict.
        let mut rows = vec![0; stretch.len()];
        let mut count = 0;
        for row in stretch {
            rows[count] = row as u32;
            count += usize::from(passes(row));
        }
        rows.truncate(count);
        rows
    }))
}
