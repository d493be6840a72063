//! From what a write did to the default graph, to the edits that will do the same after any refresh or rebuild.
//!
//! An edit is the difference between a property's derived values and those that it holds. Where there was no edit, the
//! derived values are those held before the write, so only a property that is edited again needs its records read.

use super::view::View;
use crate::index::{Handle, Slot};
use crate::store::{Edit, Edits, Ledger, Objects, Result, Revision, Savepoint, StoreError, Writer};
use crate::{term, vocab};
use oxigraph::model::{NamedOrBlankNode, Term};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

const BATCH_BYTES: usize = 16 << 20;
/// About what a property takes in a batch, beside its values.
const PROPERTY_BYTES: usize = 1000;

pub type Touches = BTreeMap<Slot, Touch>;

/// What one write did to one property.
#[derive(Default)]
pub struct Touch {
    pub has_deleted: bool,
    pub inserted: Vec<Handle>,
}

struct TouchedSubject {
    subject: NamedOrBlankNode,
    edits: Edits,
    properties: Vec<TouchedProperty>,
}

#[derive(Default)]
struct TouchedProperty {
    predicate: String,
    has_deleted: bool,
    inserted: Objects,
    held: Objects,
    /// `None` until the records have been read.
    derived: Option<Objects>,
}

pub fn keep_edits(touches: Touches, savepoint: &Savepoint, revision: &mut Revision, writer: &Writer) -> Result<()> {
    let mut touches: Vec<_> = touches.into_iter().collect();
    // The nodes of one work are then neighbours, as are the ledger's keys.
    touches.par_sort_by_key(|(slot, _)| revision.bytes(slot.subject));
    let mut subjects = touches.chunk_by(|a, b| a.0.subject == b.0.subject).peekable();
    let mut ledger = writer.ledger()?;
    while subjects.peek().is_some() {
        let mut batch = Vec::new();
        let mut bytes = 0;
        while bytes < BATCH_BYTES
            && let Some(slots) = subjects.next()
        {
            let touched = TouchedSubject::read(slots, savepoint, revision, ledger.read())?;
            bytes += touched.properties.iter().map(TouchedProperty::size).sum::<usize>();
            batch.push(touched);
        }
        derive_values(&mut batch, ledger.read(), writer)?;
        for TouchedSubject { subject, mut edits, properties } in batch {
            for property in properties {
                let earlier = edits.0.remove(&property.predicate).unwrap_or_default();
                let predicate = property.predicate.clone();
                let edit = property.explained(&earlier);
                if edit != Edit::default() {
                    edits.0.insert(predicate, edit);
                }
            }
            ledger.set_edits(subject.as_ref(), &edits)?;
        }
    }
    Ok(())
}

impl TouchedSubject {
    fn read(
        slots: &[(Slot, Touch)],
        savepoint: &Savepoint,
        revision: &mut Revision,
        ledger: Ledger<'_>,
    ) -> Result<Self> {
        let no_term = || StoreError::Damaged("a triple has no subject or predicate".into());
        let subject = term::decode(revision.bytes(slots[0].0.subject)).and_then(|term| term.try_into().ok());
        let subject: NamedOrBlankNode = subject.ok_or_else(no_term)?;
        let edits = ledger.edits(subject.as_ref())?;
        let mut properties = Vec::new();
        for (slot, touch) in slots {
            let Some(Term::NamedNode(predicate)) = term::decode(revision.bytes(slot.predicate)) else {
                return Err(no_term());
            };
            let predicate = predicate.into_string();
            let (held_before, held) = revision.objects(*slot, savepoint)?;
            let derived = if !edits.0.contains_key(&predicate) {
                Some(held_before)
            } else if vocab::is_ours(&predicate) {
                None
            } else {
                Some(Objects::new())
            };
            let inserted = touch.inserted.iter().map(|&object| revision.bytes(object).to_vec()).collect();
            properties.push(TouchedProperty { predicate, has_deleted: touch.has_deleted, inserted, held, derived });
        }
        Ok(Self { subject, edits, properties })
    }
}

/// Describes each work or entity once, however many of its nodes were touched.
fn derive_values(batch: &mut [TouchedSubject], ledger: Ledger<'_>, writer: &Writer) -> Result<()> {
    let settings = &writer.manifest.settings;
    let mut by_owners = FxHashMap::<_, Vec<_>>::default();
    for touched in batch.iter_mut().filter(|touched| touched.properties.iter().any(|one| one.derived.is_none())) {
        by_owners.entry(View::owners(&touched.subject, settings)).or_default().push(touched);
    }
    if by_owners.is_empty() {
        return Ok(());
    }
    let view = View::new(ledger, settings)?;
    by_owners.into_par_iter().try_for_each(|(owners, subjects)| {
        let triples = view.owned_by(&owners)?;
        let mut by_subject = FxHashMap::<_, Vec<_>>::default();
        let properties = subjects.iter().flat_map(|touched| &touched.properties);
        let predicates: FxHashSet<_> = properties.map(|property| property.predicate.as_str()).collect();
        for triple in triples.iter().filter(|triple| predicates.contains(triple.predicate.as_str())) {
            by_subject.entry(&triple.subject).or_default().push(triple);
        }
        for TouchedSubject { subject, properties, .. } in subjects {
            for property in properties.iter_mut().filter(|property| property.derived.is_none()) {
                let own = by_subject.get(&*subject).into_iter().flatten();
                let values = own.filter(|triple| triple.predicate.as_str() == property.predicate);
                property.derived = Some(values.map(|triple| term::encode(&triple.object)).collect());
            }
        }
        Ok(())
    })
}

impl TouchedProperty {
    fn size(&self) -> usize {
        PROPERTY_BYTES + self.held.iter().chain(self.derived.iter().flatten()).map(Vec::len).sum::<usize>()
    }

    /// The edit that turns the derived values into those now held.
    fn explained(self, earlier: &Edit) -> Edit {
        let Self { has_deleted, inserted: just_inserted, held, derived, .. } = self;
        let derived = derived.unwrap_or_default();
        let is_users = |object: &&Vec<u8>| {
            !derived.contains(*object)
                || earlier.inserted.contains(*object)
                || (just_inserted.contains(*object) && !earlier.deleted.contains(*object))
        };
        let inserted: Objects = held.iter().filter(is_users).cloned().collect();
        let deleted: Objects =
            derived.union(&earlier.deleted).filter(|object| !held.contains(*object)).cloned().collect();
        let is_replaced = (has_deleted && !just_inserted.is_empty()) || (!deleted.is_empty() && !inserted.is_empty());
        // Once a property of the user's own has no value left, nothing remains to be kept.
        if (earlier.overrides || is_replaced) && !(held.is_empty() && derived.is_empty()) {
            Edit { overrides: true, inserted: held, deleted: Objects::new() }
        } else {
            Edit { overrides: false, inserted, deleted }
        }
    }
}
