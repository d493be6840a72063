//! Oxigraph's evaluator, with a query rewritten so that it gives the standard's answer, and ours.

mod aggregates;
mod expressions;
mod patterns;

use crate::failure::Failure;
use crate::sparql::{algebra, functions};
use oxigraph::sparql::SparqlEvaluator;
use oxigraph::store::Store;
use spargebra::Query;

pub fn reference_evaluator(query: &mut Query, store: &Store) -> Result<SparqlEvaluator, Failure> {
    let dataset = query.dataset().cloned();
    let pattern = algebra::root_mut(query);
    patterns::mend(pattern, dataset.as_ref(), store)?;
    expressions::mend(pattern);
    let mut evaluator = aggregates::mend(pattern, SparqlEvaluator::new());
    for (name, function) in functions::ALL.into_iter().chain(expressions::FUNCTIONS) {
        evaluator = evaluator.with_custom_function(name.into(), function);
    }
    Ok(evaluator)
}
