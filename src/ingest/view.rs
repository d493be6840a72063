//! The pure steps applied to one state of the ledger.

use super::registers::StoredRegisters;
use crate::identity::{Aliases, Corrections, NeededAliases, Resolver};
use crate::mapping::{self, Description, Facet, Settings};
use crate::merge::merge;
use crate::model::{Id, Record, Scheme, Thing, Work};
use crate::source;
use crate::store::{Head, Ledger, LedgerTable, Result, StoreError};
use oxigraph::model::{NamedOrBlankNode, Triple};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct View<'a> {
    pub ledger: Ledger<'a>,
    pub settings: &'a Settings,
    pub(super) corrections: Arc<Corrections>,
    pub(super) settled: Arc<Aliases>,
    pub(super) registers: StoredRegisters<'a>,
    /// For a work, the identifiers that corrections lead to it.
    pub(super) merged_into: Arc<FxHashMap<Id, Vec<Id>>>,
}

/// What a view works out from all the corrections, for another view of the same state.
#[derive(Clone)]
pub(super) struct SettledCorrections {
    corrections: Arc<Corrections>,
    settled: Arc<Aliases>,
    merged_into: Arc<FxHashMap<Id, Vec<Id>>>,
}

/// A work as its records and the others' links give it.
pub(super) struct MergedWork {
    pub work: Work,
    /// The aliases that it needed.
    pub rules: Aliases,
    /// The identifiers that were looked up for those, except cited DOIs.
    pub looked_up: Vec<Id>,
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
        let registers = StoredRegisters::new(ledger)?;
        let settled = corrections.settle(&ledger.aliases(corrections.wanted())?, &registers);
        registers.check()?;
        let mut merged_into = FxHashMap::<Id, Vec<Id>>::default();
        for (id, work) in settled.iter().filter(|(id, _)| id.scheme().thing() == Thing::Work) {
            merged_into.entry(work.clone()).or_default().push(id.clone());
        }
        Ok(Self { ledger, settings, corrections, settled: settled.into(), registers, merged_into: merged_into.into() })
    }

    pub(super) fn settled_corrections(&self) -> SettledCorrections {
        SettledCorrections {
            corrections: self.corrections.clone(),
            settled: self.settled.clone(),
            merged_into: self.merged_into.clone(),
        }
    }

    pub(super) fn resumed(ledger: Ledger<'a>, settings: &'a Settings, known: SettledCorrections) -> Result<Self> {
        let SettledCorrections { corrections, settled, merged_into } = known;
        Ok(Self { ledger, settings, corrections, settled, registers: StoredRegisters::new(ledger)?, merged_into })
    }

    pub fn records(&self, work: &Id) -> Result<Vec<Record>> {
        self.ledger.members(work)?.iter().map(|head| read_record(self.ledger, head)).collect()
    }

    pub(super) fn resolver<'r>(&'r self, rules: &'r Aliases) -> Resolver<'r> {
        Resolver { rules, registers: &self.registers, corrections: &self.corrections, settled: &self.settled }
    }

    /// What an identifier stands for before corrections.
    pub(super) fn uncorrected(&self, id: &Id) -> Result<Id> {
        let head = self.resolver(&self.ledger.aliases([id])?).uncorrected(id);
        self.registers.check().map(|()| head)
    }

    pub fn resolve(&self, id: &Id) -> Result<Id> {
        let head = self.resolver(&self.ledger.aliases([id])?).resolve(id);
        self.registers.check().map(|()| head)
    }

    /// The work that a reference to this identifier reaches.
    pub(super) fn cited(&self, id: &Id) -> Result<Id> {
        Ok(self.resolver(&self.ledger.aliases([id].into_iter().chain(&id.retyped()))?).cited(id))
    }

    pub(super) fn work(&self, id: &Id) -> Result<Work> {
        Ok(self.merge_records(id, self.records(id)?)?.work)
    }

    pub(super) fn merge_records(&self, id: &Id, records: Vec<Record>) -> Result<MergedWork> {
        let wanted = NeededAliases::of(&records);
        let rules = self.ledger.aliases(wanted.all().chain([id]))?;
        let resolver = self.resolver(&rules);
        let mut work = merge(id.clone(), records, resolver);
        // Others may know it by any of its identifiers.
        let mut names: BTreeSet<_> = work.origins.iter().flat_map(|(origin, _)| origin.ids()).chain([id]).collect();
        names.extend(self.merged_into.get(id).into_iter().flatten());
        for name in names.into_iter().filter(|name| resolver.resolve(name) == *id) {
            work.facts.links.extend(self.ledger.links(name)?);
        }
        Ok(MergedWork { work, rules, looked_up: wanted.ids })
    }

    pub(super) fn describe(&self, id: &Id) -> Result<DescribedWork> {
        let MergedWork { work, rules, looked_up: mut depends_on } = self.merge_records(id, self.records(id)?)?;
        let Description { mut triples, mentions, resolved } =
            mapping::describe_work(&work, self.resolver(&rules), self.settings);
        self.registers.check()?;
        if !work.is_described() {
            triples = mapping::describe_entity(id, &self.ledger.tally(id)?, self.settings);
        }
        depends_on.extend(resolved);
        Ok(DescribedWork { triples, mentions, depends_on })
    }

    /// What no work or entity owns: the registers' editions, the classes' hierarchy and the sets.
    pub(super) fn unowned(&self) -> Result<Vec<Triple>> {
        let mut triples = mapping::editions(&self.registers, self.settings);
        self.registers.check()?;
        if self.ledger.len(LedgerTable::Members)? > 0 {
            triples.extend(mapping::hierarchy(self.settings));
        }
        for mut set in self.ledger.sets()? {
            for member in &mut set.members {
                member.id = self.resolve(&member.id)?;
            }
            triples.extend(mapping::describe_set(&set, self.settings));
        }
        Ok(triples)
    }

    /// The works and entities that may have triples about a subject.
    pub(super) fn owners(subject: &NamedOrBlankNode, settings: &Settings) -> Vec<Id> {
        let NamedOrBlankNode::NamedNode(node) = subject else { return Vec::new() };
        let base = &settings.base;
        mapping::owner_of_node(node.as_str(), base)
            .map_or_else(|| Id::candidates(node.as_str(), base), |owner| vec![owner])
    }

    /// The triples of these owners, before edits.
    pub(super) fn owned_by(&self, owners: &[Id]) -> Result<Vec<Triple>> {
        let mut triples = if owners.is_empty() { self.unowned()? } else { Vec::new() };
        for owner in owners {
            triples.extend(match owner.scheme().thing() {
                Thing::Work => self.describe(owner)?.triples,
                _ if owner.scheme() == Scheme::Register => self.unowned()?,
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
