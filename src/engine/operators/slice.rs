//! OFFSET and LIMIT.
//!
//! Holds nothing. Its steps start with small batches, and stop at its last row. How the batches grow does not depend on
//! the limit, so one page of an answer follows another.

use crate::engine::execution::{Execution, Sink};
use crate::engine::planning::Step;
use crate::engine::table::IdTable;
use crate::engine::{Flow, Halt};
use std::sync::atomic::AtomicUsize;

const FIRST_BATCH_ROWS: usize = 64;

pub fn slice(
    execution: Execution<'_>,
    steps: &[Step<'_>],
    start: usize,
    length: Option<usize>,
    sink: Sink<'_>,
) -> Flow {
    let mut to_skip = start;
    let mut to_give = length.unwrap_or(usize::MAX);
    if to_give == 0 {
        return Ok(());
    }
    let pace = AtomicUsize::new(FIRST_BATCH_ROWS);
    let outcome = Execution { pace: Some(&pace), ..execution }.run(steps, &IdTable::unit(), &mut |table| {
        let part = table.slice(to_skip, to_give);
        let given = part.len();
        sink(part)?;
        to_skip = to_skip.saturating_sub(table.len());
        to_give -= given;
        if to_give == 0 { Err(Halt::Enough) } else { Ok(()) }
    });
    // Otherwise it was a later step that had enough.
    if to_give == 0 { Ok(()) } else { outcome }
}
