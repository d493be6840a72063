//! OpenAlex works, of every generation of its API and snapshots.

use super::json::Json;
use super::{Finding, NotARecord, Read, crossref, dates, place, series, values};
use crate::model::name::is_folded_suffix;
use crate::model::text::{fold, plain};
use crate::model::{
    Byline, Concept, Contributor, Date, Facts, Field, Flag, Funding, Id, Kind, License, ListField, Measure,
    Organisation, Reference, Scheme, Source, Venue, VenueKind,
};
use std::collections::BTreeSet;

const SOURCE: Source = Source::OpenAlex;

/// What OpenAlex gives for an unknown author and for a deleted one.
const PLACEHOLDER_AUTHORS: [&str; 2] = ["A9999999999", "A5317838346"];

/// What it cites in place of any work that it has deleted.
const DELETED_WORK: &str = "W4285719527";

/// Lists stop at this many authors.
const MOST_LISTED_AUTHORS: usize = 100;

pub const UNIDENTIFIED: NotARecord = NotARecord::Unidentified { format: "OpenAlex", field: "work id (W and digits)" };

pub fn recognises(json: Json<'_>) -> bool {
    let id = json.get("id").str().unwrap_or_default();
    let has_its_members = json.has_any("cited_by_count authorships publication_year display_name primary_location");
    // Our CSL-JSON, and OpenAlex's own, may have such an id too.
    (id.contains("openalex.org/") && !json.has_any("issued DOI author")) || (work_id(id).is_some() && has_its_members)
}

pub fn recognises_whole(json: Json<'_>) -> bool {
    recognises(json) && !is_cut(json)
}

/// What a snapshot lists its files in.
pub fn is_manifest(json: Json<'_>) -> bool {
    let file = json.get("files").or(json.get("entries")).or(json.get("entities").first().get("files")).first();
    file.get("url").str().is_some_and(|url| url.starts_with("s3://openalex"))
}

pub fn read(json: Json<'_>) -> Read {
    let id = json.get("id").str().and_then(work_id).ok_or(UNIDENTIFIED)?;
    let exact = json.get("publication_date").str().and_then(dates::date).map(Date::without_padding);
    let mut facts = Facts {
        date: dates::date_in_year(json.get("publication_year").year(), exact),
        authors: byline(json),
        goals: json
            .get("sustainable_development_goals")
            .objects()
            .filter_map(|goal| concept(goal, Scheme::Goal))
            .collect(),
        references: json
            .get("referenced_works")
            .items()
            .filter_map(|r| r.id(work_id))
            .filter(|id| id.as_str() != DELETED_WORK)
            .map(Reference::to)
            .collect(),
        cited_by: json.get("cited_by_count").count(),
        funding: funding(json),
        ..Facts::default()
    };
    facts.set(Field::Title, json.get("title").or(json.get("display_name")).text());
    facts.set(Field::SourceType, json.get("type").text());
    facts.kind = kind(json, facts.get(Field::SourceType));
    facts.set(Field::Language, json.get("language").text());
    facts.set(Field::Abstract, abstract_text(json.get("abstract_inverted_index")));
    read_topics(json, &mut facts);
    read_access(json, &mut facts);
    facts.measure(Measure::Fwci, json.get("fwci").number());
    facts.measure(Measure::CitationPercentile, json.get("citation_normalized_percentile").get("value").number());
    let keywords = json.get("keywords").objects();
    facts.add(ListField::Subject, keywords.filter_map(|k| k.get("display_name").or(k.get("keyword")).text()));
    facts.flag(Flag::Retracted, json.get("is_retracted").boolean());
    read_place(json.get("biblio"), &mut facts);
    read_location(json.get("primary_location").or(json.get("host_venue")), &mut facts);
    let doi = json.get("doi").or(json.get("ids").get("doi")).id(Id::doi);
    let page =
        json.get("primary_location").get("landing_page_url").str().filter(|_| facts.kind == Some(Kind::Preprint));
    let others = pmid(json.get("ids").get("pmid"))
        .into_iter()
        .chain(page.and_then(|page| Id::spelt(Scheme::Arxiv, page)))
        .collect();
    Ok(Finding {
        id: Some(id),
        doi,
        others,
        version: json.get("updated_date").timestamp(),
        facts,
        ..Finding::default()
    })
}

