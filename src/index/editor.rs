//! The changes that a write makes to an index. They are kept in the editor's own numbers, so that they outlast an index
//! that turns out to be damaged.

use super::layer::Contents;
use super::term_set::TermSet;
use super::{Cursor, DEFAULT_GRAPH, Direction, Index, Property, TermId, UNBOUND, inline, is_inline, limits};
use crate::term;
use oxigraph::model::{GraphNameRef, QuadRef, TermRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

/// Fewer look-ups are not worth another core.
const STRETCH: usize = 1024;

/// A term as one editor knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle(u32);

impl Handle {
    pub const DEFAULT_GRAPH: Self = Self(0);
}

/// A subject's predicate in one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub graph: Handle,
    pub subject: Handle,
    pub predicate: Handle,
}

/// A quad: a slot and its object.
pub type Filling = (Slot, Handle);

/// Whether each quad is added or removed. The index has it the other way.
pub type Flips = BTreeMap<Filling, bool>;

pub struct Editor {
    index: Arc<Index>,
    terms: TermSet,
    /// For each handle. Unbound where the index lacks the term.
    ids: Vec<TermId>,
    /// How many of those have been looked up.
    known: usize,
    scratch: Vec<u8>,
    cursor: Cursor,
    pub flips: Flips,
}

impl Editor {
    pub fn new(index: Arc<Index>) -> Self {
        let mut terms = TermSet::default();
        terms.position(&[]);
        let ids = vec![DEFAULT_GRAPH];
        Self { index, terms, ids, known: 1, scratch: Vec::new(), cursor: Cursor::default(), flips: Flips::new() }
    }

    /// Without the changes.
    pub fn index(&self) -> &Arc<Index> {
        &self.index
    }

    /// Goes on with another index of the same quads.
    pub fn rebase(&mut self, index: Arc<Index>) {
        self.index = index;
        self.cursor = Cursor::default();
        for id in self.ids.iter_mut().filter(|id| !is_inline(**id)) {
            *id = UNBOUND;
        }
        self.known = 1;
        self.look_up();
    }

    /// Finds the ids of new handles, on all cores. It has to come before anything that reads the index.
    pub fn look_up(&mut self) {
        let first = std::mem::replace(&mut self.known, self.ids.len());
        if first == self.ids.len() {
            return;
        }
        let new = self.ids[first..].par_iter_mut().enumerate().with_min_len(STRETCH);
        new.filter(|(_, id)| **id == UNBOUND).for_each(|(at, id)| {
            *id = self.index.id_of_bytes(self.terms.get((first + at) as u32)).unwrap_or(UNBOUND);
        });
    }

    /// About the memory that its terms take.
    pub fn size(&self) -> usize {
        self.terms.size()
    }

    pub fn bytes(&self, handle: Handle) -> &[u8] {
        self.terms.get(handle.0)
    }

    /// The term is canonical.
    pub fn handle(&mut self, term: TermRef<'_>) -> Handle {
        self.scratch.clear();
        term::encode_into(term, &mut self.scratch);
        let position = self.terms.position(&self.scratch);
        if position as usize == self.ids.len() {
            self.ids.push(inline(term).unwrap_or(UNBOUND));
        }
        Handle(position)
    }

    fn handle_of_id(&mut self, id: TermId) -> Handle {
        let position = self.terms.position(&self.index.encoded(id, &mut self.cursor));
        if position as usize == self.ids.len() {
            self.ids.push(id);
            self.known += 1;
        }
        Handle(position)
    }

    pub fn graph(&mut self, name: GraphNameRef<'_>) -> Handle {
        term::graph_name(name).map_or(Handle::DEFAULT_GRAPH, |name| self.handle(name))
    }

    pub fn filling(&mut self, quad: QuadRef<'_>) -> Filling {
        let slot = Slot {
            graph: self.graph(quad.graph_name),
            subject: self.handle(quad.subject.into()),
            predicate: self.handle(quad.predicate.into()),
        };
        (slot, self.handle(quad.object))
    }

    fn id(&self, handle: Handle) -> Option<TermId> {
        debug_assert!((handle.0 as usize) < self.known);
        Some(self.ids[handle.0 as usize]).filter(|&id| id != UNBOUND || handle == Handle::DEFAULT_GRAPH)
    }

