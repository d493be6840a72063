//! Step 2, for works: keeping each record in its work as records come, go and change.

use super::describe::STRIDE;
use super::view::read_record;
use crate::identity::{self, Aliases, Corrections, Evidence};
use crate::model::{Id, Origin};
use crate::store::{Head, Ledger, Result, WritableLedger};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Regrouped {
    /// Works whose records changed, each once.
    pub works: Vec<Id>,
    /// Identifiers whose alias changed, and works that are now merged otherwise.
    pub realiased: Vec<Id>,
    /// Works that are no more, each with the one that it became.
    pub moves: BTreeMap<Id, Id>,
}

/// Reads each record again, since a newer reader may find other identifiers or another version in it.
pub fn reread_heads(ledger: &mut WritableLedger<'_>) -> Result<Vec<Id>> {
    let read = ledger.read();
    let mut ids = Vec::new();
    let mut changed = Vec::new();
    let mut reread = |heads: Vec<Head>| {
        let reread: Result<Vec<_>> = heads.par_iter().map(|head| reread_head(read, head)).collect();
        for (old, new) in heads.into_iter().zip(reread?) {
            ids.push(old.origin.id.clone());
            if (&old.origin, old.has_evidence) != (&new.origin, new.has_evidence) {
                changed.push((old, new));
            }
        }
        Ok(())
    };
    let mut waiting = Vec::new();
    read.for_each_head(|head| {
        if head.origin.format.source.register().is_none() {
            waiting.push(head);
        }
        if waiting.len() == STRIDE { reread(std::mem::take(&mut waiting)) } else { Ok(()) }
    })?;
    reread(waiting)?;
    for (old, new) in changed {
        ledger.remove_head(&old)?;
        ledger.put_head(&new)?;
        ids.push(new.origin.id);
    }
    Ok(ids)
}

fn reread_head(ledger: Ledger<'_>, head: &Head) -> Result<Head> {
    let record = read_record(ledger, head)?;
    Ok(Head { has_evidence: !Evidence::of(&record.facts).is_empty(), origin: record.origin, ..head.clone() })
}

/// Puts the records with these identifiers of their own into their works, and any others that this moves.
pub fn regroup(
    before: Option<Ledger<'_>>,
    ledger: &mut WritableLedger<'_>,
    mut records: Vec<Id>,
    corrections: &Corrections,
) -> Result<Regrouped> {
    records.par_sort_unstable();
    records.dedup();
    let mut found = Regrouped::default();
    let mut seeds = index_identifiers(before, ledger, &records)?;
    seeds.par_sort_unstable();
    seeds.dedup();
    let mut settled = FxHashSet::default();
    for seed in seeds {
        if settled.remove(&seed) {
            continue;
        }
        let (ids, origins) = connected(ledger.read(), &seed)?;
        let aliases = identity::work_aliases(&origins);
        for id in &ids {
            realias(before, ledger, id, aliases.get(id), &mut found)?;
        }
        settled.extend(ids.into_iter().filter(|id| *id > seed));
        records.extend(origins.into_iter().filter(|origin| origin.doi.is_none()).map(|origin| origin.id));
    }
    records.extend(remerge(before, ledger, corrections, &mut found)?);
    records.par_sort_unstable();
    records.dedup();
    for id in &records {
        place(before, ledger, id, &mut found)?;
    }
    found.works.par_sort_unstable();
    found.works.dedup();
    for from in found.moves.keys().cloned().collect::<Vec<_>>() {
        if ledger.read().has_members(&from)? {
            found.moves.remove(&from);
        } else if let Some(to) = found.moves.get_mut(&from) {
            *to = ledger.read().merged(to.clone())?;
        }
    }
    Ok(found)
}

/// Brings the table of merged works up to date. Returns the records that this may move.
fn remerge(
    before: Option<Ledger<'_>>,
    ledger: &mut WritableLedger<'_>,
    corrections: &Corrections,
    found: &mut Regrouped,
) -> Result<Vec<Id>> {
    let merges = corrections.merges(&ledger.read().aliases(corrections.merged_ids())?);
    for work in differing(&ledger.read().merges()?, &merges) {
        ledger.set_merge(work, merges.get(work))?;
    }
    let Some(before) = before else { return Ok(Vec::new()) };
    let mut records = Vec::new();
    for work in differing(&before.merges()?, &merges) {
        records.extend(before.members(&before.merged(work.clone())?)?.into_iter().map(|head| head.origin.id));
        found.realiased.push(work.clone());
        found.works.extend([before.merged(work.clone())?, ledger.read().merged(work.clone())?]);
    }
    Ok(records)
}

