//! Step 2, for all but works: keeping the tables of evidence and aliases in step with the works.

use super::describe::STRIDE;
use super::view::read_record;
use super::{Observer, Phase};
use crate::identity::{self, Corrections, Evidence, Resolver};
use crate::merge::merge;
use crate::model::{Id, Link};
use crate::spill::Totals;
use crate::store::{Head, Ledger, Result, StoreError, WritableLedger};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::Path;

#[derive(Default)]
pub struct News {
    /// Identifiers whose pairs came or went. A rebuild lists none.
    pub paired: Vec<Id>,
    /// Works about which others say something new.
    pub linked: Vec<Id>,
}

/// What a work has begun or ceased to say about another.
struct LinkChange<'a> {
    work: &'a Id,
    link: Link,
    target: Id,
    is_there: bool,
}

/// Records what these works now tell.
pub fn gather(
    before: Option<Ledger<'_>>,
    ledger: &mut WritableLedger<'_>,
    works: &[Id],
    scratch: &Path,
    observer: &dyn Observer,
) -> Result<News> {
    observer.phase(Phase::Joining, Some(works.len() as u64));
    let pairs = Totals::<i64>::new(scratch)?;
    let mut news = News::default();
    for stride in works.chunks(STRIDE) {
        let after = ledger.read();
        let links: Result<Vec<_>> = stride.par_iter().map(|work| compare(work, before, after, &pairs)).collect();
        for LinkChange { work, link, target, is_there } in links?.into_iter().flatten() {
            ledger.set_link(&target, link, work, is_there)?;
            news.linked.push(ledger.read().work_of(&target)?);
            news.linked.push(target);
        }
        observer.advance(stride.len() as u64);
    }
    pairs.for_each(|key, change| {
        let (lesser, better) = postcard::from_bytes(key)?;
        if change != 0 && ledger.count_pair(&lesser, &better, change)? && before.is_some() {
            news.paired.extend([lesser, better]);
        }
        Ok::<_, StoreError>(())
    })?;
    Ok(news)
}

/// Counts the pairs that a work has lost and gained, and returns the changes of its links.
fn compare<'a>(
    work: &'a Id,
    before: Option<Ledger<'_>>,
    after: Ledger<'_>,
    pairs: &Totals<i64>,
) -> Result<Vec<LinkChange<'a>>> {
    let old = before.map(|before| evidence(work, before)).transpose()?.unwrap_or_default();
    let new = evidence(work, after)?;
    for pair in old.pairs.symmetric_difference(&new.pairs) {
        pairs.add(postcard::to_stdvec(pair)?, if new.pairs.contains(pair) { 1 } else { -1 })?;
    }
    let mut changes = Vec::new();
    for changed @ (target, link) in old.links.symmetric_difference(&new.links) {
        changes.push(LinkChange { work, link: *link, target: target.clone(), is_there: new.links.contains(changed) });
    }
    Ok(changes)
}

fn evidence(work: &Id, ledger: Ledger<'_>) -> Result<Evidence> {
    let heads = ledger.members(work)?;
    if let [] | [Head { has_evidence: false, .. }] = heads[..] {
        return Ok(Evidence::default());
    }
    let records = heads.iter().map(|head| read_record(ledger, head)).collect::<Result<_>>()?;
    Ok(Evidence::of(&merge(work.clone(), records, Resolver::idle()).facts))
}

/// Elects anew for `seeds` and whatever pairs connect them with, one such group at a time. If they are wanted, it
/// returns the identifiers whose alias changed.
pub fn elect(
    ledger: &mut WritableLedger<'_>,
    mut seeds: Vec<Id>,
    corrections: &Corrections,
    wants_changes: bool,
) -> Result<Vec<Id>> {
    seeds.par_sort_unstable();
    seeds.dedup();
    let mut is_done = vec![false; seeds.len()];
    let mut changed = Vec::new();
    for (position, seed) in seeds.iter().enumerate() {
        if is_done[position] {
            continue;
        }
        let group = Connected::with(seed, ledger.read())?;
        let aliases = identity::aliases(&group.pairs, corrections);
        for id in group.ids {
            if let Ok(position) = seeds.binary_search(&id) {
                is_done[position] = true;
            }
            if ledger.read().alias(&id)?.as_ref() != aliases.get(&id) {
                ledger.set_alias(&id, aliases.get(&id))?;
                if wants_changes {
                    changed.push(id);
                }
            }
        }
    }
    Ok(changed)
}

#[derive(Default)]
struct Connected {
    ids: BTreeSet<Id>,
    pairs: Vec<(Id, Id)>,
}

impl Connected {
    fn with(seed: &Id, ledger: Ledger<'_>) -> Result<Self> {
        let mut group = Self::default();
        let mut frontier = vec![seed.clone()];
        while let Some(id) = frontier.pop() {
            if group.ids.insert(id.clone()) {
                let partners = ledger.partners(&id)?;
                let better = partners.iter().filter(|partner| **partner < id);
                group.pairs.extend(better.map(|better| (id.clone(), better.clone())));
                frontier.extend(partners);
            }
        }
        Ok(group)
    }
}
