//! From what a reader found to a record: the steps that are the same for every format.

use super::NotARecord;
use super::warning::{WarningKind, Warnings};
use crate::model::name::{name_key, surname};
use crate::model::tex::without_displays;
use crate::model::text::{fold, tidy};
use crate::model::{Byline, Facts, Field, Format, Id, Kind, ListField, Origin, Record, RegisterEntry, Scheme};
use std::collections::{BTreeMap, BTreeSet};
use xxhash_rust::xxh3::xxh3_64;

/// What a reader found in a document.
#[derive(Default)]
pub struct Finding {
    /// The source's own identifier. Without one, the record goes by its best, or else by its content.
    pub id: Option<Id>,
    pub doi: Option<Id>,
    pub others: BTreeSet<Id>,
    pub version: Option<String>,
    /// Tells two parts of a book apart where nothing else does.
    pub chapter: Option<String>,
    pub facts: Facts,
    pub entry: Option<RegisterEntry>,
}

impl Finding {
    pub fn into_record(self, format: Format, warnings: &Warnings) -> Result<Record, NotARecord> {
        let Self { id, doi, mut others, version, chapter, mut facts, entry } = self;
        // A vendor's table may end in somebody's row of totals.
        if !format.source.is_personal() && id.is_none() && doi.is_none() && facts.get(Field::Title).is_none() {
            return Err(NotARecord::Unidentified { format: format.name, field: "identifier or title" });
        }
        if let Some(title) = facts.fields.get_mut(&Field::Title).filter(|title| title.contains("$$")) {
            *title = tidy(&without_displays(title));
        }
        // Web of Science's word for no author, which libraries copy.
        facts.authors.people.retain(|person| person.name() != "[Anonymous]");
        drop_shared_identifiers(&mut facts.authors, warnings);
        drop_doubtful_identifiers(&mut others, format, warnings);
        if let Some(doi) = doi.as_ref().filter(|doi| doi.is_arxivs_doi()) {
            others.extend(Id::spelt(Scheme::Arxiv, doi.as_str()));
        }
        // One export of a library may have an identifier that another leaves out, and then their content joins them.
        if doi.is_none() && (format.source.is_personal() || (id.is_none() && others.is_empty())) {
            others.extend(content_id(&facts, chapter));
        }
        let id = id.or_else(|| doi.clone()).or_else(|| others.first().cloned()).ok_or(NotARecord::Blank)?;
        let others = others.into_iter().filter(|other| *other != id && Some(other) != doi.as_ref()).collect();
        Ok(Record { origin: Origin { format, id, doi, version, others }, facts, entry: entry.map(Box::new) })
    }
}

/// A digest of what a citation would print, so that keywords, abstract and citation key may change. Stores and
/// published IRIs hold it: what goes into it never changes.
fn content_id(facts: &Facts, chapter: Option<String>) -> Option<Id> {
    let creators = if facts.authors.people.is_empty() { &facts.editors } else { &facts.authors };
    let surnames: Vec<_> = creators.people.iter().map(|person| surname(&name_key(person.name())).to_owned()).collect();
    let folded = |field| fold(&facts.get(field).unwrap_or_default().replace('+', " plus ").replace('#', " sharp "));
    let title = folded(Field::Title);
    if title.is_empty() && surnames.is_empty() {
        return None;
    }
    let pages = folded(if facts.get(Field::Pages).is_some() { Field::Pages } else { Field::ArticleNumber });
    let first_page = pages.split(' ').next().unwrap_or_default().to_owned();
    let issue = folded(Field::Issue);
    // Without an issue or a page, only the date tells two editorials apart. BibTeX has no day, which a volume can spare.
    let volume = folded(Field::Volume);
    let date = facts.date.map(|date| match date.month() {
        _ if !issue.is_empty() || !pages.is_empty() => date.year().to_string(),
        Some(month) if !volume.is_empty() => format!("{}-{month:02}", date.year()),
        _ => date.to_string(),
    });
    // And only the address, two pages called "Home" or two releases of a manual.
    let is_on_the_web = matches!(facts.kind, Some(Kind::Other | Kind::Post | Kind::Software | Kind::Dataset));
    let address = facts.list(ListField::DocumentPage).next();
    let address = address.filter(|_| (surnames.is_empty() || is_on_the_web) && first_page.is_empty());
    let first_page = chapter.filter(|_| first_page.is_empty()).unwrap_or(first_page);
    let parts = [
        title,
        surnames.join(" "),
        date.unwrap_or_default(),
        folded(Field::Container),
        volume,
        issue,
        first_page,
        folded(Field::Edition),
        folded(Field::IssuedBy),
        address.unwrap_or_default().to_owned(),
    ];
    Some(Id::minted(Scheme::Content, &format!("{:016x}", xxh3_64(parts.join("\n").as_bytes()))))
}

/// Mendeley puts this arXiv id and this PubMed id on entries that have nothing to do with them.
const MENDELEYS_STRAYS: [&str; 2] = ["arxiv/1011.1669", "pmid/25246403"];

/// Each of a record's identifiers tells every other what it stands for, so their number is bounded.
const MOST_IDENTIFIERS: usize = 32;

fn drop_doubtful_identifiers(ids: &mut BTreeSet<Id>, format: Format, warnings: &Warnings) {
    if ids.len() > MOST_IDENTIFIERS {
        warnings.push(
            WarningKind::BadIdentifier,
            format!("over the limit of {MOST_IDENTIFIERS} further identifiers; none is used"),
        );
        ids.clear();
    }
    if !format.source.is_personal() {
        return;
    }
    for id in ids.clone() {
        if MENDELEYS_STRAYS.contains(&id.path().as_str()) {
            warnings.push(
                WarningKind::BadIdentifier,
                format!("{id} is left out, since Mendeley gives it to unrelated entries"),
            );
            ids.remove(&id);
        } else if let Some(rival) = ids.iter().find(|other| other.scheme() == id.scheme() && **other != id) {
            warnings.push(
                WarningKind::BadIdentifier,
                format!("{id} and {rival} cannot both be this work's; neither is used"),
            );
            ids.retain(|other| other.scheme() != id.scheme());
        }
    }
}

/// An identifier on two different names is wrong for one of them, and nothing says which.
fn drop_shared_identifiers(byline: &mut Byline, warnings: &Warnings) {
    let mut holders: BTreeMap<&Id, &str> = BTreeMap::new();
    let mut shared = BTreeSet::new();
    for person in &byline.people {
        for id in &person.ids {
            if holders.insert(id, person.name()).is_some_and(|other| name_key(other) != name_key(person.name())) {
                shared.insert(id.clone());
            }
        }
    }
    for person in &mut byline.people {
        person.ids.retain(|id| !shared.contains(id));
    }
    for id in shared {
        warnings.push(WarningKind::SharedIdentifier, format!("{id} is given to authors of different names"));
    }
}
