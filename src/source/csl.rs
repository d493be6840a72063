//! An item of CSL-JSON. Private members, such as `note`, give no facts.

use super::json::Json;
use super::{Finding, Read, crossref, place, values};
use crate::model::text::is_among;
use crate::model::{Event, Field, Id, Kind, ListField, Scheme, Source};

const SOURCE: Source = Source::Csl;

/// The types of CSL 1.0.2 that have a kind.
const KINDS: [(&str, Kind); 12] = [
    ("article-journal article-magazine article-newspaper review review-book", Kind::Article),
    ("paper-conference", Kind::InProceedings),
    ("chapter", Kind::InCollection),
    ("entry entry-dictionary entry-encyclopedia", Kind::ReferenceEntry),
    ("book classic", Kind::Book),
    ("thesis", Kind::PhdThesis),
    ("report", Kind::Report),
    ("article manuscript", Kind::Preprint),
    ("dataset", Kind::Dataset),
    ("software", Kind::Software),
    ("post post-weblog", Kind::Post),
    ("figure", Kind::Component),
];

const OTHER_TYPES: &str = "bill broadcast collection document event graphic hearing interview legal_case legislation map \
    motion_picture musical_score pamphlet patent performance periodical personal_communication regulation song speech \
    standard treaty webpage";

/// Types that Crossref has too.
const SHARED_TYPES: [&str; 4] = ["book", "dataset", "report", "standard"];

const TEXTS: [(&str, Field); 9] = [
    ("title", Field::Title),
    ("type", Field::SourceType),
    ("original-title", Field::OriginalTitle),
    ("container-title", Field::Container),
    ("collection-title", Field::Series),
    ("volume", Field::Volume),
    ("issue", Field::Issue),
    ("edition", Field::Edition),
    ("publisher-place", Field::PublisherPlace),
];

fn kind(name: &str) -> Option<Kind> {
    let mut types = KINDS.into_iter().chain([(OTHER_TYPES, Kind::Other)]);
    types.find(|(names, _)| is_among(name, names)).map(|(_, kind)| kind)
}

pub fn recognises(json: Json<'_>) -> bool {
    let has_key = json.has_any("id citation-key");
    let has_csl_members =
        json.has_any("DOI issued container-title") || json.get("author").first().has_any("family literal");
    match json.get("type").str() {
        Some(name) if SHARED_TYPES.contains(&name) => {
            has_key || (json.get("title").str().is_some() && !json.has("indexed"))
        }
        // OpenAlex and MetaCan have these types too.
        Some("article" | "review") => {
            has_csl_members || (json.has("title") && !json.has_any("doi year publication_year"))
        }
        Some(name) if kind(name).is_some() => json.has_any("title author") || has_csl_members,
        _ => has_key && has_csl_members && !json.has("indexed"),
    }
}

/// What doi.org gives for a Crossref DOI: Crossref's record, with one title and one container.
pub fn recognises_crossrefs(json: Json<'_>) -> bool {
    json.has("DOI") && json.has("member") && json.get("title").str().is_some()
}

pub fn read_crossrefs(json: Json<'_>) -> Read {
    crossref::read_as(json, SOURCE)
}

pub fn read(json: Json<'_>) -> Read {
    let mut found = Finding { doi: json.get("DOI").id(values::typed_doi), ..Finding::default() };
    let facts = &mut found.facts;
    for (key, field) in TEXTS {
        facts.set(field, json.get(key).text());
    }
    facts.set(Field::ShortTitle, json.get("title-short").or(json.get("shortTitle")).text());
    facts.set(Field::Abstract, json.get("abstract").text());
    facts.set(Field::Pages, json.get("page").text().map(|pages| values::page_range(&pages)));
    facts.set(Field::Language, values::language(json.get("language").text()));
    facts.date = crossref::date(json.get("issued"));
    facts.authors = json.get("author").objects().filter_map(|name| crossref::contributor(name, SOURCE)).collect();
    facts.editors = json.get("editor").objects().filter_map(|name| crossref::contributor(name, SOURCE)).collect();
    facts.authors.truncated = facts.authors.people.pop_if(|last| ["others", "et al."].contains(&last.name())).is_some();
    facts.add(ListField::Subject, values::keywords(json.get("keyword").items().filter_map(Json::str)));
    facts.add(ListField::Subject, json.get("categories").texts());
    let event = json.get("event-title").or(json.get("event").get("name")).or(json.get("event")).text();
    facts.event = event.map(|name| Event { place: json.get("event-place").text(), ..Event::named(SOURCE, name) });
    found.others.extend(json.get("PMID").text().and_then(|text| Id::spelt(Scheme::Pmid, &text)));
    for address in json.get("URL").items().filter_map(Json::str) {
        found.add_address(address);
    }
    found.add_labelled_ids(json.get("note").str().unwrap_or_default());
    read_kind(json, &mut found);
    let facts = &mut found.facts;
    let numbers = json.get("ISSN").texts().chain(json.get("ISBN").texts());
    let issns = numbers.flat_map(|numbers| values::standard_numbers(&numbers, facts, json.warnings)).collect();
    place::settle(facts, SOURCE, issns, json.get("container-title-short").or(json.get("journalAbbreviation")).text());
    Ok(found)
}

/// The kind, and the members whose meaning depends on it.
fn read_kind(json: Json<'_>, found: &mut Finding) {
    let facts = &mut found.facts;
    let genre = json.get("genre").text();
    let by_type = facts.get(Field::SourceType).map(|name| kind(name).unwrap_or_else(|| crossref::kind(name)));
    let by_genre = match genre.as_deref() {
        Some(degree) if by_type == Some(Kind::PhdThesis) => Kind::of_degree(degree),
        Some(word) => Kind::of_word(word),
        None => None,
    };
    let mut note = json.get("note").str().unwrap_or_default().lines();
    // The note may state that the kind is unknown.
    let stated = note.find_map(|line| Kind::stated(line.strip_prefix("Kind: ")?)).or(by_genre.map(Some));
    facts.kind = match stated {
        Some(kind) => kind,
        None if by_type == Some(Kind::Book) && facts.is_only_edited() => Some(Kind::EditedBook),
        None => by_type,
    };
    let publisher = json.get("publisher");
    let publisher = publisher.get("name").or(publisher).text();
    let number = json.get("number").text();
    match facts.kind {
        Some(kind) if kind.is_thesis() => {
            facts.set(Field::School, publisher);
            facts.set(Field::Degree, genre.filter(|genre| Kind::of_word(genre).is_none()));
        }
        Some(Kind::Report) => {
            facts.set(Field::IssuedBy, publisher);
            facts.set(Field::Issue, number);
        }
        Some(Kind::Article | Kind::InProceedings) => {
            facts.set(Field::Publisher, publisher);
            facts.set(Field::ArticleNumber, number);
        }
        _ => {
            facts.set(Field::Publisher, publisher);
            found.others.extend(
                number.filter(|number| number.contains(':')).and_then(|number| Id::spelt(Scheme::Arxiv, &number)),
            );
        }
    }
    if stated.is_none() {
        found.note_arxiv_preprint();
    }
}
