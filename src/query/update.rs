//! SPARQL Update, as the quads that each operation removes and inserts.

use super::parse::parse_update;
use super::{Data, Dataset, Evaluator, Notes, Options};
use crate::failure::{Cause, Failure};
use crate::ingest::{Delta, Editing};
use crate::input::parse_rdf;
use crate::remote::{Client, Target};
use crate::sparql::algebra;
use crate::sparql::replay::{Replays, Rows};
use oxigraph::io::RdfFormat;
use oxigraph::model::{self, BlankNode, GraphName, GraphNameRef, NamedNode, NamedOrBlankNode, Quad, Term, Triple};
use rustc_hash::FxHashMap;
use spareval::{DeleteInsertQuad, QueryEvaluator};
use spargebra::algebra::GraphTarget;
use spargebra::term::{self, GroundQuadPattern, QuadPattern};
use spargebra::{GraphUpdateOperation as Operation, Query};
use std::sync::Arc;
use std::time::Instant;

/// Applies every operation to `editing`, which the caller commits. `using` stands for USING clauses.
pub fn update(
    editing: &mut Editing<'_>,
    text: &str,
    base: Option<&str>,
    using: &Dataset,
    options: &Options,
    deadline: Option<Instant>,
) -> Result<Notes, Failure> {
    let (update, protocol_dataset) = (parse_update(text, base)?, using.to_algebra()?);
    let mut notes = Notes::default();
    let mut fresh = FxHashMap::default();
    for operation in update.operations {
        let (outcome, silent) = match operation {
            Operation::InsertData { data } => {
                let quads = data.into_iter().map(|quad| {
                    renamed(Triple::new(quad.subject, quad.predicate, quad.object), &mut fresh)
                        .in_graph(graph_name(quad.graph_name))
                });
                (Ok(Delta { insert: quads.collect(), ..Delta::default() }), false)
            }
            Operation::DeleteData { data } => {
                let quads = data.into_iter().map(|quad| {
                    Quad::new(quad.subject, quad.predicate, Term::from(quad.object), graph_name(quad.graph_name))
                });
                (Ok(Delta { remove: quads.collect(), ..Delta::default() }), false)
            }
            Operation::DeleteInsert { using: Some(_), .. } if protocol_dataset.is_some() => {
                return Err(Cause::Invalid
                    .because("using-graph-uri and using-named-graph-uri cannot be combined with USING or WITH"));
            }
            Operation::DeleteInsert { delete, insert, using, pattern } => {
                let pattern = algebra::project((*pattern).clone(), algebra::in_scope(&pattern));
                let dataset = using.or(protocol_dataset.clone());
                let query = Query::Select { dataset, pattern, base_iri: update.base_iri.clone() };
                let rows = matches(editing, &query, options, deadline, &mut notes)?;
                (instantiate(rows, delete, insert), false)
            }
            Operation::Load { silent, source, destination } => {
                (load(options, deadline, &source, &graph_name(destination)), silent)
            }
            Operation::Create { silent, graph } if editing.has_graph(graph.as_ref().into())? => {
                (Err(Cause::Invalid.because(format!("the graph {graph} exists already"))), silent)
            }
            Operation::Create { graph, .. } => {
                editing.create_graph(graph.as_ref().into());
                (Ok(Delta::default()), false)
            }
            Operation::Clear { silent, graph } => (clear(editing, &graph, false).map(|()| Delta::default()), silent),
            Operation::Drop { silent, graph } => (clear(editing, &graph, true).map(|()| Delta::default()), silent),
        };
        match outcome {
            Ok(delta) => editing.apply(delta)?,
            // SILENT excuses the operation, not the store.
            Err(failure) if silent && !matches!(failure.cause, Cause::Internal | Cause::DiskFull) => {}
            Err(failure) => return Err(failure),
        }
    }
    Ok(notes)
}

