//! Where a work appeared: its venue, its volume and its event.

use super::Mapper;
use super::tally::{Detail, Facet, Role};
use super::writer::year;
use crate::model::text::fold;
use crate::model::{Date, Event, Field, Id, Kind, Link, Scheme, Venue, VenueKind, Volume};
use crate::vocab::{dblp, dcterms, op, swrc};
use oxigraph::model::Literal;

impl Mapper<'_> {
    pub(super) fn place(&mut self) {
        let facts = &self.work.facts;
        let venue = facts.venue.as_ref().map(|venue| self.venue(venue));
        self.numbering();
        let stated = facts.links.iter().find(|(link, _)| *link == Link::PartOf);
        let volume = match (stated, &facts.volume) {
            (Some((_, key)), _) => Some(self.resolve(key)),
            (None, Some(volume)) => Some(self.volume(volume, venue)),
            (None, None) => None,
        };
        if let Some(volume) = volume {
            self.out.add(&self.node, dblp::PUBLISHED_AS_PART_OF, self.out.iri(&volume));
            if !facts.statements.iter().any(|(predicate, _)| predicate == dcterms::PART_OF.as_str()) {
                self.out.legacy(&self.node, dcterms::PART_OF, self.out.iri(&volume));
            }
        }
        if let Some(event) = &facts.event {
            self.event(event);
        }
    }

    fn venue(&mut self, venue: &Venue) -> Id {
        let id = self.entity(venue.best_id(), &venue.ids, Role::Venue(venue.kind));
        for (source, name) in &venue.names {
            self.mention(&id, Facet::Name(*source, name.clone()));
        }
        self.detail(&id, Detail::Abbreviation, &venue.abbreviation);
        let legacy = if venue.kind == VenueKind::Journal { swrc::JOURNAL } else { swrc::SERIES };
        self.out.add(&self.node, dblp::PUBLISHED_IN_STREAM, self.out.iri(&id));
        self.out.legacy(&self.node, legacy, self.out.iri(&id));
        id
    }

    /// dblp's terms for a container, a volume and an issue depend on what the container is.
    fn numbering(&mut self) {
        let (out, node, facts) = (&mut self.out, &self.node, &self.work.facts);
        if facts.kind.is_some_and(Kind::is_part) {
            out.text(node, dblp::PUBLISHED_IN_BOOK, facts.get(Field::Container));
        } else if facts.kind == Some(Kind::Article)
            || facts.venue.as_ref().is_some_and(|venue| venue.kind == VenueKind::Journal)
        {
            out.text(node, dblp::PUBLISHED_IN_JOURNAL, facts.get(Field::Container));
            out.text(node, dblp::PUBLISHED_IN_JOURNAL_VOLUME, facts.get(Field::Volume));
            out.text(node, dblp::PUBLISHED_IN_JOURNAL_VOLUME_ISSUE, facts.get(Field::Issue));
        }
        if facts.get(Field::Series).is_some() {
            out.text(node, dblp::PUBLISHED_IN_SERIES_VOLUME, facts.get(Field::Volume));
        }
        for (field, predicate) in [(Field::Volume, swrc::VOLUME), (Field::Issue, swrc::NUMBER)] {
            if let Some(text) = facts.get(field) {
                out.legacy(node, predicate, Literal::from(text));
            }
        }
    }

    /// Books often share a title, so an ISBN or else the year tells them apart.
    fn volume(&mut self, volume: &Volume, venue: Option<Id>) -> Id {
        let facts = &self.work.facts;
        let (source, title) = &volume.title;
        let mark = volume.isbn.clone().or(facts.date.map(|date| date.year().to_string())).unwrap_or_default();
        let id = Id::minted(Scheme::Volume, format!("{} {mark}", fold(title)).trim());
        let role = if facts.kind == Some(Kind::InProceedings) { Role::Proceedings } else { Role::Book };
        self.mention(&id, Facet::Role(role));
        self.mention(&id, Facet::Name(*source, title.clone()));
        self.detail(&id, Detail::Doi, &volume.doi.as_ref().map(Id::to_string));
        if let Some(venue) = venue {
            self.mention(&id, Facet::Parent(venue));
        }
        id
    }

    fn event(&mut self, event: &Event) {
        let (source, name) = &event.name;
        let named_year = || {
            let mut words = name.split(|c: char| !c.is_ascii_digit());
            words.find_map(|word| Date::parse(word).filter(|date| (1900..2100).contains(&date.year())))
        };
        let held = event.start.or_else(named_year).map(Date::year);
        let mark = held.or(self.work.facts.date.map(Date::year)).map(|year| year.to_string()).unwrap_or_default();
        // With nothing to tell it from others of its name, it is this work's alone.
        let distinction =
            event.distinction.as_deref().map(|text| if text.is_empty() { self.work.id.as_str() } else { text });
        let id = Id::minted(Scheme::Event, &fold(&[name, distinction.unwrap_or_default(), &mark].join(" ")));
        self.mention(&id, Facet::Role(Role::Event));
        self.mention(&id, Facet::Name(*source, name.clone()));
        self.detail(&id, Detail::Acronym, &event.acronym);
        self.detail(&id, Detail::Place, &event.place);
        self.detail(&id, Detail::Sponsor, &event.sponsors);
        if let Some(day) = event.start {
            self.mention(&id, Facet::Start(day));
        }
        if let Some(day) = event.end {
            self.mention(&id, Facet::End(day));
        }
        self.out.add(&self.node, op::EVENT, self.out.iri(&id));
        if let Some(held) = held {
            self.out.add(&self.node, dblp::YEAR_OF_EVENT, year(held));
        }
    }

    pub(super) fn detail<'t>(&mut self, id: &Id, detail: Detail, texts: impl IntoIterator<Item = &'t String>) {
        for text in texts {
            self.mention(id, Facet::Detail(detail, text.clone()));
        }
    }
}
