//! What no work owns: the classes and properties, as dblp's endpoint has them, and which registers are loaded.

use super::predictions::score_predicate;
use super::writer::{TripleWriter, Word, date, integer};
use super::{Part, Settings};
use crate::identity::Registers;
use crate::model::{Register, SCORE_LABELS};
use crate::vocab::{datacite, dblp, foaf, op, rdf, rdfs};
use oxigraph::model::Triple;

const SUBCLASSES: [(Word, &[Word]); 7] = [
    (dblp::ENTITY, &[dblp::PUBLICATION, dblp::CREATOR, dblp::STREAM]),
    (
        dblp::PUBLICATION,
        &[
            dblp::ARTICLE,
            dblp::INPROCEEDINGS,
            dblp::INCOLLECTION,
            dblp::BOOK,
            dblp::EDITORSHIP,
            dblp::REFERENCE,
            dblp::DATA,
            dblp::INFORMAL,
            dblp::WITHDRAWN,
            op::SOFTWARE,
            op::POST,
            op::COMPONENT,
            op::GRANT,
            op::PEER_REVIEW,
            op::JOURNAL,
            op::ISSUE,
        ],
    ),
    (dblp::CREATOR, &[dblp::PERSON, dblp::GROUP, dblp::AMBIGUOUS_CREATOR]),
    (dblp::STREAM, &[dblp::CONFERENCE, dblp::JOURNAL, dblp::SERIES, dblp::REPOSITORY]),
    (dblp::SIGNATURE, &[dblp::AUTHOR_SIGNATURE, dblp::EDITOR_SIGNATURE]),
    (datacite::IDENTIFIER, &[datacite::RESOURCE_IDENTIFIER, datacite::PERSONAL_IDENTIFIER]),
    (foaf::ORGANIZATION, &[op::FUNDER, op::INSTITUTION_CLASS]),
];

const SUBPROPERTIES: [(Word, &[Word]); 5] = [
    (dblp::CREATED_BY, &[dblp::AUTHORED_BY, dblp::EDITED_BY]),
    (dblp::PUBLISHED_IN, &[dblp::PUBLISHED_IN_JOURNAL, dblp::PUBLISHED_IN_BOOK]),
    (dblp::DOCUMENT_PAGE, &[dblp::PRIMARY_DOCUMENT_PAGE]),
    (dblp::CREATOR_NAME, &[dblp::PRIMARY_CREATOR_NAME]),
    (dblp::STREAM_TITLE, &[dblp::PRIMARY_STREAM_TITLE]),
];

pub fn editions(registers: &dyn Registers, settings: &Settings) -> Vec<Triple> {
    let mut out = TripleWriter::new(settings);
    for register in Register::ALL {
        let Some(edition) = registers.edition(register) else { continue };
        let node = out.iri(&register.id());
        out.add(&node, rdf::TYPE, op::REGISTER);
        out.text(&node, rdfs::LABEL, register.title());
        out.add(&node, op::RECORD_COUNT, integer(edition.records as i64));
        if let Some(day) = edition.as_of {
            out.add(&node, op::AS_OF, date(day));
        }
    }
    out.triples
}

pub fn hierarchy(settings: &Settings) -> Vec<Triple> {
    let mut out = TripleWriter::new(settings);
    for (predicate, families) in [(rdfs::SUB_CLASS_OF, &SUBCLASSES[..]), (rdfs::SUB_PROPERTY_OF, &SUBPROPERTIES)] {
        for (parent, children) in families {
            children.iter().for_each(|child| out.add(&child.into_owned(), predicate, *parent));
        }
    }
    for (facet, labels) in SCORE_LABELS.into_iter().filter(|_| !settings.omit.contains(&Part::Scores)) {
        for &label in labels {
            let score = score_predicate(facet, label);
            out.add(&score, rdfs::SUB_PROPERTY_OF, op::SCORE);
            out.text(&score, op::SCORED_FACET, facet);
            out.text(&score, op::SCORED_LABEL, label);
        }
    }
    out.triples
}
