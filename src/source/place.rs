//! What a work's container is, which depends on its kind: a journal, a conference, a series or a repository.

use super::series;
use crate::model::{Facts, Field, Id, Kind, ListField, Source, Venue, VenueKind, Volume};

/// Sets the venue, the volume and what tells the event apart, from the kind, container, series and event.
pub fn settle(facts: &mut Facts, source: Source, issns: Vec<Id>, abbreviation: Option<String>) {
    let container = facts.get(Field::Container).map(str::to_owned);
    let book_series =
        || Venue::new(source, VenueKind::Series, issns.clone(), Some(facts.get(Field::Series)?.to_owned()));
    let named = |kind| Venue::new(source, kind, issns.clone(), container.clone());
    facts.venue = match facts.kind {
        Some(Kind::InProceedings) => {
            let event = facts.event.as_ref();
            let name = (event.and_then(|event| series::from_acronym(event.acronym.as_ref()?)))
                .or_else(|| series::from_name(&event?.name.1))
                .or_else(|| series::from_name(container.as_ref()?));
            if name.is_some() && name == container && name.as_deref().is_some_and(series::is_known_book_series) {
                named(VenueKind::Series)
            } else {
                // An ISSN here may be a book series', which unrelated conferences share.
                Venue::new(source, VenueKind::Conference, [], name)
            }
        }
        Some(kind) if kind.is_part() || kind.is_volume() => book_series(),
        Some(Kind::Preprint | Kind::Post) if issns.is_empty() => named(VenueKind::Repository),
        Some(Kind::Article) | None => named(VenueKind::Journal).map(|venue| Venue { abbreviation, ..venue }),
        Some(_) if !issns.is_empty() => named(VenueKind::Journal).map(|venue| Venue { abbreviation, ..venue }),
        Some(_) => None,
    };
    if facts.kind.is_some_and(Kind::is_part) {
        let isbn = facts.list(ListField::Isbn).next().map(str::to_owned);
        facts.volume = container.clone().map(|title| Volume { title: (source, title), doi: None, isbn });
    }
    if let Some(event) = facts.event.as_mut().filter(|event| series::is_vague(&event.name.1)) {
        let marks: Vec<_> = [event.acronym.clone().or(container), event.place.clone()].into_iter().flatten().collect();
        event.distinction = Some(marks.join(" "));
    }
}
