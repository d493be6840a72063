//! Web of Science's exports. All are read under the tags of its plain text, in which a list has an item to a line.

use super::bearers::Bearers;
use super::fields::Fields;
use super::{Finding, Read, bibtex_names, dates, people, place, ris, tex, values};
use crate::model::name::NameParts;
use crate::model::text::plain;
use crate::model::{
    Byline, Contributor, Event, Facts, Field, Flag, Funding, Id, Kind, ListField, Organisation, Reference, Scheme,
    Source,
};

const SOURCE: Source = Source::Wos;

const TEXTS: [(&str, Field); 10] = [
    ("TI", Field::Title),
    ("DT", Field::SourceType),
    ("SO", Field::Container),
    ("SE", Field::Series),
    ("VL", Field::Volume),
    ("IS", Field::Issue),
    ("AR", Field::ArticleNumber),
    ("PU", Field::Publisher),
    ("PI", Field::PublisherPlace),
    ("AB", Field::Abstract),
];

/// The columns of the tab-delimited file are the tags.
const TAG_COLUMNS: &str = "pt=PT au=AU af=AF ca=CA be=BE ti=TI so=SO se=SE la=LA dt=DT ct=CT cy=CY cl=CL de=DE id=ID ab=AB \
    c1=C1 c3=C3 rp=RP ri=RI oi=OI fu=FU cr=CR tc=TC pu=PU pi=PI sn=SN ei=EI bn=BN ji=JI pd=PD py=PY vl=VL is=IS bp=BP \
    ep=EP ar=AR di=DI ea=EA pm=PM oa=OA ut=UT";

const EXCEL_COLUMNS: &str = "publication_type=PT authors=AU author_full_names=AF group_authors=CA book_editors=BE \
    article_title=TI source_title=SO book_series_title=SE language=LA document_type=DT conference_title=CT \
    conference_date=CY conference_location=CL author_keywords=DE keywords_plus=ID abstract=AB addresses=C1 affiliations=C3 \
    reprint_addresses=RP researcher_ids=RI orcids=OI funding_orgs=FU cited_references=CR times_cited,_wos_core=TC \
    publisher=PU publisher_city=PI issn=SN eissn=EI isbn=BN journal_iso_abbreviation=JI publication_date=PD \
    publication_year=PY volume=VL issue=IS start_page=BP end_page=EP article_number=AR doi=DI early_access_date=EA \
    pubmed_id=PM open_access_designations=OA ut_(unique_wos_id)=UT";

pub fn recognises_row(row: &Fields<'_>) -> bool {
    (row.has("ti") && row.has("ut pt") && row.has("au af so"))
        || (row.has("article_title") && row.has("ut_(unique_wos_id)"))
}

pub fn recognises_bibtex(entry: &Fields<'_>) -> bool {
    entry.raw("unique-id").is_some_and(|id| wos_id(id.trim_matches(['{', '}'])).is_some())
        && !entry.has("file owner groups")
}

pub fn recognises_ris(record: &Fields<'_>) -> bool {
    record.raw("AN").and_then(wos_id).is_some() && !ris::is_from_a_library(record)
}

fn wos_id(text: &str) -> Option<Id> {
    Id::spelt(Scheme::WosWork, text)
}

pub fn read_row(row: &Fields<'_>) -> Read {
    let mut record = row.renamed(if row.has("ti") { TAG_COLUMNS } else { EXCEL_COLUMNS });
    for (tag, value) in &mut record.pairs {
        match tag.as_str() {
            "AU" | "AF" | "CA" | "BE" | "CR" => *value = value.replace("; ", "\n"),
            "C1" if value.starts_with('[') => *value = value.replace("; [", "\n["),
            "C1" => *value = value.replace("; ", "\n"),
            _ => {}
        }
    }
    read(&record)
}

