//! The triples of a person, organisation, venue, volume, event, grant or topic, or of a work that is only cited.

use super::Settings;
use super::standing::write_standing_of_cited;
use super::tally::{Detail, Facet, Role, Tally};
use super::writer::{TripleWriter, checked_iri, date};
use crate::model::name::{name_key, short_name_key, without_homonym_number};
use crate::model::text::fold;
use crate::model::{Body, Id, Scheme, Thing, VenueKind};
use crate::vocab::{dblp, dc, foaf, op, owl, rdf, rdfs, schema, skos, swrc};
use oxigraph::model::{Literal, NamedNode, Triple};

pub fn describe_entity(id: &Id, tally: &Tally, settings: &Settings) -> Vec<Triple> {
    if tally.is_empty() {
        return Vec::new();
    }
    let mut out = TripleWriter::new(settings);
    if id.scheme().thing() == Thing::Work {
        let node = out.iri(id);
        write_standing_of_cited(&mut out, &node, tally);
        return out.triples;
    }
    let mut entity = Entity { node: out.iri(id), out, id, tally };
    entity.names();
    match (id.scheme().thing(), id.scheme()) {
        (Thing::Person, _) => entity.creator(),
        (Thing::Organisation, _) => entity.organisation(),
        (Thing::Venue, _) => entity.venue(),
        (_, Scheme::Event) => entity.event(),
        (_, Scheme::Grant) => entity.grant(),
        (_, Scheme::Topic | Scheme::Goal) => entity.concept(),
        _ => entity.volume(),
    }
    entity.out.triples
}

struct Entity<'a> {
    out: TripleWriter<'a>,
    node: NamedNode,
    id: &'a Id,
    tally: &'a Tally,
}

impl<'a> Entity<'a> {
    fn ids(&self) -> impl Iterator<Item = &'a Id> + use<'a> {
        [self.id].into_iter().chain(self.tally.facets().filter_map(|facet| match facet {
            Facet::Alias(id) => Some(id),
            _ => None,
        }))
    }

    fn parent(&self) -> Option<NamedNode> {
        self.tally.commonest(|facet| match facet {
            Facet::Parent(id) => Some(self.out.iri(id)),
            _ => None,
        })
    }

    fn names(&mut self) {
        let label = self.tally.name().or(self.tally.detail(Detail::Award)).unwrap_or(self.id.as_str());
        self.out.text(&self.node, rdfs::LABEL, label);
        let is_person = self.id.scheme().thing() == Thing::Person;
        let shown = |name| if is_person { without_homonym_number(name) } else { name };
        for other in self.tally.names().map(|(_, name)| shown(name)).filter(|other| *other != shown(label)) {
            self.out.text(&self.node, skos::ALT_LABEL, other);
        }
        for id in self.ids() {
            if id != self.id {
                self.out.add(&self.node, owl::SAME_AS, self.out.iri(id));
            }
            self.out.identifier(self.id, id);
        }
    }

    fn creator(&mut self) {
        let class = match (self.tally.has(Role::Group), self.id.scheme().is_name()) {
            (true, _) => dblp::GROUP,
            (false, true) => dblp::AMBIGUOUS_CREATOR,
            (false, false) => dblp::PERSON,
        };
        let orcids: Vec<_> = self.ids().filter(|id| id.scheme() == Scheme::Orcid).collect();
        let (out, node) = (&mut self.out, &self.node);
        out.add(node, rdf::TYPE, dblp::CREATOR);
        out.add(node, rdf::TYPE, class);
        out.legacy(node, rdf::TYPE, foaf::AGENT);
        if let Some(name) = self.tally.name() {
            let key = name_key(name);
            out.text(node, dblp::PRIMARY_CREATOR_NAME, name);
            out.text(node, foaf::NAME, without_homonym_number(name));
            out.text(node, op::NAME_KEY, key.as_str());
            out.text(node, op::SHORT_NAME_KEY, short_name_key(&key).as_str());
        }
        for (_, name) in self.tally.names() {
            out.text(node, dblp::CREATOR_NAME, name);
        }
        for orcid in orcids {
            out.add(node, dblp::ORCID, out.iri(orcid));
        }
    }

    fn organisation(&mut self) {
        let (out, node) = (&mut self.out, &self.node);
        out.add(node, rdf::TYPE, foaf::ORGANIZATION);
        for (role, class) in [(Role::Funder, op::FUNDER), (Role::Institution, op::INSTITUTION_CLASS)] {
            if self.tally.has(role) {
                out.add(node, rdf::TYPE, class);
            }
        }
        out.text(node, foaf::NAME, self.tally.name());
        out.text(node, op::NAME_KEY, self.tally.name().map(fold).as_deref());
        let registered = self.tally.registered();
        let country = registered.and_then(|body| body.sites.first()?.country.as_deref());
        out.text(node, op::COUNTRY, country.or(self.tally.detail(Detail::Country)));
        for facet in self.tally.facets() {
            match facet {
                Facet::Parent(ancestor) => out.add(node, op::LINEAGE, out.iri(ancestor)),
                Facet::PartOf(parent) => out.add(node, schema::PARENT_ORGANIZATION, out.iri(parent)),
                _ => {}
            }
        }
        if let Some(body) = registered {
            self.body(body);
        }
    }

