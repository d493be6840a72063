//! Hits of dblp's search API.

use super::json::Json;
use super::{NotARecord, dblp};
use crate::model::{Field, Format, Id, Kind, Record, Source};

pub fn read(info: Json<'_>) -> Result<Record, NotARecord> {
    let mut record = dblp::record(Format::DblpSearch, info.get("key").str())?;
    record.origin.doi = info.get("doi").id(Id::doi);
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
    facts.kind = facts.get(Field::SourceType).map(|name| dblp::kind(name).unwrap_or(Kind::Other));
    facts.date = info.get("year").year();
    facts.set(Field::Title, info.get("title").text().map(dblp::title));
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
    dblp::set_venue(&mut record, None, None);
    Ok(record)
}
