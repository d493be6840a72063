//! Asking one endpoint for a pattern's rows, in batches of bindings.

use super::{push, text};
use crate::failure::{Cause, Failure};
use crate::query::{Evaluator, collect};
use crate::remote::{Client, RemoteError, Results, Target};
use crate::sparql::algebra;
use crate::sparql::replay::Rows;
use crate::vocab::{rdf, xsd};
use oxigraph::model::{NamedNode, Term, Variable};
use rustc_hash::FxHashSet;
use spargebra::Query;
use spargebra::algebra::{GraphPattern, QueryDataset};
use spargebra::term::GroundTerm;

const BATCH: usize = 1000;
const FAULTS_SHOWN: usize = 3;

type Solution = Vec<Option<Term>>;

pub struct Endpoint<'a> {
    evaluator: &'a Evaluator,
    name: NamedNode,
    target: Target,
    client: Client<'a>,
}

impl<'a> Endpoint<'a> {
    pub fn new(evaluator: &'a Evaluator, name: &NamedNode) -> Result<Self, Failure> {
        let policy = &evaluator.options.remote;
        let refusal = || {
            Cause::NotAllowed
                .because(format!("the endpoint {name} is not allowed; allow it with --service {}", name.as_str()))
        };
        let target = policy.target(name.as_str()).ok_or_else(refusal)?;
        Ok(Self { evaluator, name: name.clone(), target, client: Client::new(policy, evaluator.deadline) })
    }

    /// The solutions of `pattern` that agree with a row of `bindings`, as values of `variables`.
    pub fn fetch(
        &self,
        pattern: &GraphPattern,
        variables: &[Variable],
        bindings: Rows,
    ) -> Result<Vec<Solution>, Failure> {
        let (names, bindings) = sendable(bindings);
        let mut rest = &bindings[..];
        let mut size = BATCH;
        let mut fetched: Vec<Solution> = Vec::new();
        let mut left_out = Vec::new();
        while !rest.is_empty() {
            let (batch, later) = rest.split_at(size.min(rest.len()));
            let mut narrowed = pattern.clone();
            if !names.is_empty() {
                push::push(&mut narrowed, &GraphPattern::Values { variables: names.clone(), bindings: batch.to_vec() });
            }
            match self.ask(narrowed, variables)? {
                Ok(Results { rows: reply, faults }) => {
                    left_out.extend(faults);
                    fetched.extend(arranged(reply, variables));
                    rest = later;
                }
                Err(RemoteError::TooMuch(_)) if batch.len() > 1 => size = batch.len() / 2,
                Err(error) => {
                    let cause =
                        if matches!(error, RemoteError::Redirect(_)) { Cause::NotAllowed } else { Cause::Remote };
                    return Err(cause.because(format!("the endpoint {} {error}", self.describe())));
                }
            }
        }
        self.warn_of(&left_out);
        self.evaluator.explain(|| {
            let sent = names.iter().map(Variable::to_string).collect::<Vec<_>>().join(" ");
            let sent =
                if names.is_empty() { "no bindings".into() } else { format!("{} bindings of {sent}", bindings.len()) };
            let requests = self.client.requests.get();
            let asked = text::select(pattern.clone(), variables);
            format!(
                "service {}: {sent} in {requests} request{}, {} rows back\n  {asked}",
                self.describe(),
                if requests == 1 { "" } else { "s" },
                fetched.len()
            )
        });
        Ok(fetched)
    }

    fn warn_of(&self, faults: &[String]) {
        let warnings = &mut self.evaluator.notes().warnings;
        for fault in faults.iter().take(FAULTS_SHOWN) {
            warnings.push(format!("a row from the endpoint {} is left out: {fault}", self.name));
        }
        if faults.len() > FAULTS_SHOWN {
            warnings.push(format!("in all, {} rows from the endpoint {} are left out", faults.len(), self.name));
        }
    }

    fn describe(&self) -> String {
        match &self.target {
            Target::Url(url) if url == self.name.as_str() => self.name.to_string(),
            Target::Url(url) => format!("{} (at {url})", self.name),
            Target::Graph(graph) => format!("{} (the local graph <{graph}>)", self.name),
        }
    }

    fn ask(&self, pattern: GraphPattern, variables: &[Variable]) -> Result<Result<Results, RemoteError>, Failure> {
        let graph = match &self.target {
            Target::Url(url) => return Ok(self.client.select(url, &text::select(pattern, variables))),
            Target::Graph(graph) => NamedNode::new_unchecked(graph),
        };
        if !self.evaluator.graph()?.contains_named_graph(&graph)? {
            return Ok(Err(RemoteError::Failed(
                "has no data: the store has no such graph; load it with --graph".into(),
            )));
        }
        let dataset = Some(QueryDataset { default: vec![graph], named: Some(Vec::new()) });
        let query =
            Query::Select { dataset, pattern: algebra::project(pattern, variables.iter().cloned()), base_iri: None };
        Ok(Ok(Results { rows: collect(self.evaluator.evaluate(query)?)?, faults: Vec::new() }))
    }
}

/// The rows as values of `variables`. One that the reply has no column for is unbound.
fn arranged(reply: Rows, variables: &[Variable]) -> Vec<Solution> {
    let columns: Vec<_> = variables.iter().map(|variable| reply.column(variable.as_str())).collect();
    let mut solutions: Vec<Solution> = Vec::with_capacity(reply.rows.len());
    for mut row in reply.rows {
        solutions.push(columns.iter().map(|&column| row[column?].take()).collect());
    }
    solutions
}

/// Distinct rows that a query can hold. A local blank node matches nothing remote, so its row goes.
/// An endpoint may spell a number otherwise than we do, so such a column goes if another is left.
fn sendable(bindings: Rows) -> (Vec<Variable>, Vec<Vec<Option<GroundTerm>>>) {
    let has_one_spelling = |term: &Option<Term>| match term {
        Some(Term::Literal(literal)) => [xsd::STRING, rdf::LANG_STRING, xsd::G_YEAR].contains(&literal.datatype()),
        _ => true,
    };
    let all = 0..bindings.variables.len();
    let safe: Vec<_> = all.clone().filter(|&at| bindings.rows.iter().all(|row| has_one_spelling(&row[at]))).collect();
    let columns = if safe.is_empty() { all.collect() } else { safe };
    let mut seen = FxHashSet::default();
    let mut rows = Vec::new();
    for row in &bindings.rows {
        let cells: Option<Vec<Option<GroundTerm>>> =
            columns.iter().map(|&at| algebra::ground(row[at].clone()?).map(Some)).collect();
        if let Some(cells) = cells
            && seen.insert(cells.clone())
        {
            rows.push(cells);
        }
    }
    let names = columns.iter().map(|&at| bindings.variables[at].clone()).collect();
    (names, rows)
}
