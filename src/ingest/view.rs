//! The pure steps applied to one state of the ledger.

use crate::identity::{Aliases, Corrections, Evidence, NeededAliases, Resolver};
use crate::mapping::{self, Description, Settings};
use crate::merge::merge;
use crate::model::{Id, Record, Thing, Work};
use crate::source;
use crate::store::{Head, Ledger, LedgerTable, Result, StoreError};
use oxigraph::model::{NamedOrBlankNode, Triple};
use std::collections::BTreeSet;

pub struct View<'a> {
    pub ledger: Ledger<'a>,
    pub settings: &'a Settings,
    corrections: Corrections,
    pub(super) settled: Aliases,
    has_edits: bool,
}

pub(super) fn read_record(ledger: Ledger<'_>, head: &Head) -> Result<Record> {
    let read = source::read(head.origin.format, &ledger.text(head)?);
    read.map_err(|cause| StoreError::Damaged(format!("the record {}: {cause}", head.origin.id)))
}

impl<'a> View<'a> {
    pub fn new(ledger: Ledger<'a>, settings: &'a Settings) -> Result<Self> {
        Self::with(ledger, settings, ledger.corrections()?)
    }

    /// With other corrections than the ledger's.
    pub(super) fn with(ledger: Ledger<'a>, settings: &'a Settings, corrections: Corrections) -> Result<Self> {
        let settled = corrections.settle(&ledger.aliases(corrections.wanted())?);
        Ok(Self { ledger, settings, corrections, settled, has_edits: ledger.len(LedgerTable::Edits)? > 0 })
    }

    pub fn records(&self, work: &Id) -> Result<Vec<Record>> {
        self.ledger.members(work)?.iter().map(|head| read_record(self.ledger, head)).collect()
    }

    fn resolver<'r>(&'r self, rules: &'r Aliases) -> Resolver<'r> {
        Resolver { rules, corrections: &self.corrections, settled: &self.settled }
    }

    pub(super) fn evidence(&self, work: &Id) -> Result<Evidence> {
        match self.ledger.members(work)?[..] {
            [] | [Head { has_evidence: false, .. }] => Ok(Evidence::default()),
            _ => Ok(Evidence::of(&merge(work.clone(), self.records(work)?, self.resolver(&Aliases::default())).facts)),
        }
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

    /// A work's description before edits, and the identifiers whose aliases it depends on.
    pub(super) fn describe(&self, id: &Id) -> Result<(Description, Vec<Id>)> {
        let (work, rules, wanted) = self.work(id)?;
        Ok((mapping::describe_work(&work, self.resolver(&rules), self.settings), wanted))
    }

    pub(super) fn hierarchy(&self) -> Result<Vec<Triple>> {
        Ok(if self.ledger.len(LedgerTable::Heads)? > 0 { mapping::hierarchy(self.settings) } else { Vec::new() })
    }

    /// Drops the triples that the user has decided about.
    pub(super) fn unedited(&self, mut triples: Vec<Triple>) -> Result<Vec<Triple>> {
        if self.has_edits {
            let subjects: rustc_hash::FxHashSet<_> = triples.iter().map(|triple| triple.subject.clone()).collect();
            for subject in subjects {
                let edits = self.ledger.edits(subject.as_ref())?;
                if !edits.is_empty() {
                    triples.retain(|triple| triple.subject != subject || !edits.decide(triple));
                }
            }
        }
        Ok(triples)
    }

    /// What the records give for one subject, before edits.
    pub(super) fn derived(&self, subject: &NamedOrBlankNode) -> Result<Vec<Triple>> {
        let NamedOrBlankNode::NamedNode(node) = subject else { return Ok(Vec::new()) };
        let base = &self.settings.base;
        let owners = mapping::owner_of_node(node.as_str(), base)
            .map_or_else(|| Id::candidates(node.as_str(), base), |owner| vec![owner]);
        let mut triples = if owners.is_empty() { self.hierarchy()? } else { Vec::new() };
        for owner in owners {
            triples.extend(match owner.scheme().thing() {
                Thing::Work => self.describe(&owner)?.0.triples,
                _ => mapping::describe_entity(&owner, &self.ledger.tally(&owner)?, self.settings),
            });
        }
        triples.retain(|triple| triple.subject == *subject);
        Ok(triples)
    }
}
