//! Rows that were computed or fetched, standing in a query as a SERVICE of a private name.
//!
//! Unlike VALUES they may hold blank nodes, and oxigraph joins them by hashing instead of scanning
//! them once for each row.

use crate::failure::Failure;
use crate::index::{Index, TermId};
use crate::sparql::algebra;
use oxigraph::model::{Literal, NamedNode, Term, Triple, Variable};
use oxiri::Iri;
use spareval::{DefaultServiceHandler, QueryEvaluationError, QuerySolutionIter};
use spargebra::algebra::GraphPattern;
use spargebra::term::{NamedNodePattern, TriplePattern};
use std::sync::{Arc, LazyLock};

/// The namespace of the services that `matching` answers, and of their columns.
pub const MATCHERS: &str = "https://w3id.org/offprint/match#";

/// Not one that a query could name.
static PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("urn:offprint:{}:", oxigraph::model::BlankNode::default().as_str()));

#[derive(Clone, Debug, Default)]
pub struct Rows {
    pub variables: Vec<Variable>,
    pub rows: Vec<Vec<Option<Term>>>,
}

impl Rows {
    /// One row that binds nothing, and so joins with everything.
    pub fn unit() -> Self {
        Self { variables: Vec::new(), rows: vec![Vec::new()] }
    }

    /// The answer of an ASK as a table.
    pub fn of_boolean(answer: bool) -> Self {
        Self {
            variables: vec![Variable::new_unchecked("answer")],
            rows: vec![vec![Some(Literal::from(answer).into())]],
        }
    }

    pub fn of_triples(triples: Vec<Triple>) -> Self {
        let row =
            |triple: Triple| vec![Some(triple.subject.into()), Some(triple.predicate.into()), Some(triple.object)];
        Self {
            variables: ["subject", "predicate", "object"].map(Variable::new_unchecked).into(),
            rows: triples.into_iter().map(row).collect(),
        }
    }

    pub fn collect(solutions: QuerySolutionIter<'_>) -> Result<Self, QueryEvaluationError> {
        let variables = solutions.variables().to_vec();
        let rows =
            solutions.map(|solution| solution.map(|row| (0..variables.len()).map(|at| row.get(at).cloned()).collect()));
        Ok(Self { rows: rows.collect::<Result<_, _>>()?, variables })
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.variables.iter().position(|variable| variable.as_str() == name)
    }

    pub fn is_always_bound(&self, column: usize) -> bool {
        self.rows.iter().all(|row| row[column].is_some())
    }

    pub fn solutions(self: Arc<Self>) -> QuerySolutionIter<'static> {
        QuerySolutionIter::from_tuples(
            self.variables.clone().into(),
            (0..self.rows.len()).map(move |at| Ok(self.rows[at].clone())),
        )
    }
}

/// One column of things by their ids, which spares the engine looking each up.
#[derive(Clone)]
pub struct NumberedThings {
    pub index: Arc<Index>,
    pub ids: Arc<[TermId]>,
}

type RowMaker = dyn Fn() -> Result<Arc<Rows>, Failure> + Send + Sync;

#[derive(Clone)]
pub struct Replay {
    pub variables: Vec<Variable>,
    pub numbered: Option<NumberedThings>,
    rows: Arc<RowMaker>,
}

impl Replay {
    pub fn rows(&self) -> Result<Arc<Rows>, Failure> {
        (self.rows)()
    }
}

#[derive(Clone, Default)]
pub struct Replays(Vec<Replay>);

impl Replays {
    /// The pattern whose solutions are these rows. What it holds only declares their variables.
    pub fn add(&mut self, rows: Rows) -> GraphPattern {
        let is_certain: Vec<_> = (0..rows.variables.len()).map(|column| rows.is_always_bound(column)).collect();
        let variables = rows.variables.clone();
        let rows = Arc::new(rows);
        self.declare(Replay { variables, numbered: None, rows: Arc::new(move || Ok(rows.clone())) }, &is_certain)
    }

    /// `terms` gives the same things to whoever does not read that index.
    pub fn add_numbered(
        &mut self,
        variable: Variable,
        things: NumberedThings,
        terms: impl Fn() -> Result<Vec<Term>, Failure> + Send + Sync + 'static,
    ) -> GraphPattern {
        let variables = vec![variable.clone()];
        let rows = move || {
            let rows = terms()?.into_iter().map(|term| vec![Some(term)]).collect();
            Ok(Arc::new(Rows { variables: vec![variable.clone()], rows }))
        };
        self.declare(Replay { variables, numbered: Some(things), rows: Arc::new(rows) }, &[true])
    }

    fn declare(&mut self, replay: Replay, is_certain: &[bool]) -> GraphPattern {
        let name = NamedNode::new_unchecked(format!("{}{}", *PREFIX, self.0.len()));
        let declare = |always: bool| {
            let variables = replay.variables.iter().zip(is_certain).filter(|(_, is_certain)| **is_certain == always);
            let triple = |variable: &Variable| TriplePattern {
                subject: name.clone().into(),
                predicate: name.clone().into(),
                object: variable.clone().into(),
            };
            Box::new(GraphPattern::Bgp { patterns: variables.map(|(variable, _)| triple(variable)).collect() })
        };
        let inner = GraphPattern::LeftJoin { left: declare(true), right: declare(false), expression: None };
        self.0.push(replay);
        GraphPattern::Service { name: name.into(), inner: inner.into(), silent: false }
    }

    pub fn get(&self, name: &NamedNode) -> Option<&Replay> {
        self.0.get(name.as_str().strip_prefix(&*PREFIX)?.parse::<usize>().ok()?)
    }
}

/// Whether it is a SERVICE that still has to be called.
pub fn is_remote(pattern: &GraphPattern) -> bool {
    match pattern {
        GraphPattern::Service { name: NamedNodePattern::NamedNode(name), .. } => {
            ![PREFIX.as_str(), MATCHERS].iter().any(|own| name.as_str().starts_with(own))
        }
        other => matches!(other, GraphPattern::Service { .. }),
    }
}

pub fn calls_remote(pattern: &GraphPattern) -> bool {
    algebra::contains(pattern, is_remote)
}

impl DefaultServiceHandler for Replays {
    type Error = QueryEvaluationError;

    fn handle(
        &self,
        name: &NamedNode,
        _: &GraphPattern,
        _: Option<&Iri<String>>,
    ) -> Result<QuerySolutionIter<'static>, Self::Error> {
        let replay = self.get(name).ok_or_else(|| QueryEvaluationError::UnsupportedService(name.clone()))?;
        Ok(replay.rows().map_err(|failure| QueryEvaluationError::Dataset(failure.into()))?.solutions())
    }
}