    /// The slot's property and subject, if the index has its terms.
    fn place(&self, slot: Slot) -> Option<(Property, TermId)> {
        Some((Property { graph: self.id(slot.graph)?, predicate: self.id(slot.predicate)? }, self.id(slot.subject)?))
    }

    pub fn holds(&self, filling @ (slot, object): Filling) -> bool {
        if let Some(&is_added) = self.flips.get(&filling) {
            return is_added;
        }
        let Some(((property, subject), object)) = self.place(slot).zip(self.id(object)) else { return false };
        self.index.has_pair(property, subject, object)
    }

    /// Of quads that are each to be there or not, those for which that is a change.
    pub fn changes_among(&self, wishes: &[(Filling, bool)]) -> Vec<(Filling, bool)> {
        let wishes = wishes.par_iter().with_min_len(STRETCH).copied();
        wishes.filter(|&(filling, is_there)| self.holds(filling) != is_there).collect()
    }

    /// Adds a quad that it does not hold, or removes one that it does.
    pub fn flip(&mut self, filling: Filling, is_added: bool) {
        if self.flips.insert(filling, is_added).is_some() {
            self.flips.remove(&filling);
        }
    }

    /// A slot's objects in the index, before any change.
    pub fn stored_objects(&mut self, slot: Slot) -> BTreeSet<Handle> {
        let Some((property, subject)) = self.place(slot) else { return BTreeSet::new() };
        self.index.objects(property, subject).into_iter().map(|id| self.handle_of_id(id)).collect()
    }

    /// All that a graph holds now.
    pub fn quads_of(&mut self, graph: Handle) -> Vec<Filling> {
        let corner = |handle| (Slot { graph, subject: handle, predicate: handle }, handle);
        let flips = self.flips.range(corner(Handle(0))..=corner(Handle(u32::MAX)));
        let mut quads: Vec<_> = flips.filter(|(_, is_added)| **is_added).map(|(filling, _)| *filling).collect();
        let Some(graph_id) = self.id(graph) else { return quads };
        let index = self.index.clone();
        let mut handles = FxHashMap::default();
        for predicate_id in index.predicates(graph_id) {
            let predicate = self.handle_of_id(predicate_id);
            let relation = index.relation(Property { graph: graph_id, predicate: predicate_id }, Direction::Forward);
            relation.for_each(|subject, objects| {
                let mut handle = |id| *handles.entry(id).or_insert_with(|| self.handle_of_id(id));
                let slot = Slot { graph, subject: handle(subject), predicate };
                quads.extend(objects.iter().map(|object| (slot, handle(object))));
            });
        }
        quads.retain(|filling| self.flips.get(filling) != Some(&false));
        quads
    }

    /// The changes, as a layer on top of the index.
    pub fn contents(&self) -> io::Result<Contents> {
        let mut contents = Contents::default();
        let mut new_ids = FxHashMap::default();
        let mut id = |handle: Handle| {
            self.id(handle).unwrap_or_else(|| {
                *new_ids.entry(handle).or_insert_with(|| {
                    contents.terms.push(self.bytes(handle).into());
                    self.index.end() + contents.terms.len() as TermId - 1
                })
            })
        };
        for (&(slot, object), &is_added) in &self.flips {
            let property = Property { graph: id(slot.graph), predicate: id(slot.predicate) };
            let pairs = contents.properties.entry(property).or_default();
            let list = if is_added { &mut pairs.added } else { &mut pairs.removed };
            list.push((id(slot.subject), id(object)));
        }
        limits::last_id(self.index.end() as usize - 1 + contents.terms.len())?;
        for pairs in contents.properties.values_mut() {
            pairs.added.sort_unstable();
            pairs.removed.sort_unstable();
        }
        Ok(contents)
    }
}

/// The objects of a slot after these changes.
pub fn flipped(mut objects: BTreeSet<Handle>, slot: Slot, flips: &Flips) -> BTreeSet<Handle> {
    for (&(_, object), &is_added) in flips.range((slot, Handle(0))..=(slot, Handle(u32::MAX))) {
        if is_added {
            objects.insert(object);
        } else {
            objects.remove(&object);
        }
    }
    objects
}
