//! The pure steps applied to one state of the ledger.

use crate::identity::{Aliases, Corrections, NeededAliases, Resolver};
use crate::mapping::{self, Description, Facet, Settings};
use crate::merge::merge;
use crate::model::{Id, Record, Thing, Work};
use crate::source;
use crate::store::{Head, Ledger, LedgerTable, Result, StoreError};
use oxigraph::model::{NamedOrBlankNode, Triple};
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct View<'a> {
    pub ledger: Ledger<'a>,
    pub settings: &'a Settings,
    pub(super) corrections: Arc<Corrections>,
    pub(super) settled: Aliases,
}

/// A work before edits.
#[derive(Default)]
pub struct DescribedWork {
    pub triples: Vec<Triple>,
    pub mentions: Vec<(Id, Facet)>,
    /// The identifiers whose aliases and corrections it depends on. Some are repeated.
    pub depends_on: Vec<Id>,
}

pub(super) fn read_record(ledger: Ledger<'_>, head: &Head) -> Result<Record> {
    let read = source::read(head.origin.format, &ledger.text(head)?);
    read.map_err(|cause| StoreError::Damaged(format!("the record {}: {cause}", head.origin.id)))
}

impl<'a> View<'a> {
    pub fn new(ledger: Ledger<'a>, settings: &'a Settings) -> Result<Self> {
        Self::with(ledger, settings, ledger.corrections()?.into())
    }

    /// With other corrections than the ledger's.
    pub(super) fn with(ledger: Ledger<'a>, settings: &'a Settings, corrections: Arc<Corrections>) -> Result<Self> {
        let settled = corrections.settle(&ledger.aliases(corrections.wanted())?);
        Ok(Self { ledger, settings, corrections, settled })
    }

    pub fn records(&self, work: &Id) -> Result<Vec<Record>> {
        self.ledger.members(work)?.iter().map(|head| read_record(self.ledger, head)).collect()
    }

    fn resolver<'r>(&'r self, rules: &'r Aliases) -> Resolver<'r> {
        Resolver { rules, corrections: &self.corrections, settled: &self.settled }
    }

    /// The work that a reference to this DOI reaches.
    pub(super) fn cited(&self, doi: &Id) -> Result<Id> {
        Ok(self.resolver(&self.ledger.aliases([doi].into_iter().chain(&doi.retyped()))?).cited(doi))
    }

    /// The merged work, the aliases that it needed, and the identifiers but cited DOIs that were looked up for them.
    pub(super) fn work(&self, id: &Id) -> Result<(Work, Aliases, Vec<Id>)> {
        let records = self.records(id)?;
        let wanted = NeededAliases::of(&records);
        let rules = self.ledger.aliases(wanted.all().chain([id]))?;
        let resolver = self.resolver(&rules);
        let mut work = merge(id.clone(), records, resolver);
        // Others may know it by any of its identifiers.
        let names: BTreeSet<_> = work.origins.iter().flat_map(|(origin, _)| origin.ids()).chain([id]).collect();
        for name in names.into_iter().filter(|name| resolver.by_rule(name) == id) {
            work.facts.links.extend(self.ledger.links(name)?);
        }
        Ok((work, rules, wanted.ids))
    }

    pub(super) fn describe(&self, id: &Id) -> Result<DescribedWork> {
        let (work, rules, mut depends_on) = self.work(id)?;
        let Description { triples, mentions, resolved } =
            mapping::describe_work(&work, self.resolver(&rules), self.settings);
        depends_on.extend(resolved);
        Ok(DescribedWork { triples, mentions, depends_on })
    }

    pub(super) fn hierarchy(&self) -> Result<Vec<Triple>> {
        Ok(if self.ledger.len(LedgerTable::Heads)? > 0 { mapping::hierarchy(self.settings) } else { Vec::new() })
    }

    /// The works and entities that may have triples about a subject.
    pub(super) fn owners(subject: &NamedOrBlankNode, settings: &Settings) -> Vec<Id> {
        let NamedOrBlankNode::NamedNode(node) = subject else { return Vec::new() };
        let base = &settings.base;
        mapping::owner_of_node(node.as_str(), base)
            .map_or_else(|| Id::candidates(node.as_str(), base), |owner| vec![owner])
    }

    /// The triples of these owners, before edits. Those of the classes' hierarchy have none.
    pub(super) fn owned_by(&self, owners: &[Id]) -> Result<Vec<Triple>> {
        let mut triples = if owners.is_empty() { self.hierarchy()? } else { Vec::new() };
        for owner in owners {
            triples.extend(match owner.scheme().thing() {
                Thing::Work => self.describe(owner)?.triples,
                _ => mapping::describe_entity(owner, &self.ledger.tally(owner)?, self.settings),
            });
        }
        Ok(triples)
    }

    /// What the records give for one subject, before edits.
    pub(super) fn derived(&self, subject: &NamedOrBlankNode) -> Result<Vec<Triple>> {
        let mut triples = self.owned_by(&Self::owners(subject, self.settings))?;
        triples.retain(|triple| triple.subject == *subject);
        Ok(triples)
    }
}
