//! Crossref works.

use super::json::Json;
use super::{NotARecord, series};
use crate::model::text::fold;
use crate::model::{
    Contributor, Date, Event, Facts, Field, Format, Funding, Id, Kind, Link, ListField, Organisation, Origin, Record,
    Reference, Source, Venue, VenueKind, Volume,
};

const SOURCE: Source = Source::Crossref;

const TEXTS: [(&str, Field); 11] = [
    ("type", Field::SourceType),
    ("original-title", Field::OriginalTitle),
    ("short-title", Field::ShortTitle),
    ("volume", Field::Volume),
    ("issue", Field::Issue),
    ("page", Field::Pages),
    ("article-number", Field::ArticleNumber),
    ("edition-number", Field::Edition),
    ("publisher", Field::Publisher),
    ("publisher-location", Field::PublisherPlace),
    ("language", Field::Language),
];

/// The kind for one of Crossref's or OpenAlex's types.
pub fn kind(name: &str) -> Kind {
    match name {
        "journal-article" | "article" | "review" | "letter" | "editorial" | "erratum" | "retraction" => Kind::Article,
        "proceedings-article" | "conference-paper" => Kind::InProceedings,
        "book-chapter" | "book-section" | "book-part" => Kind::InCollection,
        "reference-entry" => Kind::ReferenceEntry,
        "proceedings" => Kind::Proceedings,
        "edited-book" => Kind::EditedBook,
        "book" | "monograph" | "reference-book" => Kind::Book,
        "dissertation" => Kind::PhdThesis,
        "report" => Kind::Report,
        "posted-content" | "preprint" => Kind::Preprint,
        "dataset" | "database" => Kind::Dataset,
        _ => Kind::Other,
    }
}

pub fn read(json: Json<'_>) -> Result<Record, NotARecord> {
    let doi = json.get("DOI").str().and_then(Id::doi);
    let doi = doi.ok_or(NotARecord::Unidentified { format: "Crossref", field: "DOI" })?;
    let mut facts = Facts {
        date: date(json.get("issued").or(json.get("published"))),
        year_print: date(json.get("published-print")).map(Date::year),
        year_online: date(json.get("published-online")).map(Date::year),
        authors: json.get("author").objects().filter_map(contributor).collect(),
        editors: json.get("editor").objects().filter_map(contributor).collect(),
        event: json.get("event").objects().find_map(event),
        references: json.get("reference").objects().filter_map(reference).collect(),
        cited_by: json.get("is-referenced-by-count").count(),
        funding: json.get("funder").objects().filter_map(funding).collect(),
        ..Facts::default()
    };
    for (key, field) in TEXTS {
        facts.set(field, json.get(key).text());
    }
    facts.kind = facts.get(Field::SourceType).map(kind);
    facts.set(Field::Title, title(json));
    facts.set(Field::Abstract, json.get("abstract").text().map(without_heading));
    facts.set(Field::LandingPage, json.get("resource").get("primary").get("URL").address());
    facts.add(ListField::Subject, json.get("subject").texts());
    facts.add(ListField::Isbn, json.get("ISBN").texts().filter_map(|text| super::dblp::isbn(&text)));
    facts.add(ListField::License, json.get("license").objects().filter_map(|l| l.get("URL").address()));
    facts.add(ListField::FullText, json.get("link").objects().filter_map(full_text));
    facts.institutions = json.get("institution").objects().filter_map(organisation).collect();
    if facts.kind == Some(Kind::PhdThesis) {
        facts.set(Field::School, facts.institutions.first().and_then(|i| Some(i.name.clone()?.1)));
        if json.get("degree").texts().any(|degree| degree.starts_with(['M', 'm'])) {
            facts.kind = Some(Kind::MastersThesis);
        }
    }
    read_container(json, &doi, &mut facts);
    read_links(json, &mut facts);
    let version = version(json.get("indexed"));
    Ok(Record { origin: Origin { format: Format::Crossref, id: doi.clone(), doi: Some(doi), version }, facts })
}

