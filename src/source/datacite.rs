//! DataCite's JSON: a reply of its API, an element of a list, or a line of its dump.

use super::json::Json;
use super::{Finding, NotARecord, Read, dates, people, place, values};
use crate::model::iri::web_address;
use crate::model::name::NameParts;
use crate::model::{
    Contributor, Facts, Field, Funding, Id, Kind, License, Link, ListField, Organisation, Reference, Scheme, Source,
};

const SOURCE: Source = Source::DataCite;

fn attributes(json: Json<'_>) -> Json<'_> {
    json.get("data").get("attributes").or(json.get("attributes")).or(json)
}

pub fn recognises(json: Json<'_>) -> bool {
    let record = attributes(json);
    record.has_any("doi id") && record.has_any("titles creators types")
}

pub fn read(json: Json<'_>) -> Read {
    let record = attributes(json);
    let doi = record.get("doi").or(json.get("data").get("id")).or(json.get("id")).str().and_then(Id::doi);
    let doi = doi.ok_or(NotARecord::Unidentified { format: "DataCite", field: "DOI" })?;
    let of_type = |list: &str, key: &'static str, wanted: Option<&'static str>| {
        record.get(list).objects().filter(move |item| item.get(key).str().filter(|name| !name.is_empty()) == wanted)
    };
    let title = |wanted| of_type("titles", "titleType", wanted).find_map(|title| title.get("title").text());
    let issued = of_type("dates", "dateType", Some("Issued")).find_map(|date| dates::date(&date.get("date").text()?));
    let mut facts = Facts {
        kind: kind(record.get("types")),
        date: dates::date_in_year(record.get("publicationYear").year(), issued),
        authors: record.get("creators").objects().filter_map(contributor).collect(),
        editors: of_type("contributors", "contributorType", Some("Editor")).filter_map(contributor).collect(),
        cited_by: record.get("citationCount").count(),
        funding: record.get("fundingReferences").objects().filter_map(funding).collect(),
        ..Facts::default()
    };
    let main_title = title(None).or_else(|| record.get("titles").first().get("title").text());
    facts.set(Field::Title, values::full_title(main_title, title(Some("Subtitle"))));
    facts.set(Field::OriginalTitle, title(Some("AlternativeTitle")).or_else(|| title(Some("TranslatedTitle"))));
    let summary =
        of_type("descriptions", "descriptionType", Some("Abstract")).find_map(|text| text.get("description").text());
    facts.set(Field::Abstract, summary.map(values::without_heading));
    facts.set(Field::SourceType, record.get("types").get("resourceTypeGeneral").text());
    facts.set(Field::Publisher, record.get("publisher").get("name").or(record.get("publisher")).text());
    facts.set(Field::Language, values::language(record.get("language").text()));
    facts.set(Field::Edition, record.get("version").text());
    facts.set(Field::LandingPage, record.get("url").address());
    facts.add(
        ListField::Subject,
        record.get("subjects").items().filter_map(|subject| subject.get("subject").or(subject).text()),
    );
    facts.add(ListField::FullText, record.get("contentUrl").items().filter_map(Json::address));
    let rights = record.get("rightsList").objects().filter_map(|rights| web_address(rights.get("rightsUri").str()?));
    facts.licenses.extend(rights.map(|address| License::at(address, None, None)));
    read_related(record, &mut facts);
    read_container(record, &mut facts);
    let mut found = Finding { doi: Some(doi), version: record.get("updated").timestamp(), facts, ..Finding::default() };
    for own in record.get("identifiers").objects() {
        found
            .others
            .extend(work_id(own.get("identifierType"), own.get("identifier")).filter(|id| id.scheme() != Scheme::Doi));
    }
    Ok(found)
}

/// Before 2021 all writing was `Text`, and only the free `resourceType` says more.
fn kind(types: Json<'_>) -> Option<Kind> {
    let general = types.get("resourceTypeGeneral").str()?;
    let free = types.get("resourceType").str().unwrap_or_default();
    let name = if general == "Text" { free } else { general };
    Some(match name.to_lowercase().replace([' ', '-', '_'], "").as_str() {
        "journalarticle" | "article" | "datapaper" => Kind::Article,
        "conferencepaper" => Kind::InProceedings,
        "conferenceproceeding" => Kind::Proceedings,
        "bookchapter" | "booksection" => Kind::InCollection,
        "book" => Kind::Book,
        "dissertation" | "thesis" => Kind::of_degree(free).unwrap_or(Kind::PhdThesis),
        "report" => Kind::Report,
        "preprint" | "workingpaper" => Kind::Preprint,
        "dataset" => Kind::Dataset,
        "software" | "computationalnotebook" | "workflow" => Kind::Software,
        "blogposting" | "blogpost" | "poster" => Kind::Post,
        "image" if free.eq_ignore_ascii_case("figure") => Kind::Component,
        "award" => Kind::Grant,
        "peerreview" => Kind::PeerReview,
        "journal" => Kind::Journal,
        other if other.contains("thesis") => Kind::of_degree(free).unwrap_or(Kind::PhdThesis),
        _ => Kind::Other,
    })
}

fn contributor(json: Json<'_>) -> Option<Contributor> {
    let name = json.get("name").text();
    let parts = NameParts { given: json.get("givenName").text(), family: json.get("familyName").text(), suffix: None };
    let person = match name {
        // DataCite's codes for an unknown value, such as (:unav).
        Some(name) if name.starts_with("(:") => return None,
        Some(name) if json.get("nameType").str() == Some("Organizational") => Contributor::group(SOURCE, name),
        _ if parts.given.is_some() && parts.family.is_some() => Contributor::parted(SOURCE, parts),
        Some(name) if name.contains(',') && !people::is_a_groups_name(&name) => {
            Contributor::parted(SOURCE, NameParts::inverted(&name))
        }
        Some(name) => people::unparted_name(SOURCE, name),
        None => Contributor::parted(SOURCE, parts),
    };
    let mut person = json.named(person)?;
    let orcids = json
        .get("nameIdentifiers")
        .objects()
        .filter(|id| id.get("nameIdentifierScheme").str().is_some_and(|scheme| scheme.eq_ignore_ascii_case("ORCID")));
    let orcid = orcids.map(|id| id.get("nameIdentifier")).find_map(|id| id.id(Id::orcid));
    person.ids.extend(orcid.or_else(|| json.get("id").str().and_then(Id::orcid)));
    for affiliation in json.get("affiliation").items() {
        let text = if affiliation.str().is_some() { affiliation.text() } else { affiliation.get("name").text() };
        let id = organisation_id(affiliation.get("affiliationIdentifier"));
        person.institutions.extend(id.and_then(|id| Organisation::new(SOURCE, [id], text.clone())));
        person.affiliations.extend(text);
    }
    Some(person)
}

/// Other schemes, such as GRID and ISNI, are no fault.
fn organisation_id(json: Json<'_>) -> Option<Id> {
    let text = json.str()?;
    let funder = Id::funder_doi(text).filter(Id::is_in_funder_registry);
    funder.or_else(|| Id::ror(text).and_then(|_| json.id(Id::ror)))
}

fn funding(json: Json<'_>) -> Option<Funding> {
    let funder =
        Organisation::new(SOURCE, organisation_id(json.get("funderIdentifier")), json.get("funderName").text())?;
    Some(Funding::new(funder, json.get("awardNumber").texts()))
}

fn work_id(scheme: Json<'_>, value: Json<'_>) -> Option<Id> {
    match scheme.str()?.to_lowercase().as_str() {
        "doi" => value.id(Id::doi),
        "arxiv" => value.id(|text| Id::spelt(Scheme::Arxiv, text)),
        "pmid" => value.id(|text| Id::spelt(Scheme::Pmid, text)),
        _ => Id::doi(value.str()?),
    }
}

fn read_related(record: Json<'_>, facts: &mut Facts) {
    for related in record.get("relatedIdentifiers").objects() {
        let value = related.get("relatedIdentifier");
        let work = work_id(related.get("relatedIdentifierType"), value);
        let link = match related.get("relationType").str().unwrap_or_default() {
            "Cites" | "References" => {
                let text = value.text().filter(|_| work.is_none());
                facts.references.extend(Reference::new(work, text));
                continue;
            }
            "IsPartOf" | "IsPublishedIn" => Link::PartOf,
            "IsVersionOf" => Link::VersionOf,
            "IsSupplementTo" => Link::SupplementTo,
            _ => Link::Related,
        };
        facts.links.extend(work.map(|work| (link, work)));
    }
}

fn read_container(record: Json<'_>, facts: &mut Facts) {
    let container = record.get("container");
    let mut items = record.get("relatedItems").objects();
    let item = items.find(|item| item.get("relationType").str() == Some("IsPublishedIn")).unwrap_or(container);
    let either = |key| container.get(key).or(item.get(key)).text();
    let server = facts.get(Field::Publisher).filter(|_| facts.kind == Some(Kind::Preprint)).map(str::to_owned);
    facts.set(Field::Container, container.get("title").or(item.get("titles").first().get("title")).text().or(server));
    facts.set(Field::Volume, either("volume"));
    facts.set(Field::Issue, either("issue"));
    facts.set(Field::Pages, values::pages(either("firstPage"), either("lastPage")));
    let is_issn = container.get("identifierType").str().is_some_and(|scheme| scheme.ends_with("ISSN"));
    let issn = Some(container.get("identifier")).filter(|_| is_issn).and_then(|issn| issn.id(Id::issn));
    place::settle(facts, SOURCE, issn.into_iter().collect(), None);
}
