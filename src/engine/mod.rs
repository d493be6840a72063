//! What the answer is, fast: general operators over columns of term ids from the read index.
//!
//! A query is *lowered* to a tree of nodes, *planned* into pipelines of steps, and *executed* one
//! whole table at a time. Whatever cannot be lowered is declined, and oxigraph answers instead.

mod classes;
mod execution;
mod expression;
mod operators;
mod output;
mod planning;
mod stretches;
mod table;
mod terms;
mod variables;

use crate::index::Index;
use crate::sparql::algebra;
use crate::sparql::replay::Replays;
use execution::Execution;
use planning::Lowering;
use spareval::QueryResults;
use spargebra::Query;
use std::sync::Arc;
use table::IdTable;
use terms::Terms;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Declined {
    #[error("the read index is missing or damaged")]
    Damaged,
    #[error("our operators do not cover {0}")]
    NotCovered(&'static str),
    #[error("a table on the way would not fit in memory, and oxigraph can stream its rows")]
    TooLarge,
}

#[derive(Clone, Copy)]
pub struct Allowance {
    /// The most ids that one table may hold.
    pub most_cells: usize,
    pub explain: bool,
}

/// The results and, if asked for, the plan with what each step did.
pub fn evaluate(
    index: Arc<Index>,
    query: &Query,
    replays: &Replays,
    settings: Allowance,
) -> Result<(QueryResults<'static>, String), Declined> {
    if query.dataset().is_some() {
        return Err(Declined::NotCovered("FROM"));
    }
    let mut terms = Terms::new(index);
    let mut lowering = Lowering::new(&mut terms, replays, query.base_iri());
    let first_row;
    let (node, shape) = match query {
        Query::Select { pattern, .. } => {
            (lowering.pattern(pattern)?, output::AnswerShape::rows(&mut lowering, algebra::columns(pattern))?)
        }
        Query::Ask { pattern, .. } => {
            first_row = algebra::slice(pattern.clone(), 0, 1);
            (lowering.pattern(&first_row)?, output::AnswerShape::Boolean)
        }
        Query::Construct { pattern, template, .. } => {
            (lowering.pattern(pattern)?, output::AnswerShape::graph(&mut lowering, template)?)
        }
        Query::Describe { .. } => return Err(Declined::NotCovered("DESCRIBE")),
    };
    let names = lowering.into_names();
    let pipeline = planning::plan(&node, shape.wanted());
    let table = Execution::new(&mut terms, settings).run(&pipeline, IdTable::unit());
    // Rows are decoded while they are sent, when it is too late to fall back.
    table.iter().flat_map(IdTable::columns).for_each(|(_, column)| column.iter().for_each(|&id| terms.index.touch(id)));
    terms.index.check().map_err(|_| Declined::Damaged)?;
    let plan = if settings.explain { planning::explain(&pipeline, &names, &terms) } else { String::new() };
    Ok((shape.results(table?, terms), plan))
}

#[cfg(test)]
mod tests;