/// By OpenAlex's `own` type, unless Crossref's is a finer one of the same sort.
fn kind(json: Json<'_>, own: Option<&str>) -> Option<Kind> {
    let crossrefs = json.get("type_crossref").or(json.get("primary_location").get("raw_type")).str();
    let is_finer = match crossrefs {
        Some("proceedings-article" | "edited-book" | "proceedings") => {
            matches!(own, Some("article" | "book" | "paratext"))
        }
        Some("journal" | "journal-issue" | "journal-volume" | "component") => matches!(own, Some("paratext" | "other")),
        _ => false,
    };
    let name = if is_finer { crossrefs } else { own.or(crossrefs) };
    name.map(crossref::kind)
}

pub fn work_id(text: &str) -> Option<Id> {
    Id::openalex(Scheme::OpenAlexWork, text)
}

pub fn pmid(json: Json<'_>) -> Option<Id> {
    json.warnings.id("pmid", &json.text()?, |text| Id::spelt(Scheme::Pmid, text))
}

fn concept(json: Json<'_>, scheme: Scheme) -> Option<Concept> {
    Some(Concept { id: json.get("id").id(|text| Id::spelt(scheme, text))?, name: json.get("display_name").text() })
}

fn read_topics(json: Json<'_>, facts: &mut Facts) {
    let primary = json.get("primary_topic").or(json.get("topics").first());
    facts.set(Field::Topic, primary.get("display_name").text());
    facts.set(Field::Discipline, primary.get("field").get("display_name").text());
    for topic in [primary].into_iter().chain(json.get("topics").objects()) {
        let levels = [topic, topic.get("subfield"), topic.get("field"), topic.get("domain")];
        let path: Vec<_> = levels.into_iter().map_while(|level| concept(level, Scheme::Topic)).collect();
        if !path.is_empty() {
            facts.topics.push(path);
        }
    }
}

fn read_access(json: Json<'_>, facts: &mut Facts) {
    facts.set(Field::OpenAccessStatus, json.get("open_access").get("oa_status").text());
    facts.add(ListField::FullText, json.get("open_access").get("oa_url").address());
    let best = json.get("best_oa_location");
    facts.set(Field::OpenAccessLicense, best.get("license").text());
    facts.set(Field::OpenAccessVersion, best.get("version").text());
    for location in [json.get("primary_location").or(json.get("host_venue")), best] {
        let at_address = location.get("license_id").address().map(|address| License::at(address, None, None));
        let Some(license) = at_address.or_else(|| Some(License::named(&location.get("license").text()?))) else {
            continue;
        };
        let applies_to = match location.get("version").str() {
            Some("publishedVersion") => Some("vor"),
            Some("acceptedVersion") => Some("am"),
            Some("submittedVersion") => Some("submitted"),
            _ => None,
        };
        facts.licenses.insert(License { applies_to: applies_to.map(str::to_owned), ..license });
    }
    let fees = [
        (json.get("apc_list"), Measure::ListedFee, Field::ListedFeeCurrency, Measure::ListedFeeUsd),
        (
            json.get("apc_paid").or(json.get("apc_payment")),
            Measure::PaidFee,
            Field::PaidFeeCurrency,
            Measure::PaidFeeUsd,
        ),
    ];
    for (fee, amount, currency, in_dollars) in fees {
        facts.measure(amount, fee.get("value").or(fee.get("price")).number());
        facts.set(currency, fee.get("currency").text());
        facts.measure(in_dollars, fee.get("value_usd").or(fee.get("price_usd")).number());
    }
}

pub fn author_id(json: Json<'_>) -> Option<Id> {
    json.id(|text| Id::openalex(Scheme::OpenAlexAuthor, text)).filter(|id| !PLACEHOLDER_AUTHORS.contains(&id.as_str()))
}

/// Lists have no flag for it. A byline that really has as many authors as they allow ends with its last.
fn is_cut(json: Json<'_>) -> bool {
    let listed = json.get("authorships").items().count();
    let has_last =
        json.get("authorships").items().last().is_some_and(|last| last.get("author_position").str() == Some("last"));
    let by_count = json.get("authors_count").count().map(|count| count as usize > listed);
    json.get("is_authors_truncated").boolean() == Some(true)
        || by_count.unwrap_or(listed == MOST_LISTED_AUTHORS && !has_last)
}