/// The rows of a WHERE.
fn matches(
    editing: &mut Editing<'_>,
    query: &Query,
    options: &Options,
    deadline: Option<Instant>,
    notes: &mut Notes,
) -> Result<Rows, Failure> {
    let mut evaluate = |editing: &mut Editing<'_>| {
        let evaluator = Evaluator::new(Data::Draft(Arc::new(editing.preview()?)), options.clone(), deadline);
        *evaluator.notes() = std::mem::take(notes);
        let rows = evaluator.rows(query.clone());
        *notes = std::mem::take(&mut evaluator.notes());
        rows
    };
    let rows = evaluate(editing);
    if editing.has_met_damage() { evaluate(editing) } else { rows }
}

fn graph_name(name: term::GraphName) -> GraphName {
    match name {
        term::GraphName::NamedNode(name) => name.into(),
        term::GraphName::DefaultGraph => GraphName::DefaultGraph,
    }
}

/// A label in an update never means a blank node of the store.
fn renamed(triple: Triple, fresh: &mut FxHashMap<BlankNode, BlankNode>) -> Triple {
    crate::term::map_blank_nodes(triple, &mut |node| fresh.entry(node.clone()).or_default().clone())
}

fn instantiate(rows: Rows, delete: Vec<GroundQuadPattern>, insert: Vec<QuadPattern>) -> Result<Delta, Failure> {
    let mut replays = Replays::default();
    let pattern = replays.add(rows);
    let (evaluator, nothing) = (QueryEvaluator::new().with_default_service_handler(replays), model::Dataset::new());
    let mut delta = Delta::default();
    for quad in evaluator.prepare_delete_insert(delete, insert, None, None, &pattern).execute(&nothing)? {
        match quad? {
            DeleteInsertQuad::Delete(quad) => delta.remove.push(quad),
            DeleteInsertQuad::Insert(quad) => delta.insert.push(quad),
        }
    }
    Ok(delta)
}

pub(super) fn clear(editing: &mut Editing<'_>, target: &GraphTarget, drop: bool) -> Result<(), Failure> {
    let named: Vec<NamedOrBlankNode> = match target {
        GraphTarget::NamedNode(name) if !editing.has_graph(name.as_ref().into())? => {
            return Err(Cause::Invalid.because(format!("there is no graph {name}")));
        }
        GraphTarget::NamedNode(name) => vec![name.clone().into()],
        GraphTarget::DefaultGraph => Vec::new(),
        GraphTarget::NamedGraphs | GraphTarget::AllGraphs => editing.named_graphs()?,
    };
    for name in &named {
        if drop { editing.drop_graph(name.as_ref()) } else { editing.clear(name.as_ref().into()) }?;
    }
    if matches!(target, GraphTarget::DefaultGraph | GraphTarget::AllGraphs) {
        editing.clear(GraphNameRef::DefaultGraph)?;
    }
    Ok(())
}

fn load(
    options: &Options,
    deadline: Option<Instant>,
    source: &NamedNode,
    destination: &GraphName,
) -> Result<Delta, Failure> {
    let Some(Target::Url(url)) = options.remote.target(source.as_str()) else {
        let advice = if source.as_str().starts_with("file:") {
            "use `offprint load` for files".into()
        } else {
            format!("allow it with --service {}", source.as_str())
        };
        return Err(Cause::NotAllowed.because(format!("LOAD may not read {source}; {advice}")));
    };
    let failed = |error: String| Cause::Remote.because(format!("{source} {error}"));
    let (media_type, document) =
        Client::new(&options.remote, deadline).get(&url).map_err(|error| failed(error.to_string()))?;
    let format = RdfFormat::from_media_type(&media_type).filter(|_| !media_type.starts_with("text/plain"));
    let format = format.or_else(|| RdfFormat::from_extension(url.rsplit('.').next()?)).unwrap_or(RdfFormat::Turtle);
    let triples =
        parse_rdf(format, Some(source.as_str()), &document).map_err(|error| failed(format!("sent {error}")))?;
    Ok(Delta {
        insert: triples.into_iter().map(|triple| triple.in_graph(destination.clone())).collect(),
        ..Delta::default()
    })
}
