//! One work beside what each of its records says, for people to look at.

use super::IngestError;
use super::view::View;
use crate::model::text::fold;
use crate::model::{Byline, Facts, Field, Flag, Id, Link, ListField, Nature, Notice, Thing};
use crate::store::{Ledger, Result};
use crate::vocab;
use oxigraph::model::NamedNode;
use serde::Serialize;
use std::collections::BTreeSet;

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
    let mut notices = Vec::new();
    for (link, _) in &facts.links {
        if let Link::UpdatedBy(notice) = link {
            notices.push(*notice);
        }
    }
    let is_retracted = match Notice::in_force(&notices).map(|notice| notice.nature) {
        Some(nature) if nature.retracts() => true,
        Some(Nature::Reinstatement) => false,
        _ => *facts.flags.get(&Flag::Retracted)?,
    };
    Some(if is_retracted { "yes" } else { "no" }.into())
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
    let work = view.work(id)?;
    let mut records = view.records(id)?;
    records.sort_by(|a, b| a.origin.rank().cmp(&b.origin.rank()));
    let mut fields = Vec::new();
    for (name, disputable, describe) in FIELDS {
        let merged = describe(&work.facts);
        let said: Vec<_> = records.iter().map(|record| describe(&record.facts)).collect();
        let opinions: BTreeSet<_> = said.iter().chain([&merged]).flatten().map(|text| fold(text)).collect();
        if !opinions.is_empty() {
            fields.push(ShownField { name, merged, said, disputed: disputable && opinions.len() > 1 });
        }
    }
    let records = records.into_iter().map(|record| record.origin).map(|origin| ShownRecord {
        source: origin.format.source.name(),
        format: origin.format.name,
        id: origin.id.to_string(),
        version: origin.version,
    });
    let iri = NamedNode::new_unchecked(id.iri(&view.settings.base));
    let edits = view.ledger.edits(iri.as_ref().into())?;
    let edited = edits.0.into_keys().map(|property| vocab::abbreviate(&property).unwrap_or(property)).collect();
    Ok(Shown { iri: iri.into_string(), records: records.collect(), fields, edited })
}
