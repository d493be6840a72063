//! Scopus's exports. Its BibTeX and RIS are read under the names of its table's columns.

use super::bearers::Bearers;
use super::fields::Fields;
use super::{Finding, Read, dates, people, place, ris, tex, values};
use crate::model::name::{NameParts, is_suffix};
use crate::model::text::plain;
use crate::model::{
    Byline, Event, Facts, Field, Flag, Funding, Id, Kind, ListField, Organisation, Reference, Scheme, Source,
};
use aho_corasick::{AhoCorasick, MatchKind};

const SOURCE: Source = Source::Scopus;

const TEXTS: [(&str, Field); 7] = [
    ("title", Field::Title),
    ("document_type", Field::SourceType),
    ("source_title", Field::Container),
    ("volume", Field::Volume),
    ("issue", Field::Issue),
    ("art._no.", Field::ArticleNumber),
    ("publisher", Field::Publisher),
];

/// Best first: Scopus lists every way in which a work is open.
const OPEN_ACCESS: [(&str, &str); 4] =
    [("Hybrid", "hybrid"), ("Gold", "gold"), ("Bronze", "bronze"), ("Green", "green")];

pub fn recognises_row(row: &Fields<'_>) -> bool {
    (row.has("eid") && row.has("title"))
        || (row.has("authors") && row.has("title") && row.has("source_title") && row.has("year"))
}

pub fn recognises_bibtex(entry: &Fields<'_>) -> bool {
    entry.raw("source") == Some("Scopus") && !entry.has("file owner groups")
}

pub fn recognises_ris(record: &Fields<'_>) -> bool {
    record.raw("DB") == Some("Scopus") && !ris::is_from_a_library(record)
}

/// Its values are no TeX, but for the escapes of newer exports.
pub fn read_bibtex(entry: &Fields<'_>) -> Read {
    let mut row = entry.renamed(
        "title year volume doi abstract publisher issn isbn sponsors references author_keywords funding_details pubmed_id \
        document_type type=document_type journal=source_title booktitle=source_title number=issue art_number=art._no. \
        pages=page_start url=link affiliation=affiliations affiliations keywords=index_keywords editor=editors \
        language=language_of_original_document abbrev_source_title=abbreviated_source_title \
        correspondence_address1=correspondence_address correspondence_address",
    );
    row.push("authors", entry.raw("author").unwrap_or_default().replace(" and ", "; ") + ";");
    for (column, value) in &mut row.pairs {
        // Whoever has edited the file since may have typed accents as TeX.
        if ["authors", "title"].contains(&column.as_str()) && value.contains("{\\") {
            *value = tex::decode(value);
        }
        *value = value.replace(r"\&", "&").replace(r"\%", "%").replace(r"\_", "_");
    }
    for note in entry.all("note").flat_map(|note| note.split("; ")) {
        add_note(&mut row, note);
    }
    row.push("document_type", entry.raw("@type").unwrap_or_default());
    read(&row)
}

pub fn read_ris(record: &Fields<'_>) -> Read {
    let mut row = record.renamed(
        "TI=title PY=year VL=volume IS=issue SP=page_start EP=page_end C7=art._no. DO=doi UR=link AB=abstract PB=publisher \
        SN=issn C2=pubmed_id M3=document_type TY=document_type C3=source_title T2=source_title J2=abbreviated_source_title \
        KW=author_keywords AD=affiliations LA=language_of_original_document",
    );
    for (tag, column) in [("AU", "authors"), ("A2", "editors")] {
        // The last semicolon shows that one name is not a list of the older kind.
        row.push(column, record.all(tag).map(|name| format!("{name};")).collect::<String>());
    }
    if record.raw("C3").is_some() {
        row.push("conference_name", record.raw("T2").unwrap_or_default());
    }
    for note in record.all("N1") {
        // Newer exports have all the short notes in one.
        let parts: Vec<_> = if note.starts_with("Export Date") { note.split("; ").collect() } else { vec![note] };
        for part in parts {
            add_note(&mut row, part);
        }
    }
    read(&row)
}

/// What has no field of its own in BibTeX and RIS is a note with a label.
fn add_note(row: &mut Fields<'_>, note: &str) {
    for (label, column) in [
        ("cited by", "cited_by"),
        ("references:", "references"),
        ("funding details:", "funding_details"),
        ("correspondence address:", "correspondence_address"),
        ("conference name:", "conference_name"),
        ("conference date:", "conference_date"),
    ] {
        if let Some((_, value)) =
            note.split_at_checked(label.len()).filter(|(start, _)| start.eq_ignore_ascii_case(label))
        {
            row.push(column, value.trim_start_matches([':', ' ']));
        }
    }
    if note.ends_with("Open Access") {
        row.push("open_access", note);
    }
}

