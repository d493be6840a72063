//! LATERAL, and an EXISTS that is no join: a pattern with each row's values put in.
//!
//! Holds what one run of the pattern does. Costs a plan and a run for each row, some tens of microseconds at the least.

use crate::engine::Flow;
use crate::engine::execution::{Execution, Sink};
use crate::engine::planning::{self, Lowering, RowPattern, Wanted};
use crate::engine::table::{IdTable, Repeats};
use crate::engine::variables::Var;
use crate::index::UNBOUND;

pub fn per_row(execution: Execution<'_>, table: &IdTable, pattern: &RowPattern, sink: Sink<'_>) -> Flow {
    let graph = execution.graph_for(&pattern.graph);
    for row in 0..table.len() {
        let id_of = |var| table.get(var).map_or(UNBOUND, |column| column[row]);
        let ids: Vec<_> = pattern.inputs.iter().map(|(_, var)| id_of(*var)).collect();
        let mut lowering = Lowering::for_row(execution.environment, pattern, graph, &ids)?;
        let node = lowering.pattern(&pattern.pattern)?;
        let own_vars: Vec<Var> = lowering.variables(pattern.outputs.iter().map(|(variable, _)| variable))?;
        let steps =
            planning::plan(&node, Wanted { columns: own_vars.iter().copied().collect(), repeats: Repeats::Listed });
        execution.run(&steps, &IdTable::unit(), &mut |found| {
            let mut joined = table.gather(&vec![row as u32; found.len()]);
            for (&own, &(_, var)) in own_vars.iter().zip(&pattern.outputs) {
                if id_of(var) == UNBOUND {
                    joined = joined.with(var, found.column(own).into_owned());
                }
            }
            sink(joined)
        })?;
    }
    Ok(())
}
