//! BibTeX that compiles under bibtex and under biber.

use super::bibliography::{Entry, Name};
use super::tex::Typesetter;
use crate::model::Kind;
use crate::vocab::{dblp, op, rdfs, swrc};
use std::io::{self, Write};

pub fn write(entries: &[Entry], out: &mut impl Write) -> io::Result<()> {
    let mut tex = Typesetter::default();
    let written: Vec<_> = entries.iter().map(|entry| spell(entry, &mut tex)).collect();
    if let Some(preamble) = tex.preamble() {
        writeln!(out, "@preamble{{{{{preamble}}}}}\n")?;
    }
    written.iter().try_for_each(|entry| writeln!(out, "{entry}\n"))
}

/// The entry's type, and whether that alone tells its kind.
fn entry_type(entry: &Entry) -> (&'static str, bool) {
    match entry.kind {
        Some(Kind::Article) => ("article", true),
        Some(Kind::InProceedings) => ("inproceedings", true),
        Some(Kind::InCollection) => ("incollection", true),
        Some(Kind::ReferenceEntry) => ("incollection", false),
        Some(Kind::Proceedings) => ("proceedings", true),
        Some(Kind::Book) => ("book", !entry.is_only_edited()),
        Some(Kind::EditedBook) => ("book", entry.is_only_edited()),
        Some(Kind::PhdThesis) => ("phdthesis", true),
        Some(Kind::MastersThesis) => ("mastersthesis", true),
        Some(Kind::OtherThesis) => ("mastersthesis", false),
        Some(Kind::Report) => ("techreport", true),
        Some(Kind::Other) => ("misc", true),
        _ => ("misc", false),
    }
}

/// In words, since the classic styles print the field as it is, and biber knows these too.
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

fn spell(entry: &Entry, tex: &mut Typesetter) -> String {
    let (kind, tells_kind) = entry_type(entry);
    let mut fields = Vec::new();
    let mut add =
        |name: &str, value: Option<String>| fields.extend(value.map(|value| format!("  {name:<9} = {{{value}}}")));
    let is_cut = entry.get(op::AUTHORS_TRUNCATED).is_some();
    add("author", names(&entry.authors, tex).map(|names| if is_cut { names + " and others" } else { names }));
    add("editor", names(&entry.editors, tex));
    add("title", entry.get(rdfs::LABEL).map(|title| tex.title(title)));
    let container = match kind {
        // As `howpublished`, an address would pass for the work's own.
        "misc" if entry.get(dblp::PUBLISHED_IN).is_some_and(|name| name.contains("://")) => "journal",
        "article" => "journal",
        "inproceedings" | "incollection" | "proceedings" => "booktitle",
        _ => "howpublished",
    };
    let (body_field, body) = match kind {
        "techreport" => ("institution", entry.issuer()),
        "phdthesis" | "mastersthesis" => ("school", entry.issuer()),
        _ => ("publisher", entry.get(dblp::PUBLISHED_BY)),
    };
    let degree = entry.get(op::DEGREE).or((entry.kind == Some(Kind::OtherThesis)).then_some("Thesis"));
    let article_number = entry.get(op::ARTICLE_NUMBER);
    // The classic styles have no field for an article's number, and print it as its page.
    let pages = entry
        .get(dblp::PAGINATION)
        .map(|pages| pages.replace("--", "-").split('-').map(|page| tex.text(page)).collect::<Vec<_>>().join("--"));
    add(container, entry.get(dblp::PUBLISHED_IN).map(|text| tex.text(text)));
    add("series", entry.get(dblp::PUBLISHED_IN_SERIES).map(|text| tex.text(text)));
    add("volume", entry.volume().map(|text| tex.text(text)));
    add("number", entry.issue().map(|text| tex.text(text)));
    let article_number = article_number.map(|text| tex.text(text));
    let pages = pages.or(article_number.clone());
    // BibLaTeX would print an `eid` beside the same page. It ignores ACM's name for the field.
    let number_field = if pages == article_number { "articleno" } else { "eid" };
    let has_pages = pages.is_some();
    add("pages", pages);
    add(number_field, article_number);
    add("edition", entry.get(swrc::EDITION).map(|text| tex.text(text)));
    add("type", degree.map(|text| tex.title(text)));
    add(body_field, body.map(|text| tex.text(text)));
    add("address", entry.get(dblp::PUBLISHERS_ADDRESS).map(|text| tex.text(text)));
    add("year", entry.date().map(|date| date.year().to_string()));
    // Nothing else may tell such an entry from another, or lead back to it.
    let exact = entry.date().filter(|_| entry.doi().is_none() && entry.issue().is_none() && !has_pages);
    add("month", exact.and_then(|date| date.month()).map(|month| MONTHS[usize::from(month) - 1].to_owned()));
    add("day", exact.and_then(|date| date.day()).map(|day| day.to_string()));
    add("isbn", entry.isbn().map(|text| tex.text(text)));
    // Styles take these two as they are, so only what would end the field or start a command is escaped.
    add(
        "doi",
        entry.doi().map(|doi| doi.replace('{', "%7B").replace('}', "%7D").replace('\\', "%5C").replace('^', "%5E")),
    );
    add("url", entry.address().map(str::to_owned));
    add("note", Some(entry.notes().join(". ")).filter(|notes| !notes.is_empty()));
    add("entrysubtype", entry.kind_word().filter(|_| !tells_kind).map(str::to_owned));
    format!("@{kind}{{{},\n{}\n}}", entry.key, fields.join(",\n"))
}

fn names(names: &[Name], tex: &mut Typesetter) -> Option<String> {
    let mut spelt = Vec::new();
    for name in names {
        spelt.push(match name {
            Name::Parted { family, given: Some(given), suffix } => {
                let parts = [Some(family), suffix.as_ref(), Some(given)];
                parts.into_iter().flatten().map(|part| tex.name(part)).collect::<Vec<_>>().join(", ")
            }
            Name::Parted { family: whole, given: None, .. } | Name::Whole(whole) => tex.group(whole),
        });
    }
    (!spelt.is_empty()).then(|| spelt.join(" and "))
}
