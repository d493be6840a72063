//! CSL-JSON, which Zotero and pandoc read.

use super::bibliography::{Entry, Name};
use crate::model::Kind;
use crate::vocab::{dblp, dc, op, rdfs, swrc};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

pub fn write(entries: &[Entry], out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &entries.iter().map(item).collect::<Vec<_>>())?;
    writeln!(out)
}

/// The item's type, and whether that alone tells its kind.
fn item_type(entry: &Entry) -> (&'static str, bool) {
    match entry.kind {
        Some(Kind::Article) => ("article-journal", true),
        Some(Kind::InProceedings) => ("paper-conference", true),
        Some(Kind::InCollection) => ("chapter", true),
        Some(Kind::ReferenceEntry) => ("entry-encyclopedia", true),
        Some(Kind::Proceedings) => ("book", false),
        Some(Kind::Book) => ("book", !entry.is_only_edited()),
        Some(Kind::EditedBook) => ("book", entry.is_only_edited()),
        // Its genre does.
        Some(Kind::PhdThesis | Kind::MastersThesis) => ("thesis", true),
        Some(Kind::OtherThesis) => ("thesis", false),
        Some(Kind::Report) => ("report", true),
        Some(Kind::Preprint) => ("article", true),
        Some(Kind::Dataset) => ("dataset", true),
        Some(Kind::Software) => ("software", true),
        Some(Kind::Post) => ("post-weblog", true),
        Some(Kind::Component) => ("figure", true),
        Some(Kind::PeerReview) => ("review", false),
        Some(Kind::Journal | Kind::Issue) => ("periodical", false),
        Some(Kind::Other) => ("document", true),
        Some(Kind::Grant) | None => ("document", false),
    }
}

pub fn item(entry: &Entry) -> Map<String, Value> {
    let (item_type, tells_kind) = item_type(entry);
    let parts = entry.date().map(|date| [Some(date.year()), date.month().map(u16::from), date.day().map(u16::from)]);
    let level = entry.kind.filter(|kind| matches!(kind, Kind::PhdThesis | Kind::MastersThesis)).map(Kind::word);
    let mut notes: Vec<_> = entry.notes().into_iter().map(str::to_owned).collect();
    // A labelled line of the note is where Zotero keeps what CSL has no member for.
    notes.extend(entry.kind_word().filter(|_| !tells_kind).map(|word| format!("Kind: {word}")));
    let members = [
        ("id", json!(entry.key)),
        ("type", json!(item_type)),
        ("genre", json!(entry.get(op::DEGREE).or(level))),
        ("title", json!(entry.get(rdfs::LABEL))),
        ("author", names(&entry.authors)),
        ("editor", names(&entry.editors)),
        ("container-title", json!(entry.get(dblp::PUBLISHED_IN))),
        ("collection-title", json!(entry.get(dblp::PUBLISHED_IN_SERIES))),
        ("volume", json!(entry.volume())),
        ("issue", json!(entry.issue())),
        ("page", json!(entry.get(dblp::PAGINATION))),
        ("number", json!(entry.get(op::ARTICLE_NUMBER))),
        ("edition", json!(entry.get(swrc::EDITION))),
        ("publisher", json!(entry.issuer())),
        ("publisher-place", json!(entry.get(dblp::PUBLISHERS_ADDRESS))),
        ("issued", json!(parts.map(|parts| json!({ "date-parts": [parts.iter().flatten().collect::<Vec<_>>()] })))),
        ("language", json!(entry.get(dc::LANGUAGE))),
        ("ISBN", json!(entry.isbn())),
        ("ISSN", json!(entry.issn)),
        ("DOI", json!(entry.doi())),
        ("URL", json!(entry.address())),
        ("status", json!(entry.is_retracted().then_some("retracted"))),
        ("note", json!(Some(notes.join("\n")).filter(|notes| !notes.is_empty()))),
    ];
    members.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.into(), value)).collect()
}

fn names(names: &[Name]) -> Value {
    let spell = |name: &Name| match name {
        Name::Parted { family, given, suffix } => {
            let parts = [("family", Some(family)), ("given", given.as_ref()), ("suffix", suffix.as_ref())];
            parts.into_iter().filter_map(|(member, part)| Some((member, part?.as_str()))).collect()
        }
        Name::Whole(name) => json!({ "literal": name }),
    };
    if names.is_empty() { Value::Null } else { names.iter().map(spell).collect() }
}
