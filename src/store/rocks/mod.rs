//! Writing oxigraph's tables.
//!
//! Oxigraph's own loader writes overlapping files and merges them again, on one core and without compression. The read
//! index already has every term once, so here each table's keys are sorted as numbers and written once. The result is
//! an ordinary oxigraph store of its storage version 2, and only oxigraph reads it for queries.

mod compare;
mod database;
mod encoding;
mod family;
mod keys;
mod quads;
mod strings;

pub use compare::holds_exactly;

use super::{Result, fault};
use crate::index::{Contents, DEFAULT_GRAPH, Direction, FIRST_INLINE, Index, Property, TermId};
use database::{Opening, RocksDatabase};
use family::Family;
use keys::{KeyList, RankedKeys};
use oxigraph::model::NamedOrBlankNode;
use quads::{QuadRow, QuadSource};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use strings::StringBins;

/// Named graphs, each with whether it is there afterwards.
pub type GraphNames = FxHashMap<NamedOrBlankNode, bool>;

/// Makes a store with the quads of an index, and these graphs. Returns how many graphs it has.
pub fn write_whole(folder: &Path, index: &Index, graphs: &GraphNames) -> Result<u64> {
    let database = RocksDatabase::open(folder, Opening::Create)?;
    let mut version = database.new_file()?;
    version.put(encoding::VERSION_KEY, &encoding::VERSION.to_be_bytes())?;
    database.ingest(Family::Default, &[version.finish()?])?;
    let keys = write_terms(&database, index, all_ids(index), index.end(), graphs)?;
    quads::write(&database, &keys, index)?;
    index.check()?;
    finish(database, graphs)
}

/// Makes a store that shares its files with the one at `from`, and has the changes that are on top of `index`.
pub fn write_changes(
    from: &Path,
    folder: &Path,
    index: &Index,
    changes: &Contents,
    graphs: &GraphNames,
) -> Result<u64> {
    link_files(from, folder)?;
    fault::point("link")?;
    let database = RocksDatabase::open(folder, Opening::Change)?;
    let mut ids = Vec::new();
    let mut removed_from_named = 0;
    for (property, pairs) in &changes.properties {
        ids.push(property.predicate);
        ids.extend(pairs.added.iter().chain(&pairs.removed).flat_map(|&(subject, object)| [subject, object]));
        if property.graph != DEFAULT_GRAPH {
            ids.push(property.graph);
            removed_from_named += pairs.removed.len();
        }
    }
    ids.par_sort_unstable();
    ids.dedup();
    let keys = write_terms(&database, index, ids, 0, graphs)?;
    quads::write(&database, &keys, changes)?;
    index.check()?;
    // A deletion takes room until it meets what it deletes.
    if removed_from_named > 1000
        && removed_from_named > index.named_graphs().into_iter().map(|id| index.size_of(id)).sum()
    {
        for order in family::NAMED_ORDERS {
            database.compact(order.family);
        }
    }
    finish(database, graphs)
}

/// Reads every entry, which RocksDB then holds against its checksum.
pub fn read_through(folder: &Path) -> Result<()> {
    let database = RocksDatabase::open(folder, Opening::Read)?;
    Family::ALL.into_par_iter().try_for_each(|family| database.scan(family, |_, _| ()))
}

/// Those of the dictionary, and the inline integers that are used.
fn all_ids(index: &Index) -> Vec<TermId> {
    let mut integers = BTreeSet::<TermId>::new();
    for property in index.properties() {
        let relation = index.relation(property, Direction::Backward);
        let Ok(()) = relation.batches_within(FIRST_INLINE..=TermId::MAX, |batch| {
            integers.extend(batch.keys);
            Ok::<_, std::convert::Infallible>(())
        });
        index.release_pages();
    }
    (1..index.end()).chain(integers).collect()
}

/// Writes the strings of these terms and of the graphs' names, and returns the terms' keys. All ids below `dense` are
/// among them.
fn write_terms(
    database: &RocksDatabase,
    index: &Index,
    ids: Vec<TermId>,
    dense: TermId,
    graphs: &GraphNames,
) -> Result<RankedKeys> {
    let strings = StringBins::new(database.folder(), ids.len())?;
    let keys = KeyList::with_capacity(ids.len());
    keys.add_terms(index, &ids, &|hash, text| strings.add(hash, text))?;
    drop(ids);
    for name in graphs.keys() {
        encoding::KeyEncoder::default()
            .encode(&crate::term::encode(name.as_ref()), &|hash, text| strings.add(hash, text))?;
    }
    let (written, keys) = rayon::join(|| strings.write(database), || keys.ranked(dense));
    written.map(|()| keys)
}

fn finish(database: RocksDatabase, graphs: &GraphNames) -> Result<u64> {
    let mut sorted = BTreeMap::new();
    let mut encoder = encoding::KeyEncoder::default();
    for (name, &is_there) in graphs {
        sorted.insert(encoder.encode(&crate::term::encode(name.as_ref()), &|_, _| Ok(()))?.to_vec(), is_there);
    }
    if !sorted.is_empty() {
        let mut file = database.new_file()?;
        for (key, is_there) in sorted {
            file.set(&key, is_there)?;
        }
        database.ingest(Family::Graphs, &[file.finish()?])?;
    }
    let mut count = 0;
    database.scan(Family::Graphs, |_, _| count += 1)?;
    let folder = database.folder().to_owned();
    database.close()?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !is_needed(&entry.file_name().to_string_lossy()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(count)
}

/// The others are RocksDB's lock, its logs, and notes of its options.
fn is_needed(file: &str) -> bool {
    is_table(file) || file == "CURRENT" || file.starts_with("MANIFEST-")
}

/// Such a file never changes.
pub fn is_table(file: &str) -> bool {
    Path::new(file).extension().is_some_and(|extension| extension == "sst")
}

fn link_files(from: &Path, folder: &Path) -> Result<()> {
    fs::create_dir(folder)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let (source, target) = (from.join(&name), folder.join(&name));
        let is_linked = is_table(&name) && fs::hard_link(&source, &target).is_ok();
        if is_needed(&name) && !is_linked {
            fs::copy(source, target)?;
        }
    }
    Ok(())
}

impl QuadSource for Index {
    fn sizes(&self) -> Vec<(Property, usize)> {
        self.properties().into_iter().map(|property| (property, self.statistics(property).triples)).collect()
    }

    fn for_each(&self, property: Property, mut visit: impl FnMut(QuadRow)) {
        self.relation(property, Direction::Forward).for_each(|subject, objects| {
            for object in objects.iter() {
                visit(QuadRow { subject, object, is_there: true });
            }
        });
        self.release_pages();
    }
}

impl QuadSource for Contents {
    fn sizes(&self) -> Vec<(Property, usize)> {
        self.properties.iter().map(|(&property, pairs)| (property, pairs.len())).collect()
    }

    fn for_each(&self, property: Property, mut visit: impl FnMut(QuadRow)) {
        let pairs = &self.properties[&property];
        for (list, is_there) in [(&pairs.added, true), (&pairs.removed, false)] {
            for &(subject, object) in list {
                visit(QuadRow { subject, object, is_there });
            }
        }
    }
}

#[cfg(test)]
mod tests;
