//! Running a pipeline on every core, into a holder.
//!
//! Steps run on the calling thread until their rows are many. From there each core takes a stretch of the rows, or of a
//! scan, through all the remaining steps. Where the stretches are cut does not depend on timing, so neither does the answer.

use super::Flow;
use super::execution::{BATCH_ROWS, Execution, Sink, Upstream, split_after_gathering};
use super::holder::{Holder, Pile};
use super::operators::{join, scan};
use super::planning::{Operator, Step};
use super::stretches::{may_share, stretches};
use super::table::IdTable;
use rayon::prelude::*;

/// The fewest rows that are worth waking another core for.
const LEAST_STRETCH: usize = 4096;
/// How many rows are put by before the cores share them.
const WAVE_ROWS: usize = BATCH_ROWS * 8;
/// Each step has its frames on the stack, and the pool's threads have small ones.
const MOST_STEPS: usize = 48;

impl Upstream<'_, '_> {
    pub fn fill(self, holder: &mut impl Holder) -> Flow {
        fill(self.execution, self.steps, self.input, holder)
    }
}

/// Gives the holder all that the steps make of `input`.
pub fn fill(execution: Execution<'_>, steps: &[Step<'_>], input: &IdTable, holder: &mut impl Holder) -> Flow {
    let execution = execution.unhurried();
    let (gathering, streaming) = split_after_gathering(steps);
    if !may_share() || Step::count(streaming) > MOST_STEPS {
        return execution.run(steps, input, &mut |table| holder.add(table));
    }
    in_waves(|sink| execution.gather(gathering, input, sink), |wave| share(execution, streaming, wave, holder))
}

/// All that the steps make of `input`, as one table.
pub fn whole(execution: Execution<'_>, steps: &[Step<'_>], input: &IdTable) -> Flow<IdTable> {
    let mut pile = Pile::default();
    fill(execution, steps, input, &mut pile)?;
    Ok(pile.take())
}

fn share<H: Holder>(execution: Execution<'_>, steps: &[Step<'_>], table: IdTable, holder: &mut H) -> Flow {
    let Some((step, later)) = steps.split_first() else { return holder.add(table) };
    // Few rows are worth sharing too, if each will make many.
    let most_rows = steps.iter().map(|step| step.estimate).fold(0.0, f64::max);
    let least = if most_rows > (WAVE_ROWS * 4) as f64 { 64 } else { LEAST_STRETCH };
    if table.len() >= least * 2 {
        join::prepare(execution, steps)?;
        return in_parallel(stretches(table.len(), least), holder, |rows, sink| {
            execution.stream(steps, &table.slice(rows.start, rows.len()), sink)
        });
    }
    if let Operator::Scan(scan) = &step.operator
        && let Some(shares) = scan::shares(execution, &table, scan, step.wanted, LEAST_STRETCH * 2)
    {
        join::prepare(execution, later)?;
        return in_parallel(shares, holder, |pieces, sink| {
            let onwards = &mut |found| execution.stream(later, &found, sink);
            execution
                .as_step(step, onwards, |sink| scan::scan_pieces(execution, &table, scan, step.wanted, &pieces, sink))
        });
    }
    in_waves(|sink| execution.apply(step, &table, sink), |wave| share(execution, later, wave, holder))
}

fn in_parallel<H: Holder, P: Send>(parts: Vec<P>, holder: &mut H, work: impl Fn(P, Sink<'_>) -> Flow + Sync) -> Flow {
    let fill_one = |part| {
        let mut own = holder.empty();
        work(part, &mut |table| own.add(table)).map(|()| own)
    };
    let filled: Vec<H> = parts.into_par_iter().map(fill_one).collect::<Flow<_>>()?;
    filled.into_iter().try_for_each(|later| holder.absorb(later))
}

/// Puts the batches that `produce` makes together into larger tables.
fn in_waves(produce: impl FnOnce(Sink<'_>) -> Flow, mut take: impl FnMut(IdTable) -> Flow) -> Flow {
    let mut pile = Pile::default();
    produce(&mut |table| {
        pile.push(table);
        if pile.rows >= WAVE_ROWS { take(pile.take()) } else { Ok(()) }
    })?;
    if pile.rows > 0 { take(pile.take()) } else { Ok(()) }
}
