//! A row of OpenAlex's website export, or of a table that a script made from its API. A column's name is its path in
//! the JSON, so the row is put together as that, and read as any other record.

use super::fields::{Fields, Pairs};
use super::json::Json;
use super::{NotARecord, Read, dates, openalex, values};
use crate::model::{Deletion, Field, Source};
use serde_json::{Value, json};

/// The columns with one value: each path, followed by the other names that tables give it.
const SINGLE: [&str; 37] = [
    "id work_id openalex_id",
    "doi ids.doi",
    "title display_name",
    "publication_year year",
    "publication_date date",
    "type",
    "type_crossref",
    "language",
    "cited_by_count cited_by citation_count",
    "is_retracted",
    "updated_date",
    "fwci",
    "citation_normalized_percentile.value",
    "ids.pmid pmid",
    "biblio.volume",
    "biblio.issue",
    "biblio.first_page",
    "biblio.last_page",
    "open_access.oa_status oa_status",
    "open_access.oa_url",
    "best_oa_location.license",
    "best_oa_location.version",
    "primary_location.landing_page_url",
    "primary_location.source.display_name host_venue.display_name source journal venue",
    "primary_location.source.id",
    "primary_location.source.type",
    "primary_location.source.issn_l",
    "primary_location.source.host_organization_name",
    "primary_topic.id",
    "primary_topic.display_name",
    "primary_topic.field.display_name",
    "apc_list.value",
    "apc_list.currency",
    "apc_list.value_usd",
    "apc_paid.value",
    "apc_paid.currency",
    "apc_paid.value_usd",
];

/// The columns whose values are parted by `|`, one for each element of a list. The elements of one list line up.
const LISTS: [(&str, &[&str]); 5] = [
    (
        "authorships",
        &[
            "author.display_name",
            "raw_author_name",
            "author.id",
            "author.orcid",
            "is_corresponding",
            "raw_affiliation_strings",
        ],
    ),
    ("keywords", &["display_name"]),
    ("funders", &["display_name", "ror"]),
    ("grants", &["funder_display_name", "award_id"]),
    ("sustainable_development_goals", &["id", "display_name"]),
];

pub fn recognises(row: &Fields<'_>) -> bool {
    let has_its_columns =
        row.has("display_name publication_year publication_date cited_by_count authorships.author.display_name");
    // MetaCan's table has an id, a DOI and a title too, but its ids are bare.
    let has_its_ids = row.raw("id").is_some_and(|id| id.contains("openalex.org/")) || row.has("openalex_id work_id");
    let may_have_its_ids = row.has("id") && row.raw("id").is_none() && row.has("doi year cited_by");
    (row.has("id") && has_its_columns) || ((has_its_ids || may_have_its_ids) && row.has("title display_name"))
}

pub fn read(row: &Fields<'_>) -> Read {
    let mut work = json!({});
    for names in SINGLE {
        if let Some(value) = row.raw(names) {
            *at(&mut work, names.split(' ').next().unwrap_or(names)) = value.into();
        }
    }
    for path in ["referenced_works", "primary_location.source.issn", "corresponding_author_ids"] {
        if let Some(list) = row.raw(path) {
            *at(&mut work, path) = split(list).into();
        }
    }
    for (list, members) in LISTS {
        work[list] = elements(row, list, members).into();
    }
    // Each author may have any number of institutions, so the table does not say whose they are.
    work["institutions"] =
        elements(row, "authorships.institutions", &["display_name", "id", "ror", "country_code"]).into();
    let summary = row.text("abstract");
    let json = Json::root(&work, row.warnings);
    let mut found = openalex::read(json)?;
    found.facts.institutions =
        json.get("institutions").objects().filter_map(openalex::institution_of_a_table).collect();
    found.facts.set(Field::Abstract, summary.map(values::without_heading));
    Ok(found)
}

fn at<'v>(object: &'v mut Value, path: &str) -> &'v mut Value {
    path.split('.').fold(object, |value, key| &mut value[key])
}

/// Also a list as Python prints it.
fn split(cell: &str) -> Vec<&str> {
    match cell
        .strip_prefix('[')
        .and_then(|list| list.strip_suffix(']'))
        .filter(|list| list.is_empty() || list.starts_with(['\'', '"']))
    {
        Some(list) => list.split(',').map(|item| item.trim_matches([' ', '\'', '"'])).collect(),
        None => cell.split('|').map(str::trim).collect(),
    }
}

/// The first column with values gives the number of elements. One of another length cannot be lined up with it.
fn elements(row: &Fields<'_>, list: &str, members: &[&str]) -> Vec<Value> {
    let mut elements: Vec<Value> = Vec::new();
    for member in members {
        let Some(values) = row.raw(&format!("{list}.{member}")).map(split) else { continue };
        if elements.is_empty() {
            elements.resize(values.len(), json!({}));
        }
        if values.len() == elements.len() {
            for (element, value) in
                elements.iter_mut().zip(values).filter(|(_, value)| !["None", "nan"].contains(value))
            {
                *at(element, member) = value.into();
            }
        }
    }
    elements
}

/// The columns with the id and the day, in a snapshot's list of deleted works and in the older one of merged works.
const DELETION_COLUMNS: [[&str; 2]; 2] = [["work_id", "deleted_date"], ["id", "merge_date"]];

pub fn lists_deletions(columns: &[String]) -> bool {
    DELETION_COLUMNS.iter().any(|wanted| wanted.iter().all(|name| columns.iter().any(|column| column == name)))
}

pub fn deletion(row: &Pairs) -> Option<Result<Deletion, NotARecord>> {
    let cell = |wanted: &str| row.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str());
    let (id, day) = DELETION_COLUMNS.iter().find_map(|[id, day]| cell(id).zip(cell(day)))?;
    let day = dates::date(day).filter(|date| date.day().is_some()).map(|date| date.to_string());
    Some(openalex::work_id(id).map(|id| Deletion { source: Source::OpenAlex, id, day }).ok_or(openalex::UNIDENTIFIED))
}
