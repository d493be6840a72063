//! The read index of a generation: a dictionary, and for each predicate of each graph its pairs, sorted by subject and by
//! object.
//!
//! It is a memory-mapped *base* and a *patch* with the changes since, whose files generations share by hard
//! link. Both are derived, so their layout may change with any release.

mod adjacency;
mod base;
mod batch;
mod builder;
mod changes;
mod dictionary;
mod digest;
mod editor;
mod file;
mod graph;
mod id;
mod layer;
mod limits;
mod next;
mod numbering;
mod ordered;
mod packed;
mod patch;
mod relation;
mod term_set;

pub use batch::{BATCH, Batch};
pub use builder::Builder;
pub use dictionary::Cursor;
pub use editor::{Editor, Filling, Flips, Handle, Slot, flipped};
pub use file::{IndexFile, IndexFileWriter, link_or_copy};
pub use graph::GraphView;
pub use id::{ALL_IDS, FIRST_INLINE, TermId, UNBOUND, inline, inline_integer, integer_of, is_inline};
pub use layer::Contents;
pub use relation::{Direction, Relation, Values};

use crate::term;
use base::Base;
use dictionary::Dictionary;
use layer::Layer;
use oxigraph::model::{Literal, Term, TermRef, Triple};
use patch::{Listing, Patch, layer_name};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::io;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

pub const BASE_FILE: &str = "index";
pub const PATCH_FILE: &str = "index.patch";

/// Stands where a named graph has the id of its name.
pub const DEFAULT_GRAPH: TermId = UNBOUND;

/// A predicate within one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Property {
    pub graph: TermId,
    pub predicate: TermId,
}

pub struct Index {
    base: Arc<Base>,
    patch: Patch,
}

/// How many triples a predicate has, and how many different subjects and objects.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub triples: usize,
    pub subjects: usize,
    pub objects: usize,
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the read index is damaged")
}

impl Index {
    /// Fails unless `folder` holds the index of this generation.
    pub fn open(folder: &Path, generation: u64) -> io::Result<Self> {
        let base = Base::open(&folder.join(BASE_FILE))?;
        let listing = Listing::read(folder)?;
        if (listing.generation, listing.base) != (generation, base.checksum) {
            return Err(damaged());
        }
        let mut layers = Vec::new();
        for checksum in listing.layers {
            let layer = Layer::open(&folder.join(layer_name(checksum)))?;
            if layer.checksum != checksum {
                return Err(damaged());
            }
            layers.push(Arc::new(layer));
        }
        Ok(Self { base: Arc::new(base), patch: Patch::new(layers, listing.churn) })
    }

    /// Parts are checked when first read, and read as empty if damaged. So an answer counts only
    /// if this still succeeds after it was computed.
    pub fn check(&self) -> io::Result<()> {
        let is_damaged = self.base.is_damaged() || self.patch.layers.iter().any(|layer| layer.is_damaged());
        if is_damaged { Err(damaged()) } else { Ok(()) }
    }

    /// The triples of the default graph.
    pub fn len(&self) -> usize {
        self.size_of(DEFAULT_GRAPH)
    }

    pub fn size_of(&self, graph: TermId) -> usize {
        self.predicates(graph).into_iter().map(|predicate| self.statistics(Property { graph, predicate }).triples).sum()
    }

