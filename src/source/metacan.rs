//! MetaCan works: detail records, rows of lists, and rows of exports.

use super::fields::Fields;
use super::json::Json;
use super::{Finding, NotARecord, Read, crossref, metacan_predictions, openalex, values};
use crate::model::{Facts, Field, Flag, Funding, Id, Kind, ListField, Organisation, Source, Venue, VenueKind};
use serde_json::{Map, Value};

const SOURCE: Source = Source::MetaCan;

const TEXTS: [(&str, Field); 7] = [
    ("title", Field::Title),
    ("type", Field::SourceType),
    ("lang", Field::Language),
    ("venue", Field::Container),
    ("topic", Field::Topic),
    ("field", Field::Discipline),
    ("abstract", Field::Abstract),
];

const ROUTES: [(&str, Flag); 4] = [
    ("ca_aff", Flag::RouteCaAff),
    ("ca_fund", Flag::RouteCaFund),
    ("ca_venue", Flag::RouteCaVenue),
    ("about_ca", Flag::RouteAboutCa),
];

/// The columns of an export that are members of the same name in JSON.
const COLUMNS: &str = "id doi title year lang type venue topic field cited_by is_retracted has_abstract route_ca_aff \
    route_ca_fund route_ca_venue route_about_ca ca_institutions funders keywords score_opus score_gpt score_spread \
    validation_status abstract pmid";

/// Those that hold JSON, and the members that they stand for.
const JSON_COLUMNS: [(&str, &str); 2] = [("labels_json", "labels"), ("prediction_json", "prediction")];

/// Its ids are OpenAlex's, but bare.
pub fn recognises(json: Json<'_>) -> bool {
    json.get("id").str().and_then(openalex::work_id).is_some() && json.has_any("title doi cited_by")
}

pub fn recognises_row(row: &Fields<'_>) -> bool {
    row.has("id") && row.has("doi") && row.has("title")
}

pub fn read_row(row: &Fields<'_>) -> Read {
    let mut object = Map::new();
    for column in COLUMNS.split(' ') {
        object.extend(row.raw(column).map(|cell| (column.to_owned(), cell.into())));
    }
    for (column, member) in JSON_COLUMNS {
        object
            .extend(row.raw(column).map(|cell| (member.to_owned(), serde_json::from_str(cell).unwrap_or(cell.into()))));
    }
    read(Json::root(&Value::Object(object), row.warnings))
}

pub fn read(json: Json<'_>) -> Read {
    let id = json.get("id").str().and_then(openalex::work_id);
    let id =
        id.ok_or_else(|| NotARecord::Unknown(": its id is not W and digits, as OpenAlex's and MetaCan's are".into()))?;
    let organisations = |key| joined(json.get(key)).filter_map(|name| Organisation::new(SOURCE, None, Some(name)));
    let mut facts = Facts {
        date: json.get("year").year(),
        cited_by: json.get("cited_by").count(),
        institutions: organisations("ca_institutions").collect(),
        funding: organisations("funders").map(|funder| Funding::new(funder, [])).collect(),
        predictions: metacan_predictions::read(json),
        ..Facts::default()
    };
    for (key, field) in TEXTS {
        facts.set(field, json.get(key).text());
    }
    facts.kind = facts.get(Field::SourceType).map(crossref::kind);
    let venue_kind = match facts.kind {
        Some(Kind::InProceedings) => VenueKind::Conference,
        Some(Kind::Preprint | Kind::Dataset | Kind::PhdThesis | Kind::Report) => VenueKind::Repository,
        Some(Kind::InCollection | Kind::Book) => VenueKind::Series,
        _ => VenueKind::Journal,
    };
    facts.venue = Venue::new(SOURCE, venue_kind, [], facts.get(Field::Container).map(str::to_owned));
    facts.add(ListField::Subject, joined(json.get("keywords")));
    facts.flag(Flag::HasAbstract, json.get("has_abstract").boolean());
    for (key, flag) in ROUTES {
        facts.flag(flag, json.get("routes").get(key).or(json.get(&format!("route_{key}"))).or(json.get(key)).boolean());
    }
    read_authors(json, &mut facts);
    read_retraction(json, &mut facts);
    let others = openalex::pmid(json.get("pmid")).into_iter().collect();
    Ok(Finding { id: Some(id), doi: json.get("doi").id(Id::doi), others, facts, ..Finding::default() })
}

/// Names hold commas, so only `"; "` parts them.
fn joined(json: Json<'_>) -> impl Iterator<Item = String> {
    json.texts().flat_map(|text| text.split("; ").map(str::to_owned).collect::<Vec<_>>())
}

fn read_authors(json: Json<'_>, facts: &mut Facts) {
    let read = |author: Json<'_>| {
        let mut person = author.contributor(SOURCE, author.get("name").text())?;
        person.ids.extend(openalex::author_id(author.get("id")).into_iter().chain(author.get("orcid").id(Id::orcid)));
        let institution = |i: Json<'_>| Organisation::new(SOURCE, i.get("ror").id(Id::ror), i.get("name").text());
        person.institutions.extend(author.get("institutions").objects().filter_map(institution));
        Some(person)
    };
    facts.authors = json.get("authors").objects().filter_map(read).collect();
    if facts.authors.people.is_empty() {
        // The Canadian authors are some of the byline, at unknown positions.
        facts.authors = json.get("canadian_authors").objects().filter_map(read).collect();
        facts.authors.unordered = true;
        facts.authors.truncated = true;
    }
}

fn read_retraction(json: Json<'_>, facts: &mut Facts) {
    let notice = json.get("retraction");
    facts.set(Field::NoticeNature, notice.get("nature").text());
    facts.set(Field::NoticeDate, notice.get("date").text());
    facts.set(Field::NoticeReason, notice.get("reason").text().map(|reasons| values::reasons(&reasons)));
    let noticed = facts.get(Field::NoticeNature) == Some("Retraction");
    facts.flag(Flag::Retracted, if noticed { Some(true) } else { json.get("is_retracted").boolean() });
}