fn version(indexed: Json<'_>) -> Option<String> {
    let stamp = indexed.get("date-time").timestamp();
    let millis = || {
        let millis = indexed.get("timestamp").integer()?;
        let since = oxsdatatypes::DayTimeDuration::new(millis / 1000);
        let epoch: oxsdatatypes::DateTime = "1970-01-01T00:00:00Z".parse().ok()?;
        Some(epoch.checked_add_day_time_duration(since)?.to_string())
    };
    stamp.or_else(millis).or_else(|| Some(date(indexed)?.to_string()))
}

fn date(json: Json<'_>) -> Option<Date> {
    if !json.has("date-parts") {
        return json.str().and_then(Date::parse).or_else(|| json.bad("a date"));
    }
    let mut parts = json.get("date-parts").items().flat_map(Json::items).map(Json::integer);
    let year = parts.next()??;
    Date::new(year, parts.next().flatten(), parts.next().flatten()).or_else(|| json.bad("a date"))
}

fn title(json: Json<'_>) -> Option<String> {
    let (title, subtitle) = (json.get("title").text(), json.get("subtitle").text());
    match (title, subtitle) {
        (Some(title), Some(subtitle)) if !format!(" {}", fold(&title)).ends_with(&format!(" {}", fold(&subtitle))) => {
            let joint = if title.ends_with([':', '?', '!']) { " " } else { ": " };
            Some([title, subtitle].join(joint))
        }
        (title, subtitle) => title.or(subtitle),
    }
}

pub fn without_heading(text: String) -> String {
    let body = text.strip_prefix("Abstract ").or(text.strip_prefix("ABSTRACT "));
    // "Abstract interpretation is" starts with the word, not with the heading.
    body.filter(|body| !body.starts_with(char::is_lowercase)).map_or_else(|| text.clone(), str::to_owned)
}

/// Links for plagiarism checkers are closed to everyone else.
fn full_text(link: Json<'_>) -> Option<String> {
    (link.get("intended-application").str() != Some("similarity-checking")).then(|| link.get("URL").address())?
}

fn contributor(json: Json<'_>) -> Option<Contributor> {
    let (given, family) = (json.get("given").text(), json.get("family").text());
    let is_group = given.is_none() && family.is_none();
    let name = if is_group {
        json.get("name").text()
    } else {
        let parts = [given.clone(), family.clone(), json.get("suffix").text()];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
    };
    let mut person = Contributor { given, family, is_group, ..json.contributor(SOURCE, name)? };
    person.ids.extend(json.get("ORCID").id(Id::orcid));
    for affiliation in json.get("affiliation").items() {
        let text = if affiliation.str().is_some() { affiliation } else { affiliation.get("name") };
        person.affiliations.extend(text.text());
        person.institutions.extend(organisation(affiliation).filter(|found| !found.id.scheme().is_name()));
    }
    Some(person)
}

fn organisation(json: Json<'_>) -> Option<Organisation> {
    let listed = |wanted: &str| {
        let mut ids = json.get("id").items();
        ids.find(|id| id.get("id-type").str() == Some(wanted)).map(|id| id.get("id"))
    };
    let id = (json.get("DOI").id(Id::funder_doi))
        .or_else(|| listed("DOI")?.id(Id::funder_doi))
        .or_else(|| listed("ROR")?.id(Id::ror));
    Organisation::new(SOURCE, id, json.get("name").text())
}

fn funding(json: Json<'_>) -> Option<Funding> {
    Some(Funding::new(organisation(json)?, json.get("award").texts()))
}

fn event(json: Json<'_>) -> Option<Event> {
    let acronym = json.get("acronym").text();
    Some(Event {
        name: json.get("name").text().or(acronym.clone())?,
        acronym,
        place: json.get("location").text(),
        start: date(json.get("start")),
        end: date(json.get("end")),
        sponsors: json.get("sponsor").texts().collect(),
    })
}

