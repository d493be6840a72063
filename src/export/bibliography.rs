//! The works of a result, with what a citation needs to know about each.

use crate::failure::{Cause, Failure};
use crate::model::text::{fold, without_homonym_number};
use crate::model::{Date, Id};
use crate::query::{Evaluator, collect};
use crate::replay::Rows;
use crate::term;
use crate::vocab::{dblp, rdfs, schema};
use oxigraph::model::{NamedNodeRef, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use spareval::QueryResults;

const FACTS: &str = "SELECT ?work ?property ?value { ?work ?property ?value FILTER(?property NOT IN (op:referenceText, swrc:abstract, cito:cites, dcterms:references)) }";
const SIGNATURES: &str = "SELECT ?work ?role ?name ?given ?family ?group {
    ?work dblp:hasSignature ?signature . ?signature a ?role ; dblp:signatureDblpName ?name ; dblp:signatureCreator ?creator .
    FILTER(?role != dblp:Signature)
    OPTIONAL { ?signature dblp:signatureOrdinal ?ordinal }
    OPTIONAL { ?signature schema:givenName ?given }
    OPTIONAL { ?signature schema:familyName ?family }
    OPTIONAL { ?creator a ?group FILTER(?group = dblp:Group) }
} ORDER BY ?ordinal ?name";

pub enum Name {
    /// Family name, and given names.
    Parted(String, Option<String>),
    Organisation(String),
}

#[derive(Default)]
pub struct Entry {
    /// Unique among the entries.
    pub key: String,
    pub iri: String,
    pub authors: Vec<Name>,
    pub editors: Vec<Name>,
    /// The least value of each property.
    facts: FxHashMap<String, String>,
}

impl Entry {
    pub fn get(&self, property: NamedNodeRef<'_>) -> Option<&str> {
        self.facts.get(property.as_str()).map(String::as_str)
    }

    /// In lower case.
    pub fn bibtex_type(&self) -> String {
        self.get(dblp::BIBTEX_TYPE).and_then(|iri| iri.rsplit('#').next()).unwrap_or("misc").to_ascii_lowercase()
    }

    pub fn date(&self) -> Option<Date> {
        Date::parse(self.get(schema::DATE_PUBLISHED).or(self.get(dblp::YEAR_OF_PUBLICATION))?)
    }

    pub fn doi(&self) -> Option<String> {
        Id::doi(&self.iri).map(|doi| doi.to_string())
    }

    pub fn isbn(&self) -> Option<&str> {
        self.get(dblp::ISBN)?.strip_prefix("urn:isbn:")
    }

    /// Surname, year and first long word of the title.
    fn key_stem(&self) -> String {
        let words = |text: &str| {
            fold(text).split(' ').map(|word| word.replace(|c: char| !c.is_ascii_alphanumeric(), "")).collect::<Vec<_>>()
        };
        let who = self
            .authors
            .iter()
            .chain(&self.editors)
            .next()
            .and_then(|(Name::Parted(name, _) | Name::Organisation(name))| words(name).pop());
        let what = self.get(rdfs::LABEL).and_then(|title| words(title).into_iter().find(|word| word.len() > 3));
        let who = who.filter(|who| !who.is_empty()).unwrap_or_else(|| "work".into());
        [Some(who), self.date().map(|date| date.year().to_string()), what].into_iter().flatten().collect()
    }
}

/// One for each work of the first column that has works, in the result's order. A cited work that
/// the store does not hold gets an entry with just its identifier.
pub fn entries(rows: &Rows, evaluator: &Evaluator) -> Result<Vec<Entry>, Failure> {
    let mut works = Vec::new();
    for at in 0..rows.variables.len() {
        let mut seen = FxHashSet::default();
        let iris: Vec<Term> = rows
            .rows
            .iter()
            .filter_map(|row| row[at].as_ref())
            .filter(|value| value.is_named_node() && seen.insert(*value))
            .cloned()
            .collect();
        let is_work = "ASK { ?work a dblp:Publication }";
        let is_cited = "ASK { ?citing cito:cites ?work }";
        for test in [is_work, is_cited].into_iter().filter(|_| !iris.is_empty()) {
            if works.is_empty() && matches!(evaluator.run(test, &[("work", &iris)])?, QueryResults::Boolean(true)) {
                works.clone_from(&iris);
            }
        }
    }
    if works.is_empty() && !rows.rows.is_empty() {
        return Err(Cause::Usage.because("a bibliography needs a column of works, and this result has none"));
    }
    let mut by_iri: FxHashMap<_, _> =
        works.iter().map(|work| (term::text(work).into_owned(), Entry::default())).collect();
    let texts = |query| -> Result<Vec<Vec<Option<String>>>, Failure> {
        let rows = collect(evaluator.run(query, &[("work", &works)])?)?.rows;
        Ok(rows
            .iter()
            .map(|row| row.iter().map(|cell| cell.as_ref().map(|value| term::text(value).into_owned())).collect())
            .collect())
    };
    for row in texts(FACTS)? {
        let [Some(work), Some(property), Some(value)] = &row[..] else { continue };
        let held =
            by_iri.entry(work.clone()).or_default().facts.entry(property.clone()).or_insert_with(|| value.clone());
        if value < held {
            held.clone_from(value);
        }
    }
    for row in texts(SIGNATURES)? {
        let [Some(work), Some(role), Some(name), given, family, group] = &row[..] else { continue };
        let entry = by_iri.entry(work.clone()).or_default();
        let people = if role == dblp::EDITOR_SIGNATURE.as_str() { &mut entry.editors } else { &mut entry.authors };
        people.push(match family {
            _ if group.is_some() => Name::Organisation(name.clone()),
            Some(family) => Name::Parted(family.clone(), given.clone()),
            None => parted(without_homonym_number(name)),
        });
    }
    let mut stems = FxHashMap::<String, usize>::default();
    let entry = |work: &Term| {
        let (iri, entry) = by_iri.remove_entry(&*term::text(work))?;
        let stem = entry.key_stem();
        let count = stems.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1);
        Some(Entry { key: if *count == 1 { stem } else { format!("{stem}-{count}") }, iri, ..entry })
    };
    Ok(works.iter().filter_map(entry).collect())
}

/// As BibTeX would: the family name is the last word, or starts at a particle such as `van`.
fn parted(name: &str) -> Name {
    if let Some((family, given)) = name.split_once(", ") {
        return Name::Parted(family.into(), Some(given.into()));
    }
    let words: Vec<_> = name.split(' ').collect();
    let last = words.iter().rposition(|word| !["Jr.", "Sr.", "II", "III", "IV"].contains(word)).unwrap_or(0);
    let start = (1..last).find(|&at| words[at].starts_with(char::is_lowercase)).unwrap_or(last);
    Name::Parted(words[start..].join(" "), (start > 0).then(|| words[..start].join(" ")))
}
