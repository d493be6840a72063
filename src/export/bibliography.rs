//! The works of a result, with what a citation needs to know about each.

use crate::failure::{Cause, Failure};
use crate::mapping::kind_of;
use crate::model::name::{NameParts, is_suffix, without_homonym_number};
use crate::model::text::fold;
use crate::model::{Date, Id, Kind};
use crate::query::{Evaluator, collect};
use crate::sparql::replay::Rows;
use crate::term;
use crate::vocab::{dblp, op, rdf, rdfs, schema, swrc};
use oxigraph::model::{NamedNodeRef, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use spareval::QueryResults;

const IS_HELD: &str = "ASK { ?work a dblp:Publication }";
const IS_CITED: &str = "ASK { ?citing cito:cites ?work }";
/// Without the properties that have many values, and are not cited.
const FACTS: &str = "SELECT ?work ?property ?value { ?work ?property ?value FILTER(?property NOT IN (
    op:referenceText, op:reference, cito:cites, dcterms:references, prov:wasDerivedFrom, datacite:hasIdentifier,
    dblp:hasSignature, dblp:authoredBy, dblp:createdBy, dc:creator, foaf:maker)) }";
const ISSNS: &str = "SELECT ?work ?issn { ?work dblp:publishedInStream/dblp:issn ?issn } ORDER BY ?issn";
const SIGNATURES: &str = "SELECT ?work ?role ?name ?ordinal ?family ?suffix ?group {
    ?work dblp:hasSignature ?signature . ?signature a ?role ; dblp:signatureDblpName ?name ; dblp:signatureCreator ?creator .
    FILTER(?role != dblp:Signature)
    OPTIONAL { ?signature dblp:signatureOrdinal ?ordinal }
    OPTIONAL { ?signature schema:honorificSuffix ?suffix }
    OPTIONAL { ?signature schema:familyName ?family }
    OPTIONAL { ?creator a ?group FILTER(?group = dblp:Group) }
} ORDER BY ?ordinal ?name";

pub enum Name {
    /// There is a suffix only beside given names.
    Parted { family: String, given: Option<String>, suffix: Option<String> },
    /// A group's, or one that cannot be parted.
    Whole(String),
}

impl Name {
    /// The parts come from the name itself, since another source may have given the family name.
    fn of(name: &str, family: Option<&str>, suffix: Option<&str>) -> Self {
        let last_word = name.rsplit_once(' ').map(|(_, word)| word).filter(|word| is_suffix(word));
        let cut = |suffix| Some((name.strip_suffix(suffix)?.strip_suffix(' ')?, suffix));
        let (rest, suffix) = suffix.and_then(cut).or_else(|| last_word.and_then(cut)).unwrap_or((name, ""));
        let given = family
            .and_then(|family| rest.strip_suffix(family))
            .filter(|given| given.is_empty() || given.ends_with(' '));
        let parts = match given {
            Some(given) => NameParts::new(given, &rest[given.len()..], suffix),
            None if name.contains(',') => return Self::Whole(name.to_owned()),
            None => NameParts {
                suffix: Some(suffix.to_owned()).filter(|suffix| !suffix.is_empty()),
                ..NameParts::guessed(rest)
            },
        };
        match parts {
            NameParts { given: given @ Some(_), family: Some(family), suffix } => {
                Self::Parted { family, given, suffix }
            }
            _ => Self::Parted { family: name.to_owned(), given: None, suffix: None },
        }
    }
}

#[derive(Default)]
pub struct Entry {
    /// Unique among the entries.
    pub key: String,
    pub iri: String,
    pub kind: Option<Kind>,
    pub authors: Vec<Name>,
    pub editors: Vec<Name>,
    pub issn: Option<String>,
    is_unordered: bool,
    /// The values of each property, the least first.
    facts: FxHashMap<String, Vec<String>>,
}

impl Entry {
    pub fn all(&self, property: NamedNodeRef<'_>) -> &[String] {
        self.facts.get(property.as_str()).map_or(&[], Vec::as_slice)
    }

    pub fn get(&self, property: NamedNodeRef<'_>) -> Option<&str> {
        self.all(property).first().map(String::as_str)
    }