fn byline(json: Json<'_>) -> Byline {
    let mut byline =
        Byline { truncated: is_cut(json), ..json.get("authorships").objects().filter_map(contributor).collect() };
    let corresponding: BTreeSet<_> = json.get("corresponding_author_ids").items().filter_map(author_id).collect();
    for person in &mut byline.people {
        person.is_corresponding |= !person.ids.is_disjoint(&corresponding);
    }
    byline
}

fn contributor(json: Json<'_>) -> Option<Contributor> {
    let author = json.get("author");
    let id = author_id(author.get("id"));
    let (shown, raw) = (author.get("display_name"), json.get("raw_author_name"));
    // A placeholder's display name is not the author's.
    let name = if id.is_some() { shown.or(raw) } else { raw.or(shown) };
    let mut person = json.contributor(SOURCE, name.text())?;
    turn_round(&mut person);
    person.ids.extend(id.into_iter().chain(author.get("orcid").or(json.get("raw_orcid")).id(Id::orcid)));
    person.is_corresponding = json.get("is_corresponding").boolean() == Some(true);
    person.affiliations.extend(json.get("raw_affiliation_strings").or(json.get("raw_affiliation_string")).texts());
    person.institutions.extend(json.get("institutions").objects().filter_map(organisation));
    Some(person)
}

/// A name as the publisher printed it may be "Family, Given".
fn turn_round(person: &mut Contributor) {
    let Some((family, given)) = person.name().split_once(", ") else { return };
    let word = fold(given).replace(' ', "");
    let is_suffix = is_folded_suffix(&word) || ["inc", "ltd", "md", "phd"].contains(&word.as_str());
    if is_suffix || given.contains(',') || family.split(' ').count() + given.split(' ').count() > 5 {
        return;
    }
    let (given, family) = (given.to_owned(), family.to_owned());
    person.names[0].1 = format!("{given} {family}");
    person.given = Some(given);
    person.family = Some(family);
}

fn institution_id(json: Json<'_>) -> Option<Id> {
    Id::openalex(Scheme::OpenAlexInstitution, json.str()?)
}

/// Without a ROR id it goes by its name, as in the other sources.
fn organisation(json: Json<'_>) -> Option<Organisation> {
    let own = institution_id(json.get("id"));
    let ror = json.get("ror").id(Id::ror);
    let beside_ror = if ror.is_some() { own.clone() } else { None };
    let ids = ror.into_iter().chain(beside_ror);
    let found = Organisation::new(SOURCE, ids, json.get("display_name").text())?;
    let ancestors =
        json.get("lineage").items().filter_map(institution_id).filter(|id| Some(id) != own.as_ref()).collect();
    Some(Organisation { country: json.get("country_code").text(), ancestors, ..found })
}

/// The website's table has no ROR ids, and OpenAlex's own stand for them once a whole record has both.
pub fn institution_of_a_table(json: Json<'_>) -> Option<Organisation> {
    let mut found = organisation(json)?;
    if let Some(own) = institution_id(json.get("id")).filter(|_| found.best_id().scheme().is_name()) {
        found.ids = [own].into();
    }
    Some(found)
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
    (!words.is_empty()).then(|| values::without_heading(plain(&words.join(" "))))
}

fn read_place(biblio: Json<'_>, facts: &mut Facts) {
    facts.set(Field::Volume, biblio.get("volume").text());
    facts.set(Field::Issue, biblio.get("issue").text());
    facts.set(Field::Pages, values::pages(biblio.get("first_page").text(), biblio.get("last_page").text()));
}

fn read_location(location: Json<'_>, facts: &mut Facts) {
    // The oldest records have the source's members on the location itself.
    let source = if location.has("display_name") { location } else { location.get("source") };
    let name = source.get("display_name").text();
    facts.set(Field::LandingPage, location.get("landing_page_url").address().filter(|url| Id::doi(url).is_none()));
    if name.is_none() && source.get("id").is_absent() {
        facts.set(Field::Container, location.get("raw_source_name").text());
        return place::settle(facts, SOURCE, Vec::new(), None);
    }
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
