//! A work's kind, identifiers, texts, dates, references and origin.

use super::writer::{Word, checked_iri, date, integer, year};
use super::{Mapper, Part};
use crate::model::iri::escape_path;
use crate::model::text::fold;
use crate::model::{Field, Flag, Kind, Link, ListField, Reference, Scheme};
use crate::vocab::{bibtex, cito, dblp, dc, dcmitype, dcterms, foaf, op, owl, prov, rdf, rdfs, schema, swrc, xsd};
use oxigraph::model::Literal;

/// A kind's SWRC class, dblp class, BibTeX type and DCMI type.
fn classes(kind: Kind) -> (Word, Option<Word>, Word, Word) {
    match kind {
        Kind::Article => (swrc::ARTICLE, Some(dblp::ARTICLE), bibtex::ARTICLE, dcmitype::TEXT),
        Kind::InProceedings => (swrc::IN_PROCEEDINGS, Some(dblp::INPROCEEDINGS), bibtex::INPROCEEDINGS, dcmitype::TEXT),
        Kind::InCollection => (swrc::IN_COLLECTION, Some(dblp::INCOLLECTION), bibtex::INCOLLECTION, dcmitype::TEXT),
        Kind::ReferenceEntry => (swrc::IN_COLLECTION, Some(dblp::REFERENCE), bibtex::INCOLLECTION, dcmitype::TEXT),
        Kind::Proceedings => (swrc::PROCEEDINGS, Some(dblp::EDITORSHIP), bibtex::PROCEEDINGS, dcmitype::COLLECTION),
        Kind::EditedBook => (swrc::BOOK, Some(dblp::EDITORSHIP), bibtex::BOOK, dcmitype::COLLECTION),
        Kind::Book => (swrc::BOOK, Some(dblp::BOOK), bibtex::BOOK, dcmitype::TEXT),
        Kind::PhdThesis => (swrc::PHD_THESIS, Some(dblp::BOOK), bibtex::PHDTHESIS, dcmitype::TEXT),
        Kind::MastersThesis => (swrc::MASTER_THESIS, Some(dblp::BOOK), bibtex::MASTERSTHESIS, dcmitype::TEXT),
        Kind::Report => (swrc::TECHNICAL_REPORT, Some(dblp::INFORMAL), bibtex::TECHREPORT, dcmitype::TEXT),
        Kind::Preprint => (swrc::UNPUBLISHED, Some(dblp::INFORMAL), bibtex::MISC, dcmitype::TEXT),
        Kind::Dataset => (swrc::MISC, Some(dblp::DATA), bibtex::MISC, dcmitype::DATASET),
        Kind::Other => (swrc::MISC, None, bibtex::MISC, dcmitype::TEXT),
    }
}

/// Fields that are one text under one predicate, with the L3S predicate that repeats it.
const TEXTS: [(Field, Word, Option<Word>); 20] = [
    (Field::Title, rdfs::LABEL, Some(dc::TITLE)),
    (Field::OriginalTitle, dcterms::ALTERNATIVE, None),
    (Field::ShortTitle, dcterms::ALTERNATIVE, None),
    (Field::SourceType, op::SOURCE_TYPE, None),
    (Field::Container, dblp::PUBLISHED_IN, None),
    (Field::Series, dblp::PUBLISHED_IN_SERIES, None),
    (Field::Pages, dblp::PAGINATION, Some(swrc::PAGES)),
    (Field::ArticleNumber, op::ARTICLE_NUMBER, None),
    (Field::Edition, swrc::EDITION, None),
    (Field::Publisher, dblp::PUBLISHED_BY, Some(dc::PUBLISHER)),
    (Field::PublisherPlace, dblp::PUBLISHERS_ADDRESS, Some(swrc::ADDRESS)),
    (Field::School, dblp::THESIS_ACCEPTED_BY_SCHOOL, None),
    (Field::Language, dc::LANGUAGE, None),
    (Field::Topic, op::TOPIC, None),
    (Field::Discipline, op::FIELD, None),
    (Field::OpenAccessStatus, op::OPEN_ACCESS_STATUS, None),
    (Field::PubMedId, op::PMID, None),
    (Field::NoticeNature, op::NOTICE_NATURE, None),
    (Field::NoticeReason, op::NOTICE_REASON, None),
    (Field::NoticeDate, op::NOTICE_DATE, None),
];

const ADDRESSES: [(Field, Word); 2] =
    [(Field::LandingPage, schema::URL), (Field::ContentsPage, dblp::LISTED_ON_TOC_PAGE)];

