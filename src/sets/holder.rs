//! What the store holds of a member or a candidate.

use super::MemberFinder;
use crate::failure::Failure;
use crate::model::{Id, Thing, Years};
use crate::term;
use crate::vocab::{dblp, foaf, op};
use oxigraph::model::{NamedNode, NamedNodeRef, Term};

const FACTS: &str = "SELECT ?class ?label ?orcid {
    { ?thing a ?class } UNION { ?thing rdfs:label ?label } UNION { ?thing dblp:orcid ?orcid }
}";
const WORKS: &str =
    "SELECT (COUNT(DISTINCT ?work) AS ?works) (MIN(COALESCE(?year, 9999)) AS ?first) (MAX(COALESCE(?year, 0)) AS ?last)
    (STRAFTER(MAX(CONCAT(STR(COALESCE(?year, 0)), ' ', COALESCE(?title, ''))), ' ') AS ?latest) {
    ?work dblp:authoredBy|op:institution|schema:funder|dblp:publishedInStream ?thing ; a dblp:Publication .
    OPTIONAL { ?work op:year ?year }
    OPTIONAL { ?work rdfs:label ?title }
}";

pub const CLASSES: [(Thing, NamedNodeRef<'static>); 4] = [
    (Thing::Work, dblp::PUBLICATION),
    (Thing::Person, dblp::CREATOR),
    (Thing::Organisation, foaf::ORGANIZATION),
    (Thing::Venue, dblp::STREAM),
];

/// Something that the store holds, with what tells it from its namesakes.
pub struct HeldThing {
    pub id: Id,
    pub name: String,
    /// `None` for a work.
    pub works: Option<u64>,
    pub years: Years,
    pub latest_title: String,
    pub(super) has_orcid: bool,
    pub(super) is_funder: bool,
    pub(super) is_institution: bool,
}

impl HeldThing {
    pub(super) fn is_only_funder(&self) -> bool {
        self.is_funder && !self.is_institution
    }
}

impl MemberFinder<'_> {
    /// `None` if the store has no such thing.
    pub(super) fn holder(&self, id: Id) -> Result<Option<HeldThing>, Failure> {
        let iri = [Term::from(NamedNode::new_unchecked(id.iri(self.base())))];
        let facts = self.rows(FACTS, &[("thing", &iri)])?;
        let is_a = |class: NamedNodeRef<'_>| facts.iter().any(|row| row[0] == Some(class.into()));
        if !CLASSES.iter().any(|&(thing, class)| thing == id.scheme().thing() && is_a(class)) {
            return Ok(None);
        }
        let text = |cell: &Option<Term>| cell.as_ref().map(|value| term::text(value).into_owned());
        let mut holder = HeldThing {
            name: facts.iter().find_map(|row| text(&row[1])).unwrap_or_default(),
            works: None,
            years: Years::ALL,
            latest_title: String::new(),
            has_orcid: facts.iter().any(|row| row[2].is_some()),
            is_funder: is_a(op::FUNDER),
            is_institution: is_a(op::INSTITUTION_CLASS),
            id,
        };
        if holder.id.scheme().thing() != Thing::Work
            && let [works, first, last, latest] = &self.rows(WORKS, &[("thing", &iri)])?.concat()[..]
        {
            let year = |cell| text(cell)?.parse().ok().filter(|year| (1..9999).contains(year));
            holder.works = text(works).and_then(|works| works.parse().ok());
            holder.years = Years { first: year(first), last: year(last) };
            holder.latest_title = text(latest).unwrap_or_default();
        }
        Ok(Some(holder))
    }
}
