//! From any identifier of a thing, in any usual spelling, to the IRI that the graph uses.

use super::{Evaluator, collect, parse_query, saved};
use crate::failure::Failure;
use crate::input;
use crate::model::{Id, Scheme};
use crate::sparql::replay::Replays;
use crate::vocab;
use oxigraph::model::{NamedNode, NamedNodeRef, Term, Variable};
use regex::Regex;
use spareval::QueryResults;
use std::sync::LazyLock;

static DOI_START: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"10\.[0-9]{4,}/").expect("a valid pattern"));

/// RDF that the user loaded may describe a dblp key's IRI, or link to a work's; the records' word comes first.
const MERGED_INTO: &str = "SELECT ?chosen { ?chosen owl:sameAs ?iri FILTER EXISTS { ?chosen op:nameKey|prov:wasDerivedFrom ?any } } ORDER BY ?chosen LIMIT 1";
const IS_DESCRIBED: &str = "ASK { ?iri ?p ?o }";
const IS_MENTIONED: &str = "ASK { { ?iri ?p ?o } UNION { ?s ?p ?iri } UNION { ?s ?iri ?o } }";

/// Where the graph knows none of its readings, the likeliest. `None` if it is no identifier or IRI.
pub fn resolve(evaluator: &Evaluator, text: &str, base: &str) -> Result<Option<NamedNode>, Failure> {
    let text = text.trim();
    let readings = readings(text, base);
    for iri in &readings {
        if let Some(chosen) = chosen_for(evaluator, iri)? {
            return Ok(Some(chosen));
        }
    }
    for iri in &readings {
        if is_mentioned(evaluator, iri)? {
            return Ok(Some(iri.clone()));
        }
    }
    for guess in guesses(text, base) {
        if let Some(iri) = chosen_for(evaluator, &guess)? {
            return Ok(Some(iri));
        }
        if is_mentioned(evaluator, &guess)? {
            return Ok(Some(guess));
        }
    }
    Ok(readings.into_iter().next())
}

/// What the IRI was merged into, or itself if the graph describes it.
fn chosen_for(evaluator: &Evaluator, iri: &NamedNode) -> Result<Option<NamedNode>, Failure> {
    if let Some(Some(Term::NamedNode(chosen))) = collect(about(evaluator, MERGED_INTO, iri)?)?.rows.concat().pop() {
        return Ok(Some(chosen));
    }
    Ok(matches!(about(evaluator, IS_DESCRIBED, iri)?, QueryResults::Boolean(true)).then(|| iri.clone()))
}

/// Readings that any text may have, and so count only where the graph knows them: an IRI as the site prints it, without
/// its base or its scheme, and the DOI within a pasted reference.
fn guesses(text: &str, base: &str) -> Vec<NamedNode> {
    let mut iris = Vec::from([base, "http://", "https://"].map(|start| format!("{start}{text}")));
    // Of several DOIs, taking one would be a silent choice.
    if DOI_START.find_iter(text).count() == 1 {
        iris.extend(Id::doi_within(text).map(|doi| doi.iri(base)));
    }
    iris.into_iter().filter_map(|iri| NamedNode::new(iri).ok()).collect()
}

/// Whether any triple of the default graph has it.
pub fn is_mentioned(evaluator: &Evaluator, iri: &NamedNode) -> Result<bool, Failure> {
    Ok(matches!(about(evaluator, IS_MENTIONED, iri)?, QueryResults::Boolean(true)))
}

/// Without the rewrites, which would take the IRI of `text:query` for a search.
fn about(evaluator: &Evaluator, query: &str, iri: &NamedNode) -> Result<QueryResults<'static>, Failure> {
    let mut query = parse_query(query, None)?;
    saved::bind(&mut query, &Variable::new_unchecked("iri"), &[iri.clone().into()]);
    evaluator.evaluate_locally(query, &Replays::default())
}

/// The IRIs that a text may mean, the likeliest first.
fn readings(text: &str, base: &str) -> Vec<NamedNode> {
    let unbracketed = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(text);
    let mut iris = Vec::new();
    for spelling in [Some(text.to_owned()), subject_of_page(unbracketed, base)].into_iter().flatten() {
        iris.extend(Id::candidates(&spelling, base).iter().map(|id| id.iri(base)));
        iris.push(if spelling == text {
            vocab::expand(text).unwrap_or_else(|| unbracketed.to_owned())
        } else {
            spelling
        });
    }
    // The site prints an IRI without its base, or without its scheme.
    iris.extend(Id::from_path(text).map(|id| id.iri(base)));
    if text
        .split_once('/')
        .is_some_and(|(host, _)| host.contains('.') && host.starts_with(char::is_alphabetic) && !host.contains(':'))
    {
        iris.push(format!("https://{text}"));
    }
    // As part of an address, a DOI ends before a query, a fragment or a sentence's full stop.
    let address = Id::doi(text).map_or_else(|| unbracketed.to_owned(), |doi| format!("https://doi.org/{doi}"));
    iris.extend(input::linked_doi(&address).map(|doi| doi.iri(base)));

    let mut readings = Vec::new();
    for iri in iris.into_iter().filter_map(|iri| NamedNode::new(iri).ok()) {
        if !readings.contains(&iri) {
            readings.push(iri);
        }
    }
    readings
}

/// What a page of our site is about, on whichever host it is served.
fn subject_of_page(address: &str, base: &str) -> Option<String> {
    let path = address.split_once("://").map_or(address, |(_, path)| path);
    if let Some((_, query)) = path.split_once("/resource?") {
        return form_urlencoded::parse(query.as_bytes())
            .find(|(name, _)| name == "iri")
            .map(|(_, iri)| iri.into_owned());
    }
    let (_, minted) = path.split(['?', '#']).next()?.split_once("/id/")?;
    Some(Id::from_path(minted).map_or_else(|| format!("{base}{minted}"), |id| id.iri(base)))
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