    fn dictionary(&self) -> Dictionary<'_> {
        Dictionary::new(&self.base)
    }

    /// Ids below this are the base's, and in the order of their bytes.
    pub fn sorted_end(&self) -> TermId {
        self.base.directory.terms + 1
    }

    /// Ids from this one up to the inline integers are free.
    pub fn end(&self) -> TermId {
        self.sorted_end() + self.patch.term_count
    }

    /// The id of a canonical term.
    pub fn id(&self, term: TermRef<'_>) -> Option<TermId> {
        inline(term).or_else(|| self.id_of_bytes(&term::encode(term)))
    }

    pub fn id_of_bytes(&self, bytes: &[u8]) -> Option<TermId> {
        self.search(bytes).ok().or_else(|| Some(self.sorted_end() + self.patch.position(bytes)?))
    }

    /// The term's id in the base, or else the id of the first term after it.
    pub fn search(&self, bytes: &[u8]) -> Result<TermId, TermId> {
        self.dictionary().search(bytes)
    }

    /// The base's ids whose bytes start so.
    pub fn starting_with(&self, prefix: &[u8]) -> RangeInclusive<TermId> {
        let first_from = |bytes: &[u8]| self.search(bytes).unwrap_or_else(|next| next);
        // No UTF-8 text has this byte.
        first_from(prefix)..=first_from(&[prefix, &[0xFF]].concat()) - 1
    }

    /// The encoded term of an id that is not inline.
    pub fn bytes<'a>(&'a self, id: TermId, cursor: &'a mut Cursor) -> &'a [u8] {
        match id.checked_sub(self.sorted_end()) {
            Some(position) => self.patch.term(position),
            None => self.dictionary().read(id, cursor),
        }
    }

    /// The encoded term of any id.
    pub fn encoded<'a>(&'a self, id: TermId, cursor: &'a mut Cursor) -> Cow<'a, [u8]> {
        match integer_of(id) {
            Some(integer) => term::encode(&Literal::from(integer)).into(),
            None => self.bytes(id, cursor).into(),
        }
    }

    /// The first byte of [`Index::bytes`], without reading them.
    pub fn kind(&self, id: TermId) -> u8 {
        match id.checked_sub(self.sorted_end()) {
            Some(position) => self.patch.term(position).first().copied().unwrap_or(term::IRI),
            None => self.base.directory.kind_starts.iter().filter(|&&start| start <= id).count() as u8,
        }
    }

    /// The base's first id of this kind of term, or of a later one.
    pub fn kind_start(&self, kind: u8) -> TermId {
        self.base.directory.kind_starts[usize::from(kind) - 1]
    }

    /// Checks the bytes of this id ahead of their use.
    pub fn touch(&self, id: TermId) {
        if id != UNBOUND && id < self.sorted_end() {
            self.dictionary().block_of(id);
        } else if (self.sorted_end()..self.end()).contains(&id) {
            self.patch.term(id - self.sorted_end());
        }
    }

    pub fn term(&self, id: TermId, cursor: &mut Cursor) -> Option<Term> {
        match integer_of(id) {
            Some(integer) => Some(Literal::from(integer).into()),
            None => term::decode(self.bytes(id, cursor)),
        }
    }

    /// Those of every graph, sorted. Some may have lost their last triple.
    pub fn properties(&self) -> Vec<Property> {
        let base = self.base.directory.properties.iter().map(|entry| entry.property);
        let mut all: Vec<_> = base.chain(self.patch.all_properties()).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The named graphs that have triples, sorted, and perhaps some that had.
    pub fn named_graphs(&self) -> Vec<TermId> {
        let mut graphs: Vec<_> = self.properties().into_iter().map(|property| property.graph).collect();
        graphs.dedup();
        graphs.retain(|&graph| graph != DEFAULT_GRAPH);
        graphs
    }

    pub fn predicates(&self, graph: TermId) -> Vec<TermId> {
        let base = self.base.properties(graph).iter().map(|entry| entry.property);
        let mut all: Vec<_> = base.chain(self.patch.properties(graph)).map(|property| property.predicate).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The count of triples is exact.
    pub fn statistics(&self, property: Property) -> Statistics {
        let (added, removed) = self.patch.counts(property);
        let Some(entry) = self.base.property(property) else {
            return Statistics { triples: added - removed, subjects: added, objects: added };
        };
        Statistics {
            triples: entry.forward.values.len + added - removed,
            subjects: entry.forward.key_count,
            objects: entry.backward.key_count,
        }
    }

    /// A predicate's pairs in the default graph.
    pub fn pairs(&self, predicate: TermId, direction: Direction) -> Relation<'_> {
        self.relation(Property { graph: DEFAULT_GRAPH, predicate }, direction)
    }

    pub fn relation(&self, property: Property, direction: Direction) -> Relation<'_> {
        Relation::new(self.base.adjacency(property, direction), self.patch.changes(property, direction))
    }

    /// A property's pairs in the base alone, by subject.
    fn unpatched(&self, property: Property) -> Relation<'_> {
        Relation::new(self.base.adjacency(property, Direction::Forward), None)
    }

    /// A subject's objects. Unlike a relation's first use, it costs no more for a large patch.
    pub fn objects(&self, property: Property, subject: TermId) -> Vec<TermId> {
        let changed = self.patch.pairs_within(property, (subject, 0), (subject, TermId::MAX));
        let stored = self.unpatched(property);
        let kept = stored.values(subject).iter().filter(|&id| changed.removed.binary_search(&(subject, id)).is_err());
        kept.chain(changed.added.iter().map(|&(_, object)| object)).collect()
    }

    fn has_pair(&self, property: Property, subject: TermId, object: TermId) -> bool {
        let changed = self.patch.pairs_within(property, (subject, object), (subject, object));
        if changed.len() > 0 {
            return changed.removed.is_empty();
        }
        self.unpatched(property).values(subject).contains(object)
    }

    /// Whether the default graph has it.
    pub fn contains(&self, triple: &Triple) -> bool {
        let Some(subject) = self.id(triple.subject.as_ref().into()) else { return false };
        let Some(predicate) = self.id(triple.predicate.as_ref().into()) else { return false };
        let Some(object) = self.id(triple.object.as_ref()) else { return false };
        self.pairs(predicate, Direction::Forward).values(subject).contains(object)
    }

    /// Visits every triple of a graph, in no fixed order.
    pub fn for_each_of<E: From<io::Error>>(
        &self,
        graph: TermId,
        mut visit: impl FnMut(Triple) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut cursors: [Cursor; 3] = Default::default();
        for predicate in self.predicates(graph) {
            self.relation(Property { graph, predicate }, Direction::Forward).batches_within(ALL_IDS, |batch| {
                for (at, &subject) in batch.keys.iter().enumerate() {
                    for object in batch.values_at(at).iter() {
                        let mut read = |place: usize, id| self.term(id, &mut cursors[place]).ok_or_else(damaged);
                        let triple = term::triple(read(0, subject)?, read(1, predicate)?, read(2, object)?);
                        visit(triple.ok_or_else(damaged)?)?;
                    }
                }
                Ok::<_, E>(())
            })?;
        }
        Ok(self.check()?)
    }

    /// Checks every part now.
    pub fn check_whole(&self) -> io::Result<()> {
        self.base.touch_all();
        for layer in &self.patch.layers {
            layer.touch_all();
        }
        self.check()
    }

    /// Keeps a pass over the whole index from counting as this process's memory.
    pub fn release_pages(&self) {
        self.base.release_pages();
    }
}

#[cfg(test)]
mod tests;
