//! The forms of Jena's `text:query`: `(?thing ?score) text:query (property "words" limit)`, and the shorter ones.

use crate::failure::{Cause, Failure};
use crate::fulltext::{SearchScope, Searched, TextPart};
use crate::sparql::algebra::{self, has_predicate};
use crate::vocab::{abbreviate, dblp, dc, foaf, op, rdf, rdfs, schema, skos, swrc, text, xsd};
use oxigraph::model::{NamedNode, NamedNodeRef, Variable};
use spargebra::algebra::GraphPattern;
use spargebra::term::{TermPattern, TriplePattern};

type Predicates = &'static [NamedNodeRef<'static>];

const OF_WORKS: [(TextPart, Predicates); 6] = [
    (TextPart::Title, &[dc::TITLE, dblp::TITLE, rdfs::LABEL]),
    (TextPart::Abstract, &[swrc::ABSTRACT]),
    (TextPart::Keyword, &[dc::SUBJECT]),
    (TextPart::Author, &[op::BYLINE, dblp::AUTHORED_BY, dc::CREATOR]),
    (TextPart::Venue, &[dblp::PUBLISHED_IN]),
    (TextPart::Year, &[op::YEAR]),
];

const OF_NAMES: [(Searched, Predicates); 3] = [
    (
        Searched::People,
        &[rdfs::LABEL, skos::ALT_LABEL, foaf::NAME, schema::NAME, dblp::CREATOR_NAME, dblp::PRIMARY_CREATOR_NAME],
    ),
    (Searched::Venues, &[rdfs::LABEL, skos::ALT_LABEL, dblp::STREAM_TITLE, dblp::PRIMARY_STREAM_TITLE]),
    (Searched::Organisations, &[rdfs::LABEL, skos::ALT_LABEL, foaf::NAME, schema::NAME]),
];

pub struct SearchPattern {
    /// A variable or an IRI.
    pub thing: TermPattern,
    pub score: Option<Variable>,
    pub words: TermPattern,
    pub scopes: Vec<SearchScope>,
    pub limit: Option<usize>,
    /// `op:match` is not: it gives the works that have all the words.
    pub is_ranked: bool,
}

impl SearchPattern {
    /// Those of the thing, the score and the words.
    pub fn variables(&self) -> Vec<Variable> {
        let variable =
            |place: &TermPattern| if let TermPattern::Variable(name) = place { Some(name.clone()) } else { None };
        [variable(&self.thing), self.score.clone(), variable(&self.words)].into_iter().flatten().collect()
    }
}

pub fn is_search(triple: &TriplePattern) -> bool {
    has_predicate(triple, text::QUERY) || has_predicate(triple, op::MATCH)
}

/// Whether the variable is the words of a search.
pub fn is_searched_for(pattern: &GraphPattern, variable: &Variable) -> bool {
    algebra::contains(pattern, |node| {
        let GraphPattern::Bgp { patterns } = node else { return false };
        let searches = take_searches(&mut patterns.clone()).unwrap_or_default();
        searches.iter().any(|search| algebra::is_variable(&search.words, variable))
    })
}

fn misuse(fault: &str) -> Failure {
    Cause::Invalid.because(format!(
        "{fault}; a search is written (?thing ?score) text:query (property \"words\" limit), of which only ?thing and the words are needed"
    ))
}

/// Leaves the other triples.
pub fn take_searches(triples: &mut Vec<TriplePattern>) -> Result<Vec<SearchPattern>, Failure> {
    let mut searches = Vec::new();
    while let Some(at) = triples.iter().position(is_search) {
        let triple = triples.remove(at);
        let is_ranked = has_predicate(&triple, text::QUERY);
        let (thing, score) = match &take_list(triple.subject, triples)[..] {
            [thing @ (TermPattern::Variable(_) | TermPattern::NamedNode(_))] => (thing.clone(), None),
            [thing @ (TermPattern::Variable(_) | TermPattern::NamedNode(_)), TermPattern::Variable(score)]
                if is_ranked && !algebra::is_variable(thing, score) =>
            {
                (thing.clone(), Some(score.clone()))
            }
            _ => return Err(misuse("a search gives a thing and its score, each to a variable")),
        };
        let mut arguments = take_list(triple.object, triples).into_iter().peekable();
        let property = arguments.next_if(|first| is_ranked && matches!(first, TermPattern::NamedNode(_)));
        let words = arguments.next().ok_or_else(|| misuse("a search has no words"))?;
        let limit = arguments.next_if(|_| is_ranked).map(|limit| read_limit(&limit)).transpose()?;
        if arguments.next().is_some() {
            return Err(misuse("a search has too many arguments"));
        }
        let mut scopes = match property {
            Some(TermPattern::NamedNode(property)) => scopes_of(&property)?,
            _ if !is_ranked => vec![Searched::Works.into()],
            _ => Searched::ALL.map(SearchScope::from).into(),
        };
        if let Some(stated) = stated_kind(&thing, triples) {
            scopes.retain(|scope| scope.searched == stated);
        }
        searches.push(SearchPattern { thing, score, words, scopes, limit, is_ranked });
    }
    Ok(searches)
}

/// The items of a list, whose triples are taken away; or else the term alone.
fn take_list(head: TermPattern, triples: &mut Vec<TriplePattern>) -> Vec<TermPattern> {
    let mut take = |cell: &TermPattern, predicate| {
        let at = triples.iter().position(|triple| triple.subject == *cell && has_predicate(triple, predicate))?;
        Some(triples.remove(at).object)
    };
    let mut items = Vec::new();
    let mut cell = head;
    while let Some(item) = take(&cell, rdf::FIRST) {
        items.push(item);
        let Some(rest) = take(&cell, rdf::REST) else { break };
        cell = rest;
    }
    if items.is_empty() { vec![cell] } else { items }
}

fn read_limit(limit: &TermPattern) -> Result<usize, Failure> {
    let count = match limit {
        TermPattern::Literal(count) if count.datatype() == xsd::INTEGER => count.value().parse().ok(),
        _ => None,
    };
    count.ok_or_else(|| misuse(&format!("{limit} is no limit")))
}

fn scopes_of(property: &NamedNode) -> Result<Vec<SearchScope>, Failure> {
    let mut scopes = Vec::new();
    for (part, _) in OF_WORKS.iter().filter(|(_, predicates)| predicates.contains(&property.as_ref())) {
        scopes.push(SearchScope { searched: Searched::Works, part: Some(*part) });
    }
    for (searched, _) in OF_NAMES.iter().filter(|(_, predicates)| predicates.contains(&property.as_ref())) {
        scopes.push(SearchScope::from(*searched));
    }
    if scopes.is_empty() {
        let usual = OF_WORKS.iter().map(|(_, predicates)| predicates[0]).chain([foaf::NAME, rdfs::LABEL]);
        let usual: Vec<_> = usual.filter_map(|predicate| abbreviate(predicate.as_str())).collect();
        return Err(Cause::Invalid.because(format!("{property} is not searched, but {} are", usual.join(", "))));
    }
    Ok(scopes)
}

/// What the other triples say that the thing is, so that a limit counts only such things.
fn stated_kind(thing: &TermPattern, triples: &[TriplePattern]) -> Option<Searched> {
    let mut classes = triples.iter().filter(|triple| triple.subject == *thing).filter_map(algebra::stated_class);
    classes.find_map(|class| match class.as_ref() {
        dblp::PERSON => Some(Searched::People),
        op::FUNDER | op::INSTITUTION_CLASS => Some(Searched::Organisations),
        class => Searched::ALL.into_iter().find(|searched| searched.class() == class),
    })
}
