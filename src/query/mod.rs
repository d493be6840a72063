//! What the answer is: a query is parsed once, rewritten in its algebra, and then evaluated.

mod dblp;
mod description;
mod federation;
mod graph_store;
mod hints;
mod identifiers;
mod misuse;
mod parse;
mod reference;
pub mod saved;
mod search;
mod selection;
mod standard;
mod suggestions;
mod tokens;
mod update;
mod window;

pub use dblp::ask_dblp;
pub use description::{describe_dataset, describe_resource, describe_service, ontology};
pub use graph_store::{GraphWrite, WriteMethod, graph_triples, write_graph};
pub use hints::{hints, renamings};
pub use identifiers::{is_mentioned, minted_name, resolve};
pub use parse::{Dataset, is_update, parse_query};
pub use selection::{Criterion, find_set};
pub use update::update;
pub use window::{Excerpt, Window};
#[cfg(test)]
pub use {reference::reference_evaluator, standard::standardise};

use crate::engine::{self, Allowance, Environment, Evaluation, Halt};
use crate::failure::Failure;
use crate::index::Index;
use crate::remote::Policy;
use crate::sparql::algebra;
use crate::sparql::replay::{NumberedThings, Replays, Rows};
use crate::store::{Generation, Preview, Snapshot};
use oxigraph::model::Term;
use oxigraph::store::Store;
use serde::{Deserialize, Serialize};
use spareval::QueryResults;
use spargebra::Query;
use std::collections::HashMap;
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
    /// The warnings and errors that are about one parameter, for a form to show at its field.
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub parameter: String,
    pub message: String,
}

#[derive(Clone)]
pub enum Data {
    Generation(Arc<Generation>),
    /// A write in progress.
    Draft(Arc<Preview>),
}

pub struct Evaluator {
    data: Data,
    /// What the matchers read.
    records: Option<Arc<Snapshot>>,
    options: Options,
    deadline: Option<Instant>,
    notes: Mutex<Notes>,
    /// The works of each `op:match` so far, by its words.
    matches: Mutex<HashMap<String, NumberedThings>>,
}

impl Evaluator {
    pub fn new(data: Data, options: Options, deadline: Option<Instant>) -> Self {
        Self { data, records: None, options, deadline, notes: Mutex::default(), matches: Mutex::default() }
    }

    pub fn of_snapshot(snapshot: Arc<Snapshot>, options: Options, deadline: Option<Instant>) -> Self {
        let data = Data::Generation(snapshot.generation.clone());
        Self { records: Some(snapshot), ..Self::new(data, options, deadline) }
    }

    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn explain(&self, line: impl FnOnce() -> String) {
        if let Some(lines) = &mut self.notes().explanation {
            lines.push(line());
        }
    }

    /// Without the changes of a write in progress.
    fn committed(&self) -> &Generation {
        match &self.data {
            Data::Generation(generation) => generation,
            Data::Draft(preview) => preview.previous(),
        }
    }

    fn graph(&self) -> Result<&Store, Failure> {
        Ok(match &self.data {
            Data::Generation(generation) => generation.graph()?,
            Data::Draft(preview) => preview.graph()?,
        })
    }

    /// For oxigraph's evaluator, which takes some errors of its store for a filter that fails, and repeats others for ever.
    fn checked_graph(&self) -> Result<&Store, Failure> {
        let generation = self.committed();
        generation.checked_graph().map_err(|error| generation.with_remedy(error))?;
        self.graph()
    }

    fn index(&self) -> Option<Arc<Index>> {
        match &self.data {
            Data::Generation(generation) => generation.index(),
            Data::Draft(preview) => Some(preview.index.clone()),
        }
    }

    /// Says it once, however often it is met.
    pub fn warn(&self, warning: String) {
        let warnings = &mut self.notes().warnings;
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    fn warn_of(&self, parameter: &str, warning: String) {
        self.remark(parameter, &warning);
        self.warn(warning);
    }

    fn remark(&self, parameter: &str, message: &str) {
        self.notes().remarks.push(Remark { parameter: parameter.into(), message: message.into() });
    }

    pub fn evaluate(&self, mut query: Query) -> Result<QueryResults<'static>, Failure> {
        selection::Selection::default().apply(algebra::root_mut(&mut query))?;
        if let Some(rows) = search::best_rows(self, &query)? {
            return Ok(Arc::new(rows).solutions().into());
        }
        let mut replays = Replays::default();
        search::add_hits(self, algebra::root_mut(&mut query), &mut replays, None)?;
        suggestions::add_suggestions(self, algebra::root_mut(&mut query), &mut replays)?;
        let replays = federation::fetch_services(self, &mut query, replays)?;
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
        standard::standardise(&mut query);
        let why_not = if self.options.reference_only {
            "--engine asks for it".to_owned()
        } else {
            match self.evaluate_by_index(&query, replays)? {
                Ok(results) => return Ok(results),
                Err(halt) => halt.to_string(),
            }
        };
        self.notes().used_reference = true;
        self.explain(|| format!("engine: oxigraph, since {why_not}"));
        let graph = self.checked_graph()?;
        let evaluator = reference::reference_evaluator(&mut query, graph)?;
        Ok(evaluator.with_default_service_handler(replays.clone()).for_query(query).on_store(graph).execute()?)
    }

    /// The inner error is a reason to leave the query to oxigraph.
    fn evaluate_by_index(
        &self,
        query: &Query,
        replays: &Replays,
    ) -> Result<Result<QueryResults<'static>, Halt>, Failure> {
        let Some(index) = self.index() else {
            self.notes().index_unusable = true;
            return Ok(Err(Halt::Damaged));
        };
        let mut all_graphs = None;
        if engine::needs_empty_graphs(query) {
            all_graphs = Some(self.graph()?.named_graphs().map(|name| name.map(Term::from)).collect::<Result<_, _>>()?);
        }
        let explain = self.notes().explanation.is_some();
        let allowance = Allowance { megabytes: self.options.max_megabytes, deadline: self.deadline, explain };
        let Evaluation { results, plan } =
            engine::evaluate(Environment::new(index, query, all_graphs, replays.clone(), allowance), query);
        if let Err(halt @ (Halt::Damaged | Halt::NotCovered(_))) = results {
            self.notes().index_unusable |= halt == Halt::Damaged;
            return Ok(Err(halt));
        }
        self.explain(|| format!("engine: offprint, whose operators cover the whole query\n{plan}"));
        Ok(Ok(results?))
    }
}

/// The rows of a SELECT; nothing for another form.
pub fn collect(results: QueryResults<'_>) -> Result<Rows, Failure> {
    Ok(match results {
        QueryResults::Solutions(solutions) => Rows::collect(solutions)?,
        QueryResults::Boolean(_) | QueryResults::Graph(_) => Rows::default(),
    })
}