fn differing<'a>(old: &'a Aliases, new: &'a Aliases) -> impl Iterator<Item = &'a Id> {
    let gone = old.keys().filter(|work| !new.contains_key(work));
    gone.chain(new.iter().filter(|(work, into)| old.get(work) != Some(into)).map(|(work, _)| work))
}

/// Notes which further identifiers these records give. Returns all that they give or gave.
fn index_identifiers(before: Option<Ledger<'_>>, ledger: &mut WritableLedger<'_>, records: &[Id]) -> Result<Vec<Id>> {
    let mut ids = records.to_vec();
    for record in records {
        let old = before.map(|before| before.heads(record)).transpose()?.unwrap_or_default();
        for (heads, present) in [(old, false), (ledger.read().heads(record)?, true)] {
            for Head { origin, .. } in heads {
                origin.further_ids().try_for_each(|id| ledger.set_naming(id, &origin, present))?;
                ids.extend(origin.further_ids().cloned());
            }
        }
    }
    Ok(ids)
}

/// The identifiers that records without a DOI connect with `seed`, and every record that gives one of them.
fn connected(ledger: Ledger<'_>, seed: &Id) -> Result<(BTreeSet<Id>, Vec<Origin>)> {
    let mut ids = BTreeSet::new();
    let mut origins = BTreeMap::new();
    let mut frontier = vec![seed.clone()];
    while let Some(id) = frontier.pop() {
        if !ids.insert(id.clone()) {
            continue;
        }
        for head in ledger.heads(&id)?.into_iter().chain(ledger.heads_naming(&id)?) {
            if head.origin.doi.is_none() {
                frontier.extend(head.origin.ids().cloned());
            }
            origins.insert(head.serial, head.origin);
        }
    }
    Ok((ids, origins.into_values().collect()))
}

fn realias(
    before: Option<Ledger<'_>>,
    ledger: &mut WritableLedger<'_>,
    id: &Id,
    alias: Option<&Id>,
    found: &mut Regrouped,
) -> Result<()> {
    let old = before.map(|before| before.alias(id)).transpose()?.flatten();
    if alias.is_some() || old.is_some() {
        ledger.set_alias(id, alias)?;
    }
    if before.is_some() && alias != old.as_ref() {
        if let Some(work) = alias {
            found.moves.insert(id.clone(), work.clone());
        }
        found.realiased.push(id.clone());
    }
    Ok(())
}

/// The work of each record that has this identifier as its own.
fn placements(ledger: Ledger<'_>, id: &Id) -> Result<Vec<(Id, Origin)>> {
    let mut placed = Vec::new();
    for Head { origin, .. } in ledger.heads(id)? {
        placed.push((ledger.merged(unmerged_work(ledger, &origin)?)?, origin));
    }
    Ok(placed)
}

/// The work that a record belongs to by its identifiers alone.
pub fn unmerged_work(ledger: Ledger<'_>, origin: &Origin) -> Result<Id> {
    let aliases = if origin.doi.is_some() { Aliases::default() } else { ledger.aliases(origin.ids())? };
    Ok(identity::work_of(origin, &aliases))
}

fn place(before: Option<Ledger<'_>>, ledger: &mut WritableLedger<'_>, id: &Id, found: &mut Regrouped) -> Result<()> {
    let old = before.map(|before| placements(before, id)).transpose()?.unwrap_or_default();
    let new = placements(ledger.read(), id)?;
    for (placed, present) in [(&old, false), (&new, true)] {
        for (work, origin) in placed {
            ledger.set_member(work, origin, present)?;
            found.works.push(work.clone());
        }
    }
    for (from, origin) in old {
        if let Some((to, _)) = new.iter().find(|(_, same)| same.format == origin.format)
            && *to != from
        {
            found.moves.insert(from, to.clone());
        }
    }
    Ok(())
}
