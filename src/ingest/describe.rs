//! Steps 3 to 5: the triples of some works, and then of what they mention.
//!
//! A work goes to the draft as soon as it is described, so a core holds one at a time, however large works are.
//! Nothing more goes to a draft that is overfull, which the caller then has to give up.

use super::edits::unedited;
use super::view::{DescribedWork, View};
use super::{Observer, Phase};
use crate::mapping::{self, Facet, Settings, Tally};
use crate::model::{Id, Thing};
use crate::spill::{Summand, Totals};
use crate::store::{Draft, Ledger, Result, StoreError, WritableLedger};
use oxigraph::model::Triple;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::path::Path;

/// How many works are done between two reports of progress.
pub const STRIDE: usize = 2048;
const ENTITY_BATCH_BYTES: usize = 4 << 20;

/// What the described works have changed of the ledger's tables.
pub struct Described {
    /// By an entity's key.
    mentions: Totals<Tally>,
    /// By an identifier's hash and a work's key: 1 if the work now depends on it, and -1 if no longer.
    uses: Totals<i64>,
}

impl Summand for Tally {
    fn absorb(&mut self, other: Self) {
        if self.is_empty() { *self = other } else { Tally::absorb(self, other) }
    }

    fn size(&self) -> usize {
        Tally::size(self)
    }
}

pub fn describe_works(
    before: Option<&View<'_>>,
    after: &View<'_>,
    works: &[Id],
    draft: &Draft,
    scratch: &Path,
    observer: &dyn Observer,
) -> Result<Described> {
    observer.phase(Phase::Mapping, Some(works.len() as u64));
    let described = Described { mentions: Totals::new(scratch)?, uses: Totals::new(scratch)? };
    let describe = |work: &Id| {
        if draft.is_overfull() {
            return Ok(());
        }
        let old = before.map(|before| before.describe(work)).transpose()?.unwrap_or_default();
        let new = after.describe(work)?;
        described.count_uses(work, &old, &new)?;
        if old.mentions != new.mentions {
            described.count_mentions(old.mentions, -1)?;
            described.count_mentions(new.mentions, 1)?;
        }
        write_difference(old.triples, new.triples, after.ledger, draft)
    };
    for stride in works.chunks(STRIDE) {
        stride.par_iter().try_for_each(describe)?;
        observer.advance(stride.len() as u64);
    }
    let old_unowned = before.map(View::unowned).transpose()?.unwrap_or_default();
    write_difference(old_unowned, after.unowned()?, after.ledger, draft)?;
    Ok(described)
}

/// Leaves alone what the user has decided.
fn write_difference(old: Vec<Triple>, new: Vec<Triple>, ledger: Ledger<'_>, draft: &Draft) -> Result<()> {
    if old.is_empty() {
        return draft.replace(&[], &unedited(ledger, new)?);
    }
    if old == new {
        return Ok(());
    }
    let old: FxHashSet<_> = old.into_iter().collect();
    let new: FxHashSet<_> = new.into_iter().collect();
    let removed = unedited(ledger, old.difference(&new).cloned().collect())?;
    let inserted = unedited(ledger, new.difference(&old).cloned().collect())?;
    draft.replace(&removed, &inserted)
}

impl Described {
    fn count_uses(&self, work: &Id, old: &DescribedWork, new: &DescribedWork) -> Result<()> {
        let old: BTreeSet<_> = old.depends_on.iter().map(Ledger::use_hash).collect();
        let new: BTreeSet<_> = new.depends_on.iter().map(Ledger::use_hash).collect();
        for &hash in old.symmetric_difference(&new) {
            self.uses.add(Ledger::use_key(hash, work), if new.contains(&hash) { 1 } else { -1 })?;
        }
        Ok(())
    }

    /// The mentions are sorted.
    fn count_mentions(&self, mentions: Vec<(Id, Facet)>, count: i64) -> Result<()> {
        let mut mentions = mentions.into_iter().peekable();
        let mut tally = Tally::default();
        while let Some((entity, facet)) = mentions.next() {
            tally.add(facet, count);
            if mentions.peek().is_none_or(|(next, _)| *next != entity) {
                self.mentions.add(entity.key(), std::mem::take(&mut tally))?;
            }
        }
        Ok(())
    }

    /// Brings the tables up to date, and describes the entities whose mentions have changed.
    pub fn finish(
        self,
        ledger: &mut WritableLedger<'_>,
        settings: &Settings,
        draft: &Draft,
        observer: &dyn Observer,
    ) -> Result<()> {
        observer.phase(Phase::Entities, None);
        self.uses.for_each(|key, change| ledger.set_use(key, change > 0))?;
        let mut batch = Vec::new();
        let mut batch_bytes = 0;
        self.mentions.for_each(|key, change| {
            batch_bytes += key.len() + change.size();
            batch.push(MentionedEntity { id: Ledger::id_of(key)?, tally: change });
            if batch_bytes >= ENTITY_BATCH_BYTES {
                batch_bytes = 0;
                observer.advance(batch.len() as u64);
                describe_entities(std::mem::take(&mut batch), ledger, settings, draft)?;
            }
            Ok::<_, StoreError>(())
        })?;
        describe_entities(batch, ledger, settings, draft)
    }
}

struct MentionedEntity {
    id: Id,
    /// At first only the change.
    tally: Tally,
}

fn describe_entities(
    mut entities: Vec<MentionedEntity>,
    ledger: &mut WritableLedger<'_>,
    settings: &Settings,
    draft: &Draft,
) -> Result<()> {
    if draft.is_overfull() {
        return Ok(());
    }
    entities.retain(|entity| !entity.tally.is_empty());
    let read = ledger.read();
    entities.par_iter_mut().try_for_each(|MentionedEntity { id, tally }| {
        let held = read.tally(id)?;
        let old = mapping::describe_entity(id, &held, settings);
        tally.absorb(held);
        // Such a work has put its own triples in the place of its tally's.
        if id.scheme().thing() == Thing::Work && (read.has_members(id)? || !read.links(id)?.is_empty()) {
            return Ok(());
        }
        write_difference(old, mapping::describe_entity(id, tally, settings), read, draft)
    })?;
    entities.iter().try_for_each(|entity| ledger.set_tally(&entity.id, &entity.tally))
}
