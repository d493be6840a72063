//! Collecting triples, and naming the nodes that a work or an entity owns.

use super::{Part, Settings};
use crate::model::iri::escape_name;
use crate::model::{Date, Id, Scheme};
use crate::term::canonical;
use crate::vocab::{datacite, litre, rdf, xsd};
use oxigraph::model::{Literal, NamedNode, NamedNodeRef, Term, Triple};

pub type Word = NamedNodeRef<'static>;

/// The kinds of owned node. Their IRIs are `{base}{kind}/{owner}/{label}`.
const OWNED: [&str; 6] = ["signature", "record", "prediction", "identifier", "reference", "license"];

pub struct TripleWriter<'a> {
    settings: &'a Settings,
    pub triples: Vec<Triple>,
}

impl<'a> TripleWriter<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, triples: Vec::new() }
    }

    pub fn keeps(&self, part: Part) -> bool {
        !self.settings.omit.contains(&part)
    }

    pub fn iri(&self, id: &Id) -> NamedNode {
        NamedNode::new_unchecked(id.iri(&self.settings.base))
    }

    pub fn owned(&self, kind: &str, owner: &Id, label: &str) -> NamedNode {
        debug_assert!(OWNED.contains(&kind));
        NamedNode::new_unchecked(format!("{}{kind}/{}/{}", self.settings.base, owner.path(), escape_name(label)))
    }

    pub fn add(&mut self, subject: &NamedNode, predicate: impl Into<NamedNode>, object: impl Into<Term>) {
        self.triples.push(Triple::new(subject.clone(), predicate, object));
    }

    /// Adds a text, unless it is absent or empty.
    pub fn text<'t>(&mut self, subject: &NamedNode, predicate: Word, text: impl Into<Option<&'t str>>) {
        if let Some(text) = text.into().filter(|text| !text.is_empty()) {
            self.add(subject, predicate, Literal::from(text));
        }
    }

    /// Adds an L3S term that repeats one of dblp's.
    pub fn legacy(&mut self, subject: &NamedNode, predicate: impl Into<NamedNode>, object: impl Into<Term>) {
        if self.keeps(Part::Legacy) {
            self.add(subject, predicate, object);
        }
    }

    /// Adds the node by which dblp states an identifier, where it has a scheme for it.
    pub fn identifier(&mut self, owner: &Id, id: &Id) {
        let (class, scheme) = match id.scheme() {
            Scheme::Doi => (datacite::RESOURCE_IDENTIFIER, datacite::DOI),
            Scheme::DblpKey => (datacite::RESOURCE_IDENTIFIER, datacite::DBLP_RECORD),
            Scheme::Issn => (datacite::RESOURCE_IDENTIFIER, datacite::ISSN),
            Scheme::Pid => (datacite::PERSONAL_IDENTIFIER, datacite::DBLP),
            Scheme::Orcid => (datacite::PERSONAL_IDENTIFIER, datacite::ORCID),
            _ => return,
        };
        let (label, value) = match id.scheme() {
            Scheme::Doi => ("doi".to_owned(), id.as_str().to_ascii_uppercase()),
            _ => (id.as_str().replace('/', ":"), id.as_str().to_owned()),
        };
        let node = self.owned("identifier", owner, &label);
        self.add(&self.iri(owner), datacite::HAS_IDENTIFIER, node.clone());
        self.add(&node, rdf::TYPE, datacite::IDENTIFIER);
        self.add(&node, rdf::TYPE, class);
        self.add(&node, datacite::USES_IDENTIFIER_SCHEME, scheme);
        self.text(&node, litre::HAS_LITERAL_VALUE, value.as_str());
    }
}

/// The kind, the owner's path and the label in an owned node's IRI.
fn parts_of_node<'a>(iri: &'a str, base: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let (kind, rest) = iri.strip_prefix(base)?.split_once('/')?;
    let (owner, label) = rest.rsplit_once('/')?;
    OWNED.contains(&kind).then_some((kind, owner, label))
}

/// The work or entity that owns a signature or another such node.
pub fn owner_of_node(iri: &str, base: &str) -> Option<Id> {
    let (_, owner, _) = parts_of_node(iri, base)?;
    Id::from_path(owner)
}

/// The IRI that an owned node has once its owner is `owner`.
pub fn rehome_node(iri: &str, base: &str, owner: &Id) -> Option<String> {
    let (kind, _, label) = parts_of_node(iri, base)?;
    Some(format!("{base}{kind}/{}/{label}", owner.path()))
}

/// An IRI that a reader has checked.
pub fn checked_iri(iri: impl Into<String>) -> NamedNode {
    NamedNode::new_unchecked(iri)
}

pub fn integer(number: impl Into<i64>) -> Literal {
    number.into().into()
}

pub fn double(number: f64) -> Term {
    canonical(Literal::from(number).into())
}

pub fn year(year: u16) -> Literal {
    Literal::new_typed_literal(year.to_string(), xsd::G_YEAR)
}

pub fn date(date: Date) -> Literal {
    let datatype = match (date.month(), date.day()) {
        (_, Some(_)) => xsd::DATE,
        (Some(_), None) => xsd::G_YEAR_MONTH,
        (None, None) => xsd::G_YEAR,
    };
    Literal::new_typed_literal(date.to_string(), datatype)
}
