//! Keeping the user's sets. Their triples are derived with every write, from what each member then stands for.

use super::derive::Change;
use super::{Observer, begin, commit};
use crate::model::{Id, NamedSet, Thing};
use crate::store::{Folder, Result, WritableLedger};
use std::collections::BTreeMap;

/// Replaces a set with what `revise` makes of it, while no other write can come between. `None` is no set.
/// Names that differ only in case are one set's.
pub fn revise_set(
    folder: &Folder,
    name: &str,
    revise: impl FnOnce(Option<&NamedSet>) -> Option<NamedSet>,
    observer: &dyn Observer,
) -> Result<()> {
    let writer = begin(folder, observer)?;
    let mut ledger = writer.ledger()?;
    let held = ledger.read().sets()?.into_iter().find(|set| set.name.to_lowercase() == name.to_lowercase());
    let name = held.as_ref().map_or(name, |held| &held.name);
    let wanted = revise(held.as_ref()).map(|set| NamedSet { name: name.into(), ..set });
    ledger.put_set(name, wanted.as_ref())?;
    drop(ledger);
    commit(writer, Change { has_sets: wanted != held, ..Change::default() }, observer).map(drop)
}

/// Renames the members that have moved and left no alias behind, such as a work whose record changed its DOI.
pub(super) fn follow(ledger: &mut WritableLedger<'_>, moves: &BTreeMap<Id, Id>) -> Result<()> {
    if moves.is_empty() {
        return Ok(());
    }
    for set in ledger.read().sets()? {
        let mut members = set.members.clone();
        for member in &mut members {
            let Some(successor) = moves.get(&member.id) else { continue };
            let is_lost = match member.id.scheme().thing() {
                Thing::Work => ledger.read().work_of(&member.id)? == member.id,
                _ => member.id.scheme().is_minted(),
            };
            if is_lost {
                member.id = successor.clone();
            }
        }
        if members != set.members {
            ledger
                .put_set(&set.name, Some(&NamedSet { left_out: set.left_out, ..NamedSet::new(&set.name, members) }))?;
        }
    }
    Ok(())
}
