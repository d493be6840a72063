//! Which works the collection cites most, and lacks.

use super::memory::{Memory, Said};
use super::order::Sources;
use super::registry::Registry;
use crate::failure::Failure;
use crate::model::{Id, Scheme};
use crate::query::{Data, Evaluator, Options};
use crate::store::Generation;
use crate::term;
use spareval::QueryResults;
use std::sync::Arc;

/// The name of the target, and what its works are given by.
pub const MISSING_REFERENCES: &str = "missing-references";

const MOST_CITED_FIRST: &str = "SELECT ?missing { ?work cito:cites ?missing MINUS { ?missing a dblp:Publication } }
    GROUP BY ?missing ORDER BY DESC(COUNT(?work)) ?missing";

/// Those of a run that is unfinished, so that the same command goes on with the same works.
pub fn unfinished(memory: &Memory) -> Vec<Id> {
    let mut ids = Vec::new();
    for (id, order) in memory.orders() {
        let is_open =
            Registry::ALL.iter().any(|&registry| order.unfinished[registry].is_some_and(|run| !run.has_ended));
        if is_open && order.given_by.iter().any(|giver| giver == MISSING_REFERENCES) {
            ids.push(id.clone());
        }
    }
    ids
}

/// Without what has been asked for already, since a dead DOI would head the list for ever.
pub fn most_cited(
    generation: Arc<Generation>,
    memory: &Memory,
    sources: Sources,
    limit: usize,
) -> Result<Vec<Id>, Failure> {
    let evaluator = Evaluator::new(Data::Generation(generation), Options::default(), None);
    let QueryResults::Solutions(solutions) = evaluator.run(MOST_CITED_FIRST, &[])? else { return Ok(Vec::new()) };
    let mut ids = Vec::new();
    for solution in solutions {
        let iri = solution?.get(0).map(|missing| term::text(missing).into_owned()).unwrap_or_default();
        let Some(id) = Id::doi(&iri).or_else(|| Id::openalex(Scheme::OpenAlexWork, &iri)) else { continue };
        let is_unasked = |registry| {
            memory.get(&id).is_none_or(|tracked| {
                !tracked.is_found()
                    && tracked.stands_for.is_none()
                    && matches!(tracked.said(registry), None | Some(Said::NotInBatch))
            })
        };
        if !id.is_in_funder_registry() && sources.asked_about(&id).any(is_unasked) {
            ids.push(id);
        }
        if ids.len() == limit {
            break;
        }
    }
    Ok(ids)
}