    fn body(&mut self, body: &Body) {
        let (out, node) = (&mut self.out, &self.node);
        for name in body.other_names.iter().chain(&body.acronyms).filter(|name| **name != body.name) {
            out.text(node, skos::ALT_LABEL, name.as_str());
        }
        for kind in &body.kinds {
            out.text(node, op::ORGANISATION_KIND, kind.as_str());
        }
        out.text(node, op::CITY, body.sites.first().and_then(|site| site.city.as_deref()));
        out.text(node, op::STATUS, body.status.map(|status| status.name()));
        for successor in &body.successors {
            out.add(node, op::SUCCESSOR, out.iri(successor));
        }
    }

    fn venue(&mut self) {
        let kind = self.tally.commonest(|facet| match facet {
            Facet::Role(Role::Venue(kind)) => Some(*kind),
            _ => None,
        });
        let (class, legacy_class) = match kind.unwrap_or(VenueKind::Journal) {
            VenueKind::Journal => (dblp::JOURNAL, Some(swrc::JOURNAL_CLASS)),
            VenueKind::Conference => (dblp::CONFERENCE, Some(swrc::CONFERENCE)),
            VenueKind::Series => (dblp::SERIES, Some(swrc::COLLECTION)),
            VenueKind::Repository => (dblp::REPOSITORY, None),
        };
        let issns: Vec<_> = self.ids().filter(|id| id.scheme() == Scheme::Issn).collect();
        let (out, node) = (&mut self.out, &self.node);
        out.add(node, rdf::TYPE, dblp::STREAM);
        out.add(node, rdf::TYPE, class);
        if let Some(class) = legacy_class {
            out.legacy(node, rdf::TYPE, class);
        }
        if let Some(name) = self.tally.name() {
            out.text(node, dblp::PRIMARY_STREAM_TITLE, name);
            out.text(node, op::NAME_KEY, fold(name).as_str());
            out.legacy(node, dc::TITLE, Literal::from(name));
        }
        for (_, name) in self.tally.names() {
            out.text(node, dblp::STREAM_TITLE, name);
        }
        out.text(node, dblp::ISO4, self.tally.detail(Detail::Abbreviation));
        for issn in issns {
            out.add(node, dblp::ISSN, checked_iri(format!("http://issn.org/resource/ISSN/{issn}")));
        }
    }

    fn volume(&mut self) {
        let venue = self.parent();
        let (out, node) = (&mut self.out, &self.node);
        out.add(node, rdf::TYPE, op::VOLUME);
        out.legacy(
            node,
            rdf::TYPE,
            if self.tally.has(Role::Proceedings) { swrc::PROCEEDINGS } else { swrc::COLLECTION },
        );
        out.text(node, schema::NAME, self.tally.name());
        if let Some(venue) = venue {
            out.add(node, op::VOLUME_OF, venue);
        }
        if let Some(doi) = self.tally.detail(Detail::Doi).and_then(Id::doi) {
            out.add(node, rdfs::SEE_ALSO, out.iri(&doi));
        }
    }

    fn event(&mut self) {
        let (out, node, tally) = (&mut self.out, &self.node, self.tally);
        out.add(node, rdf::TYPE, schema::EVENT);
        out.text(node, schema::NAME, tally.name());
        out.text(node, op::ACRONYM, tally.detail(Detail::Acronym));
        out.text(node, schema::LOCATION, tally.detail(Detail::Place));
        if let Some(day) = tally.commonest(|facet| if let Facet::Start(day) = facet { Some(*day) } else { None }) {
            out.add(node, schema::START_DATE, date(day));
        }
        if let Some(day) = tally.commonest(|facet| if let Facet::End(day) = facet { Some(*day) } else { None }) {
            out.add(node, schema::END_DATE, date(day));
        }
        for facet in tally.facets() {
            if let Facet::Detail(Detail::Sponsor, sponsor) = facet {
                out.text(node, op::SPONSOR, sponsor.as_str());
            }
        }
    }

    fn concept(&mut self) {
        let level = match self.id.as_str().split_once("s/") {
            _ if self.id.scheme() == Scheme::Goal => "goal",
            Some((level, _)) => level,
            None => "topic",
        };
        self.out.add(&self.node, rdf::TYPE, skos::CONCEPT);
        self.out.text(&self.node, op::LEVEL, level);
        if let Some(broader) = self.parent() {
            self.out.add(&self.node, skos::BROADER, broader);
        }
    }

    fn grant(&mut self) {
        let funder = self.parent();
        let (out, node) = (&mut self.out, &self.node);
        out.add(node, rdf::TYPE, schema::GRANT);
        out.text(node, schema::IDENTIFIER, self.tally.detail(Detail::Award));
        if let Some(funder) = funder {
            out.add(node, schema::FUNDER, funder);
        }
    }
}
