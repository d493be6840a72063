//! Carries an index into the next generation: as a larger patch or, once that is large, as a new base.

use super::id::inline;
use super::patch::{Contents, Pair};
use super::{BASE_FILE, Builder, Cursor, Direction, Index, PATCH_FILE, Relation, TermId, is_inline};
use crate::term;
use oxigraph::model::{TermRef, TripleRef};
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
    predicates: BTreeMap<TermId, (BTreeSet<Pair>, BTreeSet<Pair>)>,
}

impl Editor {
    pub fn open(folder: &Path, generation: u64) -> io::Result<Self> {
        let index = Index::open(folder, generation)?;
        let sets = |(&predicate, (added, removed)): (&TermId, &(Vec<Pair>, Vec<Pair>))| {
            (predicate, (added.iter().copied().collect(), removed.iter().copied().collect()))
        };
        let predicates = index.patch.contents.predicates.iter().map(sets).collect();
        Ok(Self { index, source: folder.into(), new_terms: Vec::new(), known: FxHashMap::default(), predicates })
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

    /// Makes a canonical triple present or absent, whichever it was before.
    pub fn set(&mut self, triple: TripleRef<'_>, present: bool) {
        let [subject, predicate, object] =
            [triple.subject.into(), triple.predicate.into(), triple.object].map(|term| self.id(term));
        let stored = Relation::new(self.index.base.adjacency(predicate, Direction::Forward), None);
        let in_base = stored.values(subject).contains(object);
        let (added, removed) = self.predicates.entry(predicate).or_default();
        let set = if in_base { removed } else { added };
        if present == in_base {
            set.remove(&(subject, object));
        } else {
            set.insert((subject, object));
        }
    }

    pub fn finish(self, folder: &Path, generation: u64) -> io::Result<()> {
        self.index.check()?;
        let mut contents = Contents {
            generation,
            base: self.index.base.checksum,
            terms: self.index.patch.contents.terms.clone(),
            ..Contents::default()
        };
        contents.terms.extend(self.new_terms);
        let mut size = contents.terms.len();
        for (predicate, (added, removed)) in self.predicates.into_iter().filter(|(_, (a, r))| a.len() + r.len() > 0) {
            size += added.len() + removed.len();
            contents.predicates.insert(predicate, (added.into_iter().collect(), removed.into_iter().collect()));
        }
        let (base, link) = (self.source.join(BASE_FILE), folder.join(BASE_FILE));
        fs::hard_link(&base, &link).or_else(|_| fs::copy(&base, &link).map(drop))?;
        contents.write(&folder.join(PATCH_FILE))?;
        // Every write rewrites the patch and every reader parses it, so it stays small.
        if size > (self.index.len() / 20).clamp(50_000, 1_000_000) {
            compact(&Index::open(folder, generation)?, folder, generation)?;
        }
        Ok(())
    }
}

fn compact(index: &Index, folder: &Path, generation: u64) -> io::Result<()> {
    index.check_whole()?;
    let (mut builder, mut cursor) = (Builder::new(folder)?, Cursor::default());
    let mut numbers = vec![None; index.end() as usize];
    let mut outcome = Ok(());
    for predicate in index.predicates() {
        index.relation(predicate, Direction::Forward).all(|subject, objects| {
            outcome = objects.iter().try_for_each(|object| {
                let [s, p, o] = [subject, predicate, object].map(|id| match id {
                    _ if is_inline(id) => Ok(id),
                    _ if let Some(number) = numbers[id as usize] => Ok(number),
                    _ => builder
                        .number_of_bytes(index.bytes(id, &mut cursor))
                        .inspect(|&number| numbers[id as usize] = Some(number)),
                });
                builder.add_numbered(s?, p?, o?)
            });
            outcome.is_ok()
        });
        std::mem::replace(&mut outcome, Ok(()))?;
    }
    builder.finish(generation)
}
