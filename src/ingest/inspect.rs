//! What the records say, for people to look at: one work beside its sources, and counts over all.

use super::IngestError;
use super::view::View;
use crate::identity::{self, Registers};
use crate::model::text::fold;
use crate::model::{Byline, Edition, Facts, Field, Flag, Id, Link, ListField, Nature, Notice, Register, Thing};
use crate::store::{Ledger, LedgerTable, Result};
use crate::vocab;
use oxigraph::model::NamedNode;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The held work that `text` identifies, in any usual spelling. `base` is where the store's minted IRIs lie.
pub fn find_work(ledger: Ledger<'_>, text: &str, base: &str) -> Result<Id, IngestError> {
    let id = Id::candidates(text, base).into_iter().find(|id| id.scheme().thing() == Thing::Work);
    let id = id.ok_or_else(|| IngestError::NotAWorkId(text.into()))?;
    let work = ledger.work_of(&id)?;
    if ledger.has_members(&work)? { Ok(work) } else { Err(IngestError::NoSuchWork(text.into())) }
}

#[derive(Debug, Serialize)]
pub struct Shown {
    pub iri: String,
    /// Best first.
    pub records: Vec<ShownRecord>,
    pub fields: Vec<ShownField>,
    /// The properties in which the graph differs from this, because the user has edited them.
    pub edited: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ShownRecord {
    pub source: &'static str,
    pub format: &'static str,
    pub id: String,
    pub version: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct ShownField {
    pub name: &'static str,
    pub merged: Option<String>,
    /// What each record says.
    pub said: Vec<Option<String>>,
    /// Whether they differ by more than case and punctuation.
    pub disputed: bool,
}

type Describer = fn(&Facts) -> Option<String>;

fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let items: Vec<_> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    (!items.is_empty()).then(|| items.join("; "))
}

fn names(byline: &Byline) -> Option<String> {
    list(byline.people.iter().map(|person| person.name()))
}

fn count(count: usize) -> Option<String> {
    (count > 0).then(|| count.to_string())
}

fn retracted(facts: &Facts) -> Option<String> {
    let notices = facts
        .links
        .iter()
        .filter_map(|(link, _)| if let Link::UpdatedBy(notice) = link { Some(*notice) } else { None });
    let nature = Notice::in_force(&notices.collect::<Vec<_>>()).map(|notice| notice.nature);
    let notice = nature.filter(|nature| nature.retracts() || *nature == Nature::Reinstatement).map(Nature::retracts);
    Some(if notice.or(facts.flags.get(&Flag::Retracted).copied())? { "yes" } else { "no" }.into())
}

/// Each field's name, whether sources can be said to disagree on it, and its text.
const FIELDS: [(&str, bool, Describer); 20] = [
    ("title", true, |facts| list(facts.get(Field::Title))),
    ("kind", true, |facts| facts.kind.map(|kind| format!("{kind:?}"))),
    ("source's type", false, |facts| list(facts.get(Field::SourceType))),
    ("year", true, |facts| facts.date.map(|date| date.year().to_string())),
    ("date", false, |facts| facts.date.filter(|date| date.month().is_some()).map(|date| date.to_string())),
    ("authors", false, |facts| names(&facts.authors)),
    ("number of authors", true, |facts| count(facts.authors.people.len()).filter(|_| !facts.authors.truncated)),
    ("editors", false, |facts| names(&facts.editors)),
    ("published in", false, |facts| list(facts.get(Field::Container))),
    ("volume", true, |facts| list(facts.get(Field::Volume))),
    ("issue", true, |facts| list(facts.get(Field::Issue))),
    ("pages", true, |facts| list(facts.get(Field::Pages))),
    ("publisher", false, |facts| list(facts.get(Field::Publisher))),
    ("retracted", true, retracted),
    ("references by identifier", false, |facts| {
        count(facts.references.iter().filter_map(|cited| cited.work.as_ref()).collect::<BTreeSet<_>>().len())
    }),
    ("cited by", false, |facts| facts.cited_by.map(|count| count.to_string())),
    ("funders", false, |facts| {
        list(facts.funding.iter().filter_map(|funding| Some(&funding.funder.name.as_ref()?.1)).collect::<BTreeSet<_>>())
    }),
    ("subjects", false, |facts| list(facts.list(ListField::Subject))),
    ("topic", false, |facts| list(facts.get(Field::Topic))),
    ("open access", false, |facts| list(facts.get(Field::OpenAccessStatus))),
];

pub fn show(view: &View<'_>, id: &Id) -> Result<Shown> {
    let (work, ..) = view.work(id)?;
    let mut records = view.records(id)?;
    records.sort_by(|a, b| a.origin.rank().cmp(&b.origin.rank()));
    let field = |(name, disputable, describe): (&'static str, bool, Describer)| {
        let (merged, said): (_, Vec<_>) =
            (describe(&work.facts), records.iter().map(|record| describe(&record.facts)).collect());
        let opinions: BTreeSet<_> = said.iter().chain([&merged]).flatten().map(|text| fold(text)).collect();
        (!opinions.is_empty()).then_some(ShownField { name, merged, said, disputed: disputable && opinions.len() > 1 })
    };
    let fields = FIELDS.into_iter().filter_map(field).collect();
    let records = records.into_iter().map(|record| record.origin).map(|origin| ShownRecord {
        source: origin.format.source.name(),
        format: origin.format.name,
        id: origin.id.to_string(),
        version: origin.version,
    });
    let iri = NamedNode::new_unchecked(id.iri(&view.settings.base));
    let edited = view
        .ledger
        .edits(iri.as_ref().into())?
        .0
        .into_keys()
        .map(|property| vocab::abbreviate(&property).unwrap_or(property))
        .collect();
    Ok(Shown { iri: iri.into_string(), records: records.collect(), fields, edited })
}

#[derive(Debug, Default, Serialize)]
pub struct Census {
    pub records_by_source: BTreeMap<&'static str, u64>,
    /// Under each combination of sources, joined by ` + `.
    pub works_by_sources: BTreeMap<String, u64>,
    pub works_from_several_sources: u64,
    /// For each field, the works whose records disagree on it.
    pub disagreements: BTreeMap<&'static str, u64>,
    /// Identifiers that were seen with several better ones, and so stand for none.
    pub identifier_conflicts: Vec<String>,
    pub edited_subjects: u64,
    pub corrections: u64,
    /// By their sources' names.
    pub registries: BTreeMap<&'static str, ShownEdition>,
}

#[derive(Debug, Serialize)]
pub struct ShownEdition {
    pub records: u64,
    pub as_of: Option<String>,
}

impl From<Edition> for ShownEdition {
    fn from(edition: Edition) -> Self {
        Self { records: edition.records, as_of: edition.as_of.map(|day| day.to_string()) }
    }
}

pub fn census(view: &View<'_>) -> Result<Census> {
    let (ledger, corrections) = (view.ledger, view.ledger.own_corrections()?);
    let conflicted = identity::conflicted(&ledger.pairs()?, &corrections);
    let mut census = Census {
        identifier_conflicts: conflicted.iter().map(|id| id.iri(&view.settings.base)).collect(),
        edited_subjects: ledger.len(LedgerTable::Edits)?,
        corrections: corrections.rows().len() as u64,
        ..Census::default()
    };
    for register in Register::ALL {
        census
            .registries
            .extend(view.registers.edition(register).map(|edition| (register.source().name(), edition.into())));
    }
    view.registers.check()?;
    for work in ledger.subjects(LedgerTable::Members)? {
        let mut sources: Vec<_> = ledger.members(&work)?.iter().map(|head| head.origin.format.source).collect();
        sources.iter().for_each(|source| *census.records_by_source.entry(source.name()).or_default() += 1);
        if sources.len() > 1 {
            for field in show(view, &work)?.fields.iter().filter(|field| field.disputed) {
                *census.disagreements.entry(field.name).or_default() += 1;
            }
        }
        sources.sort_unstable();
        sources.dedup();
        census.works_from_several_sources += u64::from(sources.len() > 1);
        *census
            .works_by_sources
            .entry(sources.iter().map(|source| source.name()).collect::<Vec<_>>().join(" + "))
            .or_default() += 1;
    }
    Ok(census)
}
