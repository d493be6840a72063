//! Counts over the whole store: of its records, and of how much is linked and not stated.

use super::Silent;
use super::inspect::show;
use super::linking::{LinkCounts, count_links};
use super::view::View;
use crate::identity::{self, Registers};
use crate::matching::WorkProfile;
use crate::model::{Edition, Id, Register};
use crate::store::{LedgerTable, Result};
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::collections::BTreeMap;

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
    let ledger = view.ledger;
    let corrections = ledger.own_corrections()?;
    let conflicted = identity::conflicted(&ledger.pairs()?, &corrections);
    let mut census = Census {
        identifier_conflicts: conflicted.iter().map(|id| id.iri(&view.settings.base)).collect(),
        edited_subjects: ledger.len(LedgerTable::Edits)?,
        corrections: corrections.rows().len() as u64,
        ..Census::default()
    };
    for register in Register::ALL {
        if let Some(edition) = view.registers.edition(register) {
            census.registries.insert(register.source().name(), edition.into());
        }
    }
    view.registers.check()?;
    for work in ledger.subjects(LedgerTable::Members)? {
        let mut sources: Vec<_> = ledger.members(&work)?.iter().map(|head| head.origin.format.source).collect();
        for source in &sources {
            *census.records_by_source.entry(source.name()).or_default() += 1;
        }
        if sources.len() > 1 {
            for field in show(view, &work)?.fields.iter().filter(|field| field.disputed) {
                *census.disagreements.entry(field.name).or_default() += 1;
            }
        }
        sources.sort_unstable();
        sources.dedup();
        census.works_from_several_sources += u64::from(sources.len() > 1);
        let names: Vec<_> = sources.iter().map(|source| source.name()).collect();
        *census.works_by_sources.entry(names.join(" + ")).or_default() += 1;
    }
    Ok(census)
}

#[derive(Debug, Default, Serialize)]
pub struct LinkCensus {
    pub links: LinkCounts,
    /// Empty where there are no links.
    pub stated_and_linked: Vec<Comparand>,
}

#[derive(Debug, Serialize)]
pub struct Comparand {
    pub count: &'static str,
    /// By the records and the user's corrections alone.
    pub stated: usize,
    pub with_links: usize,
}

pub fn link_census(view: &View<'_>) -> Result<LinkCensus> {
    let links = count_links(&view.ledger.rows_of_guesses_in_force()?);
    if links.is_empty() {
        return Ok(LinkCensus::default());
    }
    let unlinked = View::with(view.ledger, view.settings, view.ledger.own_corrections()?.into())?;
    let count = |view: &View<'_>| view.profiles(&view.works()?, &Silent).map(|works| counts(&works));
    let pairs = count(&unlinked)?.into_iter().zip(count(view)?);
    let compared = pairs.map(|((count, stated), (_, with_links))| Comparand { count, stated, with_links });
    Ok(LinkCensus { links, stated_and_linked: compared.collect() })
}

fn counts(works: &[WorkProfile]) -> [(&'static str, usize); 7] {
    let signers = || works.iter().flat_map(|work| &work.signers);
    let distinct = |ids: &mut dyn Iterator<Item = &Id>| ids.collect::<FxHashSet<_>>().len();
    let funders = works.iter().flat_map(|work| &work.organisations).filter(|mention| mention.is_funder);
    [
        ("works", works.len()),
        ("people", distinct(&mut signers().map(|signer| &signer.person))),
        ("signatures with an identifier", signers().filter(|signer| !signer.person.scheme().is_name()).count()),
        ("works with an institution", works.iter().filter(|work| work.has_institution).count()),
        ("references in words only", works.iter().map(|work| work.references.len()).sum()),
        ("funders", distinct(&mut funders.map(|mention| &mention.id))),
        ("venues", distinct(&mut works.iter().filter_map(|work| Some(&work.venue.as_ref()?.id)))),
    ]
}
