//! Reading a set from the graph.

use super::{Selection, Selector};
use crate::failure::{Cause, Failure, suggestion};
use crate::model::Years;
use crate::query::{Evaluator, collect};
use crate::term;
use crate::vocab::dblp;
use oxigraph::model::{NamedNode, Term};

const SETS: &str = "SELECT ?set ?name { ?set a op:Set ; rdfs:label ?name } ORDER BY ?name";
const SELECTORS: &str = "SELECT ?member ?class (EXISTS { ?set op:funderMember ?member } AS ?isFunder) ?first ?last {
    VALUES ?class { dblp:Creator dblp:Stream foaf:Organization }
    ?set op:member ?member . ?member a ?class .
    OPTIONAL {
        ?set op:stay ?stay . ?stay op:stayOf ?member
        OPTIONAL { ?stay op:firstYear ?first }
        OPTIONAL { ?stay op:lastYear ?last }
    }
}";
const MEMBERS: &str = "SELECT (COUNT(*) AS ?count) { ?set op:member ?member }";
const WITHOUT_RECORDS: &str =
    "SELECT (COUNT(*) AS ?count) { ?set op:member ?member FILTER NOT EXISTS { ?member a [] } }";

pub struct SetOfThings {
    pub iri: NamedNode,
    pub name: String,
}

/// By its name, in any case where that leaves no doubt, or by its IRI.
pub fn find_set(evaluator: &Evaluator, wanted: &str) -> Result<SetOfThings, Failure> {
    let wanted = wanted.trim();
    let mut sets = Vec::new();
    for row in collect(evaluator.run(SETS, &[])?)?.rows {
        if let [Some(Term::NamedNode(iri)), Some(name)] = &row[..] {
            sets.push(SetOfThings { iri: iri.clone(), name: term::text(name).into_owned() });
        }
    }
    let in_any_case: Vec<_> =
        (0..sets.len()).filter(|&at| sets[at].name.to_lowercase() == wanted.to_lowercase()).collect();
    let exact = sets.iter().position(|set| set.name == wanted || set.iri.as_str() == wanted);
    if let Some(at) = exact {
        return Ok(sets.swap_remove(at));
    }
    if let [at] = in_any_case[..] {
        return Ok(sets.swap_remove(at));
    }
    let nearest = suggestion(wanted, sets.iter().map(|set| set.name.as_str()));
    let help = if nearest.is_empty() { "; `offprint set` lists them, and makes one" } else { &nearest };
    Err(Cause::Usage.because(format!("there is no set {wanted:?}{help}")))
}

impl Selection {
    pub(super) fn add_set(&mut self, evaluator: &Evaluator, name: &str) -> Result<(), Failure> {
        let SetOfThings { iri, name } = find_set(evaluator, name)?;
        let rows_of = |query| collect(evaluator.run(query, &[("set", &[iri.clone().into()])])?);
        let number = |cell: &Option<Term>| term::number(cell.as_ref()?);
        for row in rows_of(SELECTORS)?.rows {
            let [Some(Term::NamedNode(thing)), Some(Term::NamedNode(class)), Some(is_funder), first, last] = &row[..]
            else {
                continue;
            };
            let selectors = match class.as_ref() {
                dblp::CREATOR => &mut self.members.authors,
                dblp::STREAM => &mut self.members.venues,
                _ if term::text(is_funder) == "true" => &mut self.members.funders,
                _ => &mut self.members.institutions,
            };
            let year = |cell| number(cell).map(|year| year as u16);
            selectors.push(Selector { thing: thing.clone(), stay: Years { first: year(first), last: year(last) } });
        }
        let count =
            |query| Ok::<_, Failure>(rows_of(query)?.rows.concat().first().and_then(number).unwrap_or_default() as u64);
        match (count(MEMBERS)?, count(WITHOUT_RECORDS)?) {
            (0, _) => evaluator.warn(format!("the set {name:?} has no members")),
            (_, 0) => {}
            (members, unknown) => evaluator
                .warn(format!("the store has no records of {unknown} of the {members} members of the set {name:?}")),
        }
        self.sets.push(iri);
        Ok(())
    }
}
