//! Step 2: keeping the tables of members, evidence and aliases in step with the records.

use super::view::{View, read_record};
use super::{Observer, Phase};
use crate::identity::{self, Evidence};
use crate::mapping::Settings;
use crate::model::{Id, Origin};
use crate::store::{Head, Ledger, Result, Table, WritableLedger};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// How many works are read together, on every core.
pub const BATCH: usize = 512;

#[derive(Default)]
pub struct Regrouped {
    /// Works whose records changed.
    pub works: BTreeSet<Id>,
    /// Identifiers whose alias changed.
    pub realiased: Vec<Id>,
    /// Works that are no more, each with the one that it became.
    pub moves: BTreeMap<Id, Id>,
}

/// Reads each record again, since a newer reader may find another DOI or version in it.
pub fn reread_heads(ledger: &mut WritableLedger<'_>) -> Result<Vec<Id>> {
    let mut changed = Vec::new();
    for heads in ledger.read().all_heads()?.chunks(BATCH * 8) {
        let read = ledger.read();
        let reread = |head: &Head| {
            let record = read_record(read, head)?;
            Ok(Head { has_evidence: !Evidence::of(&record.facts).is_empty(), origin: record.origin, ..head.clone() })
        };
        for (old, new) in heads.iter().zip(heads.par_iter().map(reread).collect::<Result<Vec<_>>>()?) {
            if (&old.origin, old.has_evidence) != (&new.origin, new.has_evidence) {
                ledger.remove_head(old)?;
                ledger.put_head(&new)?;
            }
            changed.extend([old.origin.id.clone(), new.origin.id]);
        }
    }
    Ok(changed)
}

/// The alias of a record's identifier, and the work of each record that has it.
type Placement = (Option<Id>, Vec<(Id, Origin)>);

fn placement(ledger: Ledger<'_>, id: &Id) -> Result<Placement> {
    let origins: Vec<_> = ledger.heads(id)?.into_iter().map(|head| head.origin).collect();
    let alias = identity::work_alias(&origins);
    let placed = origins.into_iter().map(|origin| (identity::work_of(&origin, alias.as_ref()), origin)).collect();
    Ok((alias, placed))
}

/// Puts the records with these identifiers into their works.
pub fn regroup(before: Option<Ledger<'_>>, ledger: &mut WritableLedger<'_>, mut ids: Vec<Id>) -> Result<Regrouped> {
    ids.par_sort_unstable();
    ids.dedup();
    let mut found = Regrouped::default();
    for id in ids {
        let (old_alias, old) = before.map(|before| placement(before, &id)).transpose()?.unwrap_or_default();
        let (alias, new) = placement(ledger.read(), &id)?;
        for (placed, present) in [(&old, false), (&new, true)] {
            for (work, origin) in placed {
                ledger.set_member(work, origin, present)?;
                found.works.insert(work.clone());
            }
        }
        if alias.is_some() || old_alias.is_some() {
            ledger.set_alias(&id, alias.as_ref())?;
        }
        if before.is_none() {
            continue;
        }
        for (from, origin) in old {
            let successor = new.iter().find(|(_, same)| same.format == origin.format);
            found.moves.extend(successor.filter(|(to, _)| *to != from).map(|(to, _)| (from, to.clone())));
        }
        if alias != old_alias {
            found.moves.extend(alias.map(|doi| (id.clone(), doi)));
            found.realiased.push(id);
        }
    }
    for from in found.moves.keys().cloned().collect::<Vec<_>>() {
        if ledger.read().has_members(&from)? {
            found.moves.remove(&from);
        }
    }
    Ok(found)
}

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
        None => {
            (read.subjects(Table::Aliases)?.into_iter().chain(read.subjects(Table::Pairs)?).collect(), read.pairs()?)
        }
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
