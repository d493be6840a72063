//! Builds a base from triples in any order. Terms are held in memory, and pairs wait on disk.

use super::adjacency::AdjacencyEntry;
use super::file::{Output, PredicateEntry};
use super::id::{FIRST_INLINE, inline};
use super::patch::Contents;
use super::{BASE_FILE, PATCH_FILE, TermId, dictionary, is_inline};
use crate::term;
use hashbrown::HashTable;
use oxigraph::model::{TermRef, TripleRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

const SPILL_BYTES: usize = 1 << 18;

pub struct Builder {
    folder: PathBuf,
    terms: Terms,
    predicates: FxHashMap<TermId, Pairs>,
    spill: File,
    spilled_bytes: u64,
    scratch: Vec<u8>,
}

/// Encoded terms, numbered as they come.
#[derive(Default)]
struct Terms {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each number has part of its term's hash beside it, so that growing reads no term again.
    table: HashTable<(u32, TermId)>,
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

impl Terms {
    fn get(&self, number: TermId) -> &[u8] {
        let number = number as usize;
        &self.bytes[number.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[number]]
    }

    fn intern(&mut self, term: &[u8]) -> TermId {
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = xxh3_64(term) as u32;
        if let Some(&(_, number)) =
            self.table.find(widen(hash), |&(known, number)| known == hash && self.get(number) == term)
        {
            return number;
        }
        let number = self.ends.len() as TermId;
        self.bytes.extend_from_slice(term);
        self.ends.push(self.bytes.len());
        self.table.insert_unique(widen(hash), (hash, number), |&(hash, _)| widen(hash));
        number
    }
}

impl Builder {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let spill = tempfile::tempfile_in(folder)?;
        Ok(Self {
            folder: folder.into(),
            terms: Terms::default(),
            predicates: FxHashMap::default(),
            spill,
            spilled_bytes: 0,
            scratch: Vec::new(),
        })
    }

    /// The triple is canonical. It may have been added before.
    pub fn add(&mut self, triple: TripleRef<'_>) -> io::Result<()> {
        let [subject, predicate, object] =
            [triple.subject.into(), triple.predicate.into(), triple.object].map(|term| self.number(term));
        self.add_numbered(subject, predicate, object)
    }

    fn number(&mut self, term: TermRef<'_>) -> TermId {
        inline(term).unwrap_or_else(|| {
            self.scratch.clear();
            term::encode_into(term, &mut self.scratch);
            self.terms.intern(&self.scratch)
        })
    }

    pub(super) fn number_of_bytes(&mut self, term: &[u8]) -> TermId {
        self.terms.intern(term)
    }

    pub(super) fn add_numbered(&mut self, subject: TermId, predicate: TermId, object: TermId) -> io::Result<()> {
        // The ids above the dictionary's are for a query's own terms.
        if self.terms.ends.len() >= FIRST_INLINE as usize / 2 {
            return Err(io::Error::other("the graph has more than the read index's limit of 2^30 terms"));
        }
        let pairs = self.predicates.entry(predicate).or_default();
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
        let Self { folder, mut terms, predicates, spill, .. } = self;
        let file = temporary_file(&folder.join(BASE_FILE))?;
        let mut out = Output::new(file.reopen()?);
        terms.table = HashTable::new();
        let mut order: Vec<TermId> = (0..terms.ends.len() as TermId).collect();
        order.par_sort_unstable_by(|&a, &b| terms.get(a).cmp(terms.get(b)));
        let mut directory = dictionary::write(order.iter().map(|&number| terms.get(number)), &mut out)?;
        let mut ids = vec![0; order.len()];
        order.into_iter().zip(1..).for_each(|(number, id)| ids[number as usize] = id);
        drop(terms);
        let id_of = |number: TermId| if is_inline(number) { number } else { ids[number as usize] };

        let mut predicates: Vec<_> = predicates.into_iter().map(|(number, pairs)| (id_of(number), pairs)).collect();
        predicates.sort_unstable_by_key(|(id, _)| *id);
        for (id, waiting) in predicates {
            let mut pairs = waiting.read(&spill)?;
            pairs.par_iter_mut().for_each(|pair| {
                *pair = u64::from(id_of((*pair >> 32) as TermId)) << 32 | u64::from(id_of(*pair as TermId))
            });
            pairs.par_sort_unstable();
            pairs.dedup();
            let forward = AdjacencyEntry::write(&pairs, &mut out)?;
            pairs.iter_mut().for_each(|pair| *pair = pair.rotate_left(32));
            pairs.par_sort_unstable();
            directory.predicates.push(PredicateEntry {
                id,
                forward,
                backward: AdjacencyEntry::write(&pairs, &mut out)?,
            });
        }
        let base = out.finish(&directory)?;
        file.persist(folder.join(BASE_FILE))?;
        Contents { generation, base, ..Contents::default() }.write(&folder.join(PATCH_FILE))
    }
}

impl Pairs {
    fn read(self, spill: &File) -> io::Result<Vec<u64>> {
        let mut pairs = Vec::with_capacity((self.spilled.len() * SPILL_BYTES + self.recent.len()) / 8);
        let mut take = |bytes: &[u8]| pairs.extend(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)));
        take(&self.recent);
        let mut buffer = self.recent;
        for at in self.spilled {
            buffer.resize(SPILL_BYTES, 0);
            spill.read_exact_at(&mut buffer, at)?;
            take(&buffer);
        }
        Ok(pairs)
    }
}
