//! RDF about a resource, the dataset, the service and our vocabulary.

use super::Evaluator;
use super::identifiers::{MintedName, minted_name};
use super::parse::named_node;
use crate::failure::{Cause, Failure};
use crate::input::parse_rdf;
use crate::model::name::name_key;
use oxigraph::io::RdfFormat;
use oxigraph::model::{Literal, NamedNode, Triple};
use rust_embed::Embed;
use spareval::QueryResults;

const OUTGOING: &str = "CONSTRUCT { ?iri ?p ?o . ?node ?q ?v } {
    { ?iri ?p ?o } UNION
    { ?iri dblp:hasSignature|prov:wasDerivedFrom|op:prediction|datacite:hasIdentifier|op:reference|op:licenseTerms ?node . ?node ?q ?v } }";
const INCOMING: &str = "CONSTRUCT { ?s ?p ?iri } { ?s ?p ?iri }";
const BEARERS: &str = "CONSTRUCT { ?iri rdfs:seeAlso ?bearer . ?bearer rdfs:label ?label } {
    { ?bearer op:nameKey ?key } UNION { ?bearer skos:altLabel ?name } ?bearer a ?class ; rdfs:label ?label }";

fn triples(results: QueryResults<'_>) -> Result<Vec<Triple>, Failure> {
    let QueryResults::Graph(triples) = results else { return Ok(Vec::new()) };
    let mut triples = triples.collect::<Result<Vec<_>, _>>()?;
    triples.sort_by_cached_key(ToString::to_string);
    triples.dedup();
    Ok(triples)
}

/// Its triples and those of the nodes that it owns; for one that has none, those that name it, its definition,
/// or its name's bearers.
pub fn describe_resource(evaluator: &Evaluator, iri: &NamedNode, base: &str) -> Result<Vec<Triple>, Failure> {
    let subject = [iri.clone().into()];
    for query in [OUTGOING, INCOMING] {
        let found = triples(evaluator.run(query, &[("iri", &subject)])?)?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    let mut definition = ontology()?;
    definition.retain(|triple| triple.subject == iri.clone().into());
    if !definition.is_empty() {
        return Ok(definition);
    }
    if let Some(MintedName { name, class }) = minted_name(iri.as_str(), base) {
        let key = [Literal::from(name_key(&name)).into()];
        let (name, class) = ([Literal::from(name).into()], [class.into()]);
        let found =
            triples(evaluator.run(BEARERS, &[("iri", &subject), ("key", &key), ("name", &name), ("class", &class)])?)?;
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Err(Cause::NotFound.because(format!("the graph says nothing about {iri}")))
}

/// `root` is the server's public address, ending in a slash.
fn about_server(evaluator: &Evaluator, query: &str, root: &str) -> Result<Vec<Triple>, Failure> {
    named_node(root)?;
    triples(evaluator.evaluate(super::parse_query(query, Some(root))?)?)
}

pub fn describe_dataset(evaluator: &Evaluator, root: &str) -> Result<Vec<Triple>, Failure> {
    about_server(evaluator, include_str!("void.rq"), root)
}

pub fn describe_service(evaluator: &Evaluator, root: &str, writable: bool) -> Result<Vec<Triple>, Failure> {
    let mut description = about_server(evaluator, include_str!("service.rq"), root)?;
    description.retain(|triple| writable || !triple.object.to_string().ends_with("#SPARQL11Update>"));
    Ok(description)
}

#[derive(Embed)]
#[folder = "ontology"]
struct Ontology;

/// Our terms, their alignment with SWRC's and dblp's, and what the others' terms mean in this graph.
pub fn ontology() -> Result<Vec<Triple>, Failure> {
    let files = ["offprint.ttl", "alignment.ttl", "usage.ttl"].into_iter().filter_map(Ontology::get);
    let files: Vec<_> = files.map(|file| file.data).collect();
    parse_rdf(RdfFormat::Turtle, None, &files.concat()[..]).map_err(|error| Cause::Internal.because(error))
}