    /// The word by which our readers know its kind. A work that is only cited needs none.
    pub fn kind_word(&self) -> Option<&'static str> {
        self.get(rdf::TYPE).map(|_| self.kind.map_or(Kind::UNKNOWN, Kind::word))
    }

    pub fn is_only_edited(&self) -> bool {
        self.authors.is_empty() && !self.editors.is_empty()
    }

    pub fn volume(&self) -> Option<&str> {
        self.get(swrc::VOLUME)
            .or(self.get(dblp::PUBLISHED_IN_JOURNAL_VOLUME))
            .or(self.get(dblp::PUBLISHED_IN_SERIES_VOLUME))
    }

    pub fn issue(&self) -> Option<&str> {
        self.get(swrc::NUMBER).or(self.get(dblp::PUBLISHED_IN_JOURNAL_VOLUME_ISSUE))
    }

    /// A thesis's school, a report's institution, or else the publisher, who may only have deposited the record.
    pub fn issuer(&self) -> Option<&str> {
        self.get(dblp::THESIS_ACCEPTED_BY_SCHOOL).or(self.get(op::ISSUED_BY)).or(self.get(dblp::PUBLISHED_BY))
    }

    /// Its IRI, unless that is one of ours, which means nothing to others.
    pub fn address(&self) -> Option<&str> {
        let is_minted = self.iri.rsplit('/').nth(1) == Some("work") && Id::doi(&self.iri).is_none();
        if is_minted { self.get(dblp::PRIMARY_DOCUMENT_PAGE) } else { Some(&self.iri) }
    }

    pub fn is_retracted(&self) -> bool {
        self.get(op::RETRACTED) == Some("true")
    }

    /// What whoever cites it should know.
    pub fn notes(&self) -> Vec<&'static str> {
        let mut notes = Vec::new();
        if self.is_retracted() {
            notes.push("Retracted");
        }
        if self.is_unordered && self.authors.len() > 1 {
            notes.push("The order of the authors is unknown");
        }
        notes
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
            .and_then(|(Name::Parted { family: name, .. } | Name::Whole(name))| words(name).pop());
        let what = self.get(rdfs::LABEL).and_then(|title| words(title).into_iter().find(|word| word.len() > 3));
        let who = who.filter(|who| !who.is_empty()).unwrap_or_else(|| "work".into());
        [Some(who), self.date().map(|date| date.year().to_string()), what].into_iter().flatten().collect()
    }
}

/// One for each work of the first column that has works, in the result's order. A cited work that
/// the store does not hold gets an entry with just its identifier.
pub fn entries(rows: &Rows, evaluator: &Evaluator) -> Result<Vec<Entry>, Failure> {
    let works = works_of(rows, evaluator)?;
    if works.is_empty() && !rows.rows.is_empty() {
        return Err(Cause::Usage.because("a bibliography needs a column of works, and this result has none"));
    }
    let mut by_iri: FxHashMap<_, _> =
        works.iter().map(|work| (term::text(work).into_owned(), Entry::default())).collect();
    for row in rows_about(&works, FACTS, evaluator)? {
        let [Some(work), Some(property), Some(value)] = &row[..] else { continue };
        by_iri.entry(work.clone()).or_default().facts.entry(property.clone()).or_default().push(value.clone());
    }
    for entry in by_iri.values_mut() {
        entry.facts.values_mut().for_each(|values| values.sort_unstable());
        entry.kind = entry.get(dblp::BIBTEX_TYPE).and_then(|bibtex_type| kind_of(entry.all(rdf::TYPE), bibtex_type));
    }
    for row in rows_about(&works, ISSNS, evaluator)? {
        let [Some(work), Some(issn)] = &row[..] else { continue };
        let entry = by_iri.entry(work.clone()).or_default();
        entry.issn.get_or_insert_with(|| issn.rsplit('/').next().unwrap_or(issn).to_owned());
    }
    for row in rows_about(&works, SIGNATURES, evaluator)? {
        let [Some(work), Some(role), Some(name), ordinal, family, suffix, group] = &row[..] else { continue };
        let entry = by_iri.entry(work.clone()).or_default();
        let name = match group {
            Some(_) => Name::Whole(name.clone()),
            None => Name::of(without_homonym_number(name), family.as_deref(), suffix.as_deref()),
        };
        if role == dblp::EDITOR_SIGNATURE.as_str() {
            entry.editors.push(name);
        } else {
            entry.is_unordered |= ordinal.is_none();
            entry.authors.push(name);
        }
    }
    let mut stems = FxHashMap::<String, usize>::default();
    let mut entries = Vec::new();
    for work in &works {
        let Some((iri, entry)) = by_iri.remove_entry(&*term::text(work)) else { continue };
        let stem = entry.key_stem();
        let count = stems.entry(stem.clone()).or_default();
        *count += 1;
        let key = if *count == 1 { stem } else { format!("{stem}-{count}") };
        entries.push(Entry { key, iri, ..entry });
    }
    Ok(entries)
}

/// The IRIs of the first column that has a work, held or cited; each once.
fn works_of(rows: &Rows, evaluator: &Evaluator) -> Result<Vec<Term>, Failure> {
    for at in 0..rows.variables.len() {
        let mut seen = FxHashSet::default();
        let values = rows.rows.iter().filter_map(|row| row[at].as_ref());
        let iris: Vec<Term> = values.filter(|value| value.is_named_node() && seen.insert(*value)).cloned().collect();
        if iris.is_empty() {
            continue;
        }
        for test in [IS_HELD, IS_CITED] {
            let passes = matches!(evaluator.run(test, &[("work", &iris)])?, QueryResults::Boolean(true));
            if passes {
                return Ok(iris);
            }
        }
    }
    Ok(Vec::new())
}

/// With each cell as text.
fn rows_about(works: &[Term], query: &str, evaluator: &Evaluator) -> Result<Vec<Vec<Option<String>>>, Failure> {
    let rows = collect(evaluator.run(query, &[("work", works)])?)?.rows;
    let text = |cell: &Option<Term>| cell.as_ref().map(|value| term::text(value).into_owned());
    Ok(rows.iter().map(|row| row.iter().map(text).collect()).collect())
}
