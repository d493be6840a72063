//! The pure steps applied to one state of the ledger.

use crate::identity::{self, Aliases, Corrections, Evidence, Resolver};
use crate::mapping::{self, Description, Settings};
use crate::merge::merge;
use crate::model::{Id, Record, Thing, Work};
use crate::source;
use crate::store::{Head, Ledger, Result, StoreError, Table};
use oxigraph::model::{NamedOrBlankNode, Triple};

pub struct View<'a> {
    pub ledger: Ledger<'a>,
    pub settings: &'a Settings,
    corrections: Corrections,
    pub(super) settled: Aliases,
    has_edits: bool,
}

pub(super) fn read_record(ledger: Ledger<'_>, head: &Head) -> Result<Record> {
    let read = source::read(head.origin.format.into(), &ledger.text(head)?);
    Ok(read.map_err(|cause| StoreError::Damaged(format!("the record {}: {cause}", head.origin.id)))?.0)
}

fn aliases<'i>(ledger: Ledger<'_>, ids: impl IntoIterator<Item = &'i Id>) -> Result<Aliases> {
    ids.into_iter().filter_map(|id| Some(ledger.alias(id).transpose()?.map(|alias| (id.clone(), alias)))).collect()
}

impl<'a> View<'a> {
    pub fn new(ledger: Ledger<'a>, settings: &'a Settings) -> Result<Self> {
        let corrections = ledger.corrections()?;
        let settled = corrections.settle(&aliases(ledger, corrections.wanted())?);
        Ok(Self { ledger, settings, corrections, settled, has_edits: ledger.len(Table::Edits)? > 0 })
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

    /// The merged work, the aliases that it needed, and the identifiers that were looked up for them.
    pub(super) fn work(&self, id: &Id) -> Result<(Work, Aliases, Vec<Id>)> {
        let records = self.records(id)?;
        let wanted = identity::wanted(&records);
        let rules = aliases(self.ledger, &wanted)?;
        let mut work = merge(id.clone(), records, self.resolver(&rules));
        work.facts.links.extend(self.ledger.links(id)?);
        Ok((work, rules, wanted))
    }

    /// A work's description before edits, and the identifiers whose aliases it depends on.
    pub(super) fn describe(&self, id: &Id) -> Result<(Description, Vec<Id>)> {
        let (work, rules, wanted) = self.work(id)?;
        Ok((mapping::describe_work(&work, self.resolver(&rules), self.settings), wanted))
    }

    pub(super) fn hierarchy(&self) -> Result<Vec<Triple>> {
        Ok(if self.ledger.len(Table::Heads)? > 0 { mapping::hierarchy(self.settings) } else { Vec::new() })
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
