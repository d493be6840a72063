//! An entry of BibTeX or BibLaTeX, whose `@string`s and `crossref` have been resolved.
//!
//! Its type is under `@type` and its key under `@key`. Private fields, such as `note` and `file`, give no facts.

use super::bibtex_names::byline;
use super::fields::Fields;
use super::{Finding, Read, dates, place, tex, values};
use crate::model::{Date, Event, Field, Id, Kind, ListField, Reference, Scheme, Source};

const SOURCE: Source = Source::Bibtex;

const TEXTS: [(&str, Field); 10] = [
    ("shorttitle", Field::ShortTitle),
    ("origtitle", Field::OriginalTitle),
    ("journal journaltitle booktitle maintitle", Field::Container),
    ("series", Field::Series),
    ("volume", Field::Volume),
    ("number issue", Field::Issue),
    ("eid articleno art_number article-number", Field::ArticleNumber),
    ("edition", Field::Edition),
    ("publisher", Field::Publisher),
    ("address location", Field::PublisherPlace),
];

/// These are no TeX, or have to be cut up before they are decoded.
const UNDECODED: [&str; 7] = ["author", "editor", "url", "doi", "eprint", "biburl", "file"];

pub fn read(entry: &Fields<'_>) -> Read {
    let fields = &decoded(entry);
    let mut found = Finding::default();
    let facts = &mut found.facts;
    fields.set_texts(facts, &TEXTS);
    facts.set(Field::Title, values::full_title(fields.text("title"), fields.text("subtitle")));
    facts.set(Field::Abstract, fields.text("abstract"));
    facts.set(Field::Language, values::language(fields.text("language langid")));
    let pages = fields.text("pages").map(|pages| values::page_range(&pages));
    facts.set(Field::Pages, pages.filter(|pages| Some(pages.as_str()) != facts.get(Field::ArticleNumber)));
    facts.date = date(fields);
    facts.authors = byline(fields, SOURCE, "author");
    facts.editors = byline(fields, SOURCE, "editor");
    facts.add(ListField::Subject, values::keywords(fields.all("keywords keyword")));
    facts.event =
        fields.text("eventtitle").map(|name| Event { place: fields.text("venue"), ..Event::named(SOURCE, name) });
    facts.references =
        fields.list("references", &[';']).into_iter().filter_map(|text| Reference::new(None, Some(text))).collect();
    found.chapter = fields.text("chapter");
    read_identifiers(fields, &mut found);
    read_kind(fields, &mut found);
    let facts = &mut found.facts;
    let mut issns = Vec::new();
    for numbers in ["issn", "eissn", "isbn"].iter().flat_map(|name| fields.all(name)) {
        issns.extend(values::standard_numbers(numbers, facts, fields.warnings));
    }
    place::settle(facts, SOURCE, issns, fields.text("shortjournal"));
    Ok(found)
}

fn decoded<'a>(entry: &Fields<'a>) -> Fields<'a> {
    let mut fields = Fields::new(Vec::new(), entry.warnings);
    for (name, value) in &entry.pairs {
        match name.as_str() {
            "author" | "editor" => fields.push(name, value),
            // Zotero and others escape even these.
            verbatim if UNDECODED.contains(&verbatim) => fields.push(name, unescaped(value)),
            _ => fields.push(name, tex::decode(value).trim()),
        }
    }
    fields
}

fn unescaped(value: &str) -> String {
    let value = value.strip_prefix(r"\url{").unwrap_or(value).replace(r"\textless", "<").replace(r"\textgreater", ">");
    value.replace(['\\', '{', '}'], "").trim().to_owned()
}

fn date(fields: &Fields<'_>) -> Option<Date> {
    if fields.raw("date").is_some() {
        return dates::date_in_year(fields.date("year"), fields.date("date"));
    }
    let year = fields.date("year")?;
    let month = fields.raw("month").and_then(dates::month).or(year.month().map(i64::from));
    Date::new(year.year().into(), month, fields.raw("day").and_then(values::whole_number))
}

