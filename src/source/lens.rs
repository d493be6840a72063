//! A row of the table that The Lens exports.

use super::fields::Fields;
use super::{Finding, Read, crossref, dates, people, place, values};
use crate::model::iri::web_address;
use crate::model::{Facts, Field, Funding, Id, Kind, License, ListField, Organisation, Reference, Scheme, Source};

const SOURCE: Source = Source::Lens;

const TEXTS: [(&str, Field); 8] = [
    ("title", Field::Title),
    ("publication_type", Field::SourceType),
    ("source_title", Field::Container),
    ("publisher", Field::Publisher),
    ("abstract", Field::Abstract),
    ("volume", Field::Volume),
    ("issue_number", Field::Issue),
    ("open_access_colour", Field::OpenAccessStatus),
];

pub fn recognises(row: &Fields<'_>) -> bool {
    // Its table of patents has a Lens ID too.
    row.has("lens_id") && row.has("title") && !row.has("jurisdiction")
}

fn lens_id(text: &str) -> Option<Id> {
    Id::spelt(Scheme::Lens, text)
}

fn kind(name: &str) -> Kind {
    match name.to_lowercase().as_str() {
        "conference proceedings article" => Kind::InProceedings,
        "conference proceedings" => Kind::Proceedings,
        name => crossref::kind(&name.replace(' ', "-")),
    }
}

pub fn read(row: &Fields<'_>) -> Read {
    let list = |column| row.list(column, &[';']);
    let exact = row.date("date_published").map(|date| date.without_padding());
    let funders = list("funding").into_iter().filter_map(|name| Organisation::new(SOURCE, None, Some(name)));
    let mut facts = Facts {
        kind: row.raw("publication_type").map(kind),
        date: dates::date_in_year(row.date("publication_year"), exact),
        authors: list("author/s").into_iter().filter_map(|name| people::unparted_name(SOURCE, name)).collect(),
        references: list("references")
            .iter()
            .filter_map(|id| row.warnings.id("references", id, lens_id))
            .map(Reference::to)
            .collect(),
        cited_by: row.count("citing_works_count"),
        funding: funders.map(|funder| Funding::new(funder, [])).collect(),
        licenses: row
            .raw("open_access_license")
            .filter(|name| *name != "unknown")
            .map(License::named)
            .into_iter()
            .collect(),
        ..Facts::default()
    };
    row.set_texts(&mut facts, &TEXTS);
    facts.set(Field::Pages, values::pages(row.text("start_page"), row.text("end_page")));
    for column in ["keywords", "fields_of_study", "mesh_terms"] {
        facts.add(ListField::Subject, list(column));
    }
    facts.add(ListField::MeshHeading, list("mesh_terms"));
    facts.add(ListField::DocumentPage, row.all("source_urls").flat_map(str::split_whitespace).filter_map(web_address));
    let issns = values::standard_numbers(row.raw("issns").unwrap_or_default(), &mut facts, row.warnings);
    place::settle(&mut facts, SOURCE, issns, None);
    let others = row.id("pmid", |text| Id::spelt(Scheme::Pmid, text)).into_iter().collect();
    Ok(Finding { id: row.id("lens_id", lens_id), doi: row.doi("doi"), others, facts, ..Finding::default() })
}
