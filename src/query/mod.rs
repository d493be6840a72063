//! What the answer is: a query is parsed once, rewritten in its algebra, and then evaluated.

mod dblp;
mod description;
mod federation;
mod graph_store;
mod hints;
mod identifiers;
mod ordering;
mod parse;
pub mod saved;
mod update;

pub use dblp::ask_dblp;
pub use description::{describe_dataset, describe_resource, describe_service, ontology};
pub use graph_store::{GraphWrite, WriteMethod, graph_triples, write_graph};
pub use hints::hints;
pub use identifiers::{minted_name, resolve};
pub use parse::{Dataset, parse_query};
pub use update::update;

use crate::engine;
use crate::failure::Failure;
use crate::remote::Policy;
use crate::sparql::replay::{Replays, Rows};
use crate::sparql::{algebra, functions};
use crate::store::Generation;
use oxigraph::model::Term;
use oxigraph::sparql::SparqlEvaluator;
use oxigraph::store::Store;
use serde::{Deserialize, Serialize};
use spareval::QueryResults;
use spargebra::Query;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// Leave every query to oxigraph's evaluator.
    pub reference_only: bool,
    pub max_megabytes: Option<u64>,
    pub remote: Policy,
}

/// What there is to tell beside an answer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notes {
    /// Kept only when asked for.
    pub explanation: Option<Vec<String>>,
    pub warnings: Vec<String>,
    pub used_reference: bool,
    pub index_unusable: bool,
}

#[derive(Clone)]
pub enum Data {
    Generation(Arc<Generation>),
    /// A write in progress, which has no index yet.
    Draft(Store),
}

pub struct Evaluator {
    data: Data,
    options: Options,
    deadline: Option<Instant>,
    notes: Mutex<Notes>,
}

impl Evaluator {
    pub fn new(data: Data, options: Options, deadline: Option<Instant>) -> Self {
        Self { data, options, deadline, notes: Mutex::default() }
    }

    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn explain(&self, line: impl FnOnce() -> String) {
        if let Some(lines) = &mut self.notes().explanation {
            lines.push(line());
        }
    }

    fn graph(&self) -> Result<&Store, Failure> {
        Ok(match &self.data {
            Data::Generation(generation) => generation.graph()?,
            Data::Draft(graph) => graph,
        })
    }

    pub fn evaluate(&self, mut query: Query) -> Result<QueryResults<'static>, Failure> {
        let replays = federation::fetch_services(self, &mut query)?;
        self.evaluate_locally(query, &replays)
    }

    /// All the rows of a SELECT.
    pub fn rows(&self, query: Query) -> Result<Rows, Failure> {
        collect(self.evaluate(query)?)
    }

    /// Evaluates a query of our own, with its parameters bound to any of these terms.
    pub fn run(&self, text: &str, parameters: &[(&str, &[Term])]) -> Result<QueryResults<'static>, Failure> {
        let mut query = parse_query(text, None)?;
        for (name, terms) in parameters {
            saved::bind(&mut query, &oxigraph::model::Variable::new_unchecked(*name), terms);
        }
        self.evaluate(query)
    }

    fn evaluate_locally(&self, mut query: Query, replays: &Replays) -> Result<QueryResults<'static>, Failure> {
        let why_not = match &self.data {
            _ if self.options.reference_only => "--engine asks for it".to_owned(),
            Data::Draft(_) => "an update has to see its own changes".to_owned(),
            Data::Generation(generation) => {
                // A table shares the memory with its successor and with the row numbers between them.
                let most_cells = self
                    .options
                    .max_megabytes
                    .map_or(usize::MAX / 2, |megabytes| (megabytes as usize).saturating_mul(1 << 20) / 16);
                let settings = engine::Allowance { most_cells, explain: self.notes().explanation.is_some() };
                match generation
                    .index()
                    .map_or(Err(engine::Declined::Damaged), |index| engine::evaluate(index, &query, replays, settings))
                {
                    Ok((results, plan)) => {
                        self.explain(|| format!("engine: offprint, whose operators cover the whole query\n{plan}"));
                        return Ok(results);
                    }
                    Err(declined) => {
                        self.notes().index_unusable |= declined == engine::Declined::Damaged;
                        declined.to_string()
                    }
                }
            }
        };
        self.notes().used_reference = true;
        self.explain(|| format!("engine: oxigraph, since {why_not}"));
        let evaluator = reference_evaluator(&mut query);
        Ok(evaluator
            .with_default_service_handler(replays.clone())
            .for_query(query)
            .on_store(self.graph()?)
            .execute()?)
    }
}

/// Oxigraph's evaluator with our functions, for a query that is rewritten to suit it.
pub fn reference_evaluator(query: &mut Query) -> SparqlEvaluator {
    ordering::make_total(algebra::root_mut(query));
    let added = functions::ALL.into_iter().chain([ordering::KIND_FUNCTION]);
    added.fold(SparqlEvaluator::new(), |evaluator, (name, function)| {
        evaluator.with_custom_function(name.into(), function)
    })
}

/// The rows of a SELECT; nothing for another form.
pub fn collect(results: QueryResults<'_>) -> Result<Rows, Failure> {
    Ok(match results {
        QueryResults::Solutions(solutions) => Rows::collect(solutions)?,
        QueryResults::Boolean(_) | QueryResults::Graph(_) => Rows::default(),
    })
}
