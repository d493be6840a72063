//! Carries an index into the next generation: with one more layer or, once the patch has grown, as a new base.

use super::file::{link_or_copy, temporary_file};
use super::layer::Contents;
use super::patch::{Listing, Patch, layer_name};
use super::{ALL_IDS, BASE_FILE, Builder, Cursor, Direction, Index, TermId, is_inline};
use rayon::prelude::*;
use std::io;
use std::path::Path;
use std::sync::Arc;

/// A layer is merged with the one above, unless it is this many times as large.
const LAYER_RATIO: usize = 4;

impl Index {
    /// This index with changes on top, which wait in a nameless file of the folder.
    pub fn with(&self, changes: &Contents, folder: &Path) -> io::Result<Self> {
        let mut layers = self.patch.layers.clone();
        layers.push(Arc::new(changes.write(&tempfile::tempfile_in(folder)?)?));
        Ok(Self { base: self.base.clone(), patch: Patch::new(layers, self.patch.churn + changes.size()) })
    }

    /// Whether so much has changed that a new base costs only a few times as much as the changes did.
    pub fn has_outgrown_its_base(&self) -> bool {
        let stored: usize = self.base.directory.properties.iter().map(|entry| entry.forward.values.len).sum();
        self.patch.churn > (stored / 8).max(5000)
    }

    /// Writes an index that [`Index::with`] gave. It shares its base and older layers with the folder `from`.
    pub fn write_patched(&self, from: &Path, folder: &Path, generation: u64) -> io::Result<()> {
        let mut shared = self.patch.layers.clone();
        let mut newest = shared.pop().map(|layer| layer.contents()).unwrap_or_default();
        while let Some(older) = shared.pop_if(|older| older.size() < newest.size() * LAYER_RATIO) {
            let mut merged = older.contents();
            merged.extend(newest);
            newest = merged;
        }
        self.check()?;
        let mut layers: Vec<_> = shared.iter().map(|layer| layer.checksum).collect();
        for name in layers.iter().map(|&checksum| layer_name(checksum)).chain([BASE_FILE.into()]) {
            link_or_copy(&from.join(&name), &folder.join(&name))?;
        }
        if newest.size() > 0 {
            let file = temporary_file(folder)?;
            let checksum = newest.write(file.as_file())?.checksum;
            file.as_file().sync_all()?;
            file.persist(folder.join(layer_name(checksum)))?;
            layers.push(checksum);
        }
        Listing { generation, base: self.base.checksum, layers, churn: self.patch.churn }.write(folder)
    }

    /// Writes a new base, without the terms that no quad has any more.
    pub fn write_compacted(&self, folder: &Path, generation: u64) -> io::Result<()> {
        let builder = Builder::numbering_from(folder, self.end())?;
        let is_used = self.used_terms();
        let copy_terms = || self.copy_terms(&is_used, &builder);
        let copy_pairs = || {
            self.properties().into_par_iter().try_for_each(|property| {
                let mut objects = Vec::new();
                self.relation(property, Direction::Forward).batches_within(ALL_IDS, |batch| {
                    for at in (0..batch.keys.len()).filter(|&at| batch.lens[at] > 0) {
                        objects.clear();
                        batch.values_at(at).append_to(&mut objects);
                        builder.add_numbered(property, batch.keys[at], &objects)?;
                    }
                    io::Result::Ok(())
                })
            })
        };
        let (terms, pairs) = rayon::join(copy_terms, copy_pairs);
        terms.and(pairs).and(self.check())?;
        self.release_pages();
        builder.finish(generation)
    }

    /// For each id that is not inline, whether some quad has it.
    fn used_terms(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.end() as usize];
        for property in self.properties() {
            self.relation(property, Direction::Forward).for_each(|subject, objects| {
                for id in [property.graph, property.predicate, subject].into_iter().chain(objects.iter()) {
                    if !is_inline(id) {
                        is_used[id as usize] = true;
                    }
                }
            });
        }
        is_used
    }

    /// Each keeps its id as its number.
    fn copy_terms(&self, is_used: &[bool], builder: &Builder) -> io::Result<()> {
        let mut patched: Vec<TermId> = (self.sorted_end()..self.end()).collect();
        patched.sort_unstable_by_key(|&id| self.patch.term(id - self.sorted_end()));
        let mut cursor = Cursor::default();
        for ids in [(1..self.sorted_end()).collect(), patched] {
            let mut used = ids.into_iter().filter(|&id| is_used[id as usize]);
            builder.terms.add_sorted(|run| used.try_for_each(|id| run.push(self.bytes(id, &mut cursor), id)))?;
        }
        Ok(())
    }
}
