//! A record of the Research Organization Registry, in schema 1 or 2.

use super::json::Json;
use super::{Finding, NotARecord, Read};
use crate::model::{Body, BodyStatus, Id, RegisterEntry, Site};

pub fn recognises(json: Json<'_>) -> bool {
    json.get("id").str().is_some_and(|id| id.contains("ror.org/")) && json.has_any("names name")
}

/// Whether a table that starts so is the copy of the registry that comes beside its JSON.
pub fn is_table(head: &str) -> bool {
    let mut lines = head.trim_start_matches(['\u{FEFF}', '"']).lines();
    lines.next().is_some_and(|header| header.starts_with("id") && header.contains("relationships"))
        && lines.next().is_some_and(|row| row.trim_start_matches('"').starts_with("https://ror.org/"))
}

pub fn read(json: Json<'_>) -> Read {
    let unidentified = |field| NotARecord::Unidentified { format: "ROR", field };
    let id = json.get("id").id(Id::ror).ok_or(unidentified("id"))?;
    let mut body = Body::named(id.clone(), String::new());
    if json.has("names") {
        read_schema_2(json, &mut body)
    } else {
        read_schema_1(json, &mut body)
    }
    if body.name.is_empty() && !body.other_names.is_empty() {
        body.name = body.other_names.remove(0);
    }
    if body.name.is_empty() {
        return Err(unidentified("name"));
    }
    body.kinds = json.get("types").texts().map(|kind| kind.to_lowercase()).collect();
    body.status = Some(json.get("status").str().and_then(BodyStatus::named).unwrap_or(BodyStatus::Active));
    read_relationships(json, &mut body);
    body.funder_dois.sort();
    body.funder_dois.dedup();
    // Schema 1 has no date, and so gives way to schema 2.
    let version = json.get("admin").get("last_modified").get("date").timestamp();
    Ok(Finding { id: Some(id), version, entry: Some(RegisterEntry::Body(body)), ..Finding::default() })
}

fn read_schema_2(json: Json<'_>, body: &mut Body) {
    for name in json.get("names").objects() {
        let Some(value) = name.get("value").text() else { continue };
        let is = |wanted| name.get("types").items().any(|kind| kind.str() == Some(wanted));
        if is("ror_display") && body.name.is_empty() {
            body.name = value;
        } else if is("acronym") {
            body.acronyms.push(value);
        } else {
            body.other_names.push(value);
        }
    }
    for location in json.get("locations").objects() {
        let details = location.get("geonames_details");
        body.sites.push(Site {
            city: details.get("name").text(),
            region: details.get("country_subdivision_name").text(),
            country: details.get("country_code").text(),
        });
    }
    for ids in json.get("external_ids").objects().filter(|ids| ids.get("type").str() == Some("fundref")) {
        body.funder_dois.extend(funder_dois(ids));
    }
}

fn read_schema_1(json: Json<'_>, body: &mut Body) {
    body.name = json.get("name").text().unwrap_or_default();
    body.other_names.extend(json.get("aliases").texts());
    body.other_names.extend(json.get("labels").objects().filter_map(|label| label.get("label").text()));
    body.acronyms.extend(json.get("acronyms").texts());
    let address = json.get("addresses").first();
    body.sites.push(Site {
        city: address.get("city").text(),
        region: address.get("geonames_city").get("geonames_admin1").get("name").or(address.get("state")).text(),
        country: json.get("country").get("country_code").text(),
    });
    body.funder_dois.extend(funder_dois(json.get("external_ids").get("FundRef")));
}

/// ROR gives only what follows the prefix.
fn funder_dois(ids: Json<'_>) -> impl Iterator<Item = Id> {
    let numbers = ids.get("all").texts().chain(ids.get("preferred").text());
    numbers.filter_map(|number| Id::funder_doi(&number).or_else(|| Id::funder_doi(&format!("10.13039/{number}"))))
}

fn read_relationships(json: Json<'_>, body: &mut Body) {
    for relationship in json.get("relationships").objects() {
        let Some(other) = relationship.get("id").id(Id::ror).filter(|other| *other != body.id) else { continue };
        match relationship.get("type").str().unwrap_or_default().to_ascii_lowercase().as_str() {
            "parent" => body.parents.push((other, relationship.get("label").text().unwrap_or_default())),
            "child" => body.children.push(other),
            "successor" => body.successors.push(other),
            _ => {}
        }
    }
}
