//! Reading and writing whole graphs, for the Graph Store Protocol.

use super::Evaluator;
use super::parse::named_node;
use super::update::clear;
use crate::failure::{Cause, Failure};
use crate::ingest::{Delta, Editing};
use crate::input::parse_rdf;
use oxigraph::io::RdfFormat;
use oxigraph::model::{GraphName, NamedNode};
use serde::{Deserialize, Serialize};
use spareval::{QueryEvaluationError, QueryTripleIter};
use spargebra::algebra::GraphTarget;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WriteMethod {
    Replace,
    Merge,
    Delete,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GraphWrite {
    pub method: WriteMethod,
    /// `None` for the default graph.
    pub graph: Option<String>,
    /// Each with its media type.
    pub documents: Vec<(String, Vec<u8>)>,
}

fn absent(name: &NamedNode) -> Failure {
    Cause::NotFound.because(format!("there is no graph {name}"))
}

pub fn graph_triples(evaluator: &Evaluator, graph: Option<&str>) -> Result<QueryTripleIter<'static>, Failure> {
    let name = match graph.map(named_node).transpose()? {
        Some(name) if !evaluator.graph()?.contains_named_graph(&name)? => return Err(absent(&name)),
        name => name.map_or(GraphName::DefaultGraph, Into::into),
    };
    let quads = evaluator.graph()?.quads_for_pattern(None, None, None, Some(name.as_ref()));
    Ok(QueryTripleIter::new(
        quads.map(|quad| quad.map(Into::into).map_err(|error| QueryEvaluationError::Dataset(error.into()))),
    ))
}

/// Returns whether the graph is new.
pub fn write_graph(editing: &mut Editing<'_>, write: &GraphWrite) -> Result<bool, Failure> {
    let name = write.graph.as_deref().map(named_node).transpose()?;
    let graph_name = name.clone().map_or(GraphName::DefaultGraph, Into::into);
    let mut insert = Vec::new();
    for (media_type, document) in &write.documents {
        let format = RdfFormat::from_media_type(media_type)
            .ok_or_else(|| Cause::Invalid.because(format!("{media_type} is no RDF format")))?;
        let triples =
            parse_rdf(format, write.graph.as_deref(), document).map_err(|error| Cause::Invalid.because(error))?;
        insert.extend(triples.into_iter().map(|triple| triple.in_graph(graph_name.clone())));
    }
    let is_new =
        name.as_ref().map_or(Ok(true), |name| editing.has_graph(name.as_ref().into())).map(|exists| !exists)?;
    match (write.method, name) {
        (WriteMethod::Delete, Some(name)) if is_new => return Err(absent(&name)),
        (_, Some(name)) if is_new => editing.create_graph(name.as_ref().into()),
        (WriteMethod::Merge, _) => {}
        (method, name) => clear(
            editing,
            &name.map_or(GraphTarget::DefaultGraph, GraphTarget::NamedNode),
            method == WriteMethod::Delete,
        )?,
    }
    editing.apply(Delta { insert, ..Delta::default() })?;
    Ok(is_new)
}
