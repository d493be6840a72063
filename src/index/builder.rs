//! Builds a base from quads in any order, which any number of threads may add. Terms and pairs wait on disk.

use super::adjacency::AdjacencyEntry;
use super::base::PropertyEntry;
use super::file::{IndexFileWriter, temporary_file};
use super::id::inline;
use super::numbering::{Numbering, RecentTerms};
use super::patch::Listing;
use super::{BASE_FILE, DEFAULT_GRAPH, Property, TermId, dictionary, is_inline, limits};
use crate::spill::{Bin, Spill};
use crate::term;
use oxigraph::model::{QuadRef, TermRef};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use thread_local::ThreadLocal;

pub struct Builder {
    folder: PathBuf,
    pub(super) terms: Numbering,
    pairs: Spill,
    shares: ThreadLocal<RefCell<Share>>,
}

/// What one thread has added.
#[derive(Default)]
struct Share {
    recent: RecentTerms,
    /// By the numbers of the terms. No term has that of the default graph.
    properties: FxHashMap<Property, Bin>,
    scratch: Vec<u8>,
}

impl Builder {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Self::numbering_from(folder, DEFAULT_GRAPH + 1)
    }

    pub(super) fn numbering_from(folder: &Path, first: TermId) -> io::Result<Self> {
        Ok(Self {
            folder: folder.into(),
            terms: Numbering::new(folder, first)?,
            pairs: Spill::new(folder)?,
            shares: ThreadLocal::new(),
        })
    }

    /// The quads are canonical. They may have been added before.
    pub fn add<'q>(&self, quads: impl IntoIterator<Item = QuadRef<'q>>) -> io::Result<()> {
        let share = &mut *self.shares.get_or_default().borrow_mut();
        let mut last_subject = None;
        for quad in quads {
            let graph = match term::graph_name(quad.graph_name) {
                Some(name) => self.number(name, share)?,
                None => DEFAULT_GRAPH,
            };
            let subject = match last_subject {
                Some((subject, number)) if subject == quad.subject => number,
                _ => self.number(quad.subject.into(), share)?,
            };
            last_subject = Some((quad.subject, subject));
            let property = Property { graph, predicate: self.number(quad.predicate.into(), share)? };
            let object = self.number(quad.object, share)?;
            self.pairs.push(share.properties.entry(property).or_default(), &[&pair(subject, object).to_le_bytes()])?;
        }
        Ok(())
    }

    fn number(&self, term: TermRef<'_>, share: &mut Share) -> io::Result<TermId> {
        if let Some(id) = inline(term) {
            return Ok(id);
        }
        share.scratch.clear();
        term::encode_into(term, &mut share.scratch);
        self.terms.number(&share.scratch, &mut share.recent)
    }

    pub(super) fn add_numbered(&self, property: Property, subject: TermId, objects: &[TermId]) -> io::Result<()> {
        let mut share = self.shares.get_or_default().borrow_mut();
        let bin = share.properties.entry(property).or_default();
        objects.iter().try_for_each(|&object| self.pairs.push(bin, &[&pair(subject, object).to_le_bytes()]))
    }

    /// Writes the base and an empty patch, in place of any that the folder has.
    pub fn finish(self, generation: u64) -> io::Result<()> {
        let Self { folder, terms, pairs: spill, shares } = self;
        let mut shares: Vec<_> = shares.into_iter().map(RefCell::into_inner).collect();
        shares.par_iter_mut().try_for_each(|share| terms.write_run(&mut std::mem::take(&mut share.recent)))?;
        let file = temporary_file(&folder)?;
        let mut out = IndexFileWriter::new(file.reopen()?);
        let mut dictionary = dictionary::DictionaryWriter::new();
        let ids = terms.finish(|term| dictionary.push(term, &mut out))?;
        let mut directory = dictionary.finish(&mut out)?;
        let id_of = |number: TermId| if is_inline(number) { number } else { ids[number as usize] };

        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for (Property { graph, predicate }, bin) in shares.into_iter().flat_map(|share| share.properties) {
            by_id.entry(Property { graph: id_of(graph), predicate: id_of(predicate) }).or_default().push(bin);
        }
        let mut default_subjects = KeySet::new(directory.terms);
        let mut default_objects = KeySet::new(directory.terms);
        for (property, bins) in by_id {
            let mut pairs = Vec::with_capacity(bins.iter().map(Bin::size).sum::<usize>() / 8);
            for bin in bins {
                spill.for_each(&bin, |bytes| pairs.push(u64::from_le_bytes(bytes)))?;
            }
            pairs.par_iter_mut().for_each(|both| *both = pair(id_of((*both >> 32) as TermId), id_of(*both as TermId)));
            pairs.par_sort_unstable();
            pairs.dedup();
            limits::check_pairs(pairs.len())?;
            if property.graph == DEFAULT_GRAPH {
                for &pair in &pairs {
                    default_subjects.insert((pair >> 32) as TermId);
                    default_objects.insert(pair as TermId);
                }
            }
            let forward = AdjacencyEntry::write(&pairs, &mut out)?;
            // The object becomes the key.
            for pair in &mut pairs {
                *pair = pair.rotate_left(32);
            }
            pairs.par_sort_unstable();
            let backward = AdjacencyEntry::write(&pairs, &mut out)?;
            directory.properties.push(PropertyEntry { property, forward, backward });
        }
        directory.default_keys = [default_subjects.len(), default_objects.len()];
        let base = out.finish(&directory)?;
        file.as_file().sync_all()?;
        file.persist(folder.join(BASE_FILE))?;
        Listing { generation, base, ..Listing::default() }.write(&folder)
    }
}

fn pair(subject: TermId, object: TermId) -> u64 {
    u64::from(subject) << 32 | u64::from(object)
}

struct KeySet {
    /// A bit for each id of the dictionary.
    words: Vec<u64>,
    integers: FxHashSet<TermId>,
}

impl KeySet {
    fn new(terms: u32) -> Self {
        Self { words: vec![0; terms as usize / 64 + 1], integers: FxHashSet::default() }
    }

    fn insert(&mut self, id: TermId) {
        if is_inline(id) {
            self.integers.insert(id);
        } else {
            self.words[id as usize / 64] |= 1 << (id % 64);
        }
    }

    fn len(&self) -> usize {
        self.integers.len() + self.words.iter().map(|word| word.count_ones() as usize).sum::<usize>()
    }
}