const FLAGS: [(Flag, Word); 5] = [
    (Flag::HasAbstract, op::HAS_ABSTRACT),
    (Flag::RouteCaAff, op::ROUTE_CA_AFF),
    (Flag::RouteCaFund, op::ROUTE_CA_FUND),
    (Flag::RouteCaVenue, op::ROUTE_CA_VENUE),
    (Flag::RouteAboutCa, op::ROUTE_ABOUT_CA),
];

impl Mapper<'_> {
    pub(super) fn work(&mut self) {
        self.kind();
        self.identifiers();
        self.texts();
        self.lists();
        self.dates();
        self.references();
        self.origins();
    }

    fn kind(&mut self) {
        let (out, node, kind) = (&mut self.out, &self.node, self.work.facts.kind);
        out.add(node, rdf::TYPE, dblp::PUBLICATION);
        out.legacy(node, rdf::TYPE, foaf::DOCUMENT);
        let (legacy_class, class, entry, medium) = classes(kind.unwrap_or(Kind::Other));
        out.legacy(node, dc::TYPE, medium);
        if kind.is_some() {
            out.legacy(node, rdf::TYPE, legacy_class);
            class.into_iter().for_each(|class| out.add(node, rdf::TYPE, class));
            out.add(node, dblp::BIBTEX_TYPE, entry);
        }
    }

    fn identifiers(&mut self) {
        let (out, node, id) = (&mut self.out, &self.node, &self.work.id);
        if id.scheme() == Scheme::Doi {
            let as_dblp = checked_iri(format!("https://doi.org/{}", escape_path(&id.as_str().to_ascii_uppercase())));
            out.text(node, op::DOI, id.as_str());
            out.add(node, dblp::DOI, as_dblp);
            out.add(node, dblp::PRIMARY_DOCUMENT_PAGE, node.clone());
            out.add(node, dblp::DOCUMENT_PAGE, node.clone());
            out.legacy(node, dc::IDENTIFIER, Literal::from(format!("DOI {id}")));
            out.legacy(node, foaf::HOMEPAGE, node.clone());
            out.legacy(node, rdfs::SEE_ALSO, node.clone());
        } else if let Some(page) = self.work.facts.list(ListField::DocumentPage).next() {
            out.add(node, dblp::PRIMARY_DOCUMENT_PAGE, checked_iri(page));
        }
        out.identifier(id, id);
        // A record's id can stand for another work, when a better record gives it another DOI.
        for own in self.work.origins.iter().map(|(origin, _)| &origin.id).filter(|own| self.resolver.by_rule(own) == id)
        {
            if own != id {
                out.add(node, owl::SAME_AS, out.iri(own));
                out.identifier(id, own);
            }
            if own.scheme() == Scheme::DblpKey {
                out.legacy(node, dc::IDENTIFIER, Literal::from(format!("DBLP {own}")));
            }
        }
    }

    fn texts(&mut self) {
        let (out, node, facts) = (&mut self.out, &self.node, &self.work.facts);
        for (field, predicate, legacy) in TEXTS {
            out.text(node, predicate, facts.get(field));
            if let Some((legacy, text)) = legacy.zip(facts.get(field)) {
                out.legacy(node, legacy, Literal::from(text));
            }
        }
        if let Some(title) = facts.get(Field::Title) {
            let stop = if title.ends_with(['.', '?', '!']) { "" } else { "." };
            out.text(node, dblp::TITLE, [title, stop].concat().as_str());
            out.text(node, op::TITLE_KEY, fold(title).as_str());
        }
        if out.keeps(Part::Abstracts) {
            out.text(node, swrc::ABSTRACT, facts.get(Field::Abstract));
        }
        for (field, predicate) in ADDRESSES {
            facts.get(field).into_iter().for_each(|address| out.add(node, predicate, checked_iri(address)));
        }
        for (flag, predicate) in FLAGS {
            facts.flags.get(&flag).into_iter().for_each(|&value| out.add(node, predicate, Literal::from(value)));
        }
        for (predicate, object) in &facts.statements {
            out.legacy(node, checked_iri(predicate), checked_iri(object));
        }
    }

    fn lists(&mut self) {
        let (out, node) = (&mut self.out, &self.node);
        for (field, text) in &self.work.facts.lists {
            match field {
                ListField::Subject => out.text(node, dc::SUBJECT, text.as_str()),
                ListField::License => out.add(node, dcterms::LICENSE, checked_iri(text)),
                ListField::FullText => out.add(node, op::FULL_TEXT, checked_iri(text)),
                ListField::Wikidata => out.add(node, dblp::WIKIDATA, checked_iri(text)),
                ListField::DocumentPage => {
                    out.add(node, dblp::DOCUMENT_PAGE, checked_iri(text));
                    out.legacy(node, foaf::PAGE, checked_iri(text));
                }
                ListField::Isbn => {
                    out.add(node, dblp::ISBN, checked_iri(format!("urn:isbn:{text}")));
                    out.legacy(node, swrc::ISBN, Literal::from(format!("ISBN {text}")));
                }
            }
        }
    }

    fn dates(&mut self) {
        let (out, node, facts) = (&mut self.out, &self.node, &self.work.facts);
        for (predicate, year) in [(op::YEAR_PRINT, facts.year_print), (op::YEAR_ONLINE, facts.year_online)] {
            year.into_iter().for_each(|year| out.add(node, predicate, integer(year)));
        }
        let Some(issued) = facts.date else { return };
        out.add(node, op::YEAR, integer(issued.year()));
        out.add(node, dblp::YEAR_OF_PUBLICATION, year(issued.year()));
        out.legacy(node, dcterms::ISSUED, year(issued.year()));
        out.add(node, schema::DATE_PUBLISHED, date(issued));
        if let Some(month) = issued.month() {
            let month = Literal::new_typed_literal(format!("--{month:02}"), xsd::G_MONTH);
            out.add(node, dblp::MONTH_OF_PUBLICATION, month.clone());
            out.legacy(node, swrc::MONTH, month);
        }
    }

    fn references(&mut self) {
        let (out, node, facts) = (&mut self.out, &self.node, &self.work.facts);
        facts.cited_by.into_iter().for_each(|count| out.add(node, op::CITED_BY_COUNT, integer(count)));
        for reference in &facts.references {
            match reference {
                Reference::Work(cited) => {
                    let cited = out.iri(cited);
                    out.legacy(node, dcterms::REFERENCES, cited.clone());
                    out.add(node, cito::CITES, cited);
                }
                Reference::Text(text) if out.keeps(Part::ReferenceText) => {
                    out.text(node, op::REFERENCE_TEXT, text.as_str())
                }
                Reference::Text(_) => {}
            }
        }
    }

    fn origins(&mut self) {
        let (out, node) = (&mut self.out, &self.node);
        for (origin, source_type) in &self.work.origins {
            let label = match origin.id.scheme() {
                Scheme::Doi => origin.format.name().to_owned(),
                _ => format!("{}:{}", origin.format.name(), origin.id.as_str().replace('/', ":")),
            };
            let record = out.owned("record", &self.work.id, &label);
            out.add(node, prov::WAS_DERIVED_FROM, record.clone());
            out.add(&record, rdf::TYPE, op::RECORD);
            out.text(&record, op::SOURCE, origin.format.source().name());
            out.text(&record, op::SOURCE_ID, origin.id.as_str());
            out.text(&record, op::SOURCE_VERSION, origin.version.as_deref());
            out.text(&record, op::SOURCE_TYPE, source_type.as_deref());
        }
    }

    /// Retractions and preprints, which also describe a work that has no record of its own.
    pub(super) fn links(&mut self) {
        let (out, node, facts) = (&mut self.out, &self.node, &self.work.facts);
        let mut retracted = facts.flags.get(&Flag::Retracted).copied();
        for (link, other) in &facts.links {
            let is_itself = *other == self.work.id;
            match link {
                Link::RetractedBy => retracted = Some(true),
                Link::Retracts if !is_itself => out.add(node, cito::RETRACTS, out.iri(other)),
                Link::PreprintOf if !is_itself => out.add(node, op::PREPRINT_OF, out.iri(other)),
                _ => {}
            }
        }
        retracted.into_iter().for_each(|retracted| out.add(node, op::RETRACTED, Literal::from(retracted)));
        if retracted != Some(true) && facts.get(Field::Title).is_some_and(announces_retraction) {
            out.add(node, op::RETRACTION_SUSPECTED, Literal::from(true));
        }
    }
}

/// "RETRACTED: ..." does; "Retracted publications in medicine" does not.
fn announces_retraction(title: &str) -> bool {
    let heading = title.trim_start_matches('[').split([':', ']']).next().unwrap_or_default().to_ascii_lowercase();
    ["RETRACTED ", "WITHDRAWN "].iter().any(|mark| title.starts_with(mark) && title.contains(char::is_lowercase))
        || ["retracted", "retracted article", "retracted chapter", "withdrawn"].contains(&heading.trim())
}
