//! OFFSET and LIMIT. A limit first tries with few rows at each step, and with more until they suffice.

use crate::engine::execution::{Evaluated, Execution};
use crate::engine::planning::Step;
use crate::engine::table::IdTable;

const LEAST_CAP: usize = 64;
const CAP_GROWTH: usize = 8;

pub fn slice(execution: &mut Execution<'_>, steps: &[Step<'_>], start: usize, length: Option<usize>) -> Evaluated {
    let Some(length) = length else { return Ok(execution.run_whole(steps, IdTable::unit())?.slice(start, usize::MAX)) };
    let (blocking, streaming) =
        steps.split_at(steps.iter().rposition(|step| step.operator.is_blocking()).map_or(0, |at| at + 1));
    let (input, needed) = (execution.run_whole(blocking, IdTable::unit())?, start.saturating_add(length));
    execution.uncapped(|execution| {
        execution.cap = needed.max(LEAST_CAP);
        loop {
            execution.is_cut = false;
            let found = execution.run(streaming, input.clone())?;
            if found.len() >= needed || !execution.is_cut {
                return Ok(found.slice(start, length));
            }
            execution.cap = execution.cap.saturating_mul(CAP_GROWTH);
        }
    })
}
