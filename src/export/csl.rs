//! CSL-JSON, which Zotero and pandoc read.

use super::bibliography::{Entry, Name};
use crate::vocab::{dblp, dc, op, rdfs, swrc};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

pub fn write(entries: &[Entry], out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &entries.iter().map(item).collect::<Vec<_>>())?;
    writeln!(out)
}

fn item(entry: &Entry) -> Map<String, Value> {
    let kind = match entry.bibtex_type().as_str() {
        "article" => "article-journal",
        "inproceedings" => "paper-conference",
        "incollection" => "chapter",
        "book" | "proceedings" => "book",
        "phdthesis" | "mastersthesis" => "thesis",
        "techreport" => "report",
        _ if entry.get(op::SOURCE_TYPE) == Some("dataset") => "dataset",
        _ => "article",
    };
    let parts = entry.date().map(|date| [Some(date.year()), date.month().map(u16::from), date.day().map(u16::from)]);
    let members = [
        ("id", json!(entry.key)),
        ("type", json!(kind)),
        ("title", json!(entry.get(rdfs::LABEL))),
        ("author", names(&entry.authors)),
        ("editor", names(&entry.editors)),
        ("container-title", json!(entry.get(dblp::PUBLISHED_IN))),
        ("collection-title", json!(entry.get(dblp::PUBLISHED_IN_SERIES))),
        ("volume", json!(entry.get(swrc::VOLUME).or(entry.get(dblp::PUBLISHED_IN_JOURNAL_VOLUME)))),
        ("issue", json!(entry.get(swrc::NUMBER).or(entry.get(dblp::PUBLISHED_IN_JOURNAL_VOLUME_ISSUE)))),
        ("page", json!(entry.get(dblp::PAGINATION))),
        ("publisher", json!(entry.get(dblp::THESIS_ACCEPTED_BY_SCHOOL).or(entry.get(dblp::PUBLISHED_BY)))),
        ("publisher-place", json!(entry.get(dblp::PUBLISHERS_ADDRESS))),
        ("issued", json!(parts.map(|parts| json!({ "date-parts": [parts.iter().flatten().collect::<Vec<_>>()] })))),
        ("language", json!(entry.get(dc::LANGUAGE))),
        ("ISBN", json!(entry.isbn())),
        ("DOI", json!(entry.doi())),
        ("URL", json!(entry.iri)),
        ("status", json!((entry.get(op::RETRACTED) == Some("true")).then_some("retracted"))),
    ];
    members.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.into(), value)).collect()
}

fn names(names: &[Name]) -> Value {
    let spell = |name: &Name| match name {
        Name::Parted(family, Some(given)) => json!({ "family": family, "given": given }),
        Name::Parted(family, None) => json!({ "family": family }),
        Name::Organisation(name) => json!({ "literal": name }),
    };
    if names.is_empty() { Value::Null } else { names.iter().map(spell).collect() }
}
