//! A work's kind, identifiers, texts, dates and origin.

use super::kind::classes;
use super::writer::{Word, checked_iri, date, integer, year};
use super::{Mapper, Part};
use crate::model::text::fold;
use crate::model::{Field, Flag, Kind, ListField, Scheme};
use crate::vocab::{dblp, dc, dcterms, foaf, op, owl, prov, rdf, rdfs, schema, swrc, xsd};
use oxigraph::model::Literal;

/// The identifiers that are stated as text too.
const ID_TEXTS: [(Scheme, Word); 5] = [
    (Scheme::Pmid, op::PMID),
    (Scheme::Arxiv, op::ARXIV_ID),
    (Scheme::ScopusWork, op::SCOPUS_ID),
    (Scheme::WosWork, op::WOS_ID),
    (Scheme::Lens, op::LENS_ID),
];

/// Fields that are one text under one predicate, with the L3S predicate that repeats it.
const TEXTS: [(Field, Word, Option<Word>); 22] = [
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
    (Field::OpenAccessLicense, op::OPEN_ACCESS_LICENSE, None),
    (Field::OpenAccessVersion, op::OPEN_ACCESS_VERSION, None),
    (Field::ListedFeeCurrency, op::LISTED_FEE_CURRENCY, None),
    (Field::PaidFeeCurrency, op::PAID_FEE_CURRENCY, None),
    (Field::Degree, op::DEGREE, None),
    (Field::IssuedBy, op::ISSUED_BY, None),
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
        self.origins();
    }

    fn kind(&mut self) {
        let (out, node, kind) = (&mut self.out, &self.node, self.work.facts.kind);
        out.add(node, rdf::TYPE, dblp::PUBLICATION);
        out.legacy(node, rdf::TYPE, foaf::DOCUMENT);
        let classes = classes(kind.unwrap_or(Kind::Other));
        out.legacy(node, dc::TYPE, classes.medium);
        if kind.is_some() {
            out.legacy(node, rdf::TYPE, classes.legacy);
            out.add(node, dblp::BIBTEX_TYPE, classes.bibtex_type);
        }
        if let Some(class) = classes.class {
            out.add(node, rdf::TYPE, class);
        }
        if self.work.facts.flags.contains_key(&Flag::WithdrawnInDblp) {
            out.add(node, rdf::TYPE, dblp::WITHDRAWN);
        }
    }

    fn identifiers(&mut self) {
        let (out, node, id) = (&mut self.out, &self.node, &self.work.id);
        if id.scheme() == Scheme::Doi {
            out.text(node, op::DOI, id.as_str());
            out.add(node, dblp::DOI, checked_iri(id.iri_in_dblp()));
            out.add(node, dblp::PRIMARY_DOCUMENT_PAGE, node.clone());
            out.add(node, dblp::DOCUMENT_PAGE, node.clone());
            out.legacy(node, dc::IDENTIFIER, Literal::from(format!("DOI {id}")));
            out.legacy(node, foaf::HOMEPAGE, node.clone());
            out.legacy(node, rdfs::SEE_ALSO, node.clone());
        } else if let Some(page) = self.work.facts.list(ListField::DocumentPage).next() {
            out.add(node, dblp::PRIMARY_DOCUMENT_PAGE, checked_iri(page));
        }
        out.identifier(id, id);
        let given = || self.work.origins.iter().flat_map(|(origin, _)| origin.ids());
        for (scheme, predicate) in ID_TEXTS {
            // Where sources differ on a PubMed id, the best counts. A vendor may hold one work twice.
            let most = if scheme == Scheme::Pmid { 1 } else { usize::MAX };
            for own in given().filter(|own| own.scheme() == scheme).take(most) {
                out.text(node, predicate, own.as_str());
            }
        }
        // A record's id can stand for another work, when a better record gives it another DOI.
        for own in given().filter(|own| self.resolver.resolve(own) == *id) {
            if own != id {
                out.add(node, owl::SAME_AS, out.iri(own));
            }
            if own != id && own.scheme() != Scheme::Doi {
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
            if let Some(address) = facts.get(field) {
                out.add(node, predicate, checked_iri(address));
            }
        }
        for (flag, predicate) in FLAGS {
            if let Some(&value) = facts.flags.get(&flag) {
                out.add(node, predicate, Literal::from(value));
            }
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
                ListField::MeshHeading => out.text(node, op::MESH_HEADING, text.as_str()),
                ListField::Affiliation => out.text(node, op::UNASSIGNED_AFFILIATION, text.as_str()),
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
            if let Some(year) = year {
                out.add(node, predicate, integer(year));
            }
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

    fn origins(&mut self) {
        let (out, node) = (&mut self.out, &self.node);
        for (origin, source_type) in &self.work.origins {
            let label = match origin.id.scheme() {
                Scheme::Doi => origin.format.name.to_owned(),
                _ => format!("{}:{}", origin.format.name, origin.id.as_str().replace('/', ":")),
            };
            let record = out.owned("record", &self.work.id, &label);
            out.add(node, prov::WAS_DERIVED_FROM, record.clone());
            out.add(&record, rdf::TYPE, op::RECORD);
            out.text(&record, op::SOURCE, origin.format.source.name());
            out.text(&record, op::SOURCE_ID, origin.id.as_str());
            out.text(&record, op::SOURCE_VERSION, origin.version.as_deref());
            out.text(&record, op::SOURCE_TYPE, source_type.as_deref());
        }
    }
}
