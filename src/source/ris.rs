//! A record of RIS, as Zotero, EndNote and publishers write it. Private tags, such as `N1` and `L1`, give no facts.

use super::fields::Fields;
use super::{Finding, Read, dates, people, place, values};
use crate::model::name::NameParts;
use crate::model::text::{fold, plain};
use crate::model::{Byline, Contributor, Event, Facts, Field, Id, Kind, ListField, Reference, Scheme, Source};

const SOURCE: Source = Source::Ris;

const TEXTS: [(&str, Field); 6] = [
    ("ST", Field::ShortTitle),
    ("VL", Field::Volume),
    ("IS", Field::Issue),
    ("PB", Field::Publisher),
    ("CY PP", Field::PublisherPlace),
    ("TY", Field::SourceType),
];

pub fn kind(fields: &Fields<'_>) -> Kind {
    let work_type = fields.raw("M3").unwrap_or_default();
    let by_type = match fields.raw("TY").unwrap_or_default().to_ascii_uppercase().as_str() {
        "JOUR" | "EJOUR" | "MGZN" | "NEWS" | "INPR" | "ABST" => Kind::Article,
        "CONF" | "CPAPER" => Kind::InProceedings,
        "CHAP" | "ECHAP" | "SER" => Kind::InCollection,
        "ENCYC" | "DICT" => Kind::ReferenceEntry,
        "EDBOOK" => Kind::EditedBook,
        "BOOK" | "EBOOK" if fields.raw("AU A1").is_none() && fields.raw("ED A2 A3").is_some() => Kind::EditedBook,
        "BOOK" | "EBOOK" => Kind::Book,
        "THES" => return Kind::of_degree(work_type).unwrap_or(Kind::PhdThesis),
        "RPRT" | "GOVDOC" => Kind::Report,
        "UNPB" | "MANSCPT" => Kind::Preprint,
        "DATA" | "DBASE" | "AGGR" => Kind::Dataset,
        "COMP" => Kind::Software,
        "BLOG" => Kind::Post,
        "FIGURE" | "CHART" => Kind::Component,
        "GRANT" | "GRNT" => Kind::Grant,
        "JFULL" => Kind::Journal,
        _ => Kind::Other,
    };
    // Vendors call much an "Article" that is none.
    Kind::of_word(work_type).filter(|stated| *stated != Kind::Article).unwrap_or(by_type)
}

/// Whether a reference manager wrote it, which keeps the tags of the vendor that it imported the record from.
pub fn is_from_a_library(fields: &Fields<'_>) -> bool {
    let has_zoteros_date = fields.raw("DA").is_some_and(|date| date.matches('/').count() == 3);
    has_zoteros_date || fields.all("N1").any(|note| note.starts_with("<p>")) || fields.has("ID L1 L2 L4 LB")
}

pub fn read(fields: &Fields<'_>) -> Read {
    let mut found = Finding::default();
    let kind = kind(fields);
    let facts = &mut found.facts;
    facts.kind = Some(kind).filter(|_| fields.raw("M3") != Some(Kind::UNKNOWN));
    fields.set_texts(facts, &TEXTS);
    facts.set(Field::Title, fields.text(if kind.is_volume() { "TI T1 BT" } else { "TI T1 CT" }));
    facts.set(Field::Abstract, Some(plain(&fields.all("AB N2").collect::<Vec<_>>().join(" "))));
    facts.set(Field::Language, values::language(fields.text("LA")));
    facts.date = dates::date_in_year(fields.date("PY Y1"), fields.raw("DA").and_then(dates::date));
    facts.authors = byline(fields, "AU A1");
    let editors = match kind {
        _ if kind.is_volume() => "ED A3 A2",
        _ if kind.is_part() => "ED A2",
        _ => "ED",
    };
    facts.editors = byline(fields, editors);
    facts.add(ListField::Subject, fields.list("KW", &['\n', ';']));
    facts.references =
        fields.list("CR", &['\n']).into_iter().filter_map(|text| Reference::new(None, Some(text))).collect();
    read_place(fields, kind, facts);
    people::add_affiliations(facts, fields.list("AD", &['\n']));
    read_identifiers(fields, &mut found);
    if fields.raw("M3").and_then(Kind::of_word).is_none() {
        found.note_arxiv_preprint();
    }
    let facts = &mut found.facts;
    // A report's SN is its number.
    let numbers = fields.all("SN").filter(|_| kind != Kind::Report);
    let issns = numbers.flat_map(|numbers| values::standard_numbers(numbers, facts, fields.warnings)).collect();
    place::settle(facts, SOURCE, issns, fields.text("J2 JA"));
    Ok(found)
}