pub fn read(row: &Fields<'_>) -> Read {
    let mut facts = Facts {
        kind: row.raw("document_type").map(values::vendors_kind),
        date: row.date("year"),
        cited_by: row.count("cited_by"),
        authors: authors(row),
        editors: names(row.raw("editors").unwrap_or_default())
            .into_iter()
            .filter_map(|name| row.person(SOURCE, name))
            .collect(),
        event: event(row),
        references: row.all("references").flat_map(references).collect(),
        funding: row.all("funding_details").flat_map(funding).collect(),
        ..Facts::default()
    };
    row.set_texts(&mut facts, &TEXTS);
    facts.set(Field::Pages, values::pages(row.text("page_start"), row.text("page_end")));
    facts.set(Field::Abstract, row.text("abstract").filter(|text| text != "[No abstract available]"));
    facts.set(Field::Language, values::language(row.text("language_of_original_document")));
    let ways: Vec<_> = row.all("open_access").collect();
    let status = OPEN_ACCESS.iter().find(|(word, _)| ways.iter().any(|way| way.contains(word)));
    facts.set(Field::OpenAccessStatus, status.map(|(_, status)| (*status).to_owned()));
    for keywords in ["author_keywords", "index_keywords"] {
        facts.add(ListField::Subject, row.list(keywords, &[';']));
    }
    facts.flag(Flag::Retracted, (row.raw("document_type") == Some("Retracted")).then_some(true));
    read_affiliations(row, &mut facts);
    mark_corresponding(row, &mut facts.authors);
    if facts.kind.is_some_and(Kind::is_volume) && facts.get(Field::Container) == facts.get(Field::Title) {
        facts.fields.remove(&Field::Container);
    }
    let numbers = row.all("issn").chain(row.all("isbn"));
    let issns = numbers.flat_map(|numbers| values::standard_numbers(numbers, &mut facts, row.warnings)).collect();
    place::settle(&mut facts, SOURCE, issns, row.text("abbreviated_source_title"));
    let in_link = row.raw("link").and_then(|link| Id::spelt(Scheme::ScopusWork, link));
    let id = row.id("eid", |text| Id::spelt(Scheme::ScopusWork, text)).or(in_link);
    let others = row.id("pubmed_id", |text| Id::spelt(Scheme::Pmid, text)).into_iter().collect();
    Ok(Finding { id, doi: row.doi("doi"), others, facts, ..Finding::default() })
}

