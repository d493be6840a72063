//! RIS, which EndNote, Zotero and the tools for screening read.

use super::bibliography::{Entry, Name};
use crate::model::Kind;
use crate::vocab::{dblp, dc, op, rdfs, swrc};
use std::io::{self, Write};

/// The record's type, and whether that alone tells its kind.
fn record_type(entry: &Entry) -> (&'static str, bool) {
    match entry.kind {
        Some(Kind::Article) => ("JOUR", true),
        Some(Kind::InProceedings) => ("CONF", true),
        Some(Kind::InCollection) => ("CHAP", true),
        Some(Kind::ReferenceEntry) => ("ENCYC", true),
        Some(Kind::Proceedings) => ("BOOK", false),
        Some(Kind::Book) => ("BOOK", !entry.is_only_edited()),
        Some(Kind::EditedBook) => ("EDBOOK", true),
        Some(Kind::PhdThesis | Kind::MastersThesis | Kind::OtherThesis) => ("THES", false),
        Some(Kind::Report) => ("RPRT", true),
        Some(Kind::Preprint) => ("UNPB", false),
        Some(Kind::Dataset) => ("DATA", true),
        Some(Kind::Software) => ("COMP", true),
        Some(Kind::Post) => ("BLOG", true),
        Some(Kind::Component) => ("FIGURE", true),
        Some(Kind::Grant) => ("GRANT", true),
        Some(Kind::Journal) => ("JFULL", true),
        Some(Kind::Other) => ("GEN", true),
        Some(Kind::PeerReview | Kind::Issue) | None => ("GEN", false),
    }
}

pub fn write(entries: &[Entry], out: &mut impl Write) -> io::Result<()> {
    for entry in entries {
        for (tag, value) in lines(entry) {
            // A line break would let a text start a tag of its own.
            write!(out, "{tag}  - {}\r\n", value.replace(char::is_control, " "))?;
        }
        out.write_all(b"ER  - \r\n\r\n")?;
    }
    Ok(())
}

fn lines(entry: &Entry) -> Vec<(&'static str, String)> {
    let (record_type, tells_kind) = record_type(entry);
    let mut lines = vec![("TY", record_type.to_owned()), ("ID", entry.key.clone())];
    lines.extend(entry.authors.iter().map(|name| ("AU", spell(name))));
    lines.extend(entry.get(op::AUTHORS_TRUNCATED).map(|_| ("AU", "et al.".to_owned())));
    let is_in_a_volume = entry.kind.is_some_and(Kind::is_part);
    lines.extend(entry.editors.iter().map(|name| (if is_in_a_volume { "A2" } else { "ED" }, spell(name))));
    // For these, T2 is the series.
    let stands_alone = entry.kind.is_some_and(|kind| kind.is_volume() || kind == Kind::Report);
    let pages = entry.get(dblp::PAGINATION);
    let range = pages.and_then(|pages| pages.split_once('-')).filter(|(_, last)| !last.contains('-'));
    let date = entry.date();
    let year = date.map(|date| date.year().to_string());
    let day = date.filter(|date| date.month().is_some()).map(|date| date.to_string().replace('-', "/"));
    let (doi, notes) = (entry.doi(), entry.notes());
    let values = [
        ("TI", entry.get(rdfs::LABEL)),
        (if stands_alone { "JF" } else { "T2" }, entry.get(dblp::PUBLISHED_IN)),
        ("T3", entry.get(dblp::PUBLISHED_IN_SERIES)),
        ("PY", year.as_deref()),
        ("DA", day.as_deref()),
        ("VL", entry.volume()),
        ("IS", entry.issue()),
        ("SP", range.map(|(first, _)| first).or(pages)),
        ("EP", range.map(|(_, last)| last)),
        ("C7", entry.get(op::ARTICLE_NUMBER)),
        ("ET", entry.get(swrc::EDITION)),
        ("M3", entry.get(op::DEGREE).or(entry.kind_word()).filter(|_| !tells_kind)),
        ("PB", entry.issuer()),
        ("CY", entry.get(dblp::PUBLISHERS_ADDRESS)),
        ("SN", entry.isbn().or(entry.issn.as_deref())),
        ("LA", entry.get(dc::LANGUAGE)),
        ("AB", entry.get(swrc::ABSTRACT)),
        ("DO", doi.as_deref()),
        ("UR", entry.address()),
    ];
    lines.extend(values.into_iter().filter_map(|(tag, value)| Some((tag, value?.to_owned()))));
    lines.extend(entry.all(dc::SUBJECT).iter().map(|keyword| ("KW", keyword.clone())));
    lines.extend(notes.into_iter().map(|note| ("N1", note.to_owned())));
    lines
}

/// As in EndNote, a comma at the end keeps a name in one piece, and its own commas are doubled.
fn spell(name: &Name) -> String {
    let whole = match name {
        Name::Parted { family, given: Some(given), suffix } => {
            let parts: Vec<_> = [family, given].into_iter().chain(suffix).map(String::as_str).collect();
            if !parts.concat().contains(',') {
                return parts.join(", ");
            }
            [given, family].into_iter().chain(suffix).map(String::as_str).collect::<Vec<_>>().join(" ")
        }
        Name::Parted { family: whole, given: None, .. } | Name::Whole(whole) => whole.clone(),
    };
    whole.replace(',', ",,") + ","
}
