//! Crossref works.

use super::json::Json;
use super::{Finding, NotARecord, Read, csl, dates, place, series, values};
use crate::model::name::NameParts;
use crate::model::{
    Contributor, Date, Event, Facts, Field, Funding, Id, Kind, License, Link, ListField, Nature, Notice, Organisation,
    Reference, Source,
};

/// Members of a work, one of which even a projection has beside its DOI.
const MEMBERS: &str = "indexed created deposited member prefix type title author issued container-title publisher ISSN \
    reference funder license abstract subject score URL is-referenced-by-count update-to updated-by published link";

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
        "journal-article" | "article" | "review" | "letter" | "editorial" | "erratum" | "retraction" | "data-paper"
        | "software-paper" | "book-review" => Kind::Article,
        "proceedings-article" | "conference-paper" | "conference-abstract" => Kind::InProceedings,
        "book-chapter" | "book-section" | "book-part" => Kind::InCollection,
        "reference-entry" => Kind::ReferenceEntry,
        "proceedings" => Kind::Proceedings,
        "edited-book" => Kind::EditedBook,
        "book" | "monograph" | "reference-book" => Kind::Book,
        "dissertation" => Kind::PhdThesis,
        "report" => Kind::Report,
        "posted-content" | "preprint" => Kind::Preprint,
        "dataset" | "database" => Kind::Dataset,
        "software" => Kind::Software,
        "component" | "supplementary-materials" | "report-component" => Kind::Component,
        "grant" => Kind::Grant,
        "peer-review" => Kind::PeerReview,
        "journal" => Kind::Journal,
        "journal-issue" | "journal-volume" => Kind::Issue,
        _ => Kind::Other,
    }
}

