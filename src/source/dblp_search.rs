//! Hits of dblp's search API.

use super::json::Json;
use super::{Read, dblp, values};
use crate::model::{Field, Id, Kind, Source};

/// The record itself, with or without the hit around it.
fn info(json: Json<'_>) -> Json<'_> {
    json.get("info").or(json)
}

pub fn recognises(json: Json<'_>) -> bool {
    json.get("info").has_any("key title")
        || (json.get("key").str().and_then(Id::dblp_key).is_some() && json.has("title"))
}

pub fn read(json: Json<'_>) -> Read {
    let info = info(json);
    let mut record = dblp::record(info.get("key").str())?;
    record.doi = info.get("doi").id(Id::doi);
    dblp::set_kind(&mut record, info.get("type").str());
    let facts = &mut record.facts;
    for (key, field) in [
        ("type", Field::SourceType),
        ("pages", Field::Pages),
        ("volume", Field::Volume),
        ("number", Field::Issue),
        ("publisher", Field::Publisher),
    ] {
        facts.set(field, info.get(key).text());
    }
    facts.date = info.get("year").year();
    facts.set(Field::Title, info.get("title").text().map(values::without_added_stop));
    let mut venues = info.get("venue").texts();
    facts.set(Field::Container, venues.next());
    facts.set(Field::Series, venues.next());
    let people = info.get("authors").get("author").items().filter_map(|author| {
        let name = if author.str().is_some() { author } else { author.get("text") };
        let mut person = author.contributor(Source::Dblp, name.text())?;
        person.ids.extend(author.get("@pid").id(Id::pid));
        Some(person)
    });
    // The API lists a volume's editors as its authors.
    let byline = if facts.kind == Some(Kind::Proceedings) { &mut facts.editors } else { &mut facts.authors };
    *byline = people.collect();
    for address in info.get("ee").items().filter_map(Json::str) {
        dblp::add_edition(&mut record, &html_escape::decode_html_entities(address));
    }
    dblp::set_venue(&mut record, Vec::new());
    Ok(record)
}
