//! OpenAlex works, of every generation of its API and snapshots.

use super::json::Json;
use super::{NotARecord, crossref, series};
use crate::model::text::{fold, plain};
use crate::model::{
    Byline, Contributor, Date, Facts, Field, Flag, Format, Funding, Id, Kind, ListField, Organisation, Origin, Record,
    Reference, Scheme, Source, Venue, VenueKind,
};

const SOURCE: Source = Source::OpenAlex;

/// What OpenAlex gives for an unknown author and for a deleted one.
const PLACEHOLDER_AUTHORS: [&str; 2] = ["A9999999999", "A5317838346"];

/// What it cites in place of any work that it has deleted.
const DELETED_WORK: &str = "W4285719527";

pub fn read(json: Json<'_>) -> Result<Record, NotARecord> {
    let id = json.get("id").str().and_then(work_id);
    let id = id.ok_or(NotARecord::Unidentified { format: "OpenAlex", field: "work id (W and digits)" })?;
    let exact = json.get("publication_date").str().and_then(Date::parse).map(Date::without_padding);
    let year = json.get("publication_year").year();
    let mut facts = Facts {
        date: exact.filter(|date| year.is_none_or(|year| year.year() == date.year())).or(year),
        authors: byline(json),
        references: json
            .get("referenced_works")
            .items()
            .filter_map(|r| r.id(work_id))
            .filter(|id| id.as_str() != DELETED_WORK)
            .map(Reference::Work)
            .collect(),
        cited_by: json.get("cited_by_count").count(),
        funding: funding(json),
        ..Facts::default()
    };
    facts.set(Field::Title, json.get("title").or(json.get("display_name")).text());
    facts.set(Field::SourceType, json.get("type").text());
    facts.kind = match (facts.get(Field::SourceType), json.get("type_crossref").str()) {
        (
            Some("article" | "book" | "paratext"),
            Some(finer @ ("proceedings-article" | "edited-book" | "proceedings")),
        ) => Some(crossref::kind(finer)),
        (own, other) => own.or(other).map(crossref::kind),
    };
    facts.set(Field::Language, json.get("language").text());
    facts.set(Field::Abstract, abstract_text(json.get("abstract_inverted_index")));
    let topic = json.get("primary_topic");
    facts.set(Field::Topic, topic.get("display_name").text());
    facts.set(Field::Discipline, topic.get("field").get("display_name").text());
    facts.set(Field::OpenAccessStatus, json.get("open_access").get("oa_status").text());
    facts.add(ListField::FullText, json.get("open_access").get("oa_url").address());
    facts.set(Field::PubMedId, json.get("ids").get("pmid").str().and_then(|url| url.rsplit('/').next()).map(plain));
    let keywords = json.get("keywords").objects();
    facts.add(ListField::Subject, keywords.filter_map(|k| k.get("display_name").or(k.get("keyword")).text()));
    facts.flag(Flag::Retracted, json.get("is_retracted").boolean());
    read_place(json.get("biblio"), &mut facts);
    read_location(json.get("primary_location").or(json.get("host_venue")), &mut facts);
    let doi = json.get("doi").or(json.get("ids").get("doi")).id(Id::doi);
    let version = json.get("updated_date").timestamp();
    Ok(Record { origin: Origin { format: Format::OpenAlex, id, doi, version }, facts })
}

fn work_id(text: &str) -> Option<Id> {
    Id::openalex(Scheme::OpenAlexWork, text)
}

pub fn author_id(json: Json<'_>) -> Option<Id> {
    json.id(|text| Id::openalex(Scheme::OpenAlexAuthor, text)).filter(|id| !PLACEHOLDER_AUTHORS.contains(&id.as_str()))
}

fn byline(json: Json<'_>) -> Byline {
    let listed = json.get("authorships").items().count();
    let truncated = json.get("is_authors_truncated").boolean() == Some(true)
        || json.get("authors_count").count().is_some_and(|count| count as usize > listed);
    Byline { truncated, ..json.get("authorships").objects().filter_map(contributor).collect() }
}