/// The work itself, with or without the envelope of a reply.
fn work(json: Json<'_>) -> Json<'_> {
    if json.has("message-type") || !json.has("DOI") { json.get("message") } else { json }
}

pub fn recognises(json: Json<'_>) -> bool {
    if let Some(kind) = json.get("message-type").str() {
        return kind == "work";
    }
    let work = work(json);
    work.has("DOI")
        && (work.has_any(MEMBERS) || work.members().count() == 1)
        && !csl::recognises(work)
        && !csl::recognises_crossrefs(work)
}

pub fn read(json: Json<'_>) -> Read {
    read_as(work(json), Source::Crossref)
}

pub fn read_as(json: Json<'_>, source: Source) -> Read {
    let doi = json.get("DOI").str().and_then(Id::doi);
    let doi = doi.ok_or(NotARecord::Unidentified { format: "Crossref", field: "DOI" })?;
    let people = |role| json.get(role).objects().filter_map(|person| contributor(person, source)).collect();
    let mut facts = Facts {
        date: date(json.get("issued").or(json.get("published"))),
        year_print: date(json.get("published-print")).map(Date::year),
        year_online: date(json.get("published-online")).map(Date::year),
        authors: people("author"),
        editors: people("editor"),
        event: json.get("event").objects().find_map(|held| event(held, source)),
        references: json.get("reference").objects().filter_map(reference).collect(),
        cited_by: json.get("is-referenced-by-count").count(),
        licenses: json.get("license").objects().filter_map(license).collect(),
        funding: json
            .get("funder")
            .objects()
            .filter_map(|funder| funding(funder, funder.get("award"), source))
            .collect(),
        institutions: json.get("institution").objects().filter_map(|body| organisation(body, source)).collect(),
        ..Facts::default()
    };
    for (key, field) in TEXTS {
        facts.set(field, json.get(key).text());
    }
    facts.kind = facts.get(Field::SourceType).map(kind);
    facts.set(Field::Title, values::full_title(json.get("title").text(), json.get("subtitle").text()));
    facts.set(Field::Abstract, json.get("abstract").text().map(values::without_heading));
    facts.set(Field::LandingPage, json.get("resource").get("primary").get("URL").address());
    facts.add(ListField::Subject, json.get("subject").texts());
    facts.add(ListField::Isbn, json.get("ISBN").texts().filter_map(|text| values::isbn(&text, json.warnings)));
    facts.add(ListField::FullText, json.get("link").objects().filter_map(full_text));
    let institution = json.get("institution").first().get("name").text();
    match facts.kind {
        Some(Kind::PhdThesis) => {
            let degree = json.get("degree").text();
            facts.kind = degree.as_deref().and_then(Kind::of_degree).or(facts.kind);
            facts.set(Field::Degree, degree);
            facts.set(Field::School, institution);
        }
        Some(Kind::Report) => facts.set(Field::IssuedBy, institution),
        Some(Kind::Preprint) => read_posted(json, institution, &mut facts),
        Some(Kind::Grant) => read_grant(json, source, &mut facts),
        _ => {}
    }
    read_container(json, source, &doi, &mut facts);
    read_links(json, &mut facts);
    let others = json.get("aliases").items().filter_map(|alias| alias.id(Id::doi)).collect();
    Ok(Finding { id: None, doi: Some(doi), others, version: version(json.get("indexed")), facts, ..Finding::default() })
}

/// The `institution` of posted content is its server. Its `group-title` is mostly a subject, but may name the server.
fn read_posted(json: Json<'_>, institution: Option<String>, facts: &mut Facts) {
    facts.kind = Some(match json.get("subtype").str() {
        None | Some("preprint" | "working_paper") => Kind::Preprint,
        Some("report") => Kind::Report,
        Some("dissertation") => Kind::PhdThesis,
        Some("review") => Kind::PeerReview,
        Some(_) => Kind::Post,
    });
    if !matches!(facts.kind, Some(Kind::Preprint | Kind::Post)) {
        return;
    }
    let publisher = facts.get(Field::Publisher).map(str::to_owned);
    let is_a_platforms_blog = facts.kind == Some(Kind::Post) && institution == publisher;
    let names_a_server =
        |group: &String| ["xiv", "ssrn", "preprint"].iter().any(|word| group.to_lowercase().contains(word));
    let group = json
        .get("group-title")
        .text()
        .filter(|group| is_a_platforms_blog || (institution.is_none() && names_a_server(group)));
    facts.set(Field::Container, group.or(institution).or(publisher));
    facts.institutions.clear();
}

/// A grant has its title, people and funders under its projects.
fn read_grant(json: Json<'_>, source: Source, facts: &mut Facts) {
    for project in json.get("project").objects() {
        let title = project.get("project-title").first().get("title").text();
        facts.set(Field::Title, title.filter(|_| facts.get(Field::Title).is_none()));
        let summary = project.get("project-description").first().get("description").text();
        facts.set(Field::Abstract, summary.filter(|_| facts.get(Field::Abstract).is_none()));
        facts.date = facts.date.or_else(|| date(project.get("award-start")));
        for role in ["lead-investigator", "co-lead-investigator", "investigator"] {
            facts.authors.people.extend(project.get(role).objects().filter_map(|person| contributor(person, source)));
        }
        let funders = project.get("funding").objects();
        facts.funding.extend(funders.filter_map(|given| funding(given.get("funder"), json.get("award"), source)));
    }
}

fn license(json: Json<'_>) -> Option<License> {
    Some(License::at(json.get("URL").address()?, json.get("content-version").text(), date(json.get("start"))))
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

/// A date as CSL has it, which Crossref's JSON derives from.
pub fn date(json: Json<'_>) -> Option<Date> {
    if !json.has("date-parts") {
        let spelt = json.get("raw").or(json.get("literal")).or(json);
        return spelt.str().and_then(dates::date).or_else(|| spelt.year());
    }
    let mut parts = json.get("date-parts").items().flat_map(Json::items).map(Json::integer);
    let year = parts.next()??;
    Date::new(year, parts.next().flatten(), parts.next().flatten()).or_else(|| json.bad("a date"))
}

/// Links for plagiarism checkers are closed to everyone else.
fn full_text(link: Json<'_>) -> Option<String> {
    (link.get("intended-application").str() != Some("similarity-checking")).then(|| link.get("URL").address())?
}

/// A name as CSL has it, with what Crossref adds.
pub fn contributor(json: Json<'_>, source: Source) -> Option<Contributor> {
    let mut family = json.get("family").text();
    for particle in ["non-dropping-particle", "dropping-particle"].iter().filter_map(|key| json.get(key).text()) {
        let joint = if particle.ends_with(['\'', '’', '-']) { "" } else { " " };
        family = family.map(|family| [particle, family].join(joint));
    }
    let parts = NameParts { given: json.get("given").text(), family, suffix: json.get("suffix").text() };
    let mut person = json.named(match (&parts.given, &parts.family) {
        (None, None) => {
            json.get("name").or(json.get("literal")).text().and_then(|name| Contributor::group(source, name))
        }
        _ => Contributor::parted(source, parts),
    })?;
    person.ids.extend(json.get("ORCID").id(Id::orcid));
    for affiliation in json.get("affiliation").items() {
        let text = if affiliation.str().is_some() { affiliation } else { affiliation.get("name") };
        person.affiliations.extend(text.text());
        person
            .institutions
            .extend(organisation(affiliation, source).filter(|found| !found.best_id().scheme().is_name()));
    }
    Some(person)
}

fn organisation(json: Json<'_>, source: Source) -> Option<Organisation> {
    let listed = |wanted: &str| {
        let mut ids = json.get("id").items();
        ids.find(|id| id.get("id-type").str() == Some(wanted)).map(|id| id.get("id"))
    };
    let doi = json.get("DOI").id(Id::funder_doi).or_else(|| listed("DOI")?.id(Id::funder_doi));
    let ror = listed("ROR").and_then(|ror| ror.id(Id::ror));
    Organisation::new(source, doi.into_iter().chain(ror), json.get("name").text())
}

fn funding(funder: Json<'_>, awards: Json<'_>, source: Source) -> Option<Funding> {
    Some(Funding::new(organisation(funder, source)?, awards.texts()))
}

fn event(json: Json<'_>, source: Source) -> Option<Event> {
    let acronym = json.get("acronym").text();
    let name = json.get("name").text().or(acronym.clone())?;
    Some(Event {
        acronym,
        place: json.get("location").text(),
        start: date(json.get("start")),
        end: date(json.get("end")),
        sponsors: json.get("sponsor").texts().collect(),
        ..Event::named(source, name)
    })
}

fn reference(json: Json<'_>) -> Option<Reference> {
    let doi = json.get("DOI").id(Id::doi);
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
        ];
        let keys = keys.into_iter().chain(doi.is_none().then_some("DOI"));
        let parts: Vec<_> = keys.filter_map(|key| json.get(key).text()).filter(|part| part != "0").collect();
        Some(parts.join(", "))
    };
    let text = json.get("unstructured").text().map(said_once).or_else(assembled);
    Reference::new(doi, text)
}

