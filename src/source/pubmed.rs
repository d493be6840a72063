//! A record of PubMed, by the tags of its MEDLINE text. Its XML is read into the same tags, and a few more:
//! `GRANT` (a number, a tab and an agency), `CITES` after its `CITES-DOI`, an author's `ROR`, `GROUP-ED` and `INCOMPLETE`.

use super::fields::Fields;
use super::warning::Warnings;
use super::{Finding, NotARecord, Read, dates, people, place, values};
use crate::model::name::{NameParts, is_suffix};
use crate::model::text::plain;
use crate::model::{
    Contributor, Date, Facts, Field, Flag, Funding, Id, Kind, Link, ListField, Nature, Notice, Organisation, Reference,
    Scheme, Source,
};

const SOURCE: Source = Source::PubMed;

const TEXTS: [(&str, Field); 6] = [
    ("PT", Field::SourceType),
    ("CTI", Field::Series),
    ("VI", Field::Volume),
    ("IP", Field::Issue),
    ("PB", Field::Publisher),
    ("EN", Field::Edition),
];

pub fn read(fields: &Fields<'_>) -> Read {
    let id = fields.raw("PMID").and_then(pmid).ok_or(NotARecord::Unidentified { format: "PubMed", field: "PMID" })?;
    let mut facts = Facts { date: fields.date("CTDT DP"), kind: Some(kind(fields)), ..Facts::default() };
    fields.set_texts(&mut facts, &TEXTS);
    let english = fields.text("TI BTI").map(title).filter(|title| title != "Not Available");
    let original = fields.text("TT").map(values::without_added_stop);
    facts.set(Field::OriginalTitle, original.clone().filter(|_| english.is_some()));
    facts.set(Field::Title, english.or(original));
    facts.set(Field::Container, fields.text(if fields.raw("TI").is_some() { "JT BTI TA" } else { "JT TA" }));
    facts.set(Field::Abstract, fields.text("AB OAB"));
    facts.set(Field::Language, values::language(fields.text("LA")));
    facts.set(Field::Pages, fields.text("PG").map(|pages| whole_pages(&pages)));
    // A longer one is the publisher's own identifier.
    let number = fields.all("LID").find_map(|id| id.strip_suffix(" [pii]")).filter(|number| number.len() <= 10);
    facts.set(Field::ArticleNumber, number.filter(|_| fields.raw("PG").is_none()).map(plain));
    facts.add(ListField::Subject, fields.all("OT").map(|keyword| plain(keyword.trim_start_matches('*'))));
    // Qualifiers follow a slash, and a star marks a main topic.
    let headings: Vec<_> = fields
        .all("MH")
        .map(|heading| plain(&heading.split('/').next().unwrap_or_default().replace('*', "")))
        .collect();
    facts.add(ListField::Subject, headings.clone());
    facts.add(ListField::MeshHeading, headings);
    let parted = fields
        .all("GRANT")
        .filter_map(|grant| grant.split_once('\t'))
        .filter_map(|(number, agency)| funding(agency, number));
    facts.funding = fields.all("GR").filter_map(grant).chain(parted).collect();
    read_people(fields, &mut facts);
    read_links(fields, &id, &mut facts);
    let numbers = fields.all("IS").chain(fields.all("ISBN"));
    let issns = numbers.flat_map(|number| values::standard_numbers(number, &mut facts, fields.warnings)).collect();
    place::settle(&mut facts, SOURCE, issns, fields.text("TA"));
    let mut dois = fields.all("AID").chain(fields.all("LID")).filter_map(|id| id.strip_suffix("[doi]"));
    let doi = dois.find_map(|doi| fields.warnings.id("AID", &doi.replace('\n', ""), Id::doi));
    let revised =
        fields.raw("LR").and_then(|day| Date::parse(&[day.get(..4)?, day.get(4..6)?, day.get(6..)?].join("-")));
    Ok(Finding { id: Some(id), doi, version: revised.map(|day| day.to_string()), facts, ..Finding::default() })
}

fn pmid(text: &str) -> Option<Id> {
    Id::spelt(Scheme::Pmid, text)
}

fn kind(fields: &Fields<'_>) -> Kind {
    match (fields.raw("BTI"), fields.raw("TI")) {
        (Some(_), Some(_)) => Kind::InCollection,
        (Some(_), None) => Kind::Book,
        _ if fields.all("PT").any(|name| name == "Preprint") => Kind::Preprint,
        _ => Kind::Article,
    }
}

/// Brackets mark a translation.
fn title(text: String) -> String {
    let title = values::without_added_stop(text);
    let translated =
        title.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|inner| !inner.contains(['[', ']']));
    translated.map_or_else(|| title.clone(), str::to_owned)
}

/// MEDLINE writes 543-546 as 543-6.
fn whole_pages(pages: &str) -> String {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    match pages.split_once('-') {
        Some((first, last)) if is_number(first) && is_number(last) && (1..first.len()).contains(&last.len()) => {
            format!("{first}-{}{last}", &first[..first.len() - last.len()])
        }
        _ => pages.to_owned(),
    }
}

/// `number/acronym/agency/country`, of which the number may hold slashes, and all but the agency may be missing.
fn grant(text: &str) -> Option<Funding> {
    let text = plain(text);
    let mut parts: Vec<_> = text.split('/').map(str::trim).collect();
    let is_code = |part: &str| part.is_empty() || part.contains(|c: char| c.is_ascii_digit());
    let is_acronym = |part: &str| part.len() <= 6 && part.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    if let [.., agency, country] = parts[..]
        && (country.is_empty() || (!is_code(agency) && !is_code(country) && is_country(country)))
    {
        parts.pop();
    }
    let agency = parts.pop()?;
    if parts.len() > 1 || parts.first().is_some_and(|part| part.ends_with('_')) {
        parts.pop_if(|part| is_acronym(part));
    }
    funding(agency, &parts.join("/"))
}