fn contributor(json: Json<'_>) -> Option<Contributor> {
    let author = json.get("author");
    let id = author_id(author.get("id"));
    let (shown, raw) = (author.get("display_name"), json.get("raw_author_name"));
    // A placeholder's display name is not the author's.
    let name = if id.is_some() { shown.or(raw) } else { raw.or(shown) };
    let mut person = json.contributor(SOURCE, name.text())?;
    // Names as the publisher printed them may be "Family, Given".
    let is_given = |rest: &str| {
        !rest.contains(',')
            && !["jr", "sr", "ii", "iii", "iv", "inc", "ltd", "md", "phd"]
                .contains(&fold(rest).replace(' ', "").as_str())
    };
    if let Some((family, given)) = person
        .name()
        .to_owned()
        .split_once(", ")
        .filter(|(family, rest)| is_given(rest) && family.split(' ').count() + rest.split(' ').count() <= 5)
    {
        person.names[0].1 = format!("{given} {family}");
        (person.given, person.family) = (Some(given.into()), Some(family.into()));
    }
    person.ids.extend(id.into_iter().chain(author.get("orcid").id(Id::orcid)));
    person.affiliations.extend(json.get("raw_affiliation_strings").or(json.get("raw_affiliation_string")).texts());
    person.institutions.extend(json.get("institutions").objects().filter_map(organisation));
    Some(person)
}

fn organisation(json: Json<'_>) -> Option<Organisation> {
    let found = Organisation::new(SOURCE, json.get("ror").id(Id::ror), json.get("display_name").text())?;
    Some(Organisation { country: json.get("country_code").text(), ..found })
}

fn funding(json: Json<'_>) -> Vec<Funding> {
    let funders = json.get("funders").objects().filter_map(organisation);
    let awards = json.get("grants").objects().chain(json.get("awards").objects()).filter_map(|award| {
        let funder = Organisation::new(SOURCE, None, award.get("funder_display_name").text())?;
        Some(Funding::new(funder, award.get("award_id").or(award.get("funder_award_id")).texts()))
    });
    funders.map(|funder| Funding::new(funder, [])).chain(awards).collect()
}

fn abstract_text(index: Json<'_>) -> Option<String> {
    let mut words: Vec<(i64, &str)> = index
        .members()
        .flat_map(|(word, positions)| positions.items().filter_map(move |at| Some((at.integer()?, word))))
        .collect();
    words.sort_unstable();
    let words: Vec<_> = words.into_iter().map(|(_, word)| word).collect();
    (!words.is_empty()).then(|| crossref::without_heading(plain(&words.join(" "))))
}

fn read_place(biblio: Json<'_>, facts: &mut Facts) {
    facts.set(Field::Volume, biblio.get("volume").text());
    facts.set(Field::Issue, biblio.get("issue").text());
    facts.set(
        Field::Pages,
        match (biblio.get("first_page").text(), biblio.get("last_page").text()) {
            (Some(first), Some(last)) if first != last => Some(format!("{first}-{last}")),
            (first, _) => first,
        },
    );
}

fn read_location(location: Json<'_>, facts: &mut Facts) {
    // The oldest records have the source's members on the location itself.
    let source = if location.has("display_name") { location } else { location.get("source") };
    let name = source.get("display_name").text();
    facts.set(Field::LandingPage, location.get("landing_page_url").address().filter(|url| Id::doi(url).is_none()));
    facts.add(ListField::License, location.get("license_id").address());
    let kind = match source.get("type").str() {
        Some("conference") => VenueKind::Conference,
        Some("book series") => VenueKind::Series,
        Some("repository") => VenueKind::Repository,
        Some("ebook platform") => return facts.set(Field::Publisher, source.get("host_organization_name").text()),
        _ => VenueKind::Journal,
    };
    if kind != VenueKind::Repository {
        facts.set(Field::Publisher, source.get("host_organization_name").or(source.get("publisher")).text());
    }
    let own_id = source.get("id").str().and_then(|id| Id::openalex(Scheme::OpenAlexSource, id));
    facts.venue = if kind == VenueKind::Conference
        || facts.kind == Some(Kind::InProceedings) && kind == VenueKind::Journal && source.get("issn_l").is_absent()
    {
        Venue::new(SOURCE, VenueKind::Conference, own_id, name.as_deref().and_then(series::from_name))
    } else {
        let issns = source.get("issn").items().chain(source.get("issn_l").items()).filter_map(|issn| issn.id(Id::issn));
        Venue::new(SOURCE, kind, issns.chain(own_id), name.clone())
    };
    facts.set(if kind == VenueKind::Series { Field::Series } else { Field::Container }, name);
}
