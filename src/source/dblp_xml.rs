//! One record of `dblp.xml`.

use super::warning::{WarningKind, Warnings};
use super::{Finding, NotARecord, Read, dates, dblp, values};
use crate::model::iri::web_address;
use crate::model::text::{plain, tidy};
use crate::model::{Contributor, Date, Field, Id, Kind, Link, ListField, Reference, Source};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

const TEXTS: [(&str, Field); 8] = [
    ("journal", Field::Container),
    ("booktitle", Field::Container),
    ("series", Field::Series),
    ("volume", Field::Volume),
    ("number", Field::Issue),
    ("pages", Field::Pages),
    ("publisher", Field::Publisher),
    ("school", Field::School),
];

pub fn read(text: &str, warnings: &Warnings) -> Read {
    let mut reader = Reader::from_str(text);
    let (Event::Start(root) | Event::Empty(root)) = reader.read_event()? else {
        return Err(NotARecord::Unknown(String::new()));
    };
    let mut record = dblp::record(attribute(&root, "key").as_deref())?;
    record.version = attribute(&root, "mdate");
    let tag = String::from_utf8_lossy(root.name().as_ref()).into_owned();
    dblp::set_kind(&mut record, attribute(&root, "publtype").unwrap_or_default().split(' ').chain([tag.as_str()]));
    record.facts.set(Field::SourceType, Some(tag));
    let mut month = None;
    let mut streams = Vec::new();
    loop {
        match reader.read_event()? {
            Event::Start(element) => {
                // Titles hold markup and the entities of dblp.dtd, which are all HTML's.
                let content = reader.read_text(element.name())?;
                match element.name().as_ref() {
                    b"month" => month = dates::month(&content),
                    b"stream" => {
                        streams.extend(warnings.id("stream", &content, Id::stream).map(|stream| (stream, None)))
                    }
                    _ => read_element(&mut record, &element, &content, warnings),
                }
            }
            Event::End(_) | Event::Eof => break,
            _ => {}
        }
    }
    record.facts.date = record.facts.date.and_then(|date| Date::new(date.year().into(), month, None));
    let facts = &mut record.facts;
    if facts.kind == Some(Kind::Book) && facts.is_only_edited() {
        facts.kind = Some(Kind::EditedBook);
    }
    dblp::set_venue(&mut record, streams);
    Ok(record)
}

fn read_element(record: &mut Finding, element: &BytesStart<'_>, content: &str, warnings: &Warnings) {
    let facts = &mut record.facts;
    let verbatim = || tidy(&html_escape::decode_html_entities(content));
    match element.name().as_ref() {
        role @ (b"author" | b"editor") => {
            let Some(mut person) = Contributor::named(Source::Dblp, plain(content)) else {
                return warnings.push(WarningKind::NamelessAuthor, "an author or editor has no name");
            };
            person.ids.extend(attribute(element, "pid").and_then(|pid| Id::pid(&pid)));
            if let Some(text) = attribute(element, "orcid") {
                match Id::orcid(&text) {
                    Some(orcid) => person.ids.extend([orcid]),
                    None => warnings.push(WarningKind::BadIdentifier, format!("\"{text}\" is not an ORCID")),
                }
            }
            (if role == b"author" { &mut facts.authors } else { &mut facts.editors }).people.push(person);
        }
        b"title" => facts.set(Field::Title, Some(values::without_added_stop(plain(content)))),
        b"year" => facts.date = Date::parse(content),
        b"isbn" => facts.add(ListField::Isbn, values::isbn(content, warnings)),
        b"ee" => dblp::add_edition(record, &verbatim()),
        b"crossref" => facts.links.extend(Id::dblp_key(content).map(|key| (Link::PartOf, key))),
        b"cite" => facts.references.extend(Id::dblp_key(content).map(Reference::to)),
        b"url" => {
            let page = content.trim().split_once(".html").filter(|(path, _)| path.starts_with("db/"));
            facts.set(Field::ContentsPage, page.and_then(|(path, _)| web_address(&format!("https://dblp.org/{path}"))));
        }
        name => {
            if let Some((_, field)) = TEXTS.iter().find(|(tag, _)| tag.as_bytes() == name) {
                facts.set(*field, Some(plain(content)));
            }
        }
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    let value = element.try_get_attribute(name).ok()??.value;
    Some(plain(&String::from_utf8_lossy(&value)))
}
