//! BibTeX in UTF-8, in which no text can become a command.

use super::bibliography::{Entry, Name};
use crate::vocab::{dblp, op, rdfs, swrc};
use std::io::{self, Write};

pub fn write(entries: &[Entry], out: &mut impl Write) -> io::Result<()> {
    for entry in entries {
        let kind = entry.bibtex_type();
        let text = |property| entry.get(property).map(escaped);
        let container = if kind == "article" {
            "journal"
        } else if kind.starts_with("in") {
            "booktitle"
        } else {
            "howpublished"
        };
        let is_cut = entry.get(op::AUTHORS_TRUNCATED).is_some();
        let fields = [
            ("author", names(&entry.authors).map(|names| if is_cut { names + " and others" } else { names })),
            ("editor", names(&entry.editors)),
            ("title", entry.get(rdfs::LABEL).map(title)),
            (container, text(dblp::PUBLISHED_IN)),
            ("series", text(dblp::PUBLISHED_IN_SERIES)),
            (
                "volume",
                text(swrc::VOLUME)
                    .or(text(dblp::PUBLISHED_IN_JOURNAL_VOLUME))
                    .or(text(dblp::PUBLISHED_IN_SERIES_VOLUME)),
            ),
            ("number", text(swrc::NUMBER).or(text(dblp::PUBLISHED_IN_JOURNAL_VOLUME_ISSUE))),
            ("pages", text(dblp::PAGINATION).map(|pages| pages.replace("--", "-").replace('-', "--"))),
            ("school", text(dblp::THESIS_ACCEPTED_BY_SCHOOL)),
            (if kind == "techreport" { "institution" } else { "publisher" }, text(dblp::PUBLISHED_BY)),
            ("address", text(dblp::PUBLISHERS_ADDRESS)),
            ("year", entry.date().map(|date| date.year().to_string())),
            ("isbn", entry.isbn().map(escaped)),
            // Styles take these two as they are, so only what would end the field is escaped.
            ("doi", entry.doi().map(|doi| doi.replace('{', "%7B").replace('}', "%7D").replace('\\', "%5C"))),
            ("url", Some(entry.iri.clone())),
            ("note", (entry.get(op::RETRACTED) == Some("true")).then(|| "Retracted".into())),
        ];
        let fields: Vec<_> =
            fields.into_iter().filter_map(|(name, value)| Some(format!("  {name:<9} = {{{}}}", value?))).collect();
        let kind = if kind.bytes().all(|byte| byte.is_ascii_lowercase()) { &kind } else { "misc" };
        writeln!(out, "@{kind}{{{},\n{}\n}}\n", entry.key, fields.join(",\n"))?;
    }
    Ok(())
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' => escaped.extend(['\\', c]),
            // BibTeX counts braces even after a backslash.
            '{' => escaped.push_str(r"{\textbraceleft}"),
            '}' => escaped.push_str(r"{\textbraceright}"),
            '\\' => escaped.push_str(r"{\textbackslash}"),
            '~' => escaped.push_str(r"{\textasciitilde}"),
            '^' => escaped.push_str(r"{\textasciicircum}"),
            _ => escaped.push(if c.is_control() { ' ' } else { c }),
        }
    }
    escaped
}

/// Braces keep styles from lowering the case of acronyms.
fn title(title: &str) -> String {
    let has_inner_capital = |word: &str| word.split('-').any(|part| part.chars().skip(1).any(char::is_uppercase));
    let words = title
        .split(' ')
        .map(|word| if has_inner_capital(word) { format!("{{{}}}", escaped(word)) } else { escaped(word) });
    words.collect::<Vec<_>>().join(" ")
}

fn names(names: &[Name]) -> Option<String> {
    let part = |text: &str| {
        let would_split = text.contains(',') || text.split(' ').any(|word| word.eq_ignore_ascii_case("and"));
        if would_split { format!("{{{}}}", escaped(text)) } else { escaped(text) }
    };
    let spell = |name: &Name| match name {
        Name::Parted(family, Some(given)) => format!("{}, {}", part(family), part(given)),
        Name::Parted(whole, None) | Name::Organisation(whole) => format!("{{{}}}", escaped(whole)),
    };
    (!names.is_empty()).then(|| names.iter().map(spell).collect::<Vec<_>>().join(" and "))
}
