//! Carries an index into the next generation: as a larger patch or, once that is large, as a new base.

use super::file::Base;
use super::id::inline;
use super::patch::{Contents, Pair, Patch};
use super::{
    ALL_IDS, BASE_FILE, Builder, Cursor, DEFAULT_GRAPH, Direction, Index, PATCH_FILE, Property, Relation, TermId,
    damaged, is_inline,
};
use crate::term;
use oxigraph::model::{QuadRef, TermRef};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

pub struct Editor {
    index: Index,
    source: PathBuf,
    /// The terms that this write adds.
    new_terms: Vec<Box<[u8]>>,
    known: FxHashMap<Box<[u8]>, TermId>,
    /// The pairs that are added to the base, and those that are taken from it.
    properties: BTreeMap<Property, (BTreeSet<Pair>, BTreeSet<Pair>)>,
}

impl Editor {
    pub fn open(folder: &Path, generation: u64) -> io::Result<Self> {
        let index = Index::open(folder, generation)?;
        let mut properties = BTreeMap::new();
        for (&property, (added, removed)) in &index.patch.contents.properties {
            properties.insert(property, (added.iter().copied().collect(), removed.iter().copied().collect()));
        }
        Ok(Self { index, source: folder.into(), new_terms: Vec::new(), known: FxHashMap::default(), properties })
    }

    fn id(&mut self, term: TermRef<'_>) -> TermId {
        inline(term).unwrap_or_else(|| {
            *self.known.entry(term::encode(term).into()).or_insert_with_key(|bytes| {
                self.index.id_of_bytes(bytes).unwrap_or_else(|| {
                    self.new_terms.push(bytes.clone());
                    self.index.end() + self.new_terms.len() as TermId - 1
                })
            })
        })
    }

    /// Makes a canonical quad present or absent, whichever it was before.
    pub fn set(&mut self, quad: QuadRef<'_>, present: bool) {
        let graph = term::graph_name(quad.graph_name).map_or(DEFAULT_GRAPH, |name| self.id(name));
        let [subject, predicate, object] =
            [quad.subject.into(), quad.predicate.into(), quad.object].map(|term| self.id(term));
        let property = Property { graph, predicate };
        let stored = Relation::new(self.index.base.adjacency(property, Direction::Forward), None);
        let in_base = stored.values(subject).contains(object);
        let (added, removed) = self.properties.entry(property).or_default();
        let set = if in_base { removed } else { added };
        if present == in_base {
            set.remove(&(subject, object));
        } else {
            set.insert((subject, object));
        }
    }

    fn contents(&self, generation: u64) -> Contents {
        let terms = [self.index.patch.terms(), &self.new_terms].concat();
        let mut contents = Contents { generation, base: self.index.base.checksum, terms, ..Contents::default() };
        for (&property, (added, removed)) in &self.properties {
            if !added.is_empty() || !removed.is_empty() {
                contents
                    .properties
                    .insert(property, (added.iter().copied().collect(), removed.iter().copied().collect()));
            }
        }
        contents
    }

    /// The index with the changes so far, for the WHERE of an update.
    pub fn preview(&self) -> io::Result<Index> {
        self.index.check()?;
        let base = Base::open(&self.source.join(BASE_FILE))?;
        // A reader may have rebuilt the index meanwhile.
        if base.checksum != self.index.base.checksum {
            return Err(damaged());
        }
        Ok(Index { base, patch: Patch::new(self.contents(0)) })
    }

    pub fn finish(self, folder: &Path, generation: u64) -> io::Result<()> {
        self.index.check()?;
        let contents = self.contents(generation);
        let pairs: usize = contents.properties.values().map(|(added, removed)| added.len() + removed.len()).sum();
        let base = self.source.join(BASE_FILE);
        let link = folder.join(BASE_FILE);
        fs::hard_link(&base, &link).or_else(|_| fs::copy(&base, &link).map(drop))?;
        contents.write(&folder.join(PATCH_FILE))?;
        // Every write rewrites the patch and every reader parses it, so it stays small.
        let stored: usize = self.index.base.directory.properties.iter().map(|entry| entry.forward.values.len).sum();
        if contents.terms.len() + pairs > (stored / 20).clamp(50_000, 1_000_000) {
            compact(&Index::open(folder, generation)?, folder, generation)?;
        }
        Ok(())
    }
}

/// Builds a new base from an old one and its patch.
fn compact(index: &Index, folder: &Path, generation: u64) -> io::Result<()> {
    index.check_whole()?;
    let numbers = vec![None; index.end() as usize];
    let mut copier = Copier { index, builder: Builder::new(folder)?, cursor: Cursor::default(), numbers };
    for property in index.properties() {
        index.relation(property, Direction::Forward).batches_within(ALL_IDS, |batch| {
            for (at, &subject) in batch.keys.iter().enumerate() {
                batch.values_at(at).iter().try_for_each(|object| copier.copy(property, subject, object))?;
            }
            io::Result::Ok(())
        })?;
    }
    copier.builder.finish(generation)
}

struct Copier<'a> {
    index: &'a Index,
    builder: Builder,
    cursor: Cursor,
    /// The builder's number for each id that it has met.
    numbers: Vec<Option<TermId>>,
}

impl Copier<'_> {
    fn copy(&mut self, Property { graph, predicate }: Property, subject: TermId, object: TermId) -> io::Result<()> {
        let graph = if graph == DEFAULT_GRAPH { None } else { Some(self.number(graph)?) };
        let triple = [self.number(subject)?, self.number(predicate)?, self.number(object)?];
        self.builder.add_numbered(graph, triple)
    }

    fn number(&mut self, id: TermId) -> io::Result<TermId> {
        if is_inline(id) {
            return Ok(id);
        }
        if let Some(number) = self.numbers[id as usize] {
            return Ok(number);
        }
        let number = self.builder.number_of_bytes(self.index.bytes(id, &mut self.cursor))?;
        self.numbers[id as usize] = Some(number);
        Ok(number)
    }
}
