//! The text of a publication's page on L3S's D2R server: lines of `property value`.

use super::warning::{WarningKind, Warnings};
use super::{Read, dblp, values};
use crate::model::iri::{unescape, web_address};
use crate::model::text::{plain, tidy};
use crate::model::{Byline, Contributor, Date, Field, Id, Link, ListField, Reference, Source};
use crate::vocab;
use std::collections::BTreeSet;

pub fn read(text: &str, warnings: &Warnings) -> Read {
    let statements: Vec<_> = text.lines().filter_map(statement).collect();
    let stated = |wanted: &'static str| statements.iter().filter(move |s| s.0 == wanted).map(|s| s.1);
    let mut record = dblp::record(stated("dc:identifier").find_map(|id| id.strip_prefix("DBLP ")))?;
    record.doi = stated("dc:identifier").find_map(Id::doi);
    // The mapping gives editors as `dc:creator` too.
    let editors: BTreeSet<_> = stated("swrc:editor").collect();
    let authors = stated("foaf:maker").chain(stated("dc:creator").filter(|iri| !editors.contains(iri))).collect();
    record.facts.authors = byline(authors);
    record.facts.editors = byline(editors);
    for &(property, value) in &statements {
        let facts = &mut record.facts;
        match property {
            "dc:creator" | "foaf:maker" | "swrc:editor" | "swrc:month" => {}
            "dc:identifier" | "swrc:isbn" => {
                facts.add(ListField::Isbn, value.strip_prefix("ISBN").and_then(|isbn| values::isbn(isbn, warnings)))
            }
            "dc:title" | "rdfs:label" => facts.set(Field::Title, Some(values::without_added_stop(plain(value)))),
            "dcterms:issued" => facts.date = Date::parse(value),
            "swrc:booktitle" => facts.set(Field::Container, Some(plain(value))),
            "swrc:pages" => facts.set(Field::Pages, Some(plain(value))),
            "swrc:volume" => facts.set(Field::Volume, Some(plain(value))),
            "swrc:number" => facts.set(Field::Issue, Some(plain(value))),
            "dc:publisher" => facts.set(Field::Publisher, Some(plain(value))),
            "dc:subject" => facts.add(ListField::Subject, value.trim_end_matches('.').split(',').map(plain)),
            "dcterms:references" => facts.references.extend(Id::dblp_key(value).map(Reference::to)),
            "rdf:type" => {
                if let Some(class) = value.strip_prefix("swrc:") {
                    facts.kind = dblp::kind(class);
                    facts.set(Field::SourceType, Some(class.to_owned()));
                }
            }
            // Every form of the DOI, the mangled one included, is written anew by the mapping.
            _ if Id::doi(value).is_some() => dblp::add_edition(&mut record, value),
            _ => match vocab::expand(property).zip(web_address(value)) {
                Some(statement) => {
                    let volume = Id::dblp_key(value).filter(|_| property == "dcterms:partOf");
                    facts.links.extend(volume.map(|key| (Link::PartOf, key)));
                    facts.statements.insert(statement);
                }
                None => warnings.push(WarningKind::BadField, format!("{property} {value} is not understood")),
            },
        }
    }
    // A page names its conference only in an IRI, by dblp's abbreviation in lower case.
    let conference =
        stated("swrc:series").find_map(|iri| iri.split_once("/conferences/")).map(|(_, name)| name.to_uppercase());
    record.facts.set(Field::Container, conference.filter(|_| record.facts.get(Field::Container).is_none()));
    dblp::set_venue(&mut record, Vec::new());
    Ok(record)
}

/// A property and its value, without angle brackets or datatype.
fn statement(line: &str) -> Option<(&str, &str)> {
    let (property, value) = line.trim().split_once(char::is_whitespace)?;
    let value = value.trim();
    let iri = value.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    let literal = value.rsplit_once("(xsd:").map_or(value, |(text, _)| text.trim_end());
    property.split_once(':').is_some_and(|(_, name)| !name.is_empty()).then_some((property, iri.unwrap_or(literal)))
}

fn byline(iris: BTreeSet<&str>) -> Byline {
    let read = |iri: &str| {
        let id = Id::l3s_author(iri)?;
        let spaced = id.as_str().replace('_', " ");
        let mut person = Contributor::named(Source::Dblp, tidy(&unescape(&spaced).unwrap_or(spaced)))?;
        person.ids.insert(id);
        Some(person)
    };
    Byline { unordered: true, ..iris.into_iter().filter_map(read).collect() }
}