fn read_identifiers(fields: &Fields<'_>, found: &mut Finding) {
    // Our own export spells a DOI's braces and backslashes as in its address, which is then the exact one.
    let in_address =
        fields.raw("url").and_then(Id::doi).filter(|doi| doi.as_str().contains(['{', '}', '\\', '^', ' ']));
    found.doi = in_address.or_else(|| fields.doi("doi"));
    found.others.extend(fields.id("pmid pubmed pubmed_id", |text| Id::spelt(Scheme::Pmid, text)));
    let eprint = fields.raw("eprint arxiv arxivid").unwrap_or_default();
    match fields.raw("eprinttype archiveprefix").map(str::to_lowercase).as_deref() {
        Some("pubmed" | "pmid") => found.others.extend(Id::spelt(Scheme::Pmid, eprint)),
        Some("arxiv") | None => found.others.extend(Id::spelt(Scheme::Arxiv, eprint)),
        Some(_) => {}
    }
    if let Some(key) = fields.raw("@key") {
        found.others.extend(key.strip_prefix("DBLP:").and_then(Id::dblp_key).or(Id::spelt(Scheme::WosWork, key)));
    }
    for address in ["url", "howpublished"].iter().flat_map(|name| fields.all(name)) {
        found.add_address(address);
    }
    found.others.extend(fields.raw("biburl").and_then(Id::dblp_key));
    for note in fields.all("note") {
        found.add_labelled_ids(note);
    }
}

fn is_an_address_or_path(text: &str) -> bool {
    text.contains(":/") || text.contains(":\\") || text.starts_with(['/', '~']) || text.ends_with(".pdf")
}

fn read_kind(fields: &Fields<'_>, found: &mut Finding) {
    let entry_type = fields.raw("@type").unwrap_or_default();
    let facts = &mut found.facts;
    let only_edited = facts.is_only_edited();
    let degree = fields.text("type");
    let by_type = match entry_type {
        "article" | "review" => Kind::Article,
        "inproceedings" | "conference" => Kind::InProceedings,
        "incollection" | "inbook" | "bookinbook" => Kind::InCollection,
        "inreference" => Kind::ReferenceEntry,
        "proceedings" | "mvproceedings" => Kind::Proceedings,
        "collection" | "mvcollection" => Kind::EditedBook,
        "book" | "mvbook" | "reference" if only_edited => Kind::EditedBook,
        "book" | "mvbook" | "reference" => Kind::Book,
        // Zotero writes every thesis as a @phdthesis, with its level as the type.
        "phdthesis" | "thesis" => degree.as_deref().and_then(Kind::of_degree).unwrap_or(Kind::PhdThesis),
        "mastersthesis" => degree.as_deref().and_then(Kind::of_degree).unwrap_or(Kind::MastersThesis),
        "techreport" | "report" => Kind::Report,
        "unpublished" | "preprint" => Kind::Preprint,
        "dataset" | "data" => Kind::Dataset,
        "software" => Kind::Software,
        "periodical" => Kind::Issue,
        _ => Kind::Other,
    };
    facts.set(Field::SourceType, Some(entry_type.to_owned()));
    if facts.get(Field::Container).is_none() {
        facts.set(Field::Container, fields.text("howpublished").filter(|text| !is_an_address_or_path(text)));
    }
    match fields.raw("entrysubtype").and_then(Kind::stated) {
        Some(stated) => facts.kind = stated,
        None => {
            facts.kind = Some(by_type);
            found.note_arxiv_preprint();
        }
    }
    let facts = &mut found.facts;
    if by_type.is_thesis() {
        facts.set(Field::School, fields.text("school institution"));
        facts.set(Field::Degree, degree.filter(|degree| degree.contains(|c: char| !c.is_ascii_lowercase())));
    } else if by_type == Kind::Report {
        facts.set(Field::IssuedBy, fields.text("institution"));
    }
}