/// `Test A.; Sample, B.`, or in older exports `Test A., Sample B.` and `Test, A., Sample, B.`
fn names(list: &str) -> Vec<NameParts> {
    let list = people::without_address_of_mail(&plain(list));
    if list.starts_with("[No ") {
        return Vec::new();
    }
    let mut names: Vec<String> = Vec::new();
    if list.contains(';') {
        names.extend(list.split(';').map(|name| name.trim().to_owned()));
    } else {
        for part in list.split(',').map(str::trim) {
            match names.last_mut() {
                Some(name) if is_suffix(part) || (!name.contains(',') && part.split(' ').all(people::is_initials)) => {
                    name.extend([", ", part])
                }
                _ => names.push(part.to_owned()),
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names.iter().map(|name| people::with_trailing_initials(name)).collect()
}

fn authors(row: &Fields<'_>) -> Byline {
    let ids = row.list("author(s)_id author_ids", &[';']);
    let mut listed: Vec<(NameParts, Option<String>)> = Vec::new();
    for name in row.list("author_full_names", &[';']) {
        listed.push(match name.strip_suffix(')').and_then(|name| name.rsplit_once(" (")) {
            Some((name, id)) => (NameParts::inverted(name), Some(id.to_owned())),
            None => (NameParts::inverted(&name), None),
        });
    }
    let short = names(row.raw("authors").unwrap_or_default());
    if listed.len() < short.len() {
        // An identifier is somebody's by its position, which a list of another length does not tell.
        let is_aligned = ids.len() == short.len();
        listed = short.into_iter().enumerate().map(|(at, name)| (name, is_aligned.then(|| ids[at].clone()))).collect();
    }
    let mut byline = Byline::default();
    for (name, id) in listed {
        let Some(mut person) = row.person(SOURCE, name) else { continue };
        person.is_group = person.given.is_none() && people::is_a_groups_name(person.name());
        person.ids.extend(
            id.and_then(|id| row.warnings.id("author(s)_id", &id, |text| Id::spelt(Scheme::ScopusAuthor, text))),
        );
        byline.people.push(person);
    }
    byline
}

/// Their address has parts such as `A. Test` or `Test, A.` among those of the place.
fn mark_corresponding(row: &Fields<'_>, authors: &mut Byline) {
    let bearers = Bearers::of(authors);
    for part in row.raw("correspondence_address").unwrap_or_default().split(';').map(str::trim) {
        if !part.contains('.') || part.contains('@') || part.matches(',').count() > 1 {
            continue;
        }
        let name = if part.contains(',') {
            NameParts::inverted(part)
        } else {
            let (given, family) = part.rsplit_once(". ").unwrap_or_default();
            NameParts::new(given, family, "")
        };
        if let Some(at) = bearers.find(&name) {
            authors.people[at].is_corresponding = true;
        }
    }
}

/// Each author's affiliations are joined by commas, so only the list of all affiliations parts them.
fn read_affiliations(row: &Fields<'_>, facts: &mut Facts) {
    let list = |column| -> Vec<_> {
        row.list(column, &[';']).iter().map(|text| people::without_address_of_mail(text)).collect()
    };
    let by_author = list("authors_with_affiliations");
    let mut all = list("affiliations");
    all.retain(|affiliation| !affiliation.is_empty());
    if by_author.is_empty() || by_author.len() != facts.authors.people.len() {
        return people::add_affiliations(facts, all);
    }
    // The longest, since a university's address may lie within that of its department.
    let Ok(known) = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&all) else {
        return people::add_affiliations(facts, all);
    };
    for (person, text) in facts.authors.people.iter_mut().zip(by_author) {
        person.affiliations.extend(known.find_iter(&text).map(|found| text[found.range()].to_owned()));
        if person.affiliations.is_empty() {
            person.affiliations.extend(text.split_once("., ").map(|(_, affiliation)| affiliation.to_owned()));
        }
    }
}

fn event(row: &Fields<'_>) -> Option<Event> {
    let days = row.raw("conference_date").unwrap_or_default();
    let (start, end) = days.split_once(" through ").unwrap_or((days, ""));
    Some(Event {
        place: row.text("conference_location"),
        sponsors: row.list("sponsors", &[';']),
        start: dates::date(start),
        end: dates::date(end),
        ..Event::named(SOURCE, row.text("conference_name")?)
    })
}

/// Newer exports part a reference's authors by semicolons too.
fn references(list: &str) -> Vec<Reference> {
    let mut references = Vec::new();
    let mut text = String::new();
    let list = list.lines().map(plain).collect::<Vec<_>>().join(" ");
    // Where initials have their full stops, bare capitals are an acronym or a country.
    let names = list.split([';', ',']).filter(|name| people::ends_in_initials(name.trim()));
    let (with_stop, bare): (Vec<_>, Vec<_>) = names.partition(|name| name.ends_with('.'));
    let has_stops = with_stop.len() >= bare.len();
    for part in list.split("; ") {
        text.push_str(part);
        let is_name = part.split(' ').count() <= 7
            && !part.contains(|c: char| c.is_ascii_digit())
            && part.matches(',').count() <= 1;
        if is_name
            && ((people::ends_in_initials(part) && (part.ends_with('.') || !has_stops)) || part.ends_with("et al."))
        {
            text.push_str("; ");
        } else {
            references.extend(Reference::new(None, Some(std::mem::take(&mut text))));
        }
    }
    references.extend(Reference::new(None, Some(text.trim_end_matches([';', ' ']).to_owned())));
    references
}

/// `Name, ABBR, (1, 2); Name`, or in older exports `Name, ABBR: 1, 2` and `NameName, ABBR, 1`, a line each.
fn funding(list: &str) -> Vec<Funding> {
    let mut found = Vec::new();
    for item in list.lines().map(plain).collect::<Vec<_>>().iter().flat_map(|line| line.split("; ")) {
        let bracketed = item.strip_suffix(')').and_then(|item| item.split_once(", ("));
        let (funder, awards) = bracketed.or_else(|| item.split_once(": ")).unwrap_or((item, ""));
        let mut awards: Vec<_> = awards.split(", ").collect();
        let mut parts: Vec<_> = funder.split(", ").collect();
        if let Some(first_award) = parts.iter().skip(1).position(|part| part.contains(|c: char| c.is_ascii_digit())) {
            awards.extend(parts.drain(first_award + 1..));
        }
        if parts.len() > 1 {
            // An abbreviation.
            parts.pop_if(|part| {
                let capitals = part.matches(char::is_uppercase).count();
                !part.contains(char::is_lowercase) || (!part.contains(' ') && capitals > 1)
            });
        }
        let name = parts.join(", ");
        let once = (1..=parts.len().min(8)).find_map(|count| halved(&parts[..count].join(", ")));
        let is_a_bare_award =
            name.contains(|c: char| c.is_ascii_digit()) && !(name.contains(' ') && name.contains(char::is_lowercase));
        if !is_a_bare_award && let Some(funder) = Organisation::new(SOURCE, None, once.or(Some(name))) {
            found.push(Funding::new(funder, awards.into_iter().map(str::to_owned)));
        }
    }
    found
}

/// Of a name that is written twice over.
fn halved(name: &str) -> Option<String> {
    let (first, second) = name.split_at_checked(name.len() / 2)?;
    (first == second && first.len() > 3).then(|| first.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_funder_is_named_once_and_without_its_abbreviation_or_awards() {
        for (details, funders) in [
            ("Test Trust, TT, (1, 2); Sample Fund", "Test Trust 1 2; Sample Fund"),
            ("Test TrustTest Trust,\u{A0}T T,\u{A0}CZ.1", "Test Trust CZ.1"),
            ("Food, Fish and FarmsFood, Fish and Farms, Fifa", "Food, Fish and Farms"),
            ("MOST 102-2410-H", ""),
        ] {
            let mut found = Vec::new();
            for Funding { funder, awards } in funding(details) {
                found.push([funder.name.unwrap().1].into_iter().chain(awards).collect::<Vec<_>>().join(" "));
            }
            assert_eq!(found.join("; "), funders);
        }
    }
}
