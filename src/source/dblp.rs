//! What dblp's formats have in common.

use super::{Finding, NotARecord, Read};
use crate::model::iri::web_address;
use crate::model::{Field, Flag, Id, Kind, ListField, Scheme, Source, Venue, VenueKind};

/// A record with nothing in it but its key.
pub fn record(key: Option<&str>) -> Read {
    let id = key.and_then(Id::dblp_key).ok_or(NotARecord::Unidentified { format: "dblp", field: "key" })?;
    Ok(Finding { id: Some(id), ..Finding::default() })
}

/// Sets the kind by the first of these names that has one. That a work is withdrawn says nothing of its kind.
pub fn set_kind<'a>(record: &mut Finding, names: impl IntoIterator<Item = &'a str>) {
    for name in names {
        let is_withdrawn = name.to_ascii_lowercase().starts_with("withdrawn");
        record.facts.flag(Flag::WithdrawnInDblp, is_withdrawn.then_some(true));
        record.facts.kind = record.facts.kind.or(kind(name));
    }
}

/// The kind for a BibTeX entry type, a class of dblp's or SWRC's, or a type of the search API.
pub fn kind(name: &str) -> Option<Kind> {
    Some(match name.to_ascii_lowercase().as_str() {
        "article" | "journal articles" => Kind::Article,
        "inproceedings" | "conference and workshop papers" => Kind::InProceedings,
        "incollection" | "parts in books or collections" => Kind::InCollection,
        "reference" | "reference works" | "encyclopedia" => Kind::ReferenceEntry,
        "proceedings" | "editorship" => Kind::Proceedings,
        "book" | "books and theses" => Kind::Book,
        "phdthesis" => Kind::PhdThesis,
        "mastersthesis" | "masterthesis" => Kind::MastersThesis,
        "informal" | "informal publications" | "informal and other publications" => Kind::Preprint,
        "data" | "data and artifacts" => Kind::Dataset,
        "software" => Kind::Software,
        _ => return None,
    })
}

/// Takes an electronic edition: the first DOI, a Wikidata item, or another page.
pub fn add_edition(record: &mut Finding, address: &str) {
    let resolvers = ["://doi.acm.org/", "://doi.ieeecomputersociety.org/"];
    let own_resolver = resolvers.iter().find_map(|resolver| Some(address.split_once(resolver)?.1));
    let doi = Id::doi(own_resolver.unwrap_or(address));
    if doi.is_some() && (record.doi.is_none() || record.doi == doi) {
        record.doi = doi;
    } else if let Some((_, item)) = address.split_once("wikidata.org/entity/") {
        record.facts.add(ListField::Wikidata, web_address(&format!("http://www.wikidata.org/entity/{item}")));
    } else {
        record.facts.add(ListField::DocumentPage, web_address(address));
    }
}

/// Sets the venue: the best of the streams that dblp states, each with its title, or else the one that the key suggests.
pub fn set_venue(record: &mut Finding, stated: Vec<(Id, Option<String>)>) {
    let key = record.id.as_ref().map_or("", Id::as_str);
    let guessed = Id::stream(&key.split('/').take(2).collect::<Vec<_>>().join("/"));
    if key.starts_with("journals/corr/") && record.facts.kind == Some(Kind::Preprint) {
        record.others.extend(record.facts.get(Field::Volume).and_then(|volume| Id::spelt(Scheme::Arxiv, volume)));
    }
    // Of several streams, such as a conference and LNCS, the one of the work's own sort tells the most.
    let sort = if record.facts.kind == Some(Kind::InProceedings) { "conf/" } else { "" };
    let best = stated
        .into_iter()
        .min_by_key(|(id, _)| (!id.as_str().starts_with(sort), Some(id) != guessed.as_ref(), id.clone()));
    let Some((stream, title)) = best.or(guessed.map(|stream| (stream, None))) else { return };
    let kind = match stream.as_str().split('/').next() {
        Some("conf") => VenueKind::Conference,
        Some("series") => VenueKind::Series,
        Some("repos") => VenueKind::Repository,
        _ => VenueKind::Journal,
    };
    // "NAACL-HLT (1)" names the first volume of a meeting of NAACL-HLT.
    let short = record.facts.get(Field::Container).map(|name| match name.rsplit_once(" (") {
        Some((series, part)) if part.trim_end_matches(')').parse::<u32>().is_ok() => series.to_owned(),
        _ => name.to_owned(),
    });
    record.facts.venue = Venue::new(Source::Dblp, kind, [stream], title.or(short));
}
