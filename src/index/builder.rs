//! Builds a base from quads in any order. Terms and pairs wait on disk.

use super::adjacency::AdjacencyEntry;
use super::file::{IndexFileWriter, PropertyEntry};
use super::id::inline;
use super::numbering::Numbering;
use super::patch::Contents;
use super::{BASE_FILE, DEFAULT_GRAPH, PATCH_FILE, Property, TermId, dictionary, is_inline};
use crate::term;
use oxigraph::model::{QuadRef, TermRef};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const SPILL_BYTES: usize = 1 << 15;

pub struct Builder {
    folder: PathBuf,
    terms: Numbering,
    /// By the numbers of a named graph, if any, and of a predicate.
    properties: FxHashMap<(Option<TermId>, TermId), Pairs>,
    spill: File,
    spilled_bytes: u64,
    scratch: Vec<u8>,
}

#[derive(Default)]
struct Pairs {
    recent: Vec<u8>,
    spilled: Vec<u64>,
}

/// A file that takes the name `path` once it is whole.
pub fn temporary_file(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(path.parent().unwrap_or(path))
}

impl Builder {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let spill = tempfile::tempfile_in(folder)?;
        Ok(Self {
            folder: folder.into(),
            terms: Numbering::new(folder),
            properties: FxHashMap::default(),
            spill,
            spilled_bytes: 0,
            scratch: Vec::new(),
        })
    }

    /// The quad is canonical. It may have been added before.
    pub fn add(&mut self, quad: QuadRef<'_>) -> io::Result<()> {
        let graph = term::graph_name(quad.graph_name).map(|name| self.number(name)).transpose()?;
        let [subject, predicate, object] =
            [quad.subject.into(), quad.predicate.into(), quad.object].map(|term| self.number(term));
        self.add_numbered(graph, [subject?, predicate?, object?])
    }

    fn number(&mut self, term: TermRef<'_>) -> io::Result<TermId> {
        if let Some(id) = inline(term) {
            return Ok(id);
        }
        self.scratch.clear();
        term::encode_into(term, &mut self.scratch);
        self.terms.number(&self.scratch)
    }

    pub(super) fn number_of_bytes(&mut self, term: &[u8]) -> io::Result<TermId> {
        self.terms.number(term)
    }

    pub(super) fn add_numbered(
        &mut self,
        graph: Option<TermId>,
        [subject, predicate, object]: [TermId; 3],
    ) -> io::Result<()> {
        let pairs = self.properties.entry((graph, predicate)).or_default();
        pairs.recent.extend_from_slice(&(u64::from(subject) << 32 | u64::from(object)).to_le_bytes());
        if pairs.recent.len() == SPILL_BYTES {
            self.spill.write_all(&pairs.recent)?;
            pairs.recent.clear();
            pairs.spilled.push(self.spilled_bytes);
            self.spilled_bytes += SPILL_BYTES as u64;
        }
        Ok(())
    }

    /// Writes the base and an empty patch, in place of any that the folder has.
    pub fn finish(self, generation: u64) -> io::Result<()> {
        let Self { folder, terms, properties, spill, .. } = self;
        let file = temporary_file(&folder.join(BASE_FILE))?;
        let mut out = IndexFileWriter::new(file.reopen()?);
        let mut dictionary = dictionary::DictionaryWriter::new();
        let ids = terms.finish(|term| dictionary.push(term, &mut out))?;
        let mut directory = dictionary.finish(&mut out)?;
        let id_of = |number: TermId| if is_inline(number) { number } else { ids[number as usize] };

        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for ((graph, predicate), pairs) in properties {
            let property = Property { graph: graph.map_or(DEFAULT_GRAPH, id_of), predicate: id_of(predicate) };
            by_id.entry(property).or_default().push(pairs);
        }
        let mut default_keys = [(); 2].map(|()| KeySet::new(directory.terms));
        for (property, waiting) in by_id {
            let mut pairs = Vec::with_capacity(waiting.iter().map(Pairs::len).sum());
            waiting.into_iter().try_for_each(|waiting| waiting.read(&spill, &mut pairs))?;
            pairs.par_iter_mut().for_each(|pair| {
                *pair = u64::from(id_of((*pair >> 32) as TermId)) << 32 | u64::from(id_of(*pair as TermId))
            });
            pairs.par_sort_unstable();
            pairs.dedup();
            if property.graph == DEFAULT_GRAPH {
                for &pair in &pairs {
                    default_keys[0].insert((pair >> 32) as TermId);
                    default_keys[1].insert(pair as TermId);
                }
            }
            let forward = AdjacencyEntry::write(&pairs, &mut out)?;
            pairs.iter_mut().for_each(|pair| *pair = pair.rotate_left(32));
            pairs.par_sort_unstable();
            directory.properties.push(PropertyEntry {
                property,
                forward,
                backward: AdjacencyEntry::write(&pairs, &mut out)?,
            });
        }
        directory.default_keys = default_keys.map(|keys| keys.len());
        let base = out.finish(&directory)?;
        file.persist(folder.join(BASE_FILE))?;
        Contents { generation, base, ..Contents::default() }.write(&folder.join(PATCH_FILE))
    }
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

impl Pairs {
    fn len(&self) -> usize {
        (self.spilled.len() * SPILL_BYTES + self.recent.len()) / 8
    }

    fn read(self, spill: &File, pairs: &mut Vec<u64>) -> io::Result<()> {
        let mut take = |bytes: &[u8]| pairs.extend(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)));
        take(&self.recent);
        let mut buffer = self.recent;
        for at in self.spilled {
            buffer.resize(SPILL_BYTES, 0);
            spill.read_exact_at(&mut buffer, at)?;
            take(&buffer);
        }
        Ok(())
    }
}
