//! What dblp's SPARQL endpoint said about a publication, as `enrich` keeps it.
//!
//! The document has the publication's IRI under [`ANSWER_KEY`], a list of values under the local
//! name of each of its properties, and the same for each of its `signatures` and `streams`.

use super::json::Json;
use super::{Read, dblp, values};
use crate::model::{Byline, Field, Id, Link, ListField, Source};

pub const ANSWER_KEY: &str = "dblp-publication";

const TEXTS: [(&str, Field); 10] = [
    ("pagination", Field::Pages),
    ("publishedIn", Field::Container),
    ("publishedInBook", Field::Container),
    ("publishedInJournal", Field::Container),
    ("publishedInSeries", Field::Series),
    ("publishedInSeriesVolume", Field::Volume),
    ("publishedInJournalVolume", Field::Volume),
    ("publishedInJournalVolumeIssue", Field::Issue),
    ("publishedBy", Field::Publisher),
    ("thesisAcceptedBySchool", Field::School),
];

pub fn recognises(json: Json<'_>) -> bool {
    json.has(ANSWER_KEY)
}

pub fn read(json: Json<'_>) -> Read {
    let mut record = dblp::record(json.get(ANSWER_KEY).str())?;
    let iris = |key| json.get(key).items().filter_map(Json::str);
    // Only the BibTeX type tells a thesis from a book.
    let theses = iris("bibtexType").filter(|iri| iri.ends_with("thesis"));
    let classes: Vec<_> =
        theses.chain(iris("type")).chain(iris("bibtexType")).filter_map(|iri| iri.rsplit('#').next()).collect();
    dblp::set_kind(&mut record, classes.iter().copied());
    let facts = &mut record.facts;
    for (key, field) in TEXTS {
        facts.set(field, json.get(key).text());
    }
    facts.set(Field::SourceType, classes.into_iter().find(|name| dblp::kind(name).is_some()).map(str::to_owned));
    facts.set(Field::Title, json.get("title").text().map(values::without_added_stop));
    facts.set(Field::ContentsPage, json.get("listedOnTocPage").items().find_map(Json::address));
    facts.date = json.get("yearOfPublication").items().find_map(Json::year);
    facts.add(ListField::Isbn, iris("isbn").filter_map(|isbn| values::isbn(isbn, json.warnings)));
    facts.links.extend(iris("publishedAsPartOf").filter_map(Id::dblp_key).map(|key| (Link::PartOf, key)));
    facts.authors = byline(json, false);
    facts.editors = byline(json, true);
    for address in iris("doi").chain(iris("documentPage")).chain(iris("wikidata")) {
        dblp::add_edition(&mut record, address);
    }
    let streams = json
        .get("streams")
        .objects()
        .filter_map(|s| Some((s.get("iri").id(Id::stream)?, s.get("primaryStreamTitle").text())));
    dblp::set_venue(&mut record, streams.collect());
    Ok(record)
}

fn byline(json: Json<'_>, editors: bool) -> Byline {
    let is_editor =
        |signature: &Json<'_>| signature.get("type").texts().any(|class| class.ends_with("EditorSignature"));
    let mut signatures: Vec<_> = json.get("signatures").objects().filter(|s| is_editor(s) == editors).collect();
    signatures.sort_by_cached_key(|signature| signature.get("signatureOrdinal").items().find_map(Json::integer));
    let read = |signature: Json<'_>| {
        let mut person = signature.contributor(Source::Dblp, signature.get("signatureDblpName").text())?;
        person.ids.extend(signature.get("signatureCreator").items().find_map(|pid| pid.id(Id::pid)));
        person.ids.extend(signature.get("signatureOrcid").items().find_map(|orcid| orcid.id(Id::orcid)));
        Some(person)
    };
    signatures.into_iter().filter_map(read).collect()
}
