//! Describing every work, with no old state.

use super::derive::{Change, Derived, Extent};
use super::describe::describe_works;
use super::succession::Succession;
use super::view::View;
use super::{Observer, edits, evidence, registers, regrouping, sets};
use crate::identity::Corrections;
use crate::mapping::{self, Settings};
use crate::model::{Id, Register};
use crate::store::{Draft, Generation, Ledger, LedgerTable, Result, StoreError, WritableLedger, Writer};
use std::collections::BTreeMap;
use std::sync::Arc;

pub fn rebuild(writer: &Writer, mut change: Change, settings: &Settings, observer: &dyn Observer) -> Result<Derived> {
    use LedgerTable::{Aliases, Links, Listings, Members, Merges, Namings, Pairs, Tallies, WorkAliases};
    // Tallies of an older mapping would make the things that it named seem to last.
    writer.clear(&[Aliases, Pairs, Links, Tallies])?;
    if change.extent != Extent::AsNeeded && writer.before().is_some() {
        writer.clear(&[Members, Namings, WorkAliases, Merges, Listings])?;
        change.registers = Register::ALL.into();
        change.records.extend(regrouping::reread_heads(&mut writer.ledger()?)?);
    }
    let mut ledger = writer.ledger()?;
    let corrections = given_or_stored(change.corrections.take(), ledger.read())?;

    // A lost table of aliases would make each alias look like a work that has moved.
    let before = writer.before().filter(|_| !writer.manifest.is_stale);
    let mut moves = regrouping::regroup(before, &mut ledger, std::mem::take(&mut change.records), &corrections)?.moves;
    moves.extend(registers::relist(before, &mut ledger, &change.registers)?.moves);
    let works = ledger.read().subjects(Members)?;
    evidence::gather(None, &mut ledger, &works, writer.folder().path(), observer)?;
    drop(works);
    let paired = ledger.read().subjects(Pairs)?;
    evidence::elect(&mut ledger, paired, &corrections, false)?;
    if writer.manifest.mapping == mapping::VERSION {
        change.corrections = Some(corrections);
    } else {
        moves.extend(follow_new_mapping(writer, &mut ledger, change.is_asked_for, observer)?);
    }
    drop(ledger);
    describe_all(writer, change, &moves, settings, observer)
}

/// Once the tables of identity are up to date. `moves` are the things that have become others.
pub fn describe_all(
    writer: &Writer,
    change: Change,
    moves: &BTreeMap<Id, Id>,
    settings: &Settings,
    observer: &dyn Observer,
) -> Result<Derived> {
    writer.clear(&[LedgerTable::Uses, LedgerTable::Tallies])?;
    let mut ledger = writer.ledger()?;
    let draft = writer.fresh_draft(change.extent != Extent::IndexOnly)?;
    edits::follow(&mut ledger, moves, &writer.manifest.settings.base, &settings.base)?;
    sets::follow(&mut ledger, moves)?;

    let read = ledger.read();
    let mut works = read.subjects(LedgerTable::Members)?;
    let count = works.len() as u64;
    for linked in read.subjects(LedgerTable::Links)? {
        works.push(read.work_of(&linked)?);
    }
    works.sort_unstable();
    works.dedup();
    let view = View::with(read, settings, given_or_stored(change.corrections, read)?)?;
    let described = describe_works(None, &view, &works, &draft, writer.folder().path(), observer)?;
    drop((view, works));
    described.finish(&mut ledger, settings, &draft, observer)?;

    if let Some(rdf) = change.rdf {
        rdf.drain(|quads| {
            edits::keep_inserted(&mut ledger, quads)?;
            let mut named = quads.iter().filter(|quad| !quad.graph_name.is_default_graph());
            named.try_for_each(|quad| draft.insert(quad.as_ref()))
        })?;
    }
    ledger.read().for_each_edits(|subject, edits| draft.replace(&[], &edits.inserted(&subject).collect::<Vec<_>>()))?;
    if writer.manifest.has_named_graphs && change.extent != Extent::IndexOnly {
        copy_named_graphs(writer, ledger.read(), &draft)?;
    }
    Ok(Derived { draft, works: count })
}

fn given_or_stored(given: Option<Arc<Corrections>>, ledger: Ledger<'_>) -> Result<Arc<Corrections>> {
    match given {
        Some(corrections) => Ok(corrections),
        None => Ok(Arc::new(ledger.corrections()?)),
    }
}

/// Lets corrections and deletions follow the IRIs that this mapping changes. Returns the moves that edits have to follow.
fn follow_new_mapping(
    writer: &Writer,
    ledger: &mut WritableLedger<'_>,
    is_asked_for: bool,
    observer: &dyn Observer,
) -> Result<BTreeMap<Id, Id>> {
    let read = ledger.read();
    let has_followers =
        read.len(LedgerTable::Edits)? > 0 || !read.own_corrections()?.rows().is_empty() || !read.sets()?.is_empty();
    if writer.before().is_none() || !has_followers {
        return Ok(BTreeMap::new());
    }
    let missing = || StoreError::GraphDamaged("its generation is missing".into());
    let old_graph = match writer.current().ok_or_else(missing).and_then(Generation::checked_graph) {
        Err(StoreError::GraphDamaged(cause)) if is_asked_for => {
            observer.tell(&format!(
                "warning: the old graph is damaged ({cause}), so edits and corrections keep the IRIs that they have, even those that this release changes"
            ));
            return Ok(BTreeMap::new());
        }
        Err(StoreError::GraphDamaged(cause)) => return Err(StoreError::NotUpgradable(cause)),
        other => other?,
    };
    let settings = &writer.manifest.settings;
    let corrections = Succession::new(old_graph, ledger.read(), settings)?.corrections()?;
    ledger.set_own_corrections(&corrections)?;
    let succession = Succession::new(old_graph, ledger.read(), settings)?;
    let moves = succession.moves()?;
    for (subject, edits) in succession.deletions()? {
        ledger.set_edits(subject.as_ref(), &edits)?;
    }
    Ok(moves)
}

fn copy_named_graphs(writer: &Writer, ledger: Ledger<'_>, draft: &Draft) -> Result<()> {
    let current = writer.current().ok_or_else(|| StoreError::NamedGraphsLost("their generation is missing".into()))?;
    let copy = || {
        let names = match current.filled_graphs() {
            Some(filled) => [filled, ledger.empty_graphs()?].concat(),
            None => current.named_graphs()?,
        };
        for name in &names {
            draft.create_graph(name.as_ref());
        }
        current.for_each_quad_of(&names, |quad| draft.insert(quad.as_ref()))
    };
    copy().map_err(|error| match error {
        StoreError::GraphDamaged(cause) => StoreError::NamedGraphsLost(cause),
        other => other,
    })
}