pub fn read_bibtex(entry: &Fields<'_>) -> Read {
    // Its quotation marks are TeX's, but its dashes and tildes are meant as they are.
    let mut record = entry.renamed(
        "title=TI journal=SO booktitle=SO series=SE language=LA type=DT meeting=CT keywords=DE keywords-plus=ID abstract=AB \
        affiliation=C1 affiliations=C3 researcherid-numbers=RI orcid-numbers=OI funding-acknowledgement=FU \
        cited-references=CR times-cited=TC publisher=PU issn=SN eissn=EI isbn=BN journal-iso=JI month=PD year=PY volume=VL \
        number=IS pages=BP article-number=AR doi=DI earlyaccessdate=EA oa=OA unique-id=UT",
    );
    for (tag, value) in &mut record.pairs {
        *value = tex::decode(&value.replace("--", "-{}-").replace('$', r"\$").replace(r"\\$", r"\$"));
        if tag == "RI" || tag == "OI" {
            *value = value.replace('\n', ";");
        }
    }
    let authors = bibtex_names::byline(entry, SOURCE, "author");
    let addresses = record.raw("C1").unwrap_or_default().to_owned();
    record.pairs.retain(|(tag, _)| tag != "C1");
    for line in addresses.lines().map(str::trim) {
        record.push(if line.contains(" Author), ") { "RP" } else { "C1" }, with_brackets(line, &authors));
    }
    record.push("PT", if entry.raw("@type") == Some("inproceedings") { "C" } else { "" });
    read_with(&record, authors, bibtex_names::byline(entry, SOURCE, "editor"))
}

/// BibTeX leaves out the brackets around the names that an address starts with: `Test, A.; Sample, B., Univ`.
fn with_brackets(line: &str, authors: &Byline) -> String {
    let last_name_starts = line.rfind("; ").map_or(0, |at| at + 2);
    let commas = line[last_name_starts..].match_indices(", ").map(|(at, _)| last_name_starts + at);
    let is_author = |end: &usize| {
        let name = NameParts::inverted(&line[last_name_starts..*end]).whole();
        authors.people.iter().any(|person| person.name() == name)
    };
    match commas.take(3).filter(is_author).last() {
        Some(end) => format!("[{}] {}", &line[..end], &line[end + 2..]),
        None => line.to_owned(),
    }
}

pub fn read_ris(ris: &Fields<'_>) -> Read {
    let mut record = ris.renamed(
        "AU A2=BE TI T2=SO T3=SE LA M3=DT CP=CT KW=DE AB AD=C1 C3 FU CR PU PI SN JI DA=PD PY VL IS SP=BP EP C7=AR DO=DI \
        C6=EA PM AN=UT",
    );
    let kind = ris::kind(ris);
    record.push("DT", kind.word());
    for note in ris.all("N1").flat_map(str::lines) {
        if let Some(count) = note.strip_prefix("Times Cited in Web of Science Core Collection:") {
            record.push("TC", count.trim());
        }
    }
    read(&record)
}

pub fn read(record: &Fields<'_>) -> Read {
    let named = |tags| -> Byline {
        let names = record.list(tags, &['\n']).into_iter();
        names.filter_map(|name| record.person(SOURCE, people::with_trailing_initials(&name))).collect()
    };
    let mut authors = named("AF AU");
    authors.people.extend(record.list("CA", &['\n']).into_iter().filter_map(|name| Contributor::group(SOURCE, name)));
    read_with(record, authors, named("BE ED"))
}

fn read_with(record: &Fields<'_>, authors: Byline, editors: Byline) -> Read {
    let year = record.date("PY");
    let day = record.text("PD").unwrap_or_default();
    let exact = year.and_then(|year| dates::date(&format!("{} {}", year.year(), day.replace(&year.to_string(), ""))));
    let mut facts = Facts {
        kind: kind(record),
        // A work in early access has no year of publication yet.
        date: dates::date_in_year(year, exact).or_else(|| record.date("EA")),
        cited_by: record.count("TC"),
        authors,
        editors,
        event: event(record),
        references: record
            .list("CR", &['\n'])
            .into_iter()
            .filter_map(|text| Reference::new(None, Some(text)))
            .collect(),
        funding: record.all("FU").flat_map(funding).collect(),
        institutions: record
            .list("C3", &[';'])
            .into_iter()
            .filter_map(|name| Organisation::new(SOURCE, None, Some(name)))
            .collect(),
        ..Facts::default()
    };
    record.set_texts(&mut facts, &TEXTS);
    facts.set(Field::Pages, values::pages(record.text("BP"), record.text("EP")));
    facts.set(Field::Language, values::language(record.text("LA")));
    let open = record.raw("OA").unwrap_or_default().to_lowercase();
    facts.set(
        Field::OpenAccessStatus,
        ["gold", "hybrid", "bronze", "green"].into_iter().find(|way| open.contains(way)).map(str::to_owned),
    );
    facts.flag(
        Flag::Retracted,
        record.raw("DT").is_some_and(|types| types.contains("Retracted Publication")).then_some(true),
    );
    for keywords in ["DE", "ID"] {
        facts.add(ListField::Subject, record.list(keywords, &[';']));
    }
    let bearers = Bearers::of(&facts.authors);
    read_addresses(record, &bearers, &mut facts);
    read_identifiers(record, &bearers, &mut facts.authors);
    let numbers = ["SN", "EI", "BN"].into_iter().flat_map(|tag| record.all(tag));
    let issns = numbers.flat_map(|numbers| values::standard_numbers(numbers, &mut facts, record.warnings)).collect();
    place::settle(&mut facts, SOURCE, issns, record.text("JI"));
    // The other databases on its platform have ids of their own, such as MEDLINE:1.
    let own = record.raw("UT").unwrap_or_default();
    let pmid = record
        .id("PM", |text| Id::spelt(Scheme::Pmid, text))
        .or(Id::spelt(Scheme::Pmid, own).filter(|_| own.contains(':')));
    Ok(Finding {
        id: wos_id(own),
        doi: record.doi("DI"),
        others: pmid.into_iter().collect(),
        facts,
        ..Finding::default()
    })
}

