//! One immutable state of the graph, kept on disk for as long as someone reads it.

use super::seal::{Scrutiny, Seal};
use super::{Folder, Manifest, Result, StoreError, locked, rocks};
use crate::fulltext::TextIndex;
use crate::index::{BASE_FILE, Builder, Cursor, Index, PATCH_FILE};
use oxigraph::model::{NamedOrBlankNode, Quad};
use oxigraph::store::{StorageError, Store};
use rustc_hash::FxHashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

pub(super) const LEASE_FILE: &str = "lease";
pub(super) const GRAPH_FOLDER: &str = "graph";

/// Which files an index was opened from, and their state then.
type Stamp = [Option<(u64, u64, i64, i64)>; 2];

pub struct Generation {
    pub number: u64,
    pub(super) path: PathBuf,
    /// Of the named graphs. `None` where an older release made it, which kept neither this count nor checksums.
    graph_count: Option<u64>,
    has_named_graphs: bool,
    graph: OnceLock<Store>,
    index: Mutex<Option<(Stamp, Arc<Index>)>>,
    pub(super) text: Mutex<Option<Arc<TextIndex>>>,
    _lease: File,
}

impl Generation {
    /// `None` if a writer has swept it away.
    pub(super) fn lease(folder: &Folder, manifest: &Manifest) -> Result<Option<Self>> {
        let number = manifest.generation;
        let graph_count = manifest.is_sealed.then_some(manifest.named_graphs);
        let path = folder.generation(number);
        let lease = match File::open(path.join(LEASE_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        lease.lock_shared()?;
        let is_there = path.join(LEASE_FILE).exists();
        Ok(is_there.then(|| Self {
            number,
            path,
            graph_count,
            has_named_graphs: manifest.has_named_graphs,
            graph: OnceLock::new(),
            index: Mutex::default(),
            text: Mutex::default(),
            _lease: lease,
        }))
    }

    fn is_sealed(&self) -> bool {
        self.graph_count.is_some()
    }

    /// Its graph's checksums, once all files but the tables have passed theirs.
    pub(super) fn seal(&self) -> Result<Seal> {
        let seal = if self.is_sealed() { Seal::read(&self.path)? } else { Seal::default() };
        seal.check(&self.path, Scrutiny::Light)?;
        Ok(seal)
    }

    /// Opened when first needed, since most queries need only the index. Damage to a table is an error where it is read.
    pub fn graph(&self) -> Result<&Store> {
        if let Some(graph) = self.graph.get() {
            return Ok(graph);
        }
        self.seal()?;
        let graph = self.opened_unchecked()?;
        Ok(self.graph.get_or_init(|| graph))
    }

    pub fn opened_unchecked(&self) -> Result<Store> {
        Store::open_read_only(self.path.join(GRAPH_FOLDER)).map_err(|error| match error {
            StorageError::Io(error) if error.to_string().contains("No such file") => {
                StoreError::GraphDamaged(error.to_string())
            }
            other => other.into(),
        })
    }

    /// The graph, after every byte of it has been checked.
    pub fn checked_graph(&self) -> Result<&Store> {
        if self.is_sealed() {
            Seal::read(&self.path)?.check(&self.path, Scrutiny::Full)?;
        } else {
            self.graph()?;
            rocks::read_through(&self.path.join(GRAPH_FOLDER))?;
        }
        self.graph()
    }

    /// Whether the graph's tables have the quads of this index, and no others.
    pub fn agrees_with(&self, index: &Index) -> Result<bool> {
        rocks::holds_exactly(&self.path.join(GRAPH_FOLDER), index)
    }

    /// With the empty ones.
    pub fn named_graphs(&self) -> Result<Vec<NamedOrBlankNode>> {
        if self.graph_count == Some(0) {
            return Ok(Vec::new());
        }
        let listed = self.graph().and_then(|graph| graph.named_graphs().map(|name| Ok(name?)).collect());
        match listed {
            Err(damage @ StoreError::GraphDamaged(_)) => self.indexed_graphs().ok_or(damage),
            other => other,
        }
    }

    /// Reads named graphs from the index, or else from the graph.
    pub fn for_each_quad_of(
        &self,
        names: &[NamedOrBlankNode],
        mut visit: impl FnMut(Quad) -> Result<()>,
    ) -> Result<()> {
        let index = self.checked_index();
        for name in names {
            let Some(index) = &index else {
                let mut quads = self.graph()?.quads_for_pattern(None, None, None, Some(name.as_ref().into()));
                quads.try_for_each(|quad| visit(quad?))?;
                continue;
            };
            if let Some(graph) = index.id(name.as_ref().into()) {
                index.for_each_of(graph, |triple| visit(triple.in_graph(name.clone())))?;
            }
        }
        Ok(())
    }

    /// The named graphs, if the index is sound and has them all.
    fn indexed_graphs(&self) -> Option<Vec<NamedOrBlankNode>> {
        self.filled_graphs().filter(|names| self.graph_count == Some(names.len() as u64))
    }

    /// The named graphs that have triples, if the index is sound and this release's.
    pub fn filled_graphs(&self) -> Option<Vec<NamedOrBlankNode>> {
        if !self.is_sealed() {
            return None;
        }
        self.checked_index().map(|index| filled_graphs(&index))
    }

    /// The named graphs without triples, which the index lacks.
    pub(super) fn empty_graphs(&self) -> Result<Vec<NamedOrBlankNode>> {
        let filled: FxHashSet<_> = self.read_index(filled_graphs)?.into_iter().collect();
        if self.graph_count == Some(filled.len() as u64) {
            return Ok(Vec::new());
        }
        Ok(self.named_graphs()?.into_iter().filter(|name| !filled.contains(name)).collect())
    }

    /// Damage to the graph is mended by a rebuild, unless it has taken the only copy of a named graph.
    pub fn with_remedy(&self, error: StoreError) -> StoreError {
        match error {
            StoreError::GraphDamaged(cause) if self.has_named_graphs && self.filled_graphs().is_none() => {
                StoreError::NamedGraphsLost(cause)
            }
            other => other,
        }
    }

    /// The read index, unless it is missing or known to be damaged.
    pub fn index(&self) -> Option<Arc<Index>> {
        let stamp = [BASE_FILE, PATCH_FILE].map(|name| {
            let file = fs::metadata(self.path.join(name)).ok()?;
            Some((file.ino(), file.len(), file.mtime(), file.mtime_nsec()))
        });
        let mut slot = locked(&self.index);
        if slot.as_ref().is_none_or(|(known, _)| *known != stamp) {
            *slot = Index::open(&self.path, self.number).ok().map(|index| (stamp, Arc::new(index)));
        }
        slot.as_ref().map(|(_, index)| index.clone()).filter(|index| index.check().is_ok())
    }

    /// The folder that holds all of its store's generations.
    pub fn parent_folder(&self) -> io::Result<PathBuf> {
        std::path::absolute(self.path.parent().unwrap_or(&self.path))
    }

    /// The read index, if all of it is sound.
    pub fn checked_index(&self) -> Option<Arc<Index>> {
        self.index().filter(|index| index.check_whole().is_ok())
    }

    /// What `read` finds in the index, which is built anew if that meets damage.
    pub fn read_index<T>(&self, read: impl Fn(&Index) -> T) -> Result<T> {
        if let Some(index) = self.index() {
            let found = read(&index);
            if index.check().is_ok() {
                return Ok(found);
            }
        }
        Ok(read(&*self.sound_index()?))
    }

    /// The read index, checked whole, and built anew if need be.
    pub fn sound_index(&self) -> Result<Arc<Index>> {
        if let Some(index) = self.checked_index() {
            return Ok(index);
        }
        let lock = File::create(self.path.join("index.lock"))?;
        lock.lock()?;
        if self.checked_index().is_none() {
            self.build_index(&self.path)?;
        }
        let index = self.checked_index();
        Ok(index.ok_or_else(|| io::Error::other("the read index is damaged again right after it was built"))?)
    }

    /// Builds its index from its graph, in any folder.
    pub fn build_index(&self, folder: &Path) -> Result<()> {
        let builder = Builder::new(folder)?;
        for quad in self.graph()?.iter() {
            builder.add([quad?.as_ref()])?;
        }
        Ok(builder.finish(self.number)?)
    }
}

fn filled_graphs(index: &Index) -> Vec<NamedOrBlankNode> {
    let ids = index.named_graphs().into_iter().filter(|&graph| index.size_of(graph) > 0);
    ids.filter_map(|id| index.term(id, &mut Cursor::default())?.try_into().ok()).collect()
}

/// Deletes every generation but `current` that nobody reads. Only the writer may call it.
pub(super) fn sweep(folder: &Folder, current: u64) -> io::Result<()> {
    fs::create_dir_all(folder.generations())?;
    for entry in fs::read_dir(folder.generations())? {
        let path = entry?.path();
        let lease = File::open(path.join(LEASE_FILE)).ok();
        if path.is_dir()
            && path != folder.generation(current)
            && lease.as_ref().is_none_or(|lease| lease.try_lock().is_ok())
        {
            // A reader that was waiting for the lease finds it gone, and looks again.
            if lease.is_some() {
                fs::remove_file(path.join(LEASE_FILE))?;
            }
            fs::remove_dir_all(&path)?;
        }
    }
    Ok(())
}
