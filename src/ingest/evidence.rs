//! Step 2, for all but works: keeping the tables of evidence and aliases in step with the works.

use super::view::View;
use super::{Observer, Phase};
use crate::identity;
use crate::mapping::Settings;
use crate::model::Id;
use crate::store::{Ledger, LedgerTable, Result, WritableLedger};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// How many works are read together, on every core.
pub const BATCH: usize = 512;

/// Records what these works now tell. Returns the identifiers whose pairs changed, and the works
/// about which others say something new.
pub fn gather_evidence(
    before: Option<&View<'_>>,
    ledger: &mut WritableLedger<'_>,
    settings: &Settings,
    works: &[Id],
    observer: &dyn Observer,
) -> Result<(Vec<Id>, Vec<Id>)> {
    observer.phase(Phase::Joining, Some(works.len() as u64));
    let view = View::new(ledger.read(), settings)?;
    let (mut pairs, mut links) = (FxHashMap::<(Id, Id), i64>::default(), Vec::new());
    for batch in works.chunks(BATCH) {
        let both = |work: &Id| {
            Ok((before.map(|view| view.evidence(work)).transpose()?.unwrap_or_default(), view.evidence(work)?))
        };
        for (work, (old, new)) in batch.iter().zip(batch.par_iter().map(both).collect::<Result<Vec<_>>>()?) {
            links.extend(
                old.links.symmetric_difference(&new.links).map(|link| (link.clone(), work, new.links.contains(link))),
            );
            old.pairs.into_iter().for_each(|pair| *pairs.entry(pair).or_default() -= 1);
            new.pairs.into_iter().for_each(|pair| *pairs.entry(pair).or_default() += 1);
        }
        observer.advance(batch.len() as u64);
    }
    let mut pairs: Vec<_> = pairs.into_iter().filter(|(_, change)| *change != 0).collect();
    pairs.par_sort_unstable();
    let (mut paired, mut linked) = (Vec::new(), Vec::new());
    for ((lesser, better), change) in pairs {
        if ledger.count_pair(&lesser, &better, change)? && before.is_some() {
            paired.extend([lesser, better]);
        }
    }
    for ((target, link), work, present) in links {
        ledger.set_link(&target, link, work, present)?;
        linked.extend(ledger.read().alias(&target)?);
        linked.push(target);
    }
    Ok((paired, linked))
}

/// Elects anew for `seeds` and whatever pairs connect them with, or for everyone. Returns the
/// identifiers whose alias changed.
pub fn elect(ledger: &mut WritableLedger<'_>, seeds: Option<Vec<Id>>) -> Result<Vec<Id>> {
    let read = ledger.read();
    let (ids, pairs) = match seeds {
        Some(seeds) => connected(read, seeds)?,
        None => (
            read.subjects(LedgerTable::Aliases)?.into_iter().chain(read.subjects(LedgerTable::Pairs)?).collect(),
            read.pairs()?,
        ),
    };
    let aliases = identity::aliases(&pairs, &read.corrections()?);
    let mut changed = Vec::new();
    for id in ids {
        if ledger.read().alias(&id)?.as_ref() != aliases.get(&id) {
            ledger.set_alias(&id, aliases.get(&id))?;
            changed.push(id);
        }
    }
    Ok(changed)
}

type Component = (BTreeSet<Id>, Vec<(Id, Id)>);

fn connected(ledger: Ledger<'_>, mut frontier: Vec<Id>) -> Result<Component> {
    let (mut ids, mut pairs) = Component::default();
    while let Some(id) = frontier.pop() {
        if ids.insert(id.clone()) {
            let partners = ledger.partners(&id)?;
            pairs.extend(partners.iter().filter(|partner| **partner < id).map(|better| (id.clone(), better.clone())));
            frontier.extend(partners);
        }
    }
    Ok((ids, pairs))
}
