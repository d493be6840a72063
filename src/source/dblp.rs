//! What dblp's formats have in common.

use super::NotARecord;
use crate::model::iri::web_address;
use crate::model::{Facts, Field, Format, Id, Kind, ListField, Origin, Record, Source, Venue, VenueKind};

/// A record with nothing in it but its key.
pub fn record(format: Format, key: Option<&str>) -> Result<Record, NotARecord> {
    let id = key.and_then(Id::dblp_key).ok_or(NotARecord::Unidentified { format: "dblp", field: "key" })?;
    Ok(Record { origin: Origin { format, id, doi: None, version: None }, facts: Facts::default() })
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
        "withdrawn" | "withdrawn items" => Kind::Other,
        _ => return None,
    })
}

/// A title without the full stop that dblp adds. That of `U.S.` or `...` is the title's own.
pub fn title(title: String) -> String {
    let Some(bare) = title.strip_suffix('.') else { return title };
    let mut before = bare.chars().rev();
    match (before.next(), before.next()) {
        (Some('.'), _) => title,
        (Some(letter), Some('.')) if letter.is_alphabetic() => title,
        _ => bare.trim_end().to_owned(),
    }
}

/// An ISBN's digits.
pub fn isbn(text: &str) -> Option<String> {
    let digits = text.rsplit([':', '/']).next()?.trim_start_matches("ISBN").replace(['-', ' '], "").to_uppercase();
    let valid = [10, 13].contains(&digits.len()) && digits.trim_end_matches('X').bytes().all(|b| b.is_ascii_digit());
    valid.then_some(digits)
}

/// Takes an electronic edition: the first DOI, a Wikidata item, or another page.
pub fn add_edition(record: &mut Record, address: &str) {
    let resolvers = ["://doi.acm.org/", "://doi.ieeecomputersociety.org/"];
    let own_resolver = resolvers.iter().find_map(|resolver| Some(address.split_once(resolver)?.1));
    let doi = Id::doi(own_resolver.unwrap_or(address));
    if doi.is_some() && (record.origin.doi.is_none() || record.origin.doi == doi) {
        record.origin.doi = doi;
    } else if let Some((_, item)) = address.split_once("wikidata.org/entity/") {
        record.facts.add(ListField::Wikidata, web_address(&format!("http://www.wikidata.org/entity/{item}")));
    } else {
        record.facts.add(ListField::DocumentPage, web_address(address));
    }
}

/// Sets the venue: the stream that dblp states, else the one that the key suggests.
pub fn set_venue(record: &mut Record, stated: Option<Id>, title: Option<String>) {
    let guessed = || Id::stream(&record.origin.id.as_str().split('/').take(2).collect::<Vec<_>>().join("/"));
    let Some(stream) = stated.or_else(guessed) else { return };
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