/// The tags that mean one thing for a book and another for an article.
fn read_place(fields: &Fields<'_>, kind: Kind, facts: &mut Facts) {
    let (container, series) = match kind {
        // Zotero and Scopus have the proceedings under C3, and the conference under T2.
        Kind::InProceedings => ("C3 BT T2 JF JO", "T3"),
        _ if kind.is_part() => ("T2 BT JF JO", "T3"),
        _ if kind.is_volume() || kind == Kind::Report => ("JF", "T3 T2"),
        _ => ("T2 JF JO JA J2", "T3"),
    };
    facts.set(Field::Container, fields.text(container));
    facts.set(Field::Series, fields.text(series));
    if kind == Kind::InProceedings && fields.raw("C3").is_some() {
        facts.event = fields.text("T2").map(|name| Event::named(SOURCE, name));
    }
    if kind.is_volume() || kind.is_part() {
        facts.set(Field::Edition, fields.text("ET"));
    }
    // For a whole book, SP is its number of pages.
    if !(kind.is_volume() || kind.is_thesis()) || fields.raw("EP").is_some() {
        facts.set(Field::Pages, values::pages(fields.text("SP"), fields.text("EP")));
    }
    if matches!(kind, Kind::Article | Kind::InProceedings) {
        facts.set(Field::ArticleNumber, fields.text("C7"));
    }
    if kind.is_thesis() || kind == Kind::Report {
        let body = facts.fields.remove(&Field::Publisher);
        facts.set(if kind == Kind::Report { Field::IssuedBy } else { Field::School }, body);
        facts
            .set(Field::Degree, fields.text("M3").filter(|degree| kind.is_thesis() && Kind::of_word(degree).is_none()));
    }
}

fn read_identifiers(fields: &Fields<'_>, found: &mut Finding) {
    // Some publishers have no DO, and put the DOI where the type of work or the entry's key belongs.
    found.doi = fields.doi("DO DI").or_else(|| ["M3", "L3", "ID"].iter().find_map(|tag| Id::doi(fields.raw(tag)?)));
    for address in fields.all("UR").flat_map(str::lines) {
        found.add_address(address);
    }
    // A bare number is a PubMed id only in a record from there.
    let from_pubmed = ["DB", "DP"]
        .iter()
        .flat_map(|tag| fields.all(tag))
        .any(|name| matches!(fold(name).as_str(), "pubmed" | "medline" | "nlm" | "ovid medline r"));
    for number in fields.all("AN") {
        let is_pmid = from_pubmed || number.contains(':');
        found.others.extend([Scheme::WosWork, Scheme::ScopusWork].iter().find_map(|scheme| Id::spelt(*scheme, number)));
        found.others.extend(Id::spelt(Scheme::Pmid, number).filter(|_| is_pmid));
    }
    found.others.extend(fields.id("PM", |text| Id::spelt(Scheme::Pmid, text)));
    // Scopus's tag for it, which reference managers keep.
    if fields.raw("DB") == Some("Scopus") {
        found.others.extend(fields.raw("C2").and_then(|text| Id::spelt(Scheme::Pmid, text)));
    }
}

fn byline(fields: &Fields<'_>, tags: &str) -> Byline {
    let mut byline = Byline::default();
    let names: Vec<_> = fields.all(tags).flat_map(str::lines).map(plain).collect();
    let has_initials_last = people::has_initials_last(&names);
    for name in names {
        if ["et al.", "et al.,", "et al"].contains(&name.as_str()) {
            byline.truncated = true;
        } else if let Some(whole) = name.strip_suffix(',') {
            // EndNote's mark of a name that is not to be turned round. Its own commas are doubled.
            let whole = whole.replace(",,", ",");
            byline.people.extend(if whole.contains(' ') {
                Contributor::group(SOURCE, whole)
            } else {
                Contributor::named(SOURCE, whole)
            });
        } else if name.contains(',') {
            byline.people.extend(fields.person(SOURCE, NameParts::inverted(&name)));
        } else if has_initials_last && people::trailing_initials(&name).is_some() {
            byline.people.extend(fields.person(SOURCE, people::with_trailing_initials(&name)));
        } else {
            byline.people.extend(people::unparted_name(SOURCE, name));
        }
    }
    byline
}