fn funding(agency: &str, number: &str) -> Option<Funding> {
    Some(Funding::new(Organisation::new(SOURCE, None, Some(agency.to_owned()))?, [number.to_owned()]))
}

/// Countries have short names, and the agencies that stand last without one have long ones.
fn is_country(name: &str) -> bool {
    const OF_AGENCIES: [&str; 8] =
        ["Foundation", "Council", "Trust", "Fund", "Univ", "Institut", "Ministry", "Research"];
    name.split(' ').count() <= 3
        && name.contains(char::is_lowercase)
        && !OF_AGENCIES.iter().any(|word| name.contains(word))
}

/// The last name before a tag. An affiliation or an identifier belongs to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PrecedingName {
    Absent,
    Author,
    Editor,
    /// One that is in neither byline.
    Other,
}

fn read_people(fields: &Fields<'_>, facts: &mut Facts) {
    let has_full_names = fields.has("FAU FED");
    let mut preceding = PrecedingName::Absent;
    let mut unassigned = Vec::new();
    for (tag, value) in &fields.pairs {
        let named = match tag.as_str() {
            "FAU" | "FED" => fields.person(SOURCE, full_name(&plain(value))),
            "AU" | "ED" if !has_full_names => fields.person(SOURCE, people::with_trailing_initials(&plain(value))),
            "CN" | "GROUP-ED" => Contributor::group(SOURCE, plain(value)),
            // Investigators and the subjects of a biography are no authors.
            "FIR" | "IR" | "FPS" => None,
            // Older files have the first author's affiliation before all names.
            "AD" if preceding == PrecedingName::Absent => {
                unassigned.push(plain(value));
                continue;
            }
            _ => {
                let owner = match preceding {
                    PrecedingName::Author => facts.authors.people.last_mut(),
                    PrecedingName::Editor => facts.editors.people.last_mut(),
                    PrecedingName::Absent | PrecedingName::Other => None,
                };
                if let Some(person) = owner {
                    add_detail(person, tag, value, fields.warnings);
                }
                continue;
            }
        };
        preceding = match named {
            Some(editor) if tag.ends_with("ED") => {
                facts.editors.people.push(editor);
                PrecedingName::Editor
            }
            Some(author) => {
                facts.authors.people.push(author);
                PrecedingName::Author
            }
            None => PrecedingName::Other,
        };
    }
    people::add_affiliations(facts, unassigned);
    facts.authors.truncated = fields.has("INCOMPLETE");
}

fn add_detail(person: &mut Contributor, tag: &str, value: &str, warnings: &Warnings) {
    match tag {
        "AD" => {
            let affiliation = people::without_address_of_mail(&plain(value));
            if !affiliation.is_empty() {
                person.affiliations.insert(affiliation);
            }
        }
        "AUID" if let Some(orcid) = value.strip_prefix("ORCID") => {
            person.ids.extend(warnings.id("AUID", orcid.trim_start_matches(':'), Id::orcid));
        }
        "ROR" => {
            let ror = warnings.id("ROR", value, Id::ror);
            person.institutions.extend(ror.and_then(|id| Organisation::new(SOURCE, [id], None)));
        }
        _ => {}
    }
}

/// `Family, Given Jr`.
fn full_name(name: &str) -> NameParts {
    match name.rsplit_once(' ').filter(|(rest, suffix)| is_suffix(suffix) && !rest.ends_with(',')) {
        Some((rest, suffix)) => NameParts { suffix: Some(suffix.to_owned()), ..NameParts::inverted(rest) },
        None => NameParts::inverted(name),
    }
}

/// A citation such as `J Tests. 2020;1:2. doi: 10.5555/a. PMID: 1`: its work, and its text without the id.
fn cited(citation: &str) -> (Option<Id>, String) {
    let citation = plain(citation);
    let (text, id) = citation.rsplit_once("PMID:").unwrap_or((&citation, ""));
    (Id::doi_within(text).or_else(|| pmid(id.trim_end_matches('.'))), text.trim().to_owned())
}

fn read_links(fields: &Fields<'_>, own: &Id, facts: &mut Facts) {
    for (tag, nature, is_notice) in [
        ("RIN", Nature::Retraction, false),
        ("ROF", Nature::Retraction, true),
        ("PRIN", Nature::PartialRetraction, false),
        ("PROF", Nature::PartialRetraction, true),
    ] {
        for (other, text) in fields.all(tag).map(cited) {
            let printed = text.split_once(". ").and_then(|(_, rest)| dates::date(rest.split([';', '.']).next()?));
            let link = if is_notice {
                Link::Updates(Notice { nature, date: facts.date })
            } else {
                Link::UpdatedBy(Notice { nature, date: printed })
            };
            // A notice that PubMed does not hold retracts the work all the same.
            let other = if is_notice { other } else { Some(other.unwrap_or_else(|| own.clone())) };
            facts.links.extend(other.map(|other| (link, other)));
        }
    }
    facts.flag(Flag::Retracted, fields.all("PT").any(|name| name == "Retracted Publication").then_some(true));
    let mut reference_doi = None;
    for (tag, value) in &fields.pairs {
        match tag.as_str() {
            "CITES-DOI" => reference_doi = Id::doi(value),
            "CITES" => {
                let (work, text) = cited(value);
                facts.references.extend(Reference::new(reference_doi.take().or(work), Some(text)));
            }
            _ => {}
        }
    }
}
