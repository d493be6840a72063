//! The selection in SPARQL. Only the criteria that are given appear, so that the planner can start from the narrowest.
//!
//! Values enter the text as terms, in the spelling of N-Triples, which is SPARQL's too.

use super::criterion::UNKNOWN;
use super::{Selection, Selector};
use crate::mapping::kind_classes;
use crate::model::Years;
use crate::sparql::algebra::fresh_variable;
use oxigraph::model::{Literal, NamedNode};
use std::fmt::Display;

const NOTHING: &str = "{ FILTER(false) }";

fn listed<T: Display>(values: impl IntoIterator<Item = T>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}

fn union(branches: impl IntoIterator<Item = String>) -> String {
    branches.into_iter().map(|branch| format!("{{ {branch} }}")).collect::<Vec<_>>().join(" UNION ")
}

/// The branches in which `path` leads from a work to one of the things, in a year of its stay.
fn linked(work: &str, path: &str, thing: &str, selectors: &[Selector]) -> Vec<String> {
    let (always, for_a_time): (Vec<_>, Vec<_>) = selectors.iter().partition(|selector| selector.stay == Years::ALL);
    let mut branches = Vec::new();
    if !always.is_empty() {
        let things = listed(always.iter().map(|selector| &selector.thing));
        branches.push(format!("VALUES {thing} {{ {things} }} {work} {path} {thing} ."));
    }
    if !for_a_time.is_empty() {
        let [first, last, year] = [(); 3].map(|()| fresh_variable());
        let stays = listed(for_a_time.iter().map(|Selector { thing, stay }| {
            format!("({thing} {} {})", stay.first.unwrap_or(0), stay.last.unwrap_or(u16::MAX))
        }));
        branches.push(format!(
            "VALUES ({thing} {first} {last}) {{ {stays} }} {work} {path} {thing} ; op:year {year} .
             FILTER({year} >= {first} && {year} <= {last})"
        ));
    }
    branches
}

fn of_kind(work: &str, class: Option<&NamedNode>) -> String {
    if let Some(class) = class {
        return format!("{work} a {class}");
    }
    let (any, kinds) = (fresh_variable(), listed(kind_classes().into_values()));
    format!("{work} a dblp:Publication FILTER NOT EXISTS {{ VALUES {any} {{ {kinds} }} {work} a {any} }}")
}

fn of_access(work: &str, status: Option<&str>) -> String {
    match status {
        Some(status) => format!("{work} op:openAccessStatus {}", Literal::from(status)),
        None => {
            let stated = fresh_variable();
            let is_known = format!("{work} op:openAccessStatus {stated} FILTER({stated} != '{UNKNOWN}')");
            format!("{work} a dblp:Publication FILTER NOT EXISTS {{ {is_known} }}")
        }
    }
}

fn with_keyword(work: &str, keyword: &str) -> String {
    let subject = fresh_variable();
    format!("{work} dc:subject {subject} FILTER(LCASE({subject}) = {})", Literal::from(keyword))
}

impl Selection {
    /// What narrows all works to the selected ones, each once.
    pub(super) fn works(&self, work: &str) -> String {
        if self.is_nothing {
            return NOTHING.into();
        }
        let through = |path: &str, selectors: &[Selector]| linked(work, path, &fresh_variable().to_string(), selectors);
        let through_body = |path: &str, selectors: &[Selector]| {
            let of_parts = self.has_parts.then(|| through(&format!("{path}/op:lineage"), selectors));
            [through(path, selectors), of_parts.unwrap_or_default()].concat()
        };
        let has_phrase = |phrase: &String| {
            let (text, spaced) = (fresh_variable(), Literal::from(format!(" {phrase} ")));
            format!(
                "{work} dblp:hasSignature/op:affiliation {text} FILTER(CONTAINS(CONCAT(' ', op:fold({text}), ' '), {spaced}))"
            )
        };
        let criteria: [Vec<String>; 14] = [
            [
                self.sets.iter().map(|set| format!("{set} op:member {work}")).collect(),
                through("dblp:authoredBy", &self.members.authors),
                through_body("op:institution", &self.members.institutions),
                through_body("schema:funder", &self.members.funders),
                through("dblp:publishedInStream", &self.members.venues),
            ]
            .concat(),
            self.searches.iter().map(|words| format!("{work} op:match {words}")).collect(),
            through("dblp:authoredBy", &self.named.authors),
            [
                through_body("op:institution", &self.named.institutions),
                self.affiliations.iter().map(has_phrase).collect(),
            ]
            .concat(),
            through_body("schema:funder", &self.named.funders),
            through("dblp:publishedInStream", &self.named.venues),
            through("dblp:authoredBy", &self.joint.authors),
            through("op:institution", &self.joint.institutions),
            through("schema:funder", &self.joint.funders),
            self.kinds.iter().map(|class| of_kind(work, class.as_ref())).collect(),
            self.access.iter().map(|status| of_access(work, status.as_deref())).collect(),
            self.topics.iter().map(|topic| format!("{work} op:topic {}", Literal::from(&**topic))).collect(),
            self.keywords.iter().map(|keyword| with_keyword(work, keyword)).collect(),
            self.years(work).into_iter().collect(),
        ];
        let given = listed(criteria.into_iter().filter(|branches| !branches.is_empty()).map(union));
        if given.is_empty() { given } else { format!("{{ SELECT DISTINCT {work} {{ {given} }} }}") }
    }

    fn years(&self, work: &str) -> Option<String> {
        let year = fresh_variable();
        let from = self.from.map(|from| format!("FILTER({year} >= {from})"));
        let to = self.to.map(|to| format!("FILTER({year} <= {to})"));
        (from.is_some() || to.is_some()).then(|| format!("{work} op:year {year} {}", listed(from.iter().chain(&to))))
    }

    fn people(&self) -> Vec<Selector> {
        [&self.named.authors[..], &self.members.authors].concat()
    }

    /// A work's authors whom the selection names, in their years; or all of them, if it names no people.
    pub(super) fn authors(&self, work: &str, person: &str) -> String {
        match linked(work, "dblp:authoredBy", person, &self.people()) {
            branches if branches.is_empty() => format!("{work} dblp:authoredBy {person} ."),
            branches => format!("{{ SELECT DISTINCT {work} {person} {{ {} }} }}", union(branches)),
        }
    }

    /// A work's institutions that are the selection's own, with their parts and what they are part of. Where it names
    /// none, its own are those that its people give on any of its works.
    pub(super) fn home_institutions(&self, work: &str, institution: &str) -> String {
        let [own, any_work, signature, person] = [(); 4].map(|()| fresh_variable().to_string());
        let named = listed(self.named.institutions.iter().chain(&self.members.institutions).map(|own| &own.thing));
        if named.is_empty() && self.people().is_empty() {
            return NOTHING.into();
        }
        let owning = |own: &str| {
            if !named.is_empty() {
                return format!("VALUES {own} {{ {named} }}");
            }
            format!(
                "{{ SELECT DISTINCT {own} {{ {} {} {any_work} dblp:hasSignature {signature} .
                    {signature} dblp:signatureCreator {person} ; op:institution {own} }} }}",
                self.works(&any_work),
                self.authors(&any_work, &person)
            )
        };
        let branches = [
            owning(institution),
            format!("{} {institution} op:lineage {own}", owning(&own)),
            format!("{} {own} op:lineage {institution}", owning(&own)),
        ];
        format!("{work} op:institution {institution} . {}", union(branches))
    }
}
