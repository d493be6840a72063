//! `GRAPH ?g`: the rows that some steps make of a batch in one graph, then in the next.
//!
//! Holds nothing. Costs what the steps do: in its own graph for a row that names one, and in every graph for the others.

use crate::engine::Flow;
use crate::engine::execution::{Execution, Sink};
use crate::engine::planning::Step;
use crate::engine::stretches::positions;
use crate::engine::table::IdTable;
use crate::engine::variables::{Var, Vars};
use crate::index::{TermId, UNBOUND};

pub fn each_graph(execution: Execution<'_>, table: &IdTable, name: Var, steps: &[Step<'_>], sink: Sink<'_>) -> Flow {
    let environment = execution.environment;
    let mut run_in = |graph: TermId, table: &IdTable| {
        let view = environment.view(vec![graph]);
        Execution { graph: &view, ..execution }.run(steps, table, &mut |found| sink(named(&found, name, graph)))
    };
    for table in &table.split_by_binding(Vars::of(name)) {
        let Some(graphs) = table.get(name) else {
            environment.named_graphs().iter().try_for_each(|&graph| run_in(graph, table))?;
            continue;
        };
        let mut rows: Vec<u32> = (0..table.len() as u32).collect();
        rows.sort_by_key(|&row| graphs[row as usize]);
        for rows in rows.chunk_by(|&a, &b| graphs[a as usize] == graphs[b as usize]) {
            let graph = graphs[rows[0] as usize];
            if environment.has_graph(graph) {
                run_in(graph, &table.gather(rows))?;
            }
        }
    }
    Ok(())
}

/// The steps may have bound the graph's variable themselves.
fn named(table: &IdTable, name: Var, graph: TermId) -> IdTable {
    let table = match table.get(name) {
        Some(own) => table.gather(&positions(table.len(), |row| own[row] == graph || own[row] == UNBOUND)),
        None => table.clone(),
    };
    let column = vec![graph; table.len()];
    table.with(name, column)
}
