//! Numbers, pages, titles, languages, types and identifiers, as exports spell them.

use super::warning::{WarningKind, Warnings};
use crate::model::text::{fold, is_among, plain, tidy};
use crate::model::{Facts, Id, Kind, ListField, check_digit};
use regex::Regex;
use std::sync::LazyLock;

/// Each language's code of two letters, which the registries use, with its other codes and names.
const LANGUAGES: &str = "en eng english american british, de ger deu german ngerman, fr fre fra french, es spa spanish, \
    pt por portuguese, it ita italian, nl dut nld dutch, ru rus russian, zh chi zho chinese, ja jpn japanese, \
    ko kor korean, pl pol polish, cs cze ces czech, tr tur turkish, hu hun hungarian, sv swe swedish, da dan danish, \
    no nor norwegian, fi fin finnish, el gre ell greek, ar ara arabic, fa per fas persian, he heb hebrew, \
    uk ukr ukrainian, hr hrv croatian, sr srp serbian, sl slv slovenian slovene, sk slo slk slovak, ro rum ron romanian, \
    bg bul bulgarian, lt lit lithuanian, ca cat catalan, id ind indonesian, th tha thai";

/// Also with separators of thousands, or the `.0` that a spreadsheet adds.
pub fn whole_number(text: &str) -> Option<i64> {
    let mut groups = text.trim().split([',', '.', ' ', '\u{A0}', '\u{202F}', '\'']);
    let first = groups.next()?;
    let rest: Vec<_> = groups.collect();
    match rest[..] {
        ["0" | "00"] => first.parse().ok(),
        _ if rest.iter().all(|group| group.len() == 3) => (first.to_owned() + &rest.concat()).parse().ok(),
        _ => None,
    }
}

pub fn pages(first: Option<String>, last: Option<String>) -> Option<String> {
    match (first, last) {
        (Some(first), Some(last)) if first != last && !goes_on(&last) => Some(format!("{first}-{last}")),
        (first, _) => first.map(|range| page_range(&range)),
    }
}

/// Web of Science's last page for an article that is continued elsewhere.
fn goes_on(last_page: &str) -> bool {
    ["+", "&"].contains(&last_page)
}

/// With one hyphen, whichever dash it was typed with.
pub fn page_range(text: &str) -> String {
    let ends: Vec<_> = text.split(['-', '–', '—']).map(str::trim).filter(|end| !end.is_empty()).collect();
    match ends[..] {
        [first, last] if first == last || goes_on(last) => first.to_owned(),
        _ => ends.join("-"),
    }
}

/// Its code of two letters where we know one, so that one language is one value.
pub fn language(text: Option<String>) -> Option<String> {
    let text = text?;
    let first = text.split([';', ',']).next().unwrap_or_default().trim().to_lowercase();
    let known = LANGUAGES.split(", ").find(|names| is_among(&first, names));
    Some(known.map_or(text, |names| names[..2].to_owned()))
}

/// A title with its subtitle, unless it ends in that already.
pub fn full_title(title: Option<String>, subtitle: Option<String>) -> Option<String> {
    match (title, subtitle) {
        (Some(title), Some(subtitle)) if !format!(" {}", fold(&title)).ends_with(&format!(" {}", fold(&subtitle))) => {
            let joint = if title.ends_with([':', '?', '!']) { " " } else { ": " };
            Some([title, subtitle].join(joint))
        }
        (title, subtitle) => title.or(subtitle),
    }
}

/// Lists that are parted by semicolons or, where they have none, by commas.
pub fn keywords<'a>(lists: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut keywords = Vec::new();
    for list in lists.map(plain) {
        keywords
            .extend(list.split(if list.contains(';') { ';' } else { ',' }).map(|keyword| keyword.trim().to_owned()));
    }
    keywords
}

/// The kind for a document type of Scopus or Web of Science. All their other types are a journal's content.
pub fn vendors_kind(name: &str) -> Kind {
    match name.to_lowercase().as_str() {
        "proceedings paper" | "conference" | "conf" => Kind::InProceedings,
        "conference review" => Kind::Proceedings,
        "book chapter" | "chap" | "inbook" => Kind::InCollection,
        "data set" => Kind::Dataset,
        "dissertation/thesis" => Kind::PhdThesis,
        "patent" => Kind::Other,
        name => Kind::of_word(name).unwrap_or(Kind::Article),
    }
}

pub fn without_heading(text: String) -> String {
    let body = text.strip_prefix("Abstract ").or(text.strip_prefix("ABSTRACT "));
    // "Abstract interpretation is" starts with the word, not with the heading.
    body.filter(|body| !body.starts_with(char::is_lowercase)).map_or_else(|| text.clone(), str::to_owned)
}

/// A title without the full stop that dblp and PubMed add. That of `U.S.` or `...` is the title's own.
pub fn without_added_stop(title: String) -> String {
    let Some(bare) = title.strip_suffix('.') else { return title };
    let mut before = bare.chars().rev();
    match (before.next(), before.next()) {
        (Some('.'), _) => title,
        (Some(letter), Some('.')) if letter.is_alphabetic() => title,
        _ => bare.trim_end().to_owned(),
    }
}

/// A DOI from a field that people type in. It is kept as it is, since one may end in a full stop.
pub fn typed_doi(text: &str) -> Option<Id> {
    let text = tidy(text);
    Id::doi(&text)
        .filter(|doi| !doi.as_str().contains(' '))
        .or_else(|| Id::doi_within(&text))
        .or_else(|| Id::doi(&text))
}

/// Adds the ISBNs in a text that may hold several of both, and returns its ISSNs.
pub fn standard_numbers(text: &str, facts: &mut Facts, warnings: &Warnings) -> Vec<Id> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9][0-9‐–-]{4,}[0-9Xx]").expect("a valid pattern"));
    if let Some(spaced) = check_digit::isbn(text).filter(|_| !text.contains([':', '/'])) {
        facts.add(ListField::Isbn, [spaced]);
        return Vec::new();
    }
    if !NUMBER.is_match(text) && text.contains(char::is_numeric) {
        // A spreadsheet may have taken it for a number, and grouped its digits.
        let digits = whole_number(text)
            .filter(|number| *number > 99_999)
            .map_or_else(|| text.to_owned(), |number| format!("{number:08}"));
        return warnings.id("ISSN", &digits, Id::issn).into_iter().collect();
    }
    let mut issns = Vec::new();
    for number in NUMBER.find_iter(text).map(|found| found.as_str()) {
        if number.chars().filter(char::is_ascii_alphanumeric).count() <= 8 {
            // A spreadsheet drops the zeros that an ISSN without a hyphen starts with.
            issns.extend(warnings.id("ISSN", &format!("{number:0>8}"), Id::issn));
        } else {
            facts.add(ListField::Isbn, isbn(number, warnings));
        }
    }
    issns
}

pub fn isbn(text: &str, warnings: &Warnings) -> Option<String> {
    check_digit::isbn(text).or_else(|| warnings.not(WarningKind::BadIdentifier, "ISBN", "a valid identifier", text))
}

/// Retraction Watch's list of reasons, without the `+` before each and the `;` at its end.
pub fn reasons(list: &str) -> String {
    let reasons = list.split(';').map(|reason| reason.trim().trim_start_matches('+'));
    reasons.filter(|reason| !reason.is_empty()).collect::<Vec<_>>().join("; ")
}
