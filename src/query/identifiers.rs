//! From any identifier of a thing, in any usual spelling, to the IRI that the graph uses.

use super::{Evaluator, collect};
use crate::failure::Failure;
use crate::model::{Id, Scheme};
use crate::vocab;
use oxigraph::model::{NamedNode, NamedNodeRef, Term};
use spareval::QueryResults;

/// Where the graph knows none of its readings, the likeliest. `None` if it is no identifier or IRI.
pub fn resolve(evaluator: &Evaluator, text: &str, base: &str) -> Result<Option<NamedNode>, Failure> {
    let text = text.trim();
    let as_typed = vocab::expand(text)
        .unwrap_or_else(|| text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(text).to_owned());
    let as_typed = NamedNode::new(as_typed).ok();
    let canonical: Vec<_> =
        Id::candidates(text, base).iter().filter_map(|id| NamedNode::new(id.iri(base)).ok()).collect();
    let mut readings: Vec<_> = canonical.iter().chain(&as_typed).collect();
    readings.dedup();
    let holds = |query, iri: &NamedNode| {
        Ok::<_, Failure>(matches!(
            evaluator.run(query, &[("iri", &[iri.clone().into()])])?,
            QueryResults::Boolean(true)
        ))
    };
    // RDF that the user loaded may describe a dblp key's IRI, or link to a work's; the records' word comes first.
    let merged = "SELECT ?chosen { ?chosen owl:sameAs ?iri FILTER EXISTS { ?chosen op:nameKey|prov:wasDerivedFrom ?any } } ORDER BY ?chosen LIMIT 1";
    for &iri in &readings {
        if let Some(Some(Term::NamedNode(chosen))) =
            collect(evaluator.run(merged, &[("iri", &[iri.clone().into()])])?)?.rows.concat().pop()
        {
            return Ok(Some(chosen));
        }
        if holds("ASK { ?iri ?p ?o }", iri)? {
            return Ok(Some(iri.clone()));
        }
    }
    for &iri in readings.iter().filter(|_| readings.len() > 1) {
        if holds("ASK { ?s ?p ?iri }", iri)? {
            return Ok(Some(iri.clone()));
        }
    }
    Ok(readings.first().map(|&iri| iri.clone()))
}

/// What an IRI that we made from a name stood for. It may have been published before its bearers got identifiers.
pub struct MintedName {
    pub name: String,
    pub class: NamedNodeRef<'static>,
}

pub fn minted_name(iri: &str, base: &str) -> Option<MintedName> {
    let id = Id::from_path(iri.strip_prefix(base)?)?;
    let class = match id.scheme() {
        Scheme::PersonName => vocab::dblp::CREATOR,
        Scheme::OrganisationName => vocab::foaf::ORGANIZATION,
        Scheme::VenueName => vocab::dblp::STREAM,
        _ => return None,
    };
    Some(MintedName { name: id.as_str().to_owned(), class })
}