/// A journal's article may be a "Proceedings Paper" too.
fn kind(record: &Fields<'_>) -> Option<Kind> {
    let types = record.raw("DT").unwrap_or_default();
    match record.raw("PT") {
        _ if types.contains("Book Chapter") => Some(Kind::InCollection),
        Some("J") if !types.contains("Preprint") => Some(Kind::Article),
        Some("C") => Some(Kind::InProceedings),
        _ => record.list("DT", &[';']).first().map(|name| values::vendors_kind(name)),
    }
}

fn event(record: &Fields<'_>) -> Option<Event> {
    let start = record.raw("CY").and_then(dates::date);
    Some(Event { place: record.text("CL"), start, ..Event::named(SOURCE, record.text("CT")?) })
}

/// `Name [1, 2]; Name`.
fn funding(list: &str) -> Vec<Funding> {
    let read = |item: &str| {
        let (name, awards) = item.strip_suffix(']').and_then(|item| item.rsplit_once('[')).unwrap_or((item, ""));
        let funder = Organisation::new(SOURCE, None, Some(name.trim().to_owned()))?;
        Some(Funding::new(funder, awards.split(", ").map(str::to_owned)))
    };
    plain(list).split("; ").map(|item| item.split(" Funding Source:").next().unwrap_or(item)).filter_map(read).collect()
}

/// An address starts with its authors in brackets, and that for reprints with the corresponding ones.
fn read_addresses(record: &Fields<'_>, bearers: &Bearers, facts: &mut Facts) {
    let mut unassigned = Vec::new();
    for line in record.list("C1", &['\n']) {
        let line = line.trim_end_matches('.');
        let Some((names, address)) = line.strip_prefix('[').and_then(|line| line.split_once("] ")) else {
            unassigned.push(line.to_owned());
            continue;
        };
        let mut is_assigned = false;
        for name in names.split("; ").map(NameParts::inverted) {
            if let Some(at) = bearers.find(&name) {
                facts.authors.people[at].affiliations.insert(address.to_owned());
                is_assigned = true;
            }
        }
        if !is_assigned {
            facts.add(ListField::Affiliation, [address.to_owned()]);
        }
    }
    people::add_affiliations(facts, unassigned);
    for part in record.list("RP", &[';']) {
        let name = part.split_once(" (").map_or(part.as_str(), |(name, _)| name);
        if let Some(at) = bearers.find(&NameParts::inverted(name)) {
            facts.authors.people[at].is_corresponding = true;
        }
    }
}

/// `Name/identifier; …`, in any order, and with the names of the authors' own profiles.
fn read_identifiers(record: &Fields<'_>, bearers: &Bearers, authors: &mut Byline) {
    let researcher_id = |text: &str| Id::spelt(Scheme::ResearcherId, text);
    for (tag, parse) in [("OI", Id::orcid as fn(&str) -> Option<Id>), ("RI", researcher_id)] {
        for item in record.list(tag, &[';']) {
            let Some((name, id)) = item.rsplit_once('/') else { continue };
            let Some(id) = record.warnings.id(tag, id, parse) else { continue };
            // Many have several profiles, and a signature has one identifier of a kind.
            if let Some(person) = bearers.find(&NameParts::inverted(name)).map(|at| &mut authors.people[at])
                && person.ids.iter().all(|own| own.scheme() != id.scheme())
            {
                person.ids.insert(id);
            }
        }
    }
}