/// ACM deposits each reference twice over, spaced in two ways; the second is the better.
fn said_once(text: String) -> String {
    let visible: Vec<_> = text.char_indices().filter(|(_, c)| *c != ' ').collect();
    let (first, second) = visible.split_at(visible.len() / 2);
    let is_doubled = first.len() > 10 && first.iter().map(|(_, c)| c).eq(second.iter().map(|(_, c)| c));
    if is_doubled { text[second[0].0..].to_owned() } else { text }
}

fn read_container(json: Json<'_>, source: Source, doi: &Id, facts: &mut Facts) {
    let mut titles: Vec<_> = json.get("container-title").texts().collect();
    // A chapter lists its series and its book, in either order. A book's container is its series.
    if facts.kind.is_some_and(|kind| (kind.is_part() && titles.len() > 1) || (kind.is_volume() && !titles.is_empty())) {
        let at = titles.iter().position(|title| series::names_book_series(title)).unwrap_or(0);
        facts.set(Field::Series, Some(titles.remove(at)));
    }
    facts.set(Field::Container, titles.into_iter().next());
    let issns = json.get("ISSN").items().filter_map(|issn| issn.id(Id::issn)).collect();
    place::settle(facts, source, issns, json.get("short-container-title").or(json.get("container-title-short")).text());
    if let Some(volume) = &mut facts.volume {
        // ACM lists the volume's DOI, which the paper's extends, among the alternative ids.
        let mut others = json.get("alternative-id").items().filter_map(|id| Id::doi(id.str()?));
        volume.doi = others.find(|other| doi.as_str().starts_with(&format!("{other}.")));
    }
}

fn read_links(json: Json<'_>, facts: &mut Facts) {
    for (key, link) in [("update-to", Link::Updates as fn(Notice) -> Link), ("updated-by", Link::UpdatedBy)] {
        for update in json.get(key).objects() {
            let Some(nature) = update.get("type").str().and_then(Nature::named) else { continue };
            let notice = Notice { nature, date: date(update.get("updated")) };
            facts.links.extend(update.get("DOI").id(Id::doi).map(|doi| (link(notice), doi)));
        }
    }
    for (key, link) in [("is-preprint-of", Link::PreprintOf), ("has-preprint", Link::HasPreprint)] {
        let dois = json.get("relation").get(key).objects().filter_map(|other| Id::doi(other.get("id").str()?));
        facts.links.extend(dois.map(|doi| (link, doi)));
    }
}