fn reference(json: Json<'_>) -> Option<Reference> {
    if let Some(doi) = json.get("DOI").id(Id::doi) {
        return Some(Reference::Work(doi));
    }
    let assembled = || {
        let keys = [
            "author",
            "article-title",
            "volume-title",
            "journal-title",
            "series-title",
            "volume",
            "first-page",
            "year",
            "DOI",
        ];
        let parts: Vec<_> = keys.iter().filter_map(|key| json.get(key).text()).filter(|part| part != "0").collect();
        Some(parts.join(", ")).filter(|text| text.contains(char::is_alphabetic))
    };
    json.get("unstructured").text().map(said_once).or_else(assembled).map(Reference::Text)
}

/// ACM deposits each reference twice over, spaced in two ways; the second is the better.
fn said_once(text: String) -> String {
    let visible: Vec<_> = text.char_indices().filter(|(_, c)| *c != ' ').collect();
    let (first, second) = visible.split_at(visible.len() / 2);
    let is_doubled = first.len() > 10 && first.iter().map(|(_, c)| c).eq(second.iter().map(|(_, c)| c));
    if is_doubled { text[second[0].0..].to_owned() } else { text }
}

fn read_container(json: Json<'_>, doi: &Id, facts: &mut Facts) {
    let mut titles: Vec<_> = json.get("container-title").texts().collect();
    let issns = || json.get("ISSN").items().filter_map(|issn| issn.id(Id::issn));
    let is_part = matches!(facts.kind, Some(Kind::InProceedings | Kind::InCollection | Kind::ReferenceEntry));
    let is_whole = matches!(facts.kind, Some(Kind::Book | Kind::EditedBook | Kind::Proceedings));
    // A chapter lists its series and its book, in either order. A book's container is its series.
    if (is_part && titles.len() > 1) || (is_whole && !titles.is_empty()) {
        let at = titles.iter().position(|title| series::names_book_series(title)).unwrap_or(0);
        facts.set(Field::Series, Some(titles.remove(at)));
    }
    let container = titles.into_iter().next();
    facts.venue = if facts.kind == Some(Kind::InProceedings) {
        let event = facts.event.as_ref();
        let name = (event.and_then(|event| series::from_acronym(event.acronym.as_ref()?)))
            .or_else(|| series::from_name(&event?.name))
            .or_else(|| series::from_name(container.as_ref()?));
        // An ISSN here may be a book series', which unrelated conferences share.
        Venue::new(SOURCE, VenueKind::Conference, [], name)
    } else if is_part || is_whole {
        let series = facts.get(Field::Series).map(str::to_owned);
        series.and_then(|name| Venue::new(SOURCE, VenueKind::Series, issns(), Some(name)))
    } else if matches!(facts.kind, Some(Kind::Article) | None) || issns().next().is_some() {
        let abbreviation = json.get("short-container-title").text();
        Venue::new(SOURCE, VenueKind::Journal, issns(), container.clone()).map(|venue| Venue { abbreviation, ..venue })
    } else {
        None
    };
    if is_part {
        // ACM lists the volume's DOI, which the paper's extends, among the alternative ids.
        let mut others = json.get("alternative-id").items().filter_map(|id| Id::doi(id.str()?));
        let volume_doi = others.find(|other| doi.as_str().starts_with(&format!("{other}.")));
        facts.volume = container.clone().map(|title| Volume { title, doi: volume_doi });
    }
    facts.set(Field::Container, container);
}

fn read_links(json: Json<'_>, facts: &mut Facts) {
    for (key, link) in [("update-to", Link::Retracts), ("updated-by", Link::RetractedBy)] {
        let is_retraction =
            |update: &Json<'_>| update.get("type").str().is_some_and(|kind| kind.eq_ignore_ascii_case("retraction"));
        let dois = json.get(key).objects().filter(is_retraction).filter_map(|update| update.get("DOI").id(Id::doi));
        facts.links.extend(dois.map(|doi| (link, doi)));
    }
    for (key, link) in [("is-preprint-of", Link::PreprintOf), ("has-preprint", Link::HasPreprint)] {
        let dois = json.get("relation").get(key).objects().filter_map(|other| Id::doi(other.get("id").str()?));
        facts.links.extend(dois.map(|doi| (link, doi)));
    }
}
